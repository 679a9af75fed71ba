"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from pathlib import Path

import numpy as np

from simdm.files import write_atomically


def write_csv(
    path: str | Path, rows: Iterable[Mapping[str, object]], names: Sequence[str] | None = None
) -> None:
    """Write UTF-8 CSV, whole or not at all, with a column for each key in order of appearance.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers never do.
    Given the columns' `names`, the rows are not held in memory.
    """
    if names is None:
        rows = list(rows)
        names = list(dict.fromkeys(name for row in rows for name in row))
    content = io.BytesIO()
    text = io.TextIOWrapper(content, "utf-8", "backslashreplace", newline="", write_through=True)
    writer = csv.writer(text)
    if names:
        writer.writerow(map(_cell, names))
        writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    write_atomically(Path(path), content.getvalue())


def _cell(value: object) -> str:
    text = "" if value is None else str(value.tolist() if isinstance(value, np.ndarray) else value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not isinstance(value, Number)
    return f"'{text}" if is_formula else text
