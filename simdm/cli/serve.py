"""`simdm serve`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from simdm.cli import shared
from simdm.errors import SimdmError


@click.command()
@click.argument("scenario")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any free port.",
)
@shared.seed_option
@shared.set_option
@shared.out_option("Where sessions are kept; by default a new folder under runs/.")
def serve(scenario: str, port: int, seed: int, overrides: dict[str, Any], out: Path | None) -> None:
    """Let a real person take the agent's seat, in a browser."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise SimdmError(
            'serve needs the extra "web". In your clone of simdm: pip install ".[web]"'
        )
