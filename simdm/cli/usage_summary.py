"""How the hit rate met each change of habits, for the terminal."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from simdm.analysis.report.content import percent
from simdm.analysis.scores import DAY
from simdm.analysis.sentences import first_day, usage_headline, usage_sentences

ROWS = 14
BAR = 25


def usage_summary(summary: Mapping[str, Any]) -> RenderableType:
    """The hit rate over time with the changes marked, then the figures of the whole run."""
    headline = Text(f"{usage_headline(summary)}.")
    if not summary["scored_taps"]:
        return headline
    totals = (
        f"{summary['taps']:,} taps: {percent(summary['hit@1'])} at the top of the screen, "
        f"MRR {summary['mrr']:.3f}, stability {percent(summary['stability'])}."
    )
    timeline = _timeline(summary, first_day(summary["hit_rate_over_time"]))
    return Group(timeline, headline, *map(Text, [*usage_sentences(summary), totals]))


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
