"""Options and output that several commands share."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import click


def _parse_overrides(_context: Any, _option: Any, texts: Sequence[str]) -> dict[str, Any]:
    from simdm.scenarios.reading import parse_override

    return dict(map(parse_override, texts))


set_option = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_parse_overrides,
    help="Change a setting, such as search.population=50. May be repeated.",
)
seed_option = click.option("--seed", type=int, default=0, show_default=True, help="Random seed.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
allow_option = click.option(
    "--allow",
    multiple=True,
    metavar="MODULE",
    help="Let the log import this module, which runs its code. May be repeated.",
)


def out_option(help: str) -> Any:
    return click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help=help)


def _into_dialect(context: click.Context, option: click.Parameter, value: Any) -> None:
    dialect = context.params.setdefault("dialect", {})
    if value is not None:
        dialect[option.name] = value


def dialect_options(command: Any) -> Any:
    """The command gets `dialect`, a dict of those fields of `tables.Dialect` that were given."""
    option = partial(click.option, default=None, expose_value=False, callback=_into_dialect)
    for decorate in (
        option("--footer", type=click.IntRange(0), metavar="N", help="Rows to skip at the end."),
        option("--time-unit", type=click.Choice(["seconds", "days"]), help="What 45364 counts."),
        option("--year-first", is_flag=True, help="Read 24/03/13 as a date in 2024."),
        option("--day-first/--month-first", help="How to read a date like 01/02/2024."),
        option("--decimal", type=click.Choice([".", ","]), help="The table's decimal mark."),
        option("--sheet", metavar="NAME", help="The workbook's sheet to read."),
    ):
        command = decorate(command)
    return command


def fresh_folder(parent: str, name: str) -> Path:
    """The first of parent/name-1, parent/name-2, ... that does not exist."""
    folders = (Path(parent, f"{Path(name).stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


@contextmanager
def stdout_kept_clean() -> Iterator[None]:
    """Send what users' code prints to stderr, as stdout is for the result."""
    with redirect_stdout(sys.stderr):
        yield


def print_json(content: Any) -> None:
    from simdm.log import to_json

    click.echo(to_json(content), nl=False)


def print_rich(*renderables: Any) -> None:
    """Print tables and text. No string is read as markup, as it may be a user's."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    for renderable in renderables:
        console.print(renderable, soft_wrap=isinstance(renderable, str))
