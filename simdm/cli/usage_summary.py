"""How the hit rate met each change of habits, for the terminal."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from simdm.analysis.hits import BLOCK

DAY = 86400
ROWS = 14
BAR = 25
CHANGES_TOLD = 3


def usage_summary(summary: Mapping[str, Any]) -> RenderableType:
    """The hit rate over time with the changes marked, then the figures of the whole run."""
    if not summary["scored_taps"]:
        return Text(f"{summary['taps']:,} taps, none of which could have been predicted.")
    start = summary["hit_rate_over_time"]["time"][0] // DAY * DAY
    changes = [_change(change, start) for change in summary["habit_changes"][:CHANGES_TOLD]]
    return Group(_timeline(summary, start), *map(Text, changes + _totals(summary)))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _timeline(summary: Mapping[str, Any], start: float) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("from day", "taps", "on the screen"):
        table.add_column(heading, justify="right")
    table.add_column(style="cyan")
    table.add_column(style="yellow")
    series = summary["hit_rate_over_time"]
    times, width = series["time"], series["width"]
    span = width * math.ceil((times[-1] + width - start) / width / ROWS)
    taps: Counter[float] = Counter()
    hits: Counter[float] = Counter()
    for time, count, rate in zip(times, series["taps"], series["hit_rate"], strict=True):
        taps[(time - start) // span] += count
        hits[(time - start) // span] += round(count * rate)
    changed = {(change["time"] - start) // span for change in summary["habit_changes"]}
    for row in sorted(changed | set(taps)):
        rate = hits[row] / taps[row] if taps[row] else None
        table.add_row(
            f"{round(row * span / DAY, 2):g}",
            f"{taps[row]:,}",
            percent(rate),
            "#" * round(BAR * (rate or 0)),
            "habits change" if row in changed else "",
        )
    return table


def _change(change: Mapping[str, Any], start: float) -> str:
    taps = change["taps_to_recover"]
    outcome = {None: "no recovery seen", 0: "no lasting dip"}.get(taps, f"back after {taps} taps")
    return (
        f"Change on day {round((change['time'] - start) / DAY, 1):g}: {percent(change['before'])} "
        f"before, {percent(change['curve'][0])} in the next {BLOCK} taps, {outcome}."
    )


def _totals(summary: Mapping[str, Any]) -> list[str]:
    lines = [
        f"{summary['taps']:,} taps: {percent(summary['hit_rate'])} on the screen, "
        f"{percent(summary['hit@1'])} at its top, MRR {summary['mrr']:.3f}, "
        f"stability {percent(summary['stability'])}."
    ]
    if "settled" in summary:
        lines.append(
            f"The wanted item was shown for {percent(summary['wanted_hit_rate'])}; users settled "
            f"for another in {percent(summary['settled'])} and searched in "
            f"{percent(summary['searched'])}."
        )
    return lines
