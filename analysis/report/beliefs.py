"""A learner's weights and its chance of a change, over a run or a survey."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from simdm.analysis.report.content import Figure
from simdm.analysis.report.drawing import (
    BLUE,
    INK,
    Pen,
    Trace,
    axis,
    band,
    figure,
    line,
    spaced,
    text,
)

MOST_PANELS = 12
_MOST_MOMENTS = 300
_LEARNED, _TRUE = Pen(BLUE), Pen(INK, "dash")

Belief = Mapping[str, Any]


class Panel(NamedTuple):
    """One objective's weight."""

    name: str
    column: int | None
    """Its place in the beliefs, unless it is hidden from the learner."""
    truth: Sequence[tuple[float, float]] = ()
    """The true weight from each time on."""


def weights_figure(
    panels: Sequence[Panel], beliefs: Sequence[Belief], time: str, x: dict[str, Any]
) -> Figure:
    """Panels one above another. Each belief has its time under the key `time`."""
    beliefs = spaced(beliefs[::-1], _MOST_MOMENTS)[::-1]
    data: list[Trace] = []
    axes, titles = {}, []
    for row, panel in enumerate(panels):
        suffix = str(row + 1) if row else ""
        data += [t | {"yaxis": f"y{suffix}"} for t in _traces(panel, beliefs, time)]
        bottom, top = (1 - (row + share) / len(panels) for share in (1, 0.2))
        ticks = {"tickvals": [0, 0.5, 1], "ticktext": ["0", "0.5", "1"], "hoverformat": ".2f"}
        axes[f"yaxis{suffix}"] = axis(
            "Weight", domain=[max(bottom, 0), top], range=[-0.03, 1.03], **ticks
        )
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "yanchor": "bottom"}
        style = {"xanchor": "left", "showarrow": False, "font": {"color": INK}}
        titles.append({"text": text(panel.name, 50), **place, **style})
    listed = set()
    for drawn in data:
        drawn["showlegend"] = "name" in drawn and drawn["name"] not in listed
        listed.add(drawn.get("name"))
    x = x | {"anchor": data[-1]["yaxis"]}
    height = max(470, 90 + 88 * len(panels))
    return figure(data, x, axes.pop("yaxis"), annotations=titles, height=height, **axes)


def _traces(panel: Panel, beliefs: Sequence[Belief], time: str) -> list[Trace]:
    traces = []
    if beliefs and panel.column is not None:
        at = [belief[time] for belief in beliefs]
        mean, low, high = (
            [belief[key][panel.column] if belief.get(key) else None for belief in beliefs]
            for key in ("weights", "low", "high")
        )
        mode = {"mode": "lines+markers"} if len(at) <= 40 else {}
        traces += [band(at, low, high, "Learned", _LEARNED)]
        traces += [line(at, mean, "Learned", _LEARNED, **mode)]
    if panel.truth:
        times, weights = zip(*panel.truth, strict=True)
        traces.append(line(times, weights, "True", _TRUE, "hv"))
    return traces


def chance_figure(beliefs: Sequence[Belief], time: str, x: dict[str, Any]) -> Figure:
    at, chances = ([belief[key] for belief in beliefs] for key in (time, "change_chance"))
    drawn = line(at, chances, "Learner's belief", _LEARNED, mode="lines+markers")
    y = axis("Chance of a change", range=[-0.03, 1.05], tickformat=".0%", hoverformat=".1%")
    return figure([drawn], x, y)
