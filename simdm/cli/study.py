"""`simdm study`."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from simdm.cli import shared

_FAILURES_TOLD, _ROWS, _CASES = 5, 30, 8
_SHOWN = ("Variant", "Mean", "Median", "Ratio", "p")


@click.command()
@click.argument("source", metavar="STUDY")
@shared.set_option
@shared.out_option("The study's folder; by default studies/NAME, so that repeating it resumes.")
@click.option("--jobs", type=int, metavar="N", help="Worker processes; by default one per core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--logs", is_flag=True, help="Keep every run's folder, for replay.")
@click.option("--rerun", type=int, metavar="RUN", help="Make this run of a study's folder again.")
@shared.allow_option
@shared.json_option
def study(
    source: str,
    overrides: dict[str, Any],
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    logs: bool,
    rerun: int | None,
    allow: tuple[str],
    as_json: bool,
) -> None:
    """Run many scenarios and compare them.

    STUDY is a built-in name or a TOML file; or a study's folder, or a folder of finished runs.
    """
    from simdm import studies

    if rerun is not None:
        _rerun(source, rerun, out, allow, as_json)
        return
    default = Path(source) if studies.names_folder(source) else Path("studies", Path(source).stem)
    folder = out or default
    try:
        with shared.stdout_kept_clean(), _progress_bar() as progress:
            found = studies.study(
                source, folder, jobs, scheduler, overrides=overrides, logs=logs, progress=progress
            )
    except KeyboardInterrupt:
        click.echo("To continue, repeat the command.", err=True)
        raise
    if as_json:
        shared.print_json(found.summary)
    else:
        hint = f"All tables are in {folder}. For pictures: simdm report {folder}"
        shared.print_rich(*_account(found.summary), hint)
    for run in found.failed[:_FAILURES_TOLD]:
        click.echo("Run {run} ({variant}, {case}) failed: {error}".format_map(run), err=True)
    click.get_current_context().exit(1 if found.failed else 0)


def _rerun(source: str, number: int, out: Path | None, allow: tuple[str], as_json: bool) -> None:
    from simdm.cli.run_summary import run_summary
    from simdm.errors import InputError
    from simdm.studies import is_study, load

    if not is_study(source):
        raise InputError(f"{source}: --rerun takes a study's folder, such as studies/NAME.")
    folder = out or shared.fresh_folder("runs", source)
    with shared.stdout_kept_clean():
        run = load(source).rerun(number, folder, allow=allow)
    if as_json:
        shared.print_json(run.summary)
    else:
        shared.print_rich(*run_summary(run.summary), f"For pictures: simdm report {folder}")
    for note in run.notes:
        click.echo(note, err=True)
    click.get_current_context().exit(1 if run.notes else 0)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=2)
    with ExitStack() as stack:

        def show(done: int, total: int) -> None:
            if not bar.task_ids:
                stack.enter_context(bar).add_task("Running", total=total, completed=done)
            bar.update(bar.task_ids[0], completed=done)

        yield show if sys.stderr.isatty() else lambda done, total: None


def _account(summary: Mapping[str, Any]) -> Iterator[Any]:
    """Each measure over all cases; for the main one also its ranks, and each of a few cases."""
    from rich.text import Text

    from simdm.analysis.tables import all_tables, remarks
    from simdm.scenarios.study import OVERALL

    rows: list[Sequence[str]]
    few = len(summary["cases"]) <= _CASES
    for found in all_tables(summary):
        is_main = any(found.measure == first["name"] for first in summary["measures"][:1])
        columns = list(zip(found.headings, *found.rows, strict=True))
        if found.kind == "participants":
            rows = [found.headings, *found.rows]
        elif found.kind == "ranks" and is_main:
            ranks = sorted(((c[0], c[-1]) for c in columns[1:]), key=lambda row: float(row[1]))
            rows = [("Variant", "Mean rank"), *ranks]
        elif found.kind == "comparison" and (found.case == OVERALL or (is_main and few)):
            rows = list(zip(*(column for column in columns if column[0] in _SHOWN), strict=True))
        else:
            continue
        yield from (Text(found.title, "bold"), _table(*rows))
        yield Text(f"{found.caption}\n".lstrip())
    yield from map(Text, remarks(summary))


def _table(headings: Sequence[str], *rows: Sequence[str]) -> Any:
    from rich import box
    from rich.table import Column, Table

    columns = (Column(heading, overflow="fold") for heading in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows[:_ROWS]:
        table.add_row(*row)
    if len(rows) > _ROWS:
        table.add_row(f"and {len(rows) - _ROWS:,} more")
    return table
