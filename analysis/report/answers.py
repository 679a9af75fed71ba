"""The report of choices that were recorded elsewhere."""

from collections.abc import Iterator, Mapping
from typing import Any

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
    percent,
    tally,
)
from simdm.analysis.report.drawing import (
    BLUE,
    MOST_DOTS,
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
    facts = [
        (f"{summary['answers']:,}", "answers"),
        tally(len(people), "person", "people"),
        tally(len(summary["attributes"]), "attribute"),
        (f"{len(changed):,}", "likely changed their mind"),
    ]
    # Some learners meet only a sample of the people, so the first is not compared with them here.
    (name, first), *_ = summary["learners"].items()
    headline = f"{name} predicted {percent(first['accuracy'])} of the answers"
    lede = (
        "Each answer was predicted before it was learned. "
        f"Guessing would get {percent(summary['guessing']['accuracy'])}."
    )
    cards = [*_learners(summary), *_people(summary), *_changes(changed)]
    notes = list(summary["notes"])
    if stand_in := summary.get("stand_in"):
        notes.append(f"{stand_in['label']} For that run, report the folder stand-in.")
    return Report(f"Answers · {summary['source']}", [Section(headline, lede, facts, cards)], notes)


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
    caption = "With 95% intervals." + "".join(
        f" {name} met a sample of {own['people']:,} people, on whom the tracker's log loss is "
        f"{bracketed(own['tracker_log_loss'], None, '.3f')}."
        for name, own in summary["learners"].items()
        if own["people"] < len(summary["people"])
    )
    yield Card("learners", "Predicting the next answer", caption, views, menu="Measure")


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
    ]
    caption = "The chance that the weights have changed since the first answer."
    yield Card("change", "Has the mind changed?", caption, views, menu="Person")


def _weights(attributes: list[str], own: Record) -> Figure:
    heaviest = sorted(range(len(attributes)), key=lambda k: -own["weights"][k])[:MOST_PANELS]
    panels = [Panel(f"{attributes[k]} ({own['better'][k]} is better)", k) for k in sorted(heaviest)]
    return _with_changes(weights_figure(panels, own["over_time"], "answer", axis("Answer")), own)


def _with_changes(drawn: Figure, own: Record) -> Figure:
    return marked(drawn, [change["answer"] for change in own["changes"]], "Likely change")


def _changes(changed: Mapping[str, Record]) -> Iterator[Card]:
    rows = [
        [name, f"{change['answer']:,}", f"{own['answers']:,}", bracketed(change["day"], None, "g")]
        for name, own in changed.items()
        for change in own["changes"]
    ]
    if rows:
        caption = "Each is dated by the first answer after it."
        caption += first_of(MOST_CHANGES, len(rows), "changes")
        columns = 4 if any(row[3] for row in rows) else 3
        headings = ["Person", "Answer", "Of", "Day"][:columns]
        table = TextTable(headings, [row[:columns] for row in rows[:MOST_CHANGES]])
        title = f"{counted(len(rows), 'likely change')} of mind"
        yield Card.of("changes", title, caption, table, wide=True)
