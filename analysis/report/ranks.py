"""The critical-difference figure (Demšar, 2006), with a row for each variant to fit a phone."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from simdm.analysis.report.content import Figure
from simdm.analysis.report.drawing import FAINT, INK, Estimate, Pen, axis, estimates, trace


def critical_difference_figure(ranking: Mapping[str, Any], pen_of: Mapping[str, Pen]) -> Figure:
    ranks, names = zip(
        *sorted(zip(ranking["mean_ranks"], ranking["variants"], strict=True)), strict=True
    )
    gap, count = ranking["critical_difference"], len(ranks)
    spans = list(cliques(ranks, gap))
    step = 0.04 * count  # Between bars, which stand to the left of rank 1.
    ticks = list(range(1, count + 1, 1 + count // 16))
    ends = [1 - step * (len(spans) + 1.5), max(count, 1 + gap) + step]
    rows = [Estimate(n, pen_of[n], rank, None) for rank, n in zip(ranks, names, strict=True)]
    drawn = estimates(rows, axis("Mean rank", range=ends, tickvals=ticks, tickformat=".3~g"))
    for number, (first, last) in enumerate(spans):
        x = 1 - step * (len(spans) - number)
        drawn["data"].append(
            trace([x, x], [first - 0.2, last + 0.2], line={"color": FAINT, "width": 4})
        )
    stops = {"symbol": "line-ns-open", "color": INK, "size": 7}
    ruler = {"mode": "lines+markers", "line": {"color": INK, "width": 1}, "marker": stops}
    label = {
        "mode": "text",
        "text": [f"Critical difference {gap:.2f}"],
        "textposition": "top right",
    }
    drawn["data"] += [trace([1, 1 + gap], [-0.7] * 2, **ruler), trace([1], [-0.8], **label)]
    drawn["layout"]["yaxis"]["range"][1] = -1.5
    return drawn


def cliques(ranks: Sequence[float], gap: float) -> Iterator[tuple[int, int]]:
    """The first and last of each longest stretch of sorted ranks that spans less than `gap`."""
    reached = 0
    for first, rank in enumerate(ranks):
        last = sum(other - rank < gap for other in ranks) - 1
        if last > max(first, reached):
            yield first, (reached := last)
