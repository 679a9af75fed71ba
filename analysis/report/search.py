"""How a search followed its decision maker."""

from itertools import zip_longest
from typing import Any

from simdm.analysis.report.beliefs import MOST_PANELS, Panel, chance_figure, weights_figure
from simdm.analysis.report.content import Card, Figure, Section, TextTable, counted, percent, tally
from simdm.analysis.report.digest import Digest
from simdm.analysis.report.drawing import (
    BLUE,
    FAINT,
    INK,
    MOST_CHANGES_MARKED,
    ORANGE,
    Pen,
    axis,
    figure,
    line,
    marked,
    trace,
)
from simdm.analysis.report.species import species_card

_MOST_LINEAR = 5.0
"""A regret above this would flatten the small ones, so the scale becomes logarithmic."""
_LEAST_DRAWN = 1e-4


def search_section(digest: Digest) -> Section:
    makers = (species_card, _weights, _regret, _chance, _hypervolume, _rules, _recommendation)
    cards = [card for make in makers if (card := make(digest))]
    facts = [
        tally(_steps(digest), digest.step),
        tally(digest.count("question"), "question"),
    ]
    if digest.latest["profile"]:
        facts.append(tally(digest.count("drift"), "change of mind", "changes of mind"))
    if assessments := digest.series("assessment"):
        facts.append((percent(assessments[-1]["regret"]), "final regret"))
    return Section(_headline(digest), _lede(digest), facts, cards)


def _steps(digest: Digest) -> int:
    return digest.latest["generation"].get("number", 0)


def _headline(digest: Digest) -> str:
    if not (assessments := digest.series("assessment")):
        questions = counted(digest.count("question"), "question")
        return f"A search of {counted(_steps(digest), digest.step)}, steered by {questions}"
    ending = f"regret ends at {percent(assessments[-1]['regret'])}"
    if not (changes := digest.count("drift")):
        return f"With no change of mind, {ending}"
    silent = "" if digest.scenario["decision_maker"]["revises"] else "silent "
    if changes > MOST_CHANGES_MARKED:
        return f"After a {silent}drift of preferences, {ending}"
    how_many = f"a {silent}change" if changes == 1 else f"{changes:,} {silent}changes"
    return f"After {how_many} of mind, {ending}"


def _lede(digest: Digest) -> str:
    sentences, step = [], digest.step
    if changes := digest.changes:
        when = f"at {step} {changes[0]:,}"
        if len(changes) > 1:
            when = f"between {step}s {changes[0]:,} and {changes[-1]:,}"
        sentences.append(f"The weights changed {when}.")
    if alarm := digest.alarm:
        when = f"after answer {alarm['answers']:,}, at {step} {alarm['generation']:,}"
        early = digest.latest["profile"] and not (changes and changes[0] <= alarm["generation"])
        sentences.append(
            f"The learner raised a false alarm {when}."
            if early
            else f"The learner detected a change {when}."
        )
    if not digest.latest["profile"]:
        sentences.append("The true weights are unknown, so there is no regret to show.")
    return " ".join(sentences)


def _time_axis(digest: Digest) -> dict[str, Any]:
    return axis(digest.step.capitalize(), range=[0, 1.015 * max(_steps(digest), 1)])


def _with_changes(digest: Digest, drawn: Figure) -> Figure:
    many = digest.count("drift") > MOST_CHANGES_MARKED
    return marked(drawn, digest.changes, "Weights drift" if many else "Change of mind")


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
    if not (points := digest.series("assessment")):
        return None
    at = [point["generation"] for point in points]
    regrets = [point["regret"] for point in points]
    steep = max(regrets) > max(_MOST_LINEAR, 20 * min(regrets))
    floor = _LEAST_DRAWN if steep else 0
    regret, gap = ([max(point[key], floor) for point in points] for key in ("regret", "best_gap"))
    asked = [question["generation"] for question in digest.series("question")]
    ticks = {"symbol": "line-ns-open", "color": INK, "size": 8}
    data = [
        # In steps, or regret would seem to rise before the change that raised it.
        line(at, gap, "Best found", Pen(FAINT), "hv"),
        line(at, regret, "Recommended", Pen(ORANGE), "hv", mode="lines+markers"),
        trace(asked, [0] * len(asked), "Question", mode="markers", marker=ticks, yaxis="y2")
        | {"hovertemplate": "%{x}"},
    ]
    scale = {"type": "log", "dtick": 1} if steep else {"rangemode": "tozero"}
    y = axis("Regret", tickformat=",~%", hoverformat=".1%", domain=[0.07, 1], **scale)
    rug = axis(visible=False, fixedrange=True, domain=[0, 0.06])
    drawn = figure(data, _time_axis(digest) | {"anchor": "y2"}, y, yaxis2=rug)
    caption = "How much worse than the true best a solution is, by the weights of that moment."
    return Card.of("regret", "Regret", caption, _with_changes(digest, drawn))


def _chance(digest: Digest) -> Card | None:
    if not (beliefs := [b for b in digest.series("belief") if "change_chance" in b]):
        return None
    drawn = _with_changes(digest, chance_figure(beliefs, "generation", _time_axis(digest)))
    caption = "The chance, from the answers alone, that the weights have changed since the first."
    return Card.of("change", "Has the mind changed?", caption, drawn)


def _hypervolume(digest: Digest) -> Card | None:
    if not (curve := digest.latest["finished"].get("summary", {}).get("hypervolume_curve")):
        return None
    drawn = line(curve["generation"], curve["hypervolume"], "Hypervolume", Pen(BLUE))
    whole = figure([drawn], _time_axis(digest), axis("Hypervolume (scaled)"), showlegend=False)
    caption = "How much of objective space the evaluations so far dominate."
    return Card.of("hypervolume", "Hypervolume", caption, whole)


def _rules(digest: Digest) -> Card | None:
    if not (beliefs := [belief for belief in digest.series("belief") if "rules" in belief]):
        return None
    shown = {"At the end": beliefs[-1]}
    if digest.changes and "rules" in digest.belief_before_change:
        shown = {"Before the change": digest.belief_before_change} | shown
    headings = [f"{when}, after {counted(b['answers'], 'answer')}" for when, b in shown.items()]
    rows = list(zip_longest(*(belief["rules"] for belief in shown.values()), fillvalue=""))
    names = digest.latest["problem"]["names"]
    key = ", ".join(f"f{k} is {name}" for k, name in enumerate(names, 1) if name != f"f{k}")
    caption = f"The most typical of the rule bases that fit the answers. {key and key + '.'}"
    return Card.of(
        "rules", "The learner's rules", caption, TextTable(headings, rows, True), wide=True
    )


def _recommendation(digest: Digest) -> Card | None:
    if not (pick := digest.latest["recommendation"]):
        return None
    problem = digest.latest["problem"]
    units = problem["units"] or [""] * len(problem["names"])
    values = [
        "n/a" if value is None else f"{value:,.6g} {unit or ''}"
        for value, unit in zip(pick["objectives"], units, strict=True)
    ]
    table = TextTable(problem["names"], [values], prose=True)
    title = f"Recommended: {pick['label']}" if "label" in pick else "The recommendation"
    return Card.of(
        "recommendation", title, f"At {digest.step} {pick['generation']:,}.", table, wide=True
    )
