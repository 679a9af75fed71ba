"""Columns of numbers. Whether a point or a comma marks decimals is decided from all of them."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np

from simdm.arrays import Matrix
from simdm.tables.cells import Numeral, is_missing, key, numeral, quoted
from simdm.tables.table import Table

_ID = re.compile(r"(?i:|#|no\.?|nr\.?|row|index|key|code|sku|unnamed: 0|(.*[\W_])?id)|.*[a-z]I[dD]")
_REMARKS = ("remark", "note", "comment")
_PLAIN = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d\d?)?", re.ASCII)


def is_remarks(name: str) -> bool:
    return key(name).startswith(_REMARKS)


def is_id(name: str) -> bool:
    """Whether a column of this name tells rows apart, even if it holds numbers."""
    return bool(_ID.fullmatch(name))


def numeric_columns(table: Table, taken: Collection[int | None]) -> list[int]:
    """The columns that measure something. The others are noted.

    One number is enough, so that a column with gaps or typing errors is refused and not lost.
    """
    numeric = []
    for column, name in enumerate(table.names):
        if column in taken:
            continue
        cells = set(table.text(column))
        has_numbers = any(map(numeral, cells))
        is_unfilled = bool(key(name)) and not is_remarks(name) and all(map(is_missing, cells))
        if has_numbers and not name and column > 0:
            raise table.source.error(f"column {column + 1} holds numbers but has no name.")
        if (has_numbers or is_unfilled) and not is_id(name):
            numeric.append(table.column_called(name))
        elif key(name):
            reason = "it is an id" if has_numbers else "it holds no numbers"
            table.notes.append(f"Left out the column {name!r}: {reason}.")
    if not numeric:
        names = ", ".join(map(quoted, table.names[:20]))
        raise table.source.error(f"found no column of numbers to compare among {names}.")
    return numeric


def read_numbers(table: Table, columns: Sequence[int]) -> Matrix:
    """A finite number for each row and each of `columns`."""
    texts = [table.text(column) for column in columns]
    is_plain = table.separator != ";" and all(all(map(_PLAIN.fullmatch, c)) for c in texts)
    if is_plain and np.isfinite(values := np.array(texts, float)).all():
        return np.ascontiguousarray(values.T)

    numerals = [_numerals(table, *pair) for pair in zip(columns, texts, strict=True)]
    marks = [_evident_marks(found, table.separator) for found in numerals]
    elsewhere = set().union(*marks)
    values = np.empty((len(table.lines), len(columns)))
    for place, (column, cells) in enumerate(zip(columns, texts, strict=True)):
        value_of = {}
        for cell, found in numerals[place].items():
            readings = set(found.readings.values())
            if len(readings) == 1:
                value_of[cell] = readings.pop()
            elif mark := _decimal_mark(cell, marks[place], elsewhere, table.separator):
                value_of[cell] = found.readings[mark]
            else:
                small, large = sorted(readings, key=abs)
                fix = f"Write {large:.0f} without a separator, or {small:.4f} with four decimals."
                fault = f"{quoted(cell)} could be {small:g} or {large:.0f}"
                raise table.error(column, cells.index(cell), f"{fault}. {fix}")
        values[:, place] = [*map(value_of.__getitem__, cells)]
    return values


def _numerals(table: Table, column: int, cells: list[str]) -> dict[str, Numeral]:
    """Each different cell of a column, all in one unit."""
    numerals: dict[str, Numeral] = {}
    for cell in dict.fromkeys(cells):
        found = numeral(cell)
        if found is None or not all(map(math.isfinite, found.readings.values())):
            if is_missing(cell):
                fault = f"the number is missing{f' ({quoted(cell)})' if cell else ''}"
            else:
                fault = f"{quoted(cell)} is not a number"
            fix = "Write one, delete the row, or leave this column out."
            raise table.error(column, cells.index(cell), f"{fault}. {fix}")
        numerals[cell] = found
        if found.unit != numerals[cells[0]].unit:
            fault = f"{quoted(cell)} and {quoted(cells[0])} are not in the same unit"
            raise table.error(column, cells.index(cell), f"{fault}. Write plain numbers.")
    return numerals


def _evident_marks(numerals: dict[str, Numeral], separator: str) -> set[str]:
    """The decimal marks that some cell proves, as 12,5 does and 1,250 does not."""
    marks: set[str] = set()
    for cell, found in numerals.items():
        # A workbook's own numbers have a point wherever it was made, and so prove nothing.
        if len(found.readings) == 1 and (separator or "," in cell):
            marks.update(found.readings)
        elif found.unit in ("$", "£") and "," in cell:
            marks.add(".")
    return marks


def _decimal_mark(cell: str, own: set[str], elsewhere: set[str], separator: str) -> str | None:
    """The mark in a cell such as 1.250 or 1,250, from its own column or else from the others."""
    if "." in cell and not separator:
        return None if "," in own else "."
    if marks := own or elsewhere:
        return min(marks) if len(marks) == 1 else None
    # Semicolons separate cells where the comma marks decimals.
    return "." if "." in cell and separator != ";" else None
