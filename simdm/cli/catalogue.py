"""`simdm list` and `simdm show`."""

import click

from simdm.errors import InputError, near_miss
from simdm.scenarios import SCENARIOS, STUDIES, built_in


@click.command("list")
def list_built_in() -> None:
    """List the built-in scenarios and studies."""
    for heading, shelf in (
        ("Scenarios (simdm run)", SCENARIOS),
        ("Studies (simdm study)", STUDIES),
    ):
        click.echo(heading)
        for name, path in built_in(shelf).items():
            first_line = path.read_text(encoding="utf-8").partition("\n")[0]
            click.echo(f"  {name:<14}{first_line.lstrip('# ')}")


@click.command()
@click.argument("name")
def show(name: str) -> None:
    """Print a built-in scenario or study, to copy and edit."""
    files = built_in(SCENARIOS) | built_in(STUDIES)
    if name not in files:
        raise InputError(f"{name}: no such built-in scenario or study. {near_miss(name, files)}")
    click.echo(files[name].read_bytes(), nl=False)
