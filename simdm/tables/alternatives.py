"""A table of alternatives to choose among: a row for each, and a column for each objective."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from simdm.arrays import Matrix
from simdm.tables.cells import is_missing, numeral
from simdm.tables.numbers import is_id, is_remarks, numeric_columns, read_numbers
from simdm.tables.source import Source
from simdm.tables.table import Table, read_table

MAX_ALTERNATIVES = 100_000

_LABEL = ("name", "label", "alternative", "option", "title", "model", "product", "item", "design")


@dataclass(frozen=True)
class Alternatives:
    labels: list[str]
    columns: list[str]
    values: Matrix
    """A row for each label, and a column for each of `columns`."""
    notes: list[str] = field(default_factory=list)
    """What was left out, in sentences for the user."""


def read_alternatives(
    path: str | Path, columns: Sequence[str] | None = None, label: str | None = None
) -> Alternatives:
    """Read the objectives in `columns`, by default all that hold numbers and are not ids.

    Rows are labelled by the column `label`, by default one of names, text or ids, or else by their
    numbers from 1.
    """
    wanted = [[name] for name in (*(columns or ()), label) if name]
    table = read_table(Source.read(path), wanted, MAX_ALTERNATIVES)
    objectives = [table.column_called(name) for name in columns or ()]
    if len(set(objectives)) < len(objectives):
        raise table.source.error(f"a column is asked for twice in {list(columns or ())}.")
    labelled = table.column_called(label) if label else _label_column(table, objectives)
    if labelled is not None:
        first: dict[tuple[str, ...], int] = {}
        rows = enumerate(zip(*table.columns, strict=True))
        table.keep([first.setdefault(row, index) == index for index, row in rows], "repeated")
    objectives = objectives or numeric_columns(table, [labelled, table.find(_LABEL)])
    labels = [""] * len(table.lines) if labelled is None else table.text(labelled)
    return Alternatives(
        labels=[text or str(number) for number, text in enumerate(labels, 1)],
        columns=[table.names[column] for column in objectives],
        values=read_numbers(table, objectives),
        notes=table.notes,
    )


def _label_column(table: Table, objectives: list[int]) -> int | None:
    named = table.find_filled(_LABEL)
    if named is not None and named not in objectives:
        return named
    ids, texts = [], []
    for column, name in enumerate(table.names):
        if column in objectives or is_remarks(name):
            continue
        if is_id(name) and (name or column == 0):
            ids.append(column)
        elif _holds_names(table.text(column), is_first=column == 0):
            texts.append(column)
    return next(iter(texts + ids), None)


def _holds_names(cells: list[str], *, is_first: bool) -> bool:
    """Whether cells mostly differ and are text. On the far left, some may be like 208 or 007."""
    different = set(cells) - {""}
    if 2 * len(different) <= len(cells):
        return False
    if not is_first:
        return not any(map(numeral, different))
    if any(cell.isdecimal() and len(cell) > 1 and cell[0] == "0" for cell in different):
        return True
    words = sum(cell[0].isalpha() and not is_missing(cell) for cell in different)
    return 2 * words > len(different) or not any(map(numeral, different))
