"""`simdm run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from simdm.cli import shared
from simdm.cli.seating import problem_settings, seat_option

if TYPE_CHECKING:
    from simdm.scenarios.scenario import Scenario
    from simdm.simulation.runs import Run


@click.command()
@click.argument("scenario")
@shared.seed_option
@shared.set_option
@shared.out_option("The run folder; by default a new one under runs/.")
@click.option("--interactive", is_flag=True, help="Take the agent's seat, in this terminal.")
@seat_option
@shared.json_option
@shared.dialect_options
def run(
    scenario: str,
    seed: int,
    overrides: dict[str, Any],
    out: Path | None,
    interactive: bool,
    seat: str | None,
    as_json: bool,
    dialect: dict[str, Any],
) -> None:
    """Run a built-in scenario or a TOML file."""
    from simdm.scenarios.reading import read

    with shared.stdout_kept_clean():
        document = read(scenario).overridden(overrides | problem_settings(dialect))
        checked = document.scenario()
        folder = out or shared.fresh_folder("runs", scenario)
        if interactive or seat:
            from simdm.cli.terminal import sit

            finished = sit(checked, seed, folder, seat)
        else:
            finished = _simulate(checked, seed, folder)
    if as_json:
        shared.print_json(finished.summary)
    else:
        from simdm.cli.run_summary import run_summary

        shared.print_rich(*run_summary(finished.summary), f"For pictures: simdm report {folder}")


def _simulate(scenario: "Scenario", seed: int, folder: Path) -> "Run":
    from simdm.cli.progress import progress_bar
    from simdm.simulation.runs import perform

    try:
        with progress_bar(scenario.tables) as listeners:
            return perform(scenario, seed, folder, listeners=listeners)
    except KeyboardInterrupt:
        click.echo(f"To continue: simdm resume {folder}", err=True)
        raise
