"""Objective space on a flat page: a plane, a box seen from a corner, or parallel coordinates.

All three are plain lines and dots. Plotly's own 3D and parallel plots need WebGL, and export as
pixels.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from simdm.analysis.formatting import rounded, told_apart, unrounded
from simdm.analysis.report.content import Figure
from simdm.analysis.report.drawing import (
    FAINT,
    GRID,
    INK,
    MOST_COLOURS,
    Trace,
    axis,
    figure,
    numbers,
    pens,
    text,
    trace,
)
from simdm.arrays import Matrix, Vector

HEIGHT = 440
_HIDDEN = {"visible": False, "fixedrange": True}
_MOST_LEVEL_LABELS = 6
_CHARACTERS_ACROSS = 40
_MOST_NAMED = 12
_SLANT = 18
"""The angle of the floor's edges, in degrees."""


class Group(NamedTuple):
    """Solutions that are drawn alike."""

    name: str
    colour: str
    points: Matrix
    symbol: str = "circle"
    size: int = 8
    bold: bool = False
    path: bool = False
    """Whether they are the stops of one solution on its way, to be joined by a line."""


@dataclass(frozen=True)
class ObjectiveSpace:
    titles: Sequence[Sequence[str]]
    """For each objective its name, and any unit and direction, all fit for Plotly."""
    best: Vector
    worst: Vector
    _: KW_ONLY
    alternatives: Mapping[tuple[float, ...], str]
    """The names of a table's rows."""

    @property
    def labels(self) -> list[str]:
        return [" ".join(title).replace(" maximised", ", maximised") for title in self.titles]

    def draw(self, groups: Sequence[Group]) -> Figure:
        drawn = {2: self._plane, 3: self._box}.get(len(self.labels), self._parallel)(groups)
        drawn["layout"]["height"] = HEIGHT
        return drawn

    def _scaled(self, points: Matrix) -> Matrix:
        return (points - self.best) / (self.worst - self.best)

    def _names(self, group: Group) -> list[str]:
        rows = map(tuple, group.points.tolist())
        return [text(self.alternatives.get(row, ""), 24) for row in rows]

    def _legend(self, group: Group) -> str:
        name = group.bold and self.alternatives.get(tuple(group.points[0].tolist()))
        return f"{group.name}: {name}" if name and group.name == "Recommended" else group.name

    def _name_tags(self, flatten: Callable[[Matrix], Matrix]) -> list[Trace]:
        """Every row of a small table, by name: also those that the search has dropped."""
        if not 0 < len(self.alternatives) <= _MOST_NAMED:
            return []
        rows = Group("", FAINT, np.array(list(self.alternatives), float))
        tags = {"text": self._names(rows), "textposition": "top center", "cliponaxis": False}
        dots = {
            "mode": "markers+text",
            "marker": {"color": FAINT, "size": 12, "symbol": "circle-open"},
        }
        return [trace(*flatten(rows.points).T, textfont={"color": INK}, **tags, **dots)]

    def _dots(self, group: Group, flat: Matrix) -> Trace:
        x, y = flat.T
        if group.path:
            return trace(x, y, line={"color": group.colour, "width": 1.5, "dash": "dot"})
        rim = {"color": "white", "width": 3 if group.bold else 0.8}
        marker = {"color": group.colour, "symbol": group.symbol, "size": group.size, "line": rim}
        hover = "<br>".join(f"{name}: %{{customdata[{k}]}}" for k, name in enumerate(self.labels))
        about: Trace = {"customdata": [numbers(point) for point in group.points.tolist()]}
        if self.alternatives:
            hover, about["text"] = f"%{{text}}<br>{hover}", self._names(group)
        name = self._legend(group)
        return trace(x, y, name, mode="markers", marker=marker, hovertemplate=hover, **about)

    def _plane(self, groups: Sequence[Group]) -> Figure:
        margin = 0.04 * (self.worst - self.best)
        ranges = np.sort(np.c_[self.best - margin, self.worst + margin])
        x, y = (axis(self.labels[k], range=numbers(ranges[k])) for k in (0, 1))
        data = [self._dots(group, group.points) for group in groups]
        return figure(self._name_tags(np.asarray) + data, x, y)

    def _box(self, groups: Sequence[Group]) -> Figure:
        """The ideal is the far corner, so that the front faces the reader."""
        walls, notes = [], []
        # For each objective: the edge that bears its scale, and the way out of the box from there.
        edges = (((0, 1, 0), (1, -1)), ((1, 0, 0), (-1, -1)), ((1, 0, 0), (-1, 0)))
        for k, (unit, (edge, outwards)) in enumerate(zip(np.eye(3), edges, strict=True)):
            first, second = np.delete(np.eye(3), k, axis=0)
            span = self.worst[k] - self.best[k]
            ticks = {v: (v - self.best[k]) / span for v in _ticks(self.best[k], self.worst[k])}
            for share in (0, 1, *(share for share in ticks.values() if 0.04 < share < 0.96)):
                walls += [share * unit + part for part in (first, 0, second, np.nan)]
            for value, share in ticks.items():
                if k < 2 or share > 0.12:  # The lowest would meet the scale of the floor.
                    notes.append(_note(rounded(value), edge + share * unit, outwards, 5))
            title = _note(self.labels[k], edge + (0.5 if k < 2 else 1.1) * unit, outwards, 18)
            slant = {"xanchor": "center", "yshift": -34, "textangle": -_SLANT * outwards[0]}
            place = slant if k < 2 else {"xanchor": "left"}
            notes.append(title | place | {"yanchor": "middle", "font": {"color": INK}})
        data = [trace(*_project(np.array(walls)).T, line={"color": "#dde2e3", "width": 1})]
        data += self._name_tags(lambda points: _project(self._scaled(points)))
        data += [self._dots(group, _project(self._scaled(group.points))) for group in groups]
        x = axis(range=[-1.22, 1.12], **_HIDDEN)
        y = axis(range=[-0.8, 1.03], scaleanchor="x", **_HIDDEN)
        return figure(data, x, y, annotations=notes)

    def _line_by_line(self, groups: Sequence[Group]) -> Sequence[Group]:
        """A small table's rows each get a colour and a place in the legend, in place of a tag."""
        if not 0 < len(self.alternatives) <= MOST_COLOURS:
            return groups
        pen_of, rows = pens(self.alternatives.values()), self.alternatives.items()
        marked = [group._replace(colour=INK) for group in groups if group.name == "Recommended"]
        return [*(Group(name, pen_of[name].colour, np.array([row])) for row, name in rows), *marked]

    def _parallel(self, groups: Sequence[Group]) -> Figure:
        places = list(range(len(self.labels)))
        data = []
        for group in (group for group in self._line_by_line(groups) if not group.path):
            gaps = np.full((len(group.points), 1), np.nan)
            style: Trace = {
                "line": {"color": group.colour, "width": 3.5 if group.bold else 1},
                "opacity": 1 if group.bold else 0.45 if group.colour == FAINT else 0.75,
                "customdata": numbers(np.c_[group.points, gaps].ravel().tolist()),
                "hovertemplate": "%{customdata}",
            }
            if self.alternatives:
                style["text"] = [name for name in self._names(group) for _ in (*places, None)]
                style["hovertemplate"] = "%{text}: %{customdata}"
            heights = np.c_[self._scaled(group.points), gaps].round(3).ravel().tolist()
            data.append(trace([*places, None] * len(gaps), heights, self._legend(group), **style))
        notes, room = self._end_labels()
        titles = ["<br>".join(title) for title in self.titles]
        ticks = {"tickvals": places, "ticktext": titles, "tickfont": {"color": INK}}
        # Plotly drops a label that would pass the figure's edge, and slanted ones do.
        ticks |= {"ticklabeloverflow": "allow", "autotickangles": [0, -90]}
        x = axis(range=[-0.45, len(places) - 0.55], gridcolor=FAINT, **ticks)
        y = axis(
            "Better ← → worse",
            range=[-room, 1 + room],
            tickvals=[0, 1],
            showticklabels=False,
        )
        return figure(data, x, y | {"gridcolor": GRID}, annotations=notes)

    def _end_labels(self) -> tuple[list[dict[str, Any]], float]:
        """Each axis's best and worst value, placed to fit a phone; and the room that they take."""
        write = unrounded if self.alternatives else told_apart
        texts = [write(ends) for ends in np.c_[self.best, self.worst].tolist()]
        longest = max(len(end) for ends in texts for end in ends)
        turned = len(texts) > _MOST_LEVEL_LABELS
        staggered = not turned and longest * len(texts) > _CHARACTERS_ACROSS
        style = {"textangle": -90 * turned, "showarrow": False, "bgcolor": "white", "borderpad": 0}
        notes = [
            {"text": end, "x": k, "y": y, "yanchor": side, **style}
            | {"yshift": way * (3 + 14 * staggered * (k % 2))}
            for k, ends in enumerate(texts)
            for end, y, side, way in zip(ends, (0, 1), ("top", "bottom"), (-1, 1), strict=True)
        ]
        return notes, 0.03 + 0.028 * longest if turned else 0.14 if staggered else 0.08


def _project(scaled: Matrix) -> Matrix:
    drop = np.tan(np.radians(_SLANT))
    return scaled @ np.array([[-1, -drop], [1, -drop], [0, 1]])


def _note(words: str, at: Vector, outwards: tuple[int, int], pixels: int) -> dict[str, Any]:
    x, y = numbers(_project(at))
    return {
        "text": words,
        "x": x,
        "y": y,
        "showarrow": False,
        "xanchor": "left" if outwards[0] > 0 else "right",
        "yanchor": "top" if outwards[1] else "middle",
        "xshift": outwards[0] * pixels,
        "yshift": outwards[1] * (pixels - 5),
    }


def _ticks(one_end: float, other_end: float) -> list[float]:
    """Two to five round numbers."""
    low, high = sorted((one_end, other_end))
    steps = 10 ** np.floor(np.log10((high - low) / 5)) * np.array([1, 2, 5, 10])
    step = steps[np.argmax(steps > (high - low) / 5)]
    return ((np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step) + 0.0).tolist()
