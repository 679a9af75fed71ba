"""simdm evaluate: which sorter to ship, by a real log."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from simdm.cli.shared import (
    json_option,
    out_option,
    print_json,
    print_rich,
    seed_option,
    stdout_kept_clean,
)

if TYPE_CHECKING:
    from rich.console import RenderableType


@click.command()
@click.argument("log", type=click.Path(path_type=Path))
@click.option(
    "--sorter",
    "sorters",
    multiple=True,
    metavar="NAME[,KEY=VALUE...]",
    help="A sorter to score, such as markov or trails,stability=0.5. Without any, all are.",
)
@click.option(
    "--screen",
    type=click.IntRange(min=1),
    default=4,
    show_default=True,
    help="Suggestions shown at once.",
)
@click.option("--offer-new", is_flag=True, help="Let a prior offer items that are new to a user.")
@click.option("--user", metavar="COLUMN", help="The column of users, if its name is unusual.")
@click.option("--time", metavar="COLUMN", help="The column of times.")
@click.option("--item", metavar="COLUMN", help="The column of items.")
@click.option("--day-first/--month-first", default=None, help="How to read a date like 01/02/2024.")
@seed_option
@out_option("A new folder for each sorter's run and scores, from which `simdm report` draws.")
@json_option
def evaluate(log: Path, as_json: bool, **options: Any) -> None:
    """Score sorters on a real usage log.

    Each sorter predicts every change of item before it learns from it.
    """
    from rich.console import Console

    from simdm.evaluation import scoring

    with stdout_kept_clean(), Console(stderr=True).status("Reading the log") as status:

        def show_progress(done: int, total: int) -> None:
            status.update(f"Scoring sorter {done + 1} of {total}")

        result = scoring.evaluate(log, progress=show_progress, **options)
    if as_json:
        print_json(result)
    else:
        print_rich(_comparison(result), _next_step(options["out"]))


def _next_step(folder: Path | None) -> str:
    if folder is None:
        return "For a report, with each user and day: add --out DIR, then run simdm report DIR"
    return f"All tables are in {folder}. For pictures: simdm report {shlex.quote(str(folder))}"


def _comparison(result: Mapping[str, Any]) -> "RenderableType":
    from rich import box
    from rich.console import Group
    from rich.table import Table
    from rich.text import Text

    from simdm.cli.usage_summary import percent

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("sorter", overflow="fold")
    for heading in ("prior", "hit@1", f"hit@{result['screen']}", "MRR", "behind best", "stability"):
        table.add_column(heading, justify="right", no_wrap=True)
    ranked = sorted(result["sorters"].items(), key=lambda pair: -pair[1]["mrr"])
    for label, scores in ranked:
        table.add_row(
            Text(label),
            "yes" if scores["prior"] else "",
            percent(scores["hit@1"]),
            percent(scores["hit_rate"]),
            f"{scores['mrr']:.3f}",
            "" if label == result["best"] else _with_margin(scores["behind_best"]["mrr"]),
            percent(scores["stability"]),
        )
    heading = (
        f"{result['log']}: {result['scored_taps']:,} taps scored "
        f"(users: {result['users']:,}, items: {result['items']:,})."
    )
    verdict = [Text(_verdict(result, ranked))] if len(ranked) > 1 else []
    return Group(Text(heading), *map(Text, result["notes"]), table, *verdict)


def _with_margin(lead: Mapping[str, Any]) -> str:
    margin = f" ± {lead['mean'] - lead['interval'][0]:.3f}" if lead["interval"] else ""
    return f"{lead['mean']:.3f}{margin}"


def _verdict(result: Mapping[str, Any], ranked: list[tuple[str, Any]]) -> str:
    intervals = {label: scores["behind_best"]["mrr"]["interval"] for label, scores in ranked[1:]}
    if not all(intervals.values()):
        return f"{result['best']} has the best MRR, but one day of one user gives no interval."
    level = [label for label, (low, _) in intervals.items() if low <= 0]
    clearly = f"but is not clearly ahead of {'; '.join(level)}" if level else "clear of all others"
    return f"{result['best']} has the best MRR, {clearly} (95%, over {result['intervals_over']})."
