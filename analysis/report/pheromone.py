"""A sorter's pheromone graph: items on a ring, and an arrow for each strong step between two."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from simdm.analysis.report.content import Figure
from simdm.analysis.report.drawing import BLUE, INK, Trace, axis, figure, text, trace
from simdm.arrays import Vector

MOST_ITEMS = 14
MOST_STEPS = 40
_ALONG = np.linspace(0, 1, 41)[:, None]
_CLEARANCE = 0.11
"""How far an arrow stays from the centre of an item, on a ring of radius 1."""


def pheromone_figure(edges: Sequence[Sequence[Any]]) -> Figure:
    """`edges` are (from, to, pheromone)."""
    steps = sorted((edge for edge in edges if edge[2] > 0), key=lambda edge: -edge[2])
    totals: defaultdict[str, float] = defaultdict(float)
    for source, target, level in steps:
        totals[source] += level
        totals[target] += level
    items = sorted(totals, key=lambda item: -totals[item])[:MOST_ITEMS]
    # The heaviest items go far apart, so that their arrows cross the ring and can be told apart.
    ring = [item for start in range(4) for item in items[start::4]][::-1]
    angles = 2 * np.pi * (np.arange(len(ring)) + 0.5) / max(len(ring), 1)
    places = dict(zip(ring, np.c_[np.sin(angles), np.cos(angles)], strict=True))
    steps = [s for s in steps if s[0] != s[1] and s[0] in places and s[1] in places][:MOST_STEPS]
    data = [
        _arrow(places[source], places[target], level / steps[0][2])
        | {"text": f"{text(source)} → {text(target)}: {level:.3g}", "hoverinfo": "text"}
        for source, target, level in steps[::-1]
    ]
    data += [_item(item, places[item], totals[item] / totals[items[0]]) for item in items]
    x = axis(range=[-1.6, 1.6], visible=False, fixedrange=True)
    y = axis(range=[-1.2, 1.2], visible=False, fixedrange=True, scaleanchor="x")
    return figure(data, x, y, showlegend=False, height=440)


def _arrow(start: Vector, end: Vector, strength: float) -> Trace:
    """A curve that bends to one side, so that the two ways between a pair stay apart."""
    bend = 0.35 * (start + end) + 0.12 * (end - start)[::-1] * [1, -1]
    path = (1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * bend + _ALONG**2 * end
    path = path[np.linalg.norm(path - end, axis=1) > _CLEARANCE][::-2][::-1]
    sizes = [0] * (len(path) - 1) + [round(8 + 8 * strength, 1)]
    head = {"symbol": "triangle-up", "angleref": "previous", "line": {"width": 0}, "opacity": 1}
    return trace(*path.round(3).T, mode="lines+markers", opacity=0.25 + 0.7 * strength) | {
        "line": {"color": BLUE, "width": 0.7 + 4 * strength, "shape": "spline"},
        "marker": head | {"color": BLUE, "size": sizes},
    }


def _item(name: str, place: Vector, weight: float) -> Trace:
    side = "left" if place[0] < -0.05 else "right" if place[0] > 0.05 else "center"
    level = "top" if place[1] > 0.8 else "bottom" if place[1] < -0.8 else "middle"
    return trace(*place[:, None], mode="markers+text", cliponaxis=False, hoverinfo="text") | {
        "marker": {"color": INK, "size": 6 + 12 * weight**0.5},
        "text": text(name, 16),
        "hovertext": text(name, 80),
        "textposition": f"{level} {side}",
        "textfont": {"color": INK},
    }
