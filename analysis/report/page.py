"""A report as one HTML page that needs nothing else."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from importlib.resources import files
from string import Template

import orjson

from simdm.analysis.report.content import Card, Report, Section, TextTable
from simdm.analysis.report.drawing import heading_of

_LONGEST = 2_000


def page(report: Report) -> str:
    notes = "".join(_tag("p", note) for note in report.notes)
    notes = notes and f'<div class="note" role="note">{notes}</div>'
    sections = "\n".join(_section(section, n) for n, section in enumerate(report.sections))
    subject = _tag("p", f"simdm · {report.subject}", 'class="subject"')
    return document(report.sections[0].headline, subject + notes + sections, "page.js")


def document(title: str, body: str, script: str) -> str:
    """A page with this HTML in it, that runs Plotly and then one of our scripts."""
    own = files(__package__)
    return Template(own.joinpath("page.html").read_text("utf-8")).substitute(
        title=_text(title),
        body=body,
        style=own.joinpath("page.css").read_text("utf-8"),
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8"),
        script=own.joinpath(script).read_text("utf-8"),
    )


def framed(report: Report) -> str:
    """For a notebook: the page in a frame, which keeps its styles and scripts to itself."""
    return (
        '<iframe title="simdm report" sandbox="allow-scripts allow-downloads" '
        f'style="width:100%;height:860px;border:0" srcdoc="{escape(page(report))}"></iframe>'
    )


def embedded(content: object) -> str:
    """JSON that cannot end its element, or open a comment in it."""
    data = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return '<script type="application/json">{}</script>'.format(data.replace("<", r"\u003c"))


def _text(words: object) -> str:
    plain = str(words)
    return escape(plain if len(plain) <= _LONGEST else plain[:_LONGEST] + "…")


def _tag(name: str, words: object, attributes: str = "") -> str:
    return f"<{name} {attributes}>{_text(words)}</{name}>"


def _section(section: Section, number: int) -> str:
    facts = "".join(
        f"<li>{_tag('strong', value)} {_text(label)}</li>" for value, label in section.facts
    )
    return (
        f"<section><header><div>{_tag('h2' if number else 'h1', section.headline)}"
        f'{_tag("p", section.lede)}</div><ul class="facts">{facts}</ul></header>'
        f'<div class="cards">{"".join(map(_card, _without_gaps(section.cards)))}</div></section>'
    )


def _without_gaps(cards: Iterable[Card]) -> Iterator[Card]:
    """A row holds two cards, or one that is wide. One left alone in its row becomes wide."""
    waiting = None
    for card in cards:
        if waiting:
            yield replace(waiting, wide=card.wide)
        if waiting or card.wide:
            yield card
        waiting = None if waiting or card.wide else card
    if waiting:
        yield replace(waiting, wide=True)


def _card(card: Card) -> str:
    views = [view for _, view in card.views]
    if tables := [view for view in views if isinstance(view, TextTable)]:
        body, button = "".join(map(_table, tables)), ""
    else:
        figures = [
            view | {"heading": heading_of(card, label)}
            for label, view in card.views
            if isinstance(view, dict)
        ]
        body = f'<div class="plot"></div>{embedded(figures)}'
        button = '<button class="save" title="Save this figure as SVG">SVG</button>'
    several = len(views) > 1
    return (
        f'<article data-name="{_text(card.name)}" class="{"wide" if card.wide else ""}">'
        f"<header>{_tag('h3', card.title)}{_menu(card) if several and not card.slider else ''}"
        f"{button}</header>{_tag('p', card.caption)}{body}"
        f"{_slider(card) if several and card.slider else ''}</article>\n"
    )


def _menu(card: Card) -> str:
    """Without autocomplete, as Back would restore a control but not the view that it chose."""
    options = "".join(_tag("option", label) for label, _ in card.views)
    name = _text(card.menu)
    return f'<label>{name} <select name="{name}" autocomplete="off">{options}</select></label>'


def _slider(card: Card) -> str:
    last = len(card.views) - 1
    moments = "".join(_tag("span", label, "hidden") for label, _ in card.views)
    return (
        '<div class="time"><button class="play">Play</button>'
        f'<input type="range" aria-label="Time" autocomplete="off" max="{last}" value="{last}">'
        f"<output>{moments}</output></div>"
    )


def _table(table: TextTable) -> str:
    head = "".join(_tag("th", heading) for heading in table.headings)
    body = "".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in table.rows)
    return (
        f'<div class="table{" prose" if table.prose else ""}" tabindex="0">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
