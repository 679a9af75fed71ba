"""A table without its titles, empty rows and footer, whose cells remember their lines."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, islice

from simdm.errors import InputError, near_miss
from simdm.tables.cells import key, numeral, quoted, tidy
from simdm.tables.formats import MAX_CELLS, MAX_COLUMNS, Rows, read_rows
from simdm.tables.header import HEAD_ROWS, Wanted, find_header
from simdm.tables.source import Source

# How the first cell of a footer's row starts, and what else may stand in a row by itself.
_FOOTER = re.compile(
    r"((grand )?totals?( rows| events| records)?|sum|average|mean):?$|# |```|(total|source|note)s?:"
    r"|(created|generated|exported|printed)(:| (\d|(by|on|at|with|from)\b))",
    re.I,
)
_REMARK = re.compile(r"^(end\b|page \d|[-=*_#]{3}|\(?\d+ (rows?|records?)\b)|: | .* .*\.$", re.I)


@dataclass
class Table:
    source: Source
    separator: str
    names: list[str]
    columns: list[list[str]] = field(default_factory=list)
    lines: Sequence[int] = ()
    notes: list[str] = field(default_factory=list)
    """What was left out, in sentences for the user."""

    def find(self, names: Iterable[str]) -> int | None:
        """The column that goes by the earliest of `names`."""
        keys = [key(name) for name in self.names]
        for name in names:
            if keys.count(key(name)) > 1:
                raise self.source.error(f"two columns are called {name!r}. Rename one of them.")
            if key(name) in keys:
                return keys.index(key(name))
        return None

    def find_filled(self, names: Iterable[str]) -> int | None:
        """An optional column, unless it is empty throughout."""
        column = self.find(names)
        return column if column is not None and any(map(str.strip, self.columns[column])) else None

    def column_called(self, name: str) -> int:
        """The column that the user asked for."""
        column = self.names.index(name) if self.names.count(name) == 1 else self.find([name])
        if column is None:
            raise self.source.error(f"there is no column {name!r}. {near_miss(name, self.names)}")
        return column

    def column_for(self, role: str, names: Sequence[str], asked: str | None) -> int:
        """A column that a reader cannot do without: the one asked for, or else a usual one."""
        if asked:
            return self.column_called(asked)
        column = self.find(names)
        if column is None:
            raise self.source.error(
                f"no column holds the {role}: found {', '.join(map(quoted, self.names[:20]))}. "
                f"Call one of them {names[0]!r}, or say which it is."
            )
        return column

    def text(self, column: int) -> list[str]:
        cells = self.columns[column]
        if "".join(cells).isascii():
            return [*map(str.strip, cells)]
        tidied = {cell: tidy(cell) for cell in set(cells)}
        return [*map(tidied.__getitem__, cells)]

    def keep(self, rows: Sequence[bool], others: str) -> None:
        """Keep the marked rows, and note that the others were skipped."""
        if all(rows):
            return
        first = self.lines[rows.index(False)]
        self.notes.append(skipped(rows.count(False), others, first))
        self.columns = [list(compress(cells, rows)) for cells in self.columns]
        self.lines = array("q", compress(self.lines, rows))

    def error(self, column: int, row: int, message: str) -> InputError:
        place = f"line {self.lines[row]}, column {self.names[column]!r}"
        return self.source.error(f"{place}: {message}")


def skipped(count: int, what: str, first_line: int) -> str:
    if count == 1:
        return f"Skipped line {first_line}: {what}."
    return f"Skipped {count:,} lines, the first at line {first_line}: {what}."


def read_table(source: Source, wanted: Wanted, max_rows: int) -> Table:
    rows, separator = read_rows(source, wanted)
    if separator and source.data.count(b"\n") > 2 * (max_rows + HEAD_ROWS):
        raise source.error(f"the table has more than the limit of {max_rows:,} rows.")
    head = list(islice(rows, HEAD_ROWS))
    if any(len(row) > MAX_COLUMNS and any(row[MAX_COLUMNS:]) for _, row in head):
        raise source.error(f"the table has more than the limit of {MAX_COLUMNS:,} columns.")
    top = find_header([row[:MAX_COLUMNS] for _, row in head], wanted)
    if top is None:
        raise source.error("found no header. Put a row of column names above the data.")
    header = head[top][1][:MAX_COLUMNS]
    table = Table(source, separator, [tidy(name) for name in header])
    if titles := [line for line, row in head[:top] if "".join(row).strip()]:
        table.notes.append(skipped(len(titles), "above the header", titles[0]))
    _fill(table, header, chain(head[top + 1 :], rows), max_rows)
    if not table.lines:
        raise source.error("there are no rows below the header.", head[top][0])
    return table


def _fill(table: Table, header: list[str], rows: Rows, max_rows: int) -> None:
    # One flat list, in which equal cells share a string, takes a fraction of the time and memory
    # of a list for each row.
    width = len(header)
    cells: list[str] = []
    shared: dict[str, str] = {}
    lines = array("q")
    after_gap, too_wide = set(), {}
    most = min(max_rows, MAX_CELLS // width)
    for line, row in rows:
        if row == header or not "".join(row).strip():
            after_gap.add(len(lines))
            continue
        if len(row) != width:
            if "".join(row[width:]).strip():
                too_wide[len(lines)] = len(row)
            row = row[:width] + [""] * (width - len(row))
        if len(shared) > 20_000:
            shared.clear()
        cells.extend(map(shared.setdefault, row, row))
        lines.append(line)
        if len(lines) > most + HEAD_ROWS:
            break
    end = _footer_start(cells, width, after_gap)
    if end > most:
        raise table.source.error(f"the table has more than the limit of {most:,} rows.")
    if (first := min(too_wide, default=end)) < end:
        raise table.source.error(
            f"found {too_wide[first]} cells, but the header has {width}. "
            f"Put quotes around any value that holds {table.separator!r}.",
            lines[first],
        )
    if end < len(lines):
        table.notes.append(skipped(len(lines) - end, "a footer", lines[end]))
    table.lines = lines[:end]
    table.columns = [cells[column : end * width : width] for column in range(width)]


def _footer_start(cells: list[str], width: int, after_gap: set[int]) -> int:
    """Where the totals and remarks at the end begin.

    A name alone may be a row that lacks its values, so it counts only below an empty row.
    """
    start = count = len(cells) // width
    for index in reversed(range(max(count - HEAD_ROWS + 1, 1), count)):
        row = cells[index * width : (index + 1) * width]
        first, *rest = [cell.strip() for cell in row if cell.strip()] or [""]
        is_alone = not rest and (width > 1 or not numeral(first))
        if _FOOTER.match(first) or (
            is_alone and (index in after_gap or _REMARK.search(first[:200]))
        ):
            start = index
        elif not is_alone:
            break
    return start
