"""simdm evaluate and simdm tune: which sorter to ship, with which settings, by a real log."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from simdm.cli.shared import (
    dialect_options,
    json_option,
    out_option,
    print_json,
    print_rich,
    seed_option,
    stdout_kept_clean,
)

if TYPE_CHECKING:
    from rich.console import RenderableType

_column, _flag = partial(click.option, metavar="COLUMN"), partial(click.option, is_flag=True)
_count = partial(click.option, type=click.IntRange(min=1), metavar="N")
_SORTER = "NAME[,KEY=VALUE...]"

_LOG_OPTIONS = (
    click.argument("log", type=click.Path(path_type=Path)),
    _count("--screen", help="Suggestions shown at once (4). Given, their hit rate decides."),
    click.option(
        "--by",
        type=click.Choice(["mrr", "hit@1", "hit_rate", "keystrokes"]),
        help="The measure that decides.",
    ),
    _flag("--repeats", help="Also score taps on the item that was chosen last."),
    _column(
        "--context", multiple=True, help="Something that is known at each tap. May be repeated."
    ),
    _column("--query", help="What was typed before each tap."),
    _count("--typed", help="Take the first N letters of each item's name as its query."),
    _flag(
        "--keystrokes", help="Users type an item's name until it shows. Their keystrokes decide."
    ),
    _column("--candidates", help="The items that could be chosen at each tap, as a|b|c."),
    _column("--shown", help="What the screen showed at each tap. Only searches are then scored."),
    click.option("--incumbent", metavar=_SORTER, help="The sorter that users saw, for --shown."),
    _flag("--all-taps", help="Score every tap, even if the log has what was shown."),
    _flag("--drawn-ahead", help="Draw each screen at the tap before, as a dock does."),
    _flag("--offer-new", help="Let a sorter offer items that are new to a user."),
    _flag("--whole", help="Take whole commands or addresses as the items."),
    _flag("--names", help="Let text from a shell's or browser's history into files and messages."),
    _column("--user", help="The column of users, if its name is unusual."),
    _column("--time", help="The column of times."),
    _column("--item", help="The column of items."),
    dialect_options,
    seed_option,
    _count("--jobs", help="Worker processes. By default a long log gets all cores."),
    click.option("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster."),
    json_option,
)


def _log_options(command: Any) -> Any:
    for decorate in reversed(_LOG_OPTIONS):
        command = decorate(command)
    return command


def _score_from_option(help: str, **more: Any) -> Any:
    return click.option("--score-from", metavar="DATE_OR_SHARE", help=help, **more)


@click.command()
@click.option(
    "--sorter",
    "sorters",
    multiple=True,
    metavar=_SORTER,
    help="A sorter to score, such as markov or trails,stability=0.5. Without any, all are.",
)
@_score_from_option(
    "Score only from here on, as 2024-03-13 or 0.6. Earlier taps are still learned."
)
@out_option("A new folder for each sorter's run and scores, or an interrupted one to continue.")
@_log_options
def evaluate(as_json: bool, **options: Any) -> None:
    """Score sorters on a real usage log.

    Each sorter predicts every tap before it learns from it.
    """
    from simdm.evaluation import scoring

    result = _with_progress(scoring.evaluate, **options)
    if as_json:
        print_json(result)
    else:
        print_rich(_comparison(result), _next_step(options["out"]))


def _ranges(_context: Any, _option: Any, texts: Sequence[str]) -> dict[str, list[float]]:
    try:
        pairs = (text.split("=") for text in texts)
        return {key.strip(): list(map(float, ends.split(":"))) for key, ends in pairs}
    except ValueError:
        raise click.BadParameter("expected KEY=LOW:HIGH, such as half_life=60:86400.") from None


@click.command()
@click.option("--sorter", default="trails", metavar=_SORTER, help="Settings given here stay fixed.")
@click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="KEY=LOW:HIGH",
    callback=_ranges,
    help="A setting to tune, in place of the usual ones. May be repeated.",
)
@_count("--trials", default=16, show_default=True, help="How many settings to try.")
@_score_from_option("Where the held-out taps begin.", default="0.6", show_default=True)
@_log_options
def tune(as_json: bool, **options: Any) -> None:
    """Find a sorter's best settings for a real usage log.

    They are chosen on the earlier taps, and scored on the later ones.
    """
    from simdm.evaluation import tuning
    from simdm.evaluation.verdict import metric_name

    result = _with_progress(tuning.tune, **options)
    if as_json:
        print_json(result)
        return
    held_out = result["held_out"]
    print_rich(
        *result["notes"],
        f"The best of {len(result['trials'])} settings: --sorter {shlex.quote(result['sorter'])}",
        f"{metric_name(result['by'], result['screen'])} on {held_out['taps']:,} held-out taps: "
        f"{held_out['tuned']:.3f}, against {held_out['untuned']:.3f} without tuning.",
        result["verdict"],
    )


def _with_progress(job: Callable[..., Any], dialect: dict[str, Any], **options: Any) -> Any:
    from rich.console import Console

    with stdout_kept_clean(), Console(stderr=True).status("Reading the log") as status:

        def show(done: int, total: int) -> None:
            status.update(f"Scored {done} of {total} sorters")

        return job(progress=show, **options, **dialect)


def _next_step(folder: Path | None) -> str:
    if folder is None:
        return "For a report, with each user and day: add --out DIR, then run simdm report DIR"
    return f"All tables are in {folder}. For pictures: simdm report {shlex.quote(str(folder))}"


def _comparison(result: Mapping[str, Any]) -> "RenderableType":
    from rich import box
    from rich.console import Group
    from rich.table import Table
    from rich.text import Text

    from simdm.analysis.report.content import percent
    from simdm.evaluation.verdict import metric_name

    by, sorters = result["by"], result["sorters"]
    styles = {"hit@1": ".1%", "hit_rate": ".1%", "mrr": ".3f", "keystrokes": ".3f"}
    metrics = [metric for metric in styles if metric in sorters[result["best"]]]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("sorter", overflow="fold")
    names = (metric_name(metric, result["screen"]) for metric in metrics)
    for heading in ("prior", *names, "behind best", "stability"):
        table.add_column(heading, justify="right", no_wrap=True)
    for label in sorted(sorters, key=lambda label: sorters[label]["behind_best"][by]["mean"]):
        scores, lead, style = sorters[label], sorters[label]["behind_best"][by], styles[by]
        margin = f" ± {lead['mean'] - lead['interval'][0]:{style}}" if lead["interval"] else ""
        table.add_row(
            Text(label),
            "yes" if scores["prior"] else "",
            *(f"{scores[metric]:{styles[metric]}}" for metric in metrics),
            "" if label == result["best"] else f"{lead['mean']:{style}}{margin}",
            percent(scores["stability"]),
        )
    heading = (
        f"{result['log']}: {result['scored_taps']:,} taps scored "
        f"(users: {result['users']:,}, items: {result['items']:,})."
    )
    return Group(Text(heading), *map(Text, result["notes"]), table, Text(result["verdict"]))
