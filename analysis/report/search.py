"""How a search followed its decision maker."""

from itertools import zip_longest
from typing import Any

from simdm.analysis import sentences
from simdm.analysis.report.beliefs import MOST_PANELS, Panel, chance_figure, weights_figure
from simdm.analysis.report.content import Card, Figure, Section, TextTable, counted, percent, tally
from simdm.analysis.report.digest import Digest
from simdm.analysis.report.drawing import (
    BLUE,
    FAINT,
    INK,
    ORANGE,
    Pen,
    axis,
    figure,
    line,
    marked,
    trace,
)
from simdm.analysis.report.questions import alternatives_card, answers_card, recommendation_cards
from simdm.analysis.report.species import species_card

_MOST_LINEAR = 5.0
"""A regret above this would flatten the small ones, so the scale becomes logarithmic."""
_LEAST_DRAWN = 1e-4
_GAP = "gap_to_best_evaluated"


def search_section(digest: Digest) -> Section:
    makers = (species_card, _weights, _regret, _chance, _hypervolume, _rules)
    cards = [*(make(digest) for make in makers), *recommendation_cards(digest)]
    cards += [alternatives_card(digest), answers_card(digest)]
    summary = digest.summary
    facts = [tally(_steps(digest), digest.step), tally(digest.count("question"), "question")]
    if digest.latest["profile"]:
        facts.append(tally(digest.count("drift"), "change of mind", "changes of mind"))
    if summary.get("regret") is not None:
        when = "regret so far" if "interrupted" in summary else "final regret"
        facts.append((percent(summary["regret"]), when))
    lede = " ".join(sentences.search_sentences(summary))
    return Section(sentences.search_headline(summary), lede, facts, list(filter(None, cards)))


def _steps(digest: Digest) -> int:
    return digest.latest["generation"].get("number", 0)


def _time_axis(digest: Digest) -> dict[str, Any]:
    return axis(digest.step.capitalize(), range=[0, 1.015 * max(_steps(digest), 1)])


def _with_changes(digest: Digest, drawn: Figure) -> Figure:
    many = digest.count("drift") > sentences.MOST_TOLD
    return marked(
        drawn, digest.changes, "Weights drift" if many else "Change of mind", sentences.MOST_TOLD
    )


def _weights(digest: Digest) -> Card | None:
    beliefs = [belief for belief in digest.series("belief") if belief.get("weights")]
    if not (beliefs or digest.latest["profile"].get("weights")):
        return None
    panels, views = _panels(digest), []
    for start in range(0, len(panels), MOST_PANELS):
        some = panels[start : start + MOST_PANELS]
        drawn = weights_figure(some, beliefs, "generation", _time_axis(digest))
        views.append((f"{start + 1} to {start + len(some)}", _with_changes(digest, drawn)))
    caption = "The band is the learner's 90% interval."
    if not beliefs:
        caption = "No learned weights were logged."
    if any(panel.column is None for panel in panels):
        caption += " Visible objectives have shares of the visible weight; hidden ones, of all."
    which = ["true"] * bool(panels[0].truth) + ["learned"] * bool(beliefs)
    title = f"{' and '.join(which)} weights".capitalize()
    return Card("weights", title, caption, views, menu="Objectives")


def _panels(digest: Digest) -> list[Panel]:
    names = digest.latest["problem"]["names"]
    if not (first := digest.latest["profile"].get("weights")):
        return [Panel(name, column) for column, name in enumerate(names)]
    states = [(0, first), *((d["generation"], d["weights"]) for d in digest.series("drift"))]
    states.append((_steps(digest), states[-1][1]))
    hidden = [number - 1 for number in digest.scenario["decision_maker"]["hidden"]]
    visible = [k for k in range(len(first)) if k not in hidden]
    totals = [sum(weights[k] for k in visible) or 1 for _, weights in states]
    return [
        Panel(name, column, [(at, w[k] / n) for (at, w), n in zip(states, totals, strict=True)])
        for column, (name, k) in enumerate(zip(names, visible, strict=True))
    ] + [
        Panel(f"Objective {k + 1}, hidden", None, [(at, w[k]) for at, w in states]) for k in hidden
    ]


def _regret(digest: Digest) -> Card | None:
    points = digest.series("assessment")
    if any(point.get(_GAP) is not None for point in points):
        title, names = "Gap to the best evaluated", {_GAP: "Recommended"}
        caption = "The true best is unknown and may be better still, so this is not the regret."
    else:
        title, names = "Regret", {"best_gap": "Best found", "regret": "Recommended"}
        caption = sentences.REGRET
    *_, main = names
    if not (known := [point[main] for point in points if point.get(main) is not None]):
        return None
    if len(known) < len(points):
        caption += " Where the line breaks, it is unknown."
    at = [point["generation"] for point in points]
    steep = max(known) > max(_MOST_LINEAR, 20 * min(known))
    floor = _LEAST_DRAWN if steep else 0
    asked = [question["generation"] for question in digest.series("question")]
    ticks = {"symbol": "line-ns-open", "color": INK, "size": 8}
    data = []
    for key, name in names.items():
        values = [None if point.get(key) is None else max(point[key], floor) for point in points]
        pen, mode = (Pen(ORANGE), "lines+markers") if key == main else (Pen(FAINT), "lines")
        # In steps, or regret would seem to rise before the change that raised it.
        data.append(line(at, values, name, pen, "hv", mode=mode))
    data += [
        trace(asked, [0] * len(asked), "Question", mode="markers", marker=ticks, yaxis="y2")
        | {"hovertemplate": "%{x}"},
    ]
    scale = {"type": "log", "dtick": 1} if steep else {"rangemode": "tozero"}
    y = axis(title, tickformat=",~%", hoverformat=".1%", domain=[0.07, 1], **scale)
    rug = axis(visible=False, fixedrange=True, domain=[0, 0.06])
    drawn = figure(data, _time_axis(digest) | {"anchor": "y2"}, y, yaxis2=rug)
    return Card.of(
        "gap" if main == _GAP else "regret", title, caption, _with_changes(digest, drawn)
    )


def _chance(digest: Digest) -> Card | None:
    if not (beliefs := [b for b in digest.series("belief") if "change_chance" in b]):
        return None
    drawn = _with_changes(digest, chance_figure(beliefs, "generation", _time_axis(digest)))
    caption = "The learner's chance that the weights have changed since the first answer."
    if digest.summary.get("answers_reversed"):
        caption += " A revision that reverses an answer tells it so."
    return Card.of("change", "Has the mind changed?", caption, drawn)


def _hypervolume(digest: Digest) -> Card | None:
    if not (curve := digest.summary.get("hypervolume_curve")):
        return None
    drawn = line(curve["generation"], curve["hypervolume"], "Hypervolume", Pen(BLUE))
    whole = figure([drawn], _time_axis(digest), axis("Hypervolume (scaled)"), showlegend=False)
    caption = "How much of objective space the evaluations so far dominate."
    return Card.of("hypervolume", "Hypervolume", caption, whole)


def _rules(digest: Digest) -> Card | None:
    if not (beliefs := [belief for belief in digest.series("belief") if "rules" in belief]):
        return None
    shown = {"At the end" if digest.latest["finished"] else "So far": beliefs[-1]}
    if digest.before_changes and "rules" in (before := digest.before_changes[0]["belief"]):
        shown = {"Before any change" if digest.changes[1:] else "Before the change": before} | shown
    headings = [f"{when}, after {counted(b['answers'], 'answer')}" for when, b in shown.items()]
    rows = list(zip_longest(*(belief["rules"] for belief in shown.values()), fillvalue=""))
    names = digest.latest["problem"]["names"]
    key = ", ".join(f"f{k} is {name}" for k, name in enumerate(names, 1) if name != f"f{k}")
    caption = f"The most typical of the rule bases that fit the answers. {key and key + '.'}"
    return Card.of(
        "rules", "The learner's rules", caption, TextTable(headings, rows, True), wide=True
    )
