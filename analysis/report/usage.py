"""How well a sorter's screens predicted the taps of mobile users."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from simdm.analysis.hits import BLOCK
from simdm.analysis.report.content import Card, Figure, Section, counted, first_of, percent
from simdm.analysis.report.drawing import (
    BLUE,
    MOST_CHANGES_MARKED,
    MUTED,
    Pen,
    axis,
    figure,
    line,
    marked,
)
from simdm.analysis.report.pheromone import pheromone_figure
from simdm.analysis.scores import DAY
from simdm.analysis.sentences import first_day, usage_headline, usage_sentences
from simdm.log import Event

_LONGEST_PAUSE = 3.5
"""In stretches. A line breaks at a longer time without taps."""

Summary = Mapping[str, Any]


def usage_section(summary: Summary, graphs: Sequence[Event]) -> Section:
    if not summary["scored_taps"]:
        return Section(usage_headline(summary))
    facts = [
        (f"{summary['taps']:,}", f"taps by {counted(summary['users'], 'user')}"),
        (percent(summary["hit@1"]), "at the top of the screen"),
        (f"{summary['mrr']:.3f}", "mean reciprocal rank"),
        (percent(summary["stability"]), "of places stay the same"),
    ]
    if (keystrokes := summary.get("keystrokes")) is not None:
        facts.append((f"{keystrokes:.2f}", "keystrokes for an item"))
    lede = " ".join(usage_sentences(summary))
    return Section(usage_headline(summary), lede, facts, list(_cards(summary, graphs)))


def hit_rates(curves: Sequence[tuple[str, Pen, Summary]], start: float) -> Figure:
    """Each curve has a point in the middle of each stretch of time, counted from `start`."""
    data = []
    for name, pen, series in curves:
        width = series["width"]
        points: list[tuple[float, float | None]] = []
        for time, rate in zip(series["time"], series["hit_rate"], strict=True):
            day = (time + width / 2 - start) / DAY
            if points and (day - points[-1][0]) * DAY > _LONGEST_PAUSE * width:
                points.append((day, None))
            points.append((day, rate))
        days, rates = zip(*points, strict=True)
        data.append(line(days, rates, name, pen, mode="lines+markers"))
    return figure(data, axis("Time (days)", rangemode="tozero", hoverformat=".1f"), _rate_axis())


def _rate_axis() -> dict[str, Any]:
    return axis("Taps on the screen", range=[0, 1.03], tickformat=".0%", hoverformat=".1%")


def _cards(summary: Summary, graphs: Sequence[Event]) -> Iterator[Card]:
    series, changes = summary["hit_rate_over_time"], summary["habit_changes"]
    start = first_day(series)
    days = [(change["time"] - start) / DAY for change in changes]
    drawn = marked(hit_rates([("Hit rate", Pen(BLUE), series)], start), days, "Habits change")
    caption = "The share of taps whose item the screen offered, before the sorter learned of them."
    if changes and summary["users"] > 1:
        caption += " A change of habits is marked when the first user met it."
    yield Card.of("hit-rate", "Hit rate over time", caption, drawn, wide=True)
    if graphs:
        caption = "The strongest steps from one item to the next, at the end. Thicker is stronger."
        views = [(str(graph["user"]), pheromone_figure(graph["edges"])) for graph in graphs]
        yield Card("pheromone", "The pheromone graph", caption, views, menu="User")
    if changes:
        caption = f"The hit rate in blocks of {BLOCK} taps, over all users."
        caption += first_of(MOST_CHANGES_MARKED, len(changes), "changes")
        views = [
            (f"Day {round(d, 2):g}", _recovery(c))
            for d, c in zip(days[:MOST_CHANGES_MARKED], changes, strict=False)
        ]
        yield Card("recovery", "After a change of habits", caption, views, menu="Change")


def _recovery(change: Summary) -> Figure:
    taps = [BLOCK * (block + 0.5) for block in range(len(change["curve"]))]
    data = [
        line(taps, change["curve"], "After the change", Pen(BLUE), mode="lines+markers"),
        line([0, BLOCK * len(taps)], [change["before"]] * 2, "Before it", Pen(MUTED, "dash")),
    ]
    return figure(data, axis("Taps since the change"), _rate_axis(), height=440)
