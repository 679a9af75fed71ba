"""`simdm replay` and `simdm resume`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from simdm.cli import shared

if TYPE_CHECKING:
    from simdm.replays import Replay


@click.command()
@click.argument("source", metavar="RUN")
@shared.set_option
@shared.out_option("Write the replayed run here.")
@shared.allow_option
@shared.dialect_options
@shared.json_option
def replay(
    source: str,
    overrides: dict[str, Any],
    out: Path | None,
    allow: tuple[str],
    dialect: dict[str, Any],
    as_json: bool,
) -> None:
    """Confirm a run from its log, or ask "what if" with --set.

    RUN is a run folder, or a table of recorded choices such as answers.csv.
    """
    from simdm import replays

    overrides |= {f"survey.{name}": value for name, value in dialect.items()}
    with shared.stdout_kept_clean():
        result = replays.replay(source, overrides, out, allow=allow)
    of_a_run = isinstance(result, replays.Replay)
    if as_json:
        shared.print_json(result.outcome() if of_a_run else result.summary)
    elif of_a_run:
        shared.print_rich(*_account(result))
    else:
        from simdm.cli.survey_summary import survey_summary

        shared.print_rich(survey_summary(result.summary))
    if of_a_run and result.difference:
        click.echo(f"Not confirmed: {result.difference}", err=True)
        click.get_current_context().exit(1)


def _account(result: "Replay") -> Iterator[Any]:
    from simdm.cli.run_summary import comparison, run_summary

    if result.original is not None:
        yield from run_summary(result.summary)
        yield comparison(result.original, result.summary)
    yield f"Recorded: {', '.join(result.recorded) or 'nothing but the settings and the seed'}."
    yield f"Simulated: {', '.join(result.simulated)}."
    yield from result.notes
    if result.confirmed:
        yield f"Confirmed all {result.events_confirmed:,} events."


@click.command()
@click.argument("folder", metavar="RUN")
@shared.allow_option
@shared.json_option
def resume(folder: str, allow: tuple[str], as_json: bool) -> None:
    """Continue an interrupted run from its log."""
    from simdm import replays
    from simdm.cli.run_summary import run_summary

    with shared.stdout_kept_clean():
        finished = replays.resume(folder, allow=allow)
    if as_json:
        shared.print_json(finished.summary)
    else:
        shared.print_rich(*run_summary(finished.summary))
