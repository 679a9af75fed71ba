"""A replayed survey as short tables."""

from collections.abc import Iterator, Mapping
from statistics import fmean, quantiles
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from simdm.cli.run_summary import run_summary

_MOMENTS = 4
_CHANGES_TOLD = 8

Summary = Mapping[str, Any]


def survey_summary(summary: Summary) -> RenderableType:
    """How well each learner predicted the answers, what people want, and who changed."""
    people = summary["people"]
    who = next(iter(people)) if len(people) == 1 else f"{len(people):,} people"
    parts = [
        f"{summary['source']}: {summary['answers']:,} answers by {who}, each predicted from that "
        "person's earlier ones.",
        *_learners(summary),
        *(_person(summary, people[who]) if len(people) == 1 else _population(summary)),
        _changes(people),
        *summary["notes"],
    ]
    if stand_in := summary.get("stand_in"):
        label = Text(f"\nWhat if, for {stand_in['person']}. {stand_in['label']}", style="bold")
        parts += [label, *run_summary(stand_in["summary"])]
    return Group(*(Text(part) if isinstance(part, str) else part for part in parts))


def _table(first: str, *others: str) -> Table:
    table = Table(first, box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in others:
        table.add_column(Text(heading), justify="right", overflow="fold")
    return table


def _learners(summary: Summary) -> Iterator[RenderableType]:
    table = _table("Learner", "Answers", "Accuracy", "Log loss", "95% interval")
    for name, result in [*summary["learners"].items(), ("guessing", summary["guessing"])]:
        if result["answers"]:
            interval = " to ".join(f"{end:.3f}" for end in result["log_loss_interval"] or ())
            scores = f"{result['accuracy']:.1%}", f"{result['log_loss']:.3f}", interval
            table.add_row(Text(name), f"{result['answers']:,}", *scores)
    yield table
    for name, result in summary["learners"].items():
        if result["answers"] and result["people"] < len(summary["people"]):
            yield (
                f"{name} met a sample of {result['people']:,} people, on whom the tracker's log "
                f"loss is {result['tracker_log_loss']:.3f}. For all: --set learner.kind={name}"
            )


def _population(summary: Summary) -> Iterator[RenderableType]:
    table = _table("Attribute", "Better", "Who agree", "Mean weight", "Middle half")
    people = summary["people"].values()
    for column, attribute in enumerate(summary["attributes"]):
        weights = [own["weights"][column] for own in people]
        more = fmean(own["better"][column] == "more" for own in people)
        low, _, high = quantiles(weights, method="inclusive")
        direction = "more" if more > 0.5 else "less", f"{max(more, 1 - more):.0%}"
        spread = f"{fmean(weights):.2f}", f"{low:.2f} to {high:.2f}"
        table.add_row(Text(attribute), *direction, *spread)
    yield table


def _person(summary: Summary, own: Summary) -> Iterator[RenderableType]:
    stride = -(-len(own["over_time"]) // _MOMENTS)
    moments = own["over_time"][::-stride][::-1]
    table = _table("After answer", *(f"{moment['answer']:,}" for moment in moments), "90% interval")
    for column, attribute in enumerate(summary["attributes"]):
        weights = (f"{m['weights'][column]:.2f} {m['better'][column]}" for m in moments)
        interval = f"{own['low'][column]:.2f} to {own['high'][column]:.2f}"
        table.add_row(Text(attribute), *weights, interval)
    yield table
    yield "Each cell is an attribute's weight, and whether more or less of it is better."


def _changes(people: Summary) -> str:
    changed = [
        f"{name} at answer {' and '.join(str(change['answer']) for change in own['changes'])}"
        for name, own in people.items()
        if own["changes"]
    ]
    if not changed:
        return "No change of mind stands out."
    more = f", and {len(changed) - _CHANGES_TOLD:,} more" if len(changed) > _CHANGES_TOLD else ""
    return f"Likely changes of mind: {', '.join(changed[:_CHANGES_TOLD])}{more}."
