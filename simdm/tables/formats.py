"""Separated text, JSON, workbooks, Parquet and DataFrames as rows of text under a header."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import chain, islice
from typing import Any, NamedTuple

from simdm.errors import InputError, near_miss
from simdm.tables.cells import cell_of, key, numeral, tidy
from simdm.tables.source import MAX_BYTES, Source, option

Wanted = Sequence[Collection[str]]  # For each column that a reader needs, the names it may go by.

HEAD_ROWS, MAX_COLUMNS = 100, 1_000
MAX_CELLS, MAX_SHEET_CELLS = 50_000_000, 20_000_000

_JSON = re.compile(rb"((//|```).*\n)?\s*(\[\s*)?\{\s*[\"}]")
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,4})(\d{1,10})[^<>]*(?<!/)>""", re.I)


class Rows(NamedTuple):
    """All cells in one list, which takes a fraction of the time of a list for each row."""

    cells: list[str]
    ends: Sequence[int]
    lines: Sequence[int]
    separator: str = ""


def rows_of(records: Iterable[Iterable[object]], first_line: int = 1) -> Rows:
    cells: list[str] = []
    ends = [len(cells.__iadd__(map(cell_of, record))) for record in records]
    return Rows(cells, ends, range(first_line, first_line + len(ends)))


def read_rows(source: Source, wanted: Wanted, max_rows: int) -> Rows:
    if source.data.startswith(b"PK\x03\x04"):
        return _workbook_rows(source, wanted)
    if source.frame is not None or source.data.startswith(b"PAR1\x15"):
        return _frame_rows(source)
    if _JSON.match(source.data):
        return _json_rows(source)
    lines_in_all, *separators = map(source.data.count, b"\n\t;|,")
    if lines_in_all > 2 * (max_rows + HEAD_ROWS) or max(separators) > MAX_CELLS:
        raise source.error(f"past the limit of {max_rows:,} rows or {MAX_CELLS:,} cells.")
    text = io.StringIO(tidy(source.text()), newline=None)
    # A comma comes last, to lose ties: it also turns up in names and numbers.
    separator = max("\t;|,", key=lambda separator: _fit(text, separator, wanted))
    cells, ends, reader, fault = list[str](), list[int](), _reader(text, separator), None
    try:
        ends.extend(map(len, map(cells.__iadd__, reader)))
    except csv.Error as error:
        fault = f"cannot be split into cells: {error}. Check its quotes."
    lines: Sequence[int] = range(1, len(ends) + 2)
    if reader.line_num != len(ends):  # A cell holds a line break.
        reader = _reader(text, separator)
        lines = [1, *(reader.line_num + 1 for _ in islice(reader, len(ends)))]
    if fault:
        raise source.error(fault, lines[-1])
    is_padded = not source.data.isascii() or any(map(source.data.__contains__, b' "\t'))
    return Rows([*map(str.strip, cells)] if is_padded else cells, ends, lines[:-1], separator)


def find_header(head: Sequence[list[str]], wanted: Wanted) -> tuple[bool, int | None]:
    """Whether a row names every wanted column, and which. Else the header is the fullest row of
    words above the first full row that holds a number other than a year."""
    needs = [set(map(key, names)) for names in wanted]
    for index, row in enumerate(head if wanted else ()):
        if all(not names.isdisjoint(map(key, row)) for names in needs):
            return True, index
    rows = [list(filter(None, map(str.strip, row))) for row in head]
    sizes = Counter(len(row) for row in rows if row)
    usual = max(sizes, key=lambda size: (size > 1, sizes[size], size), default=0)
    header, fullest = None, min(usual, 2) - 1
    for index, row in enumerate(rows):
        if any(numeral(cell) and not re.fullmatch(r"(19|20)\d\d", cell) for cell in row):
            if len(row) >= usual:
                break
        elif min(len(row), usual) > max(fullest, 0):
            header, fullest = index, min(len(row), usual)
    return False, header


def _reader(text: io.StringIO, separator: str, strict: bool = True) -> Any:
    text.seek(0)
    # Unless strict, a quote that is never closed swallows the rest of the file.
    return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(text: io.StringIO, separator: str, wanted: Wanted) -> tuple[bool, bool, int]:
    """How much the top of the file looks like a table when split at `separator`."""
    head: list[list[str]] = []
    with suppress(csv.Error):  # Reported when the file is read.
        head.extend(row[:MAX_COLUMNS] for row in islice(_reader(text, separator, False), HEAD_ROWS))
    is_named, top = find_header(head, wanted)
    if top is None or len(head[top]) < 2:
        return False, False, separator == ","
    return is_named, True, sum(1 if len(row) == len(head[top]) else -1 for row in head[top:] if row)


def _json_rows(source: Source) -> Rows:
    """The keys of all objects, and then their values. The objects are numbered from 1."""
    text = source.text()
    if not re.match(r"\s*\[", text):  # No string holds a line break, so none is changed.
        text = "[" + re.sub(r"\}(?=[ \t]*[\r\n]\s*[{\[])", "},", text) + "]"
    records = source.json(text)
    if strays := [line for line, record in enumerate(records, 1) if not isinstance(record, dict)]:
        raise source.error('expected an object, such as {"name": "value"}.', strays[0])
    names = list(dict.fromkeys(chain.from_iterable(records)))
    if len(names) > MAX_COLUMNS or len(names) * len(records) > MAX_CELLS:
        raise source.error(f"past the limit of {MAX_COLUMNS:,} keys or {MAX_CELLS:,} cells.")
    return rows_of(chain([names], (map(record.get, names) for record in records)), first_line=0)


def _frame_rows(source: Source) -> Rows:
    import narwhals

    try:
        if (native := source.frame) is None:
            native = import_module("pyarrow.parquet").ParquetFile(io.BytesIO(source.data)).read()
        frame = narwhals.from_native(native, eager_only=True)
        if (index := narwhals.maybe_get_index(frame)) is not None and any(index.names):
            frame = narwhals.from_native(native.reset_index())
        columns = [zip(own.to_list(), own.is_null(), strict=True) for own in frame.iter_columns()]
    except ImportError:
        raise source.error("Parquet needs pyarrow: pip install 'simdm[parquet]'.") from None
    except (TypeError, ValueError, OverflowError, OSError, NotImplementedError) as error:
        raise source.error(f"not a readable DataFrame or Parquet file: {error!s:.99}") from None
    values = ([None if is_null else value for value, is_null in own] for own in columns)
    return rows_of(chain([frame.columns], zip(*values, strict=True)))


def _workbook_rows(source: Source, wanted: Wanted) -> Rows:
    """The sheet asked for, or else the only visible one that holds the table."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    asked, fits = source.dialect.sheet, {}
    try:
        _check_workbook_size(source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        if asked and asked not in book.sheet_names:
            raise source.error(f"there is no sheet {asked!r}. {near_miss(asked, book.sheet_names)}")
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for name in [asked] if asked else visible:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            head = [[*map(cell_of, row)] for row in sheet.to_python(nrows=HEAD_ROWS)]
            is_named, top = find_header(head, wanted)
            fits[name] = is_named, top is not None and sum(map(bool, head[top])) > 1, sheet.width
        best = fits.pop(first := max(fits, key=fits.__getitem__))
        # A sheet that is as wide may go on with the table, under another header or none.
        if others := [
            n for n, f in fits.items() if f[2] and (f[:2] == best[:2] or f[2] == best[2])
        ]:
            raise source.error(f"{first!r} and {others[0]!r} hold tables. Give {option('sheet')}.")
        sheet = book.get_sheet_by_name(first, load_merged_cells=True)
        values = sheet.to_python(skip_empty_area=False)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in values[top + 1 : bottom + 1]:
                row[left : left + 1] = values[top][left : left + 1]
        return rows_of(values)
    except InputError:
        raise
    except Exception as error:  # A damaged archive fails in a dozen ways.
        raise source.error(f"not a readable xlsx workbook: {error}.") from None


def _check_workbook_size(source: Source) -> None:
    """Calamine fills in the rectangle around a sheet's cells, so one far cell can end Python."""
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise source.error(f"the workbook holds more than the limit of {MAX_BYTES:,} bytes.")
        if "xl/workbook.xml" not in archive.namelist():
            raise source.error("a zip file, but not an xlsx workbook. Unpack it, or save as xlsx.")
        for part in archive.infolist():
            addresses = _FILLED_CELL.findall(archive.read(part))
            height = max((int(row) for _, row in addresses), default=0)
            last = max({(len(at), at.upper()) for at, _ in addresses}, default=(0, b""))[1]
            width = sum(26**place * (letter - 64) for place, letter in enumerate(last[::-1]))
            if width * height > MAX_SHEET_CELLS:
                cause = f"a sheet spans {height:,} rows and {width:,} columns, past the limit of"
                raise source.error(f"{cause} {MAX_SHEET_CELLS:,} cells. Delete the stray cells.")
