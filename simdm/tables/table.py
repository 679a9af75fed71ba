"""A table without its titles, empty rows and closing remarks, whose rows remember their lines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simdm.arrays import Indices, Mask
from simdm.errors import InputError, near_miss
from simdm.tables import formats
from simdm.tables.cells import key, numeral, quoted
from simdm.tables.formats import HEAD_ROWS, MAX_CELLS, MAX_COLUMNS, Rows, Wanted
from simdm.tables.source import Source

_SENTENCE = re.compile(r"^[-=*_#`(]|: | [a-z]+ |^\d+ [a-z]+s$")


@dataclass
class Table:
    source: Source
    separator: str
    names: list[str]
    cells: NDArray[np.object_]
    lines: Indices
    notes: list[str] = field(default_factory=list)

    def find(self, names: Iterable[str]) -> int | None:
        """The column that goes by the earliest of `names`, unless it is empty throughout."""
        keys = [*map(key, self.names)]
        for name in names:
            if keys.count(key(name)) > 1:
                raise self.source.error(f"two columns are called {name!r}. Rename one of them.")
            if key(name) in keys and any(self.cells[:, keys.index(key(name))]):
                return keys.index(key(name))
        return None

    def column(self, name: str) -> int:
        column = self.names.index(name) if self.names.count(name) == 1 else self.find([name])
        if column is None:
            hint = "" if self.source.private else near_miss(name, self.names[:100])
            raise self.source.error(f"there is no column {name!r}. {hint}".strip())
        return column

    def text(self, column: int) -> list[str]:
        return self.cells[:, column].tolist()

    def keep(self, rows: ArrayLike, others: str) -> None:
        """Keep the marked rows, and note why the others were skipped."""
        if not (kept := np.asarray(rows, bool)).all():
            self.notes.append(skipped(self.lines[~kept], others))
            self.cells, self.lines = self.cells[kept], self.lines[kept]

    def error(self, column: int, row: int, fault: str) -> InputError:
        """The `fault` continues a sentence that begins with the cell."""
        cell, place = self.cells[row, column], f"line {self.lines[row]}"
        is_secret = self.source.private and not re.fullmatch(r"[-+\d\s/.,:TZAPME]*", cell)
        subject = quoted(cell) if cell and not is_secret else "the cell"
        return self.source.error(f"{place}, column {self.names[column]!r}: {subject} {fault}")


def skipped(lines: Sequence[int] | Indices, why: str) -> str:
    many = f"{len(lines):,} lines, the first at " if len(lines) > 1 else ""
    return f"Skipped {many}line {lines[0]}: {why}."


def read_table(source: Source, wanted: Wanted, max_rows: int, rows: Rows | None = None) -> Table:
    cells, ends, lines, separator = rows or formats.read_rows(source, wanted, max_rows)
    head = [cells[start:end] for start, end in pairwise([0, *ends[:HEAD_ROWS]])]
    if any(any(row[MAX_COLUMNS:]) for row in head):
        raise source.error(f"the table has more than the limit of {MAX_COLUMNS:,} columns.")
    if (top := formats.find_header([row[:MAX_COLUMNS] for row in head], wanted)[1]) is None:
        raise source.error("found no header. Put a row of column names above the data.")
    names, bounds = head[top][:MAX_COLUMNS], np.fromiter(ends, int)[top:]
    sizes, flat = np.diff(bounds), np.fromiter(cells, object, len(cells))
    if len(sizes) * len(names) > MAX_CELLS or np.count_nonzero(sizes) > max_rows:
        raise source.error(f"past the limit of {max_rows:,} rows or {MAX_CELLS:,} cells.")
    if (sizes == len(names)).all():
        body = flat[bounds[0] :].reshape(-1, len(names))
    else:
        body = flat.take(bounds[:-1, None] + np.arange(len(names)), mode="clip")
        body[np.arange(len(names)) >= sizes[:, None]] = ""
    spills = np.zeros(len(sizes), bool)
    for row in np.flatnonzero(sizes > len(names)):
        spills[row] = any(flat[bounds[row] + len(names) : bounds[row + 1]])
    is_row = spills | body[:, 0].astype(bool)
    is_row[~is_row] = body[~is_row].astype(bool).any(axis=1)
    alike = np.flatnonzero(body[:, 0] == names[0])  # The header may come again.
    is_row[alike] &= (body[alike] != names).any(axis=1)
    kept = slice(None) if is_row.all() else is_row
    table = Table(source, separator, names, body[kept], np.fromiter(lines, int)[top + 1 :][kept])
    if titles := [line for line, row in zip(lines, head[:top], strict=False) if any(row)]:
        table.notes.append(skipped(titles, "above the header"))
    end = _footer_start(table, sizes[kept], np.diff(np.flatnonzero(is_row), prepend=-1) > 1)
    for row in np.flatnonzero(spills[kept][:end])[:1]:
        cause = f"found {sizes[kept][row]} cells, but the header has {len(names)}."
        raise source.error(f"{cause} Quote any value that holds {separator!r}.", table.lines[row])
    table.keep(np.arange(len(table.lines)) < end, "a footer")
    if end <= 0:
        raise source.error("there are no rows below the header.", lines[top])
    return table


def _footer_start(table: Table, sizes: Indices, after_gap: Mask) -> int:
    """A remark is a sentence in a row of another shape, or any lone text below an empty row."""
    start = count = len(table.lines)
    if table.source.dialect.footer is not None:
        return count - table.source.dialect.footer
    for row in reversed(range(max(count - HEAD_ROWS, 1), count)):
        first, *rest = [*filter(None, table.cells[row])] or [""]
        is_alone = not rest and not numeral(first)
        is_odd = is_alone or (rest and sizes[row] != len(table.names) and not numeral(rest[0]))
        if (is_odd and _SENTENCE.search(first)) or (is_alone and after_gap[row]):
            start = row
        elif not is_alone:
            break
    return start
