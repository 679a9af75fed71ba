"""Finding the row of column names below any titles and comments."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from simdm.tables.cells import key, numeral

HEAD_ROWS = 100
"""The header must be among this many rows from the top."""

Wanted = Sequence[Collection[str]]
"""For each column that a reader needs, the names that it may go by."""

_YEAR = re.compile(r"(19|20)\d\d")


def named_header(head: Sequence[list[str]], wanted: Wanted) -> int | None:
    """The first row that names every wanted column."""
    needs = [set(map(key, names)) for names in wanted]
    for index, row in enumerate(head if wanted else ()):
        keys = set(map(key, row))
        if all(keys & names for names in needs):
            return index
    return None


def likely_header(head: Sequence[list[str]]) -> int | None:
    """The fullest row of words above the first full row that holds a number."""
    rows = [list(filter(None, map(str.strip, row))) for row in head]
    sizes = Counter(len(row) for row in rows if row)
    usual = max(sizes, key=lambda size: (size > 1, sizes[size], size), default=0)
    header, fullest = None, min(usual, 2) - 1
    for index, row in enumerate(rows):
        if any(numeral(cell) and not _YEAR.fullmatch(cell) for cell in row):
            if len(row) >= usual:
                break
        elif min(len(row), usual) > max(fullest, 0):
            header, fullest = index, min(len(row), usual)
    return header


def find_header(head: Sequence[list[str]], wanted: Wanted) -> int | None:
    named = named_header(head, wanted)
    return likely_header(head) if named is None else named
