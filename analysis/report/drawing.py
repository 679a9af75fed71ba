"""The colours and strokes that all figures share.

Whatever comes from a file enters a figure through `text` or `numbers`, as Plotly reads markup in
any string, even one that stands where a number should.
"""

import re
from collections.abc import Iterable, Sequence
from html import escape
from math import isfinite
from textwrap import wrap
from typing import Any, NamedTuple

from simdm.analysis.report.content import Card, Figure

Trace = dict[str, Any]

# After Okabe and Ito's palette for colour-blind readers.
INK, MUTED, FAINT, GRID = "#1d2528", "#5a666b", "#a9b4b8", "#e9ecec"
BLUE, SKY, ORANGE, GREEN, CHANGE = "#0072b2", "#56b4e9", "#e69f00", "#009e73", "#d55e00"
_RIVALS = (BLUE, ORANGE, GREEN, "#cc79a7", SKY, "#332288", "#999933", "#882255")
_DASHES = ("solid", "dash", "dot")

MOST_COLOURS = len(_RIVALS)
MOST_RIVALS = MOST_COLOURS * len(_DASHES)
MOST_CHANGES_MARKED = 60
MOST_DOTS = 300
HEIGHT = 300

_FONT = "Helvetica, Arial, sans-serif"
_LONGEST = 60
_ROW_LABEL = 24
# A flag, or a character with its accents, skin tone and the emoji joined to it.
_LETTER = re.compile(
    r"[\U0001f1e6-\U0001f1ff]{2}|.(?:[\u0300-\u036f\ufe0f\U0001f3fb-\U0001f3ff]|\u200d.)*"
)
_NO_TEMPLATES = str.maketrans({"{": "&#123;", "$": "&#36;"})


class Pen(NamedTuple):
    colour: str
    dash: str = "solid"


def pens(names: Iterable[str], baseline: str | None = None) -> dict[str, Pen]:
    """A pen for each rival, to keep in every figure. The baseline is grey."""
    styles = [Pen(colour, dash) for dash in _DASHES for colour in _RIVALS]
    others = (name for name in names if name != baseline)
    chosen = {name: styles[number % len(styles)] for number, name in enumerate(others)}
    return chosen if baseline is None else chosen | {baseline: Pen(MUTED)}


def text(name: Any, longest: int = _LONGEST) -> str:
    """A name as Plotly must be given it, so as to read no tag, %{template} or $TeX$ in it."""
    plain = "".join(c if c.isprintable() or c == "\u200d" else " " for c in str(name))
    if len(plain) > longest and len(letters := _LETTER.findall(plain)) > longest:
        # Rivals often differ only in how their names end.
        plain = "".join([*letters[: longest // 2], "…", *letters[1 - longest // 2 :]])
    # Plotly's SVG export decodes entities once too often, unless a word joiner breaks them up.
    plain = re.sub(r"&(?=#?\w+;)", "&\u2060", plain)
    return escape(plain, quote=False).translate(_NO_TEMPLATES)


def numbers(values: Iterable[Any]) -> list[float | None]:
    """Cut to seven digits. None, which leaves a gap in a line, stands for any that is missing."""
    return [None if v is None or not isfinite(v) else float(f"{v:.7g}") for v in values]


def axis(title: str = "", /, **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8, "font": {"size": 12}},
        "type": "linear",
        "automargin": True,
        "gridcolor": GRID,
        "zeroline": False,
        "exponentformat": "power",
        "minexponent": 7,
        "ticklabelstandoff": 4,
    } | more


def figure(data: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], **more: Any) -> Figure:
    layout = {
        "xaxis": x,
        "yaxis": y,
        "height": HEIGHT,
        "font": {"family": _FONT, "size": 12, "color": MUTED},
        "margin": {"l": 8, "r": 12, "t": 28, "b": 8},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "namelength": -1},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "tracegroupgap": 0},
    }
    return {"data": list(data), "layout": layout | more}


def trace(x: Iterable[Any], y: Iterable[Any], name: str | None = None, /, **more: Any) -> Trace:
    """Without a name it is scenery, which has no place in the legend and no hover label."""
    role = {"showlegend": False, "hoverinfo": "skip"} if name is None else {"name": text(name)}
    return {"type": "scatter", "mode": "lines", "x": numbers(x), "y": numbers(y)} | role | more


def line(
    x: Sequence[Any], y: Sequence[Any], name: str, pen: Pen, shape: str = "linear", **more: Any
) -> Trace:
    style = {
        "line": {"color": pen.colour, "dash": pen.dash, "width": 2, "shape": shape},
        "marker": {"size": 5, "color": pen.colour},
        "mode": "lines" if len(x) > 1 else "markers",
        "legendgroup": text(name),
    }
    return trace(x, y, name, **style | more)


def band(
    x: Sequence[Any], low: Sequence[Any], high: Sequence[Any], name: str, pen: Pen, **more: Any
) -> Trace:
    """The interval around the line of this name, wherever both of its ends are known."""
    known = [row for row in zip(x, low, high, strict=True) if None not in row]
    outline = [(at, end) for at, end, _ in known] + [(at, end) for at, _, end in known[::-1]]
    fill = {"fill": "toself", "fillcolor": pen.colour, "opacity": 0.15, "line": {"width": 0}}
    xs, ys = [at for at, _ in outline], [end for _, end in outline]
    return trace(xs, ys, legendgroup=text(name), **fill, **more)


def marked(
    drawn: Figure, changes: Sequence[float], name: str, most: int = MOST_CHANGES_MARKED
) -> Figure:
    """With a rule at each change, or with one shaded stretch if they are many."""
    if not (at := numbers(changes)):
        return drawn
    rule = {"color": CHANGE, "width": 1.5, "dash": "dot"}
    shapes: list[dict[str, Any]]
    if len(at) <= most:
        shapes = [{"type": "line", "x0": x, "x1": x, "line": rule} for x in at]
    else:
        shade = {"fillcolor": CHANGE, "opacity": 0.07, "line": {"width": 0}, "layer": "below"}
        shapes = [{"type": "rect", "x0": at[0], "x1": at[-1], **shade}]
    shapes[0] |= {"name": name, "showlegend": True}
    drawn["layout"]["shapes"] = [shape | {"yref": "paper", "y0": 0, "y1": 1} for shape in shapes]
    return drawn


class Estimate(NamedTuple):
    name: str
    pen: Pen
    value: float | None
    interval: Sequence[float] | None


def estimates(rows: Sequence[Estimate], x: dict[str, Any]) -> Figure:
    """A dot and its interval on each row."""
    data = []
    for place, (name, pen, value, interval) in enumerate(rows):
        if interval:
            ends = {"symbol": "line-ns-open", "color": pen.colour, "size": 7}
            bar = {"mode": "lines+markers", "line": {"color": pen.colour}, "marker": ends}
            data.append(trace(interval, [place] * 2, **bar))
        dot = {"mode": "markers", "marker": {"color": pen.colour, "size": 10}}
        data.append(trace([value], [place], name, hovertemplate="%{x}", **dot))
    return _rows(data, [row.name for row in rows], x)


def swarms(rows: Sequence[tuple[str, Pen, dict[str, float]]], x: dict[str, Any]) -> Figure:
    """On each row, a dot for each member. A member keeps its height from row to row."""
    data = []
    for place, (name, pen, members) in enumerate(rows):
        shown = spaced(list(members), MOST_DOTS)
        heights = [place + 0.5 * ((0.5 + 0.618 * n) % 1 - 0.5) for n in range(len(shown))]
        dots = {"mode": "markers", "marker": {"color": pen.colour, "size": 7, "opacity": 0.65}}
        hover = {"text": list(map(text, shown)), "hovertemplate": "%{text}: %{x}"}
        data.append(trace(map(members.get, shown), heights, name, **dots, **hover))
    return _rows(data, [row[0] for row in rows], x)


def _rows(data: Sequence[Trace], names: Sequence[str], x: dict[str, Any]) -> Figure:
    lines = [wrap(str(name), _ROW_LABEL) for name in names]
    halves = [filter(None, ["".join(own[:1]), " ".join(own[1:])]) for own in lines]
    labels = ["<br>".join(text(half, _ROW_LABEL + 4) for half in own) for own in halves]
    ticks = {"tickvals": list(range(len(names))), "ticktext": labels}
    y = axis(range=[len(names) - 0.5, -0.5], fixedrange=True, tickfont={"color": INK}, **ticks)
    return figure(data, x, y, showlegend=False, height=max(HEIGHT, 80 + 36 * len(names)))


def heading_of(card: Card, label: str) -> dict[str, Any]:
    """A layout's `title` that names one view of a card, for a figure that has left its page."""
    if len(card.views) < 2:
        return {}
    words = text(label if card.slider else f"{card.menu}: {label}", 90)
    place = {"x": 0.01, "y": 1, "yref": "container", "yanchor": "top", "pad": {"t": 6, "b": 6}}
    return {"text": words, "font": {"size": 13, "color": INK}, "automargin": True, **place}


def spaced(things: Sequence[Any], most: int) -> Sequence[Any]:
    """At most so many, evenly spaced."""
    return things[:: max(1, -(-len(things) // most))]
