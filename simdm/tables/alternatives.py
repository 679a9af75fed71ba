"""A table of alternatives to choose among: a row for each, and a column for each objective."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simdm.arrays import Matrix
from simdm.tables.cells import is_missing, key, numeral
from simdm.tables.numbers import are_amounts, is_id, is_remarks, read_numbers
from simdm.tables.source import Source
from simdm.tables.table import Table, read_table
from simdm.tables.totals import total_rows

MAX_ALTERNATIVES = 100_000

_LABEL = ("name", "label", "alternative", "option", "title", "model", "product", "item", "design")


@dataclass(frozen=True)
class Alternatives:
    labels: list[str]
    columns: list[str]
    values: Matrix
    notes: list[str]  # What was taken and what was left out, in sentences for the user.


def read_alternatives(
    path: Any, columns: Sequence[str] | None = None, label: str | None = None, **dialect: Any
) -> Alternatives:
    """By default the `columns` are all with numbers but ids, and the `label` holds names or ids."""
    wanted = [[name] for name in (*(columns or ()), label) if name]
    table = read_table(Source.read(path, **dialect), wanted, MAX_ALTERNATIVES)
    objectives = [table.column(name) for name in columns or ()]
    if len(set(objectives)) < len(objectives):
        raise table.source.error(f"a column is asked for twice in {columns}.")
    if (labelled := table.column(label) if label else _label_column(table, objectives)) is not None:
        first: dict[tuple[str, ...], int] = {}
        rows = enumerate(map(tuple, table.cells))
        table.keep([first.setdefault(row, index) == index for index, row in rows], "repeated")
    objectives = objectives or _numeric_columns(table, labelled)
    values, names = read_numbers(table, objectives, gaps=True), [table.names[c] for c in objectives]
    is_total = total_rows(table, values, None if labelled is None else table.text(labelled))
    table.keep(~is_total, "a total or another statistic of the other rows")
    if np.isnan(values := values[~is_total]).any():
        read_numbers(table, objectives)  # Names the gap.
    for column, own in zip(objectives, values.T, strict=True):
        is_run = len(own) >= max(
            0.8 * (float(own.max()) - float(own.min()) + 1), 6 if column else 3 + (own[0] < 10)
        )
        is_code = len(own) > 2 and 1e9 <= own.min() <= own.max() < 1e14 and (own % 100).all()
        if (is_run or is_code) and not (columns or (own % 1).any()) and len(set(own)) == len(own):
            fix = "Name the column as the `label`, or list the objectives in `columns`."
            raise table.error(column, 0, f"may be an id or a rank. {fix}")
    texts = [""] * len(values) if labelled is None else table.text(labelled)
    naming = "" if labelled is None else f", and {table.names[labelled]!r} as the names"
    table.notes.insert(0, f"Read {', '.join(map(repr, names))} as the objectives{naming}.")
    return Alternatives([str(t or n) for n, t in enumerate(texts, 1)], names, values, table.notes)


def _numeric_columns(table: Table, labelled: int | None) -> list[int]:
    """One number is enough, so that a column with gaps or typing errors is refused and not lost."""
    numeric = []
    for column, name in enumerate(table.names):
        cells = set(table.text(column))
        has_numbers = any(map(numeral, cells)) or are_amounts(cells)
        if has_numbers and not name and column not in (0, labelled):
            raise table.source.error(f"column {column + 1} holds numbers but has no name.")
        if column == labelled or key(name) in _LABEL or not (key(name) or has_numbers):
            continue
        is_text = is_remarks(name) and not all(map(numeral, cells))
        if is_id(name) or is_text or not (has_numbers or all(map(is_missing, cells))):
            table.notes.append(f"Left out the column {name!r}: {'ids' if is_id(name) else 'text'}.")
        else:
            numeric.append(table.column(name))
    if not numeric:
        raise table.source.error("found no column of numbers.")
    return numeric


def _label_column(table: Table, objectives: list[int]) -> int | None:
    if (named := table.find(_LABEL)) not in (None, *objectives):
        return named
    free = [at for at, name in enumerate(table.names) if not (at in objectives or is_remarks(name))]
    ids = (at for at in free if is_id(table.names[at]) and (table.names[at] or at == 0))
    return next((at for at in free if _holds_names(table.text(at), at == 0)), next(ids, None))


def _holds_names(cells: list[str], is_first: bool) -> bool:
    """Whether cells mostly differ and are text. On the far left, some may be like 208 or 007."""
    if 2 * len(different := set(cells) - {""}) <= len(cells):
        return False
    if not is_first:
        return not any(map(numeral, different)) and not are_amounts(different)
    words = sum(not (cell[0].isdigit() or numeral(cell) or is_missing(cell)) for cell in different)
    return 2 * words > len(different) or any(re.fullmatch(r"0\d+", cell) for cell in different)
