"""A report's figures one by one: as Plotly's objects, or as SVG."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import orjson

from simdm.analysis.report.content import Card, Figure, Report
from simdm.analysis.report.drawing import heading_of
from simdm.analysis.report.page import document, embedded
from simdm.errors import SimdmError

if TYPE_CHECKING:
    from plotly import graph_objects

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge")
_PATIENCE = 600


def plotly_figures(report: Report) -> "dict[str, graph_objects.Figure]":
    from plotly import graph_objects

    return {
        name: graph_objects.Figure(drawn | _animation(card, drawn)).update_layout(template="none")
        for name, card, drawn in _named(report)
    }


def svg_figures(report: Report) -> dict[str, str]:
    """Plotly draws only in a browser, so this runs one, without a window."""
    figures = {name: drawn for name, _, drawn in _named(report)}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        path = Path(scratch, "figures.html")
        path.write_text(document("", embedded(list(figures.values())), "export.js"), "utf-8")
        return dict(zip(figures, _drawn_in_browser(path), strict=True))


def _named(report: Report) -> Iterator[tuple[str, Card, Figure]]:
    """A slider gives its last moment, and a menu each of its views. Names are safe for files."""
    taken: set[str] = set()
    for card in report.cards():
        for number, (label, view) in enumerate(card.views[-1:] if card.slider else card.views):
            words = f"{card.name} {label}" if number else card.name
            name = re.sub(r"[^a-z0-9]+", "-", words.lower())[:80].strip("-") or "figure"
            while name in taken:
                name += f"-{len(taken)}"
            if isinstance(view, dict):
                taken.add(name)
                heading = {} if card.slider else heading_of(card, label)
                yield name, card, view | {"layout": {"title": heading} | view["layout"]}


def _animation(card: Card, last: Figure) -> dict[str, Any]:
    """Plotly's own slider, in place of the page's."""
    if not card.slider:
        return {}
    moments = [(label, view) for label, view in card.views if isinstance(view, dict)]
    most = max(len(view["data"]) for _, view in moments)

    def padded(view: Figure) -> list[dict[str, Any]]:
        """A frame only updates traces, so it must undo what others set, and hide spare ones."""
        usual = {"visible": True, "showlegend": True, "hoverinfo": "all"}
        shown = [usual | trace for trace in view["data"]]
        return shown + [{"type": "scatter", "visible": False}] * (most - len(shown))

    jump = {"mode": "immediate", "frame": {"duration": 0}, "transition": {"duration": 0}}
    steps = [
        {"label": label, "method": "animate", "args": [[str(n)], jump]}
        for n, (label, _) in enumerate(moments)
    ]
    frames = [v | {"name": str(n), "data": padded(v)} for n, (_, v) in enumerate(moments)]
    slider = {"steps": steps, "active": len(steps) - 1, "pad": {"t": 40, "l": 40, "r": 40}}
    return {
        "data": padded(last),
        "layout": last["layout"] | {"sliders": [slider]},
        "frames": frames,
    }


def _drawn_in_browser(page: Path) -> list[str]:
    wanted = os.environ.get("SIMDM_BROWSER")
    if not (
        browser := next(filter(None, map(shutil.which, [wanted] if wanted else _BROWSERS)), "")
    ):
        raise SimdmError(
            "SVG files are drawn by Chromium, Chrome or Edge, and none was found. Set "
            "SIMDM_BROWSER to the path of one, or use the SVG buttons in report.html."
        )
    options = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    options += [f"--user-data-dir={page.parent / 'profile'}", "--virtual-time-budget=600000"]
    if os.name == "posix" and os.geteuid() == 0:  # As root, it refuses to start with its sandbox.
        options.append("--no-sandbox")
    try:
        ran = subprocess.run(
            [browser, *options, page.as_uri()], capture_output=True, timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise SimdmError(f"{browser} did not draw the figures in {_PATIENCE} seconds.") from None
    if not (found := re.search(rb">drawn:([^:]*):</html>", ran.stdout)):
        cause = ran.stderr.decode(errors="replace").strip()[-300:]
        raise SimdmError(f"{browser} did not draw the figures. {cause}")
    return orjson.loads(unquote(found[1]))
