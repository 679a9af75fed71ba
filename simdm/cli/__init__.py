"""The command line. Commands import the engine only when they run, so that help is instant."""

import atexit
import gc
import io
import os
import sys
from pkgutil import resolve_name
from typing import Any

import click

from simdm import __version__
from simdm.errors import InputError, SimdmError

_COMMANDS = {
    "run": "run:run",
    "list": "catalogue:list_built_in",
    "show": "catalogue:show",
    "replay": "replay:replay",
    "resume": "replay:resume",
    "study": "study:study",
    "report": "report:report",
    "evaluate": "evaluate:evaluate",
    "tune": "evaluate:tune",
    "serve": "serve:serve",
    "service": "service:service",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"simdm.cli.{_COMMANDS[cmd_name]}") if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        """End every failure with one message and the right exit status."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        except Exception as error:
            if os.environ.get("SIMDM_TRACEBACK"):
                raise
            click.echo(f"Error: {_message(error)}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)


def _message(error: Exception) -> str:
    from simdm.configuration.imports import describe_failure

    if isinstance(error, SimdmError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"{describe_failure(error)}. Set SIMDM_TRACEBACK=1 to see where."


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Simulate decision makers who change their minds. Start with: simdm run drift"""


def start() -> None:
    """The `simdm` program. It has the process to itself, so it may tune it."""
    # The matrices are small, so BLAS threads cost more to start than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and crowds make many objects and few cycles, and the system frees all at the end.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # A redirected stream may have an encoding, such as cp1252, that cannot spell every name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    main(prog_name="simdm")
