"""`simdm run`."""

from pathlib import Path
from typing import Any

import click

from simdm.cli import shared


@click.command()
@click.argument("scenario")
@shared.seed_option
@shared.set_option
@shared.out_option("The run folder; by default a new one under runs/.")
@shared.json_option
def run(
    scenario: str, seed: int, overrides: dict[str, Any], out: Path | None, as_json: bool
) -> None:
    """Run a built-in scenario or a TOML file."""
    from simdm.cli.progress import progress_bar
    from simdm.runs import perform
    from simdm.scenarios.reading import read

    with shared.stdout_kept_clean():
        checked = read(scenario).overridden(overrides).scenario()
        folder = out or shared.fresh_folder("runs", scenario)
        try:
            with progress_bar(checked.tables) as listeners:
                finished = perform(checked, seed, folder, listeners=listeners)
        except KeyboardInterrupt:
            click.echo(f"To continue: simdm resume {folder}", err=True)
            raise
    if as_json:
        shared.print_json(finished.summary)
    else:
        from simdm.cli.story import story

        shared.print_rich(*story(finished.summary), f"For pictures: simdm report {folder}")
