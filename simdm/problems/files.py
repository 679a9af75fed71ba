"""Settings with each file's content in place of its name, so that a log stands alone."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import orjson

from simdm.configuration.imports import current_origin
from simdm.configuration.settings import SettingError
from simdm.errors import InputError
from simdm.problems.described import MAX_ROWS
from simdm.problems.earlier import MAX_EARLIER
from simdm.tables import Dialect, read_alternatives
from simdm.tables.cells import is_missing, numeral
from simdm.tables.formats import Rows, read_rows, rows_of
from simdm.tables.numbers import read_numbers
from simdm.tables.source import Source
from simdm.tables.table import read_table


def with_contents(settings: dict[str, Any]) -> dict[str, Any]:
    dialect = {key: value for key, value in settings.items() if key in Dialect.model_fields}
    rest = {key: value for key, value in settings.items() if key not in dialect}
    if "table" in rest:
        return _with_alternatives(rest, dialect)
    names = _texts(rest, "names")
    if not isinstance(front := rest.get("reference_front"), list | None):
        source = Source.read(_located("reference_front", front), **dialect)
        rest["reference_front"] = _front(source, names)
    if not isinstance(earlier := rest.get("earlier"), list | None):
        earlier = _located("earlier", earlier)
        is_run = isinstance(earlier, Path) and earlier.is_dir()
        rest["earlier"] = _of_run(earlier) if is_run else _records(Source.read(earlier, **dialect))
    return rest


def _with_alternatives(rest: dict[str, Any], dialect: dict[str, Any]) -> dict[str, Any]:
    columns, label = _texts(rest, "columns"), rest.pop("label", None)
    if not isinstance(label, str | None):
        raise SettingError.at("label", "expected a column's name.")
    found = read_alternatives(_located("table", rest.pop("table")), columns, label, **dialect)
    rest.pop("columns", None)
    content = {"values": found.values.tolist(), "labels": found.labels, "notes": found.notes}
    return {"names": found.columns, **rest, **content, "name": "table"}


def _front(source: Source, names: list[str] | None) -> list[list[float]]:
    """Columns go by the objectives' names or as f1, f2 and so on, and else by their order."""
    wanted = [[name] for name in names or ()]
    table = read_table(source, wanted, MAX_ROWS, _headed(read_rows(source, wanted, MAX_ROWS)))
    numbered = {int(n[1:]): at for at, n in enumerate(table.names) if re.fullmatch(r"[fF]\d+", n)}
    if names and (not numbered or None not in map(table.find, wanted)):
        columns = [table.column(name) for name in names]
    elif numbered:
        columns = [numbered[number] for number in sorted(numbered)]
    else:  # pandas writes its index as a column without a name.
        columns = [at for at, name in enumerate(table.names) if name]
    return read_numbers(table, columns).tolist()


def _headed(rows: Rows) -> Rows:
    """Fronts are often saved by NumPy: split by spaces, with no header or one behind a #."""
    records = [rows.cells[start:end] for start, end in pairwise([0, *rows.ends])]
    if all(len(record) <= 1 for record in records):
        records = [re.findall(r"[^\s;]+", "".join(record).lstrip("#")) for record in records]
    first, lines = next(filter(any, records), []), list(rows.lines)
    first[:1] = [cell.lstrip("# ") for cell in first[:1]]
    if all(map(numeral, first)):
        records, lines = [[f"f{n + 1}" for n in range(len(first))], *records], [0, *lines]
    return rows_of(records)._replace(lines=lines, separator=rows.separator)


def _records(source: Source) -> list[dict[str, Any]]:
    """A column holds numbers if all its cells that are not empty do."""
    table, columns = read_table(source, [], MAX_EARLIER), {}
    for name in filter(None, table.names):
        columns[name] = cells = table.text(column := table.column(name))
        if all(numeral(cell) or is_missing(cell) for cell in cells) and any(map(numeral, cells)):
            columns[name] = read_numbers(table, [column], gaps=True)[:, 0].tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _of_run(folder: Path) -> list[dict[str, Any]]:
    """The evaluations in a run's log, and those that it started from."""
    source, rows, names = Source.read(folder / "events.jsonl"), [], []
    try:
        for event in map(orjson.loads, source.data.split(b"\n")[:-1]):  # The last may be cut.
            if event["event"] == "started":
                rows += event["scenario"].get("problem", {}).get("earlier", [])
            elif event["event"] == "problem":
                names = [*event["names"], "violation"]
            elif event["event"] == "evaluation":
                plain = {f"x{n}": value for n, value in enumerate(event["variables"], 1)}
                found = [*event["objectives"], event["violation"]]
                found = [None] * len(found) if event["failed"] else found
                rows.append(event.get("design", plain) | dict(zip(names, found, strict=True)))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise source.error("not the log of a run, or a damaged one.") from None
    if not rows:
        raise InputError(f"{folder}: this run logged no evaluation. Only an expensive one does.")
    return rows


def _texts(settings: dict[str, Any], key: str) -> list[str] | None:
    given = settings.get(key)
    if not isinstance(given, list | None) or not all(isinstance(text, str) for text in given or ()):
        raise SettingError.at(key, "expected a list of names.")
    return given


def _located(key: str, given: Any) -> Any:
    """A file's path, or a DataFrame as it is. Someone else's log may name no file."""
    origin = current_origin()
    if origin.allowed is not None or not (isinstance(given, str) or hasattr(given, "columns")):
        raise SettingError.at(key, "expected the name of a file, in a scenario file.")
    return origin.folder / given if isinstance(given, str) else given
