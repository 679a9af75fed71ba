"""Separated text, JSON and workbooks as numbered rows of text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from simdm.errors import InputError
from simdm.tables.header import HEAD_ROWS, Wanted, find_header, named_header
from simdm.tables.source import MAX_BYTES, Source

MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000
MAX_SHEET_CELLS = 20_000_000

Rows = Iterator[tuple[int, list[str]]]
"""Each row with the number of its line."""

# Text below a comment or a code fence counts too, so that the message is about JSON.
_JSON = re.compile(rb"((//|```).*\n)?\s*(\[\s*)?\{\s*[\"}]")
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d+)[^<>]*(?<!/)>""")


def read_rows(source: Source, wanted: Wanted) -> tuple[Rows, str]:
    """The rows and the separator, which is empty where the format has numbers of its own."""
    if source.data.startswith(b"PK\x03\x04"):
        return _workbook_rows(source, wanted), ""
    source.check_text()
    if _JSON.match(source.data):
        return _json_rows(source), ""
    if max(map(source.data.count, b"\t;|,\n")) > MAX_CELLS:
        raise source.error(f"the table has more than the limit of {MAX_CELLS:,} cells.")
    # A comma comes last, to lose ties: it also turns up in names and numbers.
    separator = max("\t;|,", key=lambda separator: _fit(source, separator, wanted))
    return _separated_rows(source, separator), separator


def _fit(source: Source, separator: str, wanted: Wanted) -> tuple[bool, bool, int, bool]:
    """How much the top of the file looks like a table when split at `separator`."""
    head: list[list[str]] = []
    with suppress(csv.Error):  # Reported when the file is read.
        reader = csv.reader(source.lines(), delimiter=separator, skipinitialspace=True)
        head.extend(row[: MAX_COLUMNS + 1] for row in islice(reader, HEAD_ROWS))
    header = find_header(head, wanted)
    if header is None or len(head[header]) < 2:
        return False, False, 0, separator == ","
    matching = sum(1 if len(row) == len(head[header]) else -1 for row in head[header:] if row)
    return named_header(head, wanted) is not None, True, matching, False


def _separated_rows(source: Source, separator: str) -> Rows:
    # Unless strict, a quote that is never closed swallows the rest of the file.
    reader = csv.reader(source.lines(), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            f"cannot be split into cells: {error}. Check its quotes.", line
        ) from None


def _json_rows(source: Source) -> Rows:
    """The keys of all objects, and then their values. An array's objects are numbered from 1."""
    names: dict[str, object] = {}
    for line, record in _json_objects(source):
        names.update(record)
        if len(names) > MAX_COLUMNS:
            raise source.error(f"more than the limit of {MAX_COLUMNS:,} different keys.", line)
    yield 1, list(names)
    for line, record in _json_objects(source):
        yield line, [*map(_text, map(record.get, names))]


def _json_objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    if re.match(rb"\s*\[", source.data):
        records: Iterator[tuple[int, Any]] = enumerate(source.json(source.data), 1)
    else:
        lines = enumerate(map(str.strip, source.lines()), 1)
        records = ((line, source.json(text, line)) for line, text in lines if text)
    for line, record in records:
        if not isinstance(record, dict):
            raise source.error('expected an object, such as {"name": "value"}.', line)
        yield line, record


def _workbook_rows(source: Source, wanted: Wanted) -> Rows:
    """The first visible sheet that names the wanted columns, or else that looks like a table."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    best: tuple[tuple[bool, bool], Rows] | None = None
    try:
        _check_workbook_size(source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            rows = ([*map(_text, row)] for row in (sheet.iter_rows() if sheet.height else ()))
            head = list(islice(rows, HEAD_ROWS))
            header = find_header(head, wanted)
            is_table = header is not None and sum(map(bool, head[header])) > 1
            fit = named_header(head, wanted) is not None, is_table
            if best is None or fit > best[0]:
                best = fit, enumerate(chain(head, rows), 1)
        if best:
            yield from best[1]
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
            letters, height = set(), 0
            for address in _FILLED_CELL.finditer(archive.read(part)):
                letters.add(address[1][:4])
                height = max(height, int(address[2][:10]))
            width = max(map(_column_number, letters), default=0)
            if width * height > MAX_SHEET_CELLS:
                raise source.error(
                    f"a sheet spans {height:,} rows and {width:,} columns, more than the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete the cells that lie outside the table."
                )


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - 64) for place, letter in enumerate(letters.upper()[::-1]))


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)
