"""A replayed survey as short tables."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from simdm.analysis import survey_findings as said
from simdm.analysis.report.content import TextTable
from simdm.cli.run_summary import run_summary

_MOMENTS = 4

Summary = Mapping[str, Any]


def survey_summary(summary: Summary) -> RenderableType:
    """Whether people changed, what they want, and how well each learner predicted them."""
    people, population = summary["people"], summary["population"]
    who = next(iter(people)) if len(people) == 1 else f"{len(people):,} people"
    headline, *details = said.findings(summary)
    parts: list[RenderableType] = [f"{summary['source']}: {summary['answers']:,} answers by {who}."]
    parts += [Text(headline, style="bold"), *details]
    if len(people) == 1:
        parts += _person(summary, people[who])
    else:
        tables = [said.tastes_table(population, said.periods_of(population))]
        compared = filter(None, [summary["groups"], summary["waves"]])
        tables += [said.tastes_table(found, found["names"]) for found in compared]
        parts += [*map(_table, tables), said.tastes_caption(population)]
    parts += [_table(said.learners_table(summary)), *said.learners_findings(summary), ""]
    parts += [Text(note, style="dim") for note in summary["notes"]]
    if stand_in := summary.get("stand_in"):
        label = Text(f"\nWhat if, for {stand_in['person']}. {stand_in['label']}", style="bold")
        parts += [label, *run_summary(stand_in["summary"])]
    return Group(*(Text(part) if isinstance(part, str) else part for part in parts))


def _table(content: TextTable) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(content.headings):
        table.add_column(Text(heading), justify="right" if place else "left", overflow="fold")
    for row in content.rows:
        table.add_row(*map(Text, row))
    return table


def _person(summary: Summary, own: Summary) -> Iterator[RenderableType]:
    stride = -(-len(own["over_time"]) // _MOMENTS)
    moments = own["over_time"][::-stride][::-1]
    rows = [
        [
            attribute,
            *(f"{moment['weights'][column]:.2f} {moment['better'][column]}" for moment in moments),
            f"{own['low'][column]:.2f} to {own['high'][column]:.2f}",
        ]
        for column, attribute in enumerate(summary["attributes"])
    ]
    numbers = (f"{moment['answer']:,}" for moment in moments)
    yield _table(TextTable(["After answer", *numbers, "90% interval"], rows))
    yield "Each cell is an attribute's weight, and whether more or less of it is better."
