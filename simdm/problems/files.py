"""Settings with each file's content in place of its name, so that a log stands alone."""

import re
from pathlib import Path
from typing import Any

from simdm.configuration.imports import current_origin
from simdm.configuration.settings import SettingError
from simdm.tables import read_alternatives


def with_alternatives(settings: dict[str, Any]) -> dict[str, Any]:
    rest = dict(settings)
    path = _path("table", rest.pop("table"))
    columns, label = rest.pop("columns", None), rest.pop("label", None)
    if not isinstance(columns, list | None) or not all(isinstance(c, str) for c in columns or []):
        raise SettingError.at("columns", "expected a list of column names.")
    if not isinstance(label, str | None):
        raise SettingError.at("label", "expected a column's name.")
    found = read_alternatives(path, columns, label)
    content = {
        "values": found.values.tolist(),
        "labels": found.labels,
        "notes": found.notes or None,
    }
    return {"names": found.columns, **rest, **content, "name": "table"}


def with_front(settings: dict[str, Any]) -> dict[str, Any]:
    """Columns go by the objectives' names or as f1, f2 and so on, and else by their order."""
    path, names = _path("reference_front", settings["reference_front"]), settings.get("names")
    named = isinstance(names, list) and all(isinstance(name, str) for name in names)
    found = read_alternatives(path, names if named else None)
    numbered = {int(c[1:]): i for i, c in enumerate(found.columns) if re.fullmatch(r"[fF]\d+", c)}
    order = [numbered[n] for n in sorted(numbered)] if numbered and not named else slice(None)
    return {**settings, "reference_front": found.values[:, order].tolist()}


def _path(key: str, given: Any) -> Path:
    origin = current_origin()
    if not isinstance(given, str) or origin.allowed is not None:
        raise SettingError.at(key, "expected the name of a file, in a scenario file.")
    return origin.folder / given
