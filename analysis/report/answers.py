"""The report of choices that were recorded elsewhere."""

from collections.abc import Iterator, Mapping
from typing import Any

from simdm.analysis import survey_findings as said
from simdm.analysis.report.beliefs import MOST_PANELS, Panel, chance_figure, weights_figure
from simdm.analysis.report.content import (
    Card,
    Figure,
    Report,
    Section,
    TextTable,
    bracketed,
    counted,
    first_of,
    tally,
)
from simdm.analysis.report.drawing import (
    BLUE,
    MOST_DOTS,
    MUTED,
    Estimate,
    Pen,
    axis,
    estimates,
    marked,
    pens,
    swarms,
)

MOST_PEOPLE = 30
MOST_CHANGES = 200

Record = Mapping[str, Any]


def answers_report(summary: Record) -> Report:
    people = summary["people"]
    changed = {name: own for name, own in people.items() if own["changes"]}
    population = summary.get("population") if len(people) > 1 else None
    facts = [
        (f"{summary['answers']:,}", "answers"),
        tally(len(people), "person", "people"),
        tally(len(summary["attributes"]), "attribute"),
    ]
    headline, *details = said.findings(summary)
    cards = [*(_population(summary) if population else ()), *_changes(changed), *_people(summary)]
    best, *caveats = said.learners_findings(summary)
    read = TextTable(["Notes"], [[note] for note in summary["notes"]], prose=True)
    cards += [Card.of("notes", "How the table was read", "", read, wide=True)] * bool(read.rows)
    sections = [
        Section(headline.removesuffix("."), " ".join(details), facts, cards),
        Section(
            "Predicting the next answer", " ".join([best, *caveats]), (), [*_learners(summary)]
        ),
    ]
    notes = []
    if stand_in := summary.get("stand_in"):
        notes.append(f"{stand_in['label']} For that run, report the folder stand-in.")
    return Report(f"Answers · {summary['source']}", sections, notes)


def _population(summary: Record) -> Iterator[Card]:
    population = summary["population"]
    table, caption = (
        said.tastes_table(population, said.periods_of(population)),
        said.tastes_caption(population),
    )
    yield Card.of("tastes", "What the population wants", caption, table, wide=True)
    for key in ("groups", "waves"):
        if found := summary[key]:
            table = said.tastes_table(found, found["names"])
            yield Card.of(key, f"What the {key} want", said.tastes_caption(found), table, wide=True)
    if population["p"] is None:
        return
    rows = []
    for own in population["attributes"]:
        low, high = interval = own["weight_change"]["interval"]
        pen = Pen(MUTED if low <= 0 <= high else BLUE)
        rows.append(Estimate(own["attribute"], pen, own["weight_change"]["value"], interval))
    drawn = estimates(rows, axis("Change of weight", zeroline=True, zerolinecolor=MUTED))
    caption = "With 95% intervals, in grey where they include no change."
    yield Card.of("shift", "How the weights moved", caption, drawn)
    sizes = [
        [own["attribute"], f"{own['detectable']:.0%}", f"{own['people_needed']:,}"]
        for own in population["attributes"]
        if own["detectable"]
    ]
    if sizes:
        table = TextTable(["Attribute", "Least change", "People for 20%"], sizes)
        caption = (
            "The least change in one taste, halfway through, that this survey shows four times in "
            "five; and how many such people it would take to show one of 20%."
        )
        yield Card.of("power", "What could have been seen", caption, table)


def _learners(summary: Record) -> Iterator[Card]:
    scores = summary["learners"] | {"guessing": summary["guessing"]}
    pen_of = pens(scores, "guessing")
    axes = {
        "log_loss": ("Log loss", axis("Log loss (nats per answer; lower is better)")),
        "accuracy": ("Accuracy", axis("Answers predicted (higher is better)", tickformat="~%")),
    }
    views = []
    for key, (label, x) in axes.items():
        rows = [Estimate(n, pen_of[n], s[key], s[f"{key}_interval"]) for n, s in scores.items()]
        views.append((label, estimates(rows, x)))
    yield Card.of("scores", "Scores", "Lower log loss is better.", said.learners_table(summary))
    yield Card("learners", "Scores as a picture", "With 95% intervals.", views, menu="Measure")


def _people(summary: Record) -> Iterator[Card]:
    people, attributes = summary["people"], summary["attributes"]
    if len(people) > 1:
        rows = [
            (attribute, Pen(BLUE), {name: own["weights"][k] for name, own in people.items()})
            for k, attribute in enumerate(attributes)
        ]
        caption = "A dot is one person, at the end." + first_of(MOST_DOTS, len(people), "people")
        yield Card.of("people", "What people want", caption, swarms(rows, axis("Weight")))
    order = sorted(people, key=lambda name: (not people[name]["changes"], -people[name]["answers"]))
    shown = {name: people[name] for name in order[:MOST_PEOPLE]}
    caption = "The band is the tracker's 90% interval. Those who changed come first."
    caption += first_of(MOST_PEOPLE, len(people), "people")
    caption += first_of(MOST_PANELS, len(attributes), "attributes, the heaviest,")
    views = [(name, _weights(attributes, own)) for name, own in shown.items()]
    yield Card("weights", "Weights over time", caption, views, menu="Person")
    views = [
        (name, _with_changes(chance_figure(own["over_time"], "answer", axis("Answer")), own))
        for name, own in shown.items()
        if own["change_chance"] is not None
    ]
    if views:
        caption = "The chance that the weights had changed by each answer."
        yield Card("change", "Has the mind changed?", caption, views, menu="Person")


def _weights(attributes: list[str], own: Record) -> Figure:
    heaviest = sorted(range(len(attributes)), key=lambda k: -own["weights"][k])[:MOST_PANELS]
    panels = [Panel(f"{attributes[k]} ({own['better'][k]} is better)", k) for k in sorted(heaviest)]
    return _with_changes(weights_figure(panels, own["over_time"], "answer", axis("Answer")), own)


def _with_changes(drawn: Figure, own: Record) -> Figure:
    return marked(drawn, [change["answer"] for change in own["changes"]], "Likely change")


def _changes(changed: Mapping[str, Record]) -> Iterator[Card]:
    rows = [
        {
            "Person": name,
            "Answer": bracketed(change["answer"], change.get("interval"), ","),
            "Of": f"{own['answers']:,}",
            "Day": bracketed(change["day"], None, "g"),
            "Most in": change.get("attribute", ""),
            "Change of weight": _moved(change),
        }
        for name, own in changed.items()
        for change in own["changes"]
    ]
    if rows:
        caption = "Each is dated by the first answer after it."
        caption += first_of(MOST_CHANGES, len(rows), "changes")
        headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
        table = TextTable(headings, [[row[h] for h in headings] for row in rows[:MOST_CHANGES]])
        title = f"{counted(len(rows), 'likely change')} of mind"
        yield Card.of("changes", title, caption, table, wide=True)


def _moved(change: Record) -> str:
    moved = change.get("weight_change")
    return bracketed(moved["value"], moved["interval"], "+.2f") if moved else ""
