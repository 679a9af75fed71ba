"""Columns of numbers. Each column must settle its own decimal mark, or be told it."""

import math
import re
from collections.abc import Sequence

import numpy as np

from simdm.arrays import Matrix
from simdm.tables.cells import Exact, Numeral, is_missing, numeral, quoted
from simdm.tables.source import option
from simdm.tables.table import Table

is_remarks = re.compile(r"(?i)(remark|note|comment)s?\b").match
is_id = re.compile(
    r"(?i:#|row|index|key|code|sku|rank|unnamed: 0|(.*[\W_])?(id|no|nr)\.?)?|.*[a-z]I[dD]"
).fullmatch
_MISSING = "shows that the number is missing"
_PLAIN = re.compile(r"-?(\d+|0\.\d+|\d+\.(\d\d?|\d{4,}))([eE][-+]?\d\d?)?", re.ASCII)
_AMOUNT = re.compile(r"(?!\d+[-/.]\d+[-/.]\d)\W*([^\W\d]{1,5}\W{0,2}\d)?\d")


def are_amounts(cells: set[str]) -> bool:
    """Whether most are like 12k, 2:30, 4/5 or RM 12, which must not be lost as text. No date is."""
    return 2 * sum(bool(_AMOUNT.match(cell)) for cell in cells) > len(cells - {""})


def read_numbers(table: Table, columns: Sequence[int], *, gaps: bool = False) -> Matrix:
    """A finite number for each row and each of `columns`, or with `gaps` NaN for a missing one."""
    values = np.empty((len(table.lines), len(columns)))
    written: dict[int, dict[str, Numeral]] = {}
    asked = table.source.dialect.decimal
    for place, column in enumerate(columns):
        different = dict.fromkeys(cells := table.text(column))
        is_plain = all(map(_PLAIN.fullmatch, different)) and max(map(len, different)) < 200
        if is_plain and asked != ",":
            values[:, place] = [*map(float, cells)]
        else:
            written[place] = numerals = {}
            for cell in (cell for cell in different if not (gaps and is_missing(cell))):
                if not (found := numeral(cell)) or math.inf in map(abs, found.readings.values()):
                    why = _MISSING if is_missing(cell) else "is not a number"
                    fix = "Write one, delete the row, or name the columns to read without this one."
                    raise table.error(column, cells.index(cell), f"{why}. {fix}")
                numerals[cell] = found
    has_commas = any(_proven(numerals) == {","} for numerals in written.values())
    for place, numerals in written.items():
        cells, value_of, first = table.text(columns[place]), {}, next(iter(numerals), "")
        mark = asked or _decimal_mark(numerals, table.separator, has_commas)
        for cell, (readings, unit) in numerals.items():
            own = sorted(set(readings.values()), key=abs)
            if unit != numerals[first].unit:
                fault = f"and {quoted(first)} are not in the same unit. Write plain numbers."
            elif isinstance(cell, Exact) or mark in readings or (len(own) == 1 and not asked):
                value_of[cell] = readings.get("." if isinstance(cell, Exact) else mark, own[0])
                continue
            elif asked:
                fault = f"is not a number with the decimal mark {asked!r}."
            else:
                fault = f"could be {own[0]:g} or {own[1]:.0f}. Say which with {option('decimal')}."
            raise table.error(columns[place], cells.index(cell), fault)
        values[:, place] = [value_of.get(cell, np.nan) for cell in cells]
    return values


def _proven(numerals: dict[str, Numeral]) -> set[str]:
    """The decimal marks that some cell proves, as 12,5 does and 1,250 does not."""
    typed = (found for cell, found in numerals.items() if not isinstance(cell, Exact))
    return {mark for found in typed if len(found.readings) == 1 for mark in found.readings}


def _decimal_mark(numerals: dict[str, Numeral], separator: str, has_commas: bool) -> str:
    """The mark in cells such as 1.250 or 1,250, or nothing where the file leaves it open."""
    if proven := _proven(numerals):
        return proven.pop() if len(proven) == 1 else ""
    if has_commas:  # Semicolons separate cells where the comma marks decimals.
        return "," if separator == ";" else ""
    unit = max((found.unit for found in numerals.values()), default="")
    if any("," in cell for cell in numerals):
        return "." if unit in ("$", "£") else ""
    # A program writes 1.234, but neither 95 beside it nor a 0 at the end of every number.
    is_grouped = all(cell.endswith("0") for cell in numerals if "." in cell)
    is_grouped |= any(re.fullmatch(r"-?\d{2,3}", cell) for cell in numerals)
    return "" if unit or is_grouped or separator == ";" else "."
