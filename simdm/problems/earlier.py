"""Evaluations made before a run, from rows of values by name."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from simdm.arrays import Vector
from simdm.errors import InputError, near_miss
from simdm.problems.space import Evaluated, Space
from simdm.problems.variables import Variable

MAX_EARLIER = 2_000

_BOOLEANS = {"true": True, "false": False}


def _blank_if_missing(cell: Any) -> Any:
    """TOML has no None, and JSON no NaN."""
    return "" if cell is None or (isinstance(cell, float) and not np.isfinite(cell)) else cell


Cell = Annotated[
    bool | int | float | str | list[bool | int | float], BeforeValidator(_blank_if_missing)
]
Records = Annotated[list[dict[str, Cell]], Field(min_length=1, max_length=MAX_EARLIER)]
Row = Mapping[str, Any]


def evaluated(rows: Sequence[Row], space: Space, names: list[str]) -> Evaluated:
    """A row has each variable and objective. An objective left empty marks a failure."""
    solutions, outcomes = [], []
    for number, row in enumerate(rows, 1):
        try:
            solutions.append(space.encode({v.name: [_value(v, row)] for v in space.variables})[0])
            outcomes.append(_outcome(row, names, space.constrained))
        except InputError as error:
            raise InputError(f"row {number}: {error}") from None
    if np.isnan(measured := np.array(outcomes)).all():
        raise InputError(f"every row lacks a value of {' or '.join(names)}.")
    return Evaluated(np.array(solutions), measured[:, :-1], measured[:, -1])


def _outcome(row: Row, names: list[str], constrained: bool) -> Vector:
    cells = {name: _cell(row, name) for name in names}
    if "" in cells.values():
        return np.full(len(names) + 1, np.nan)
    if stated := _columns(row, "violation"):
        cells["violation"] = row[stated[0]]
    elif constrained:
        raise InputError(
            "the problem has constraints, so give a column 'violation': 0 if feasible."
        )
    return np.array([_number(*cell) for cell in cells.items()] + ([] if stated else [0]))


def _value(variable: Variable, row: Row) -> Any:
    name = variable.name
    if variable.kind == "choice":
        cell = _cell(row, name)
        spellings = (cell, _BOOLEANS.get(str(cell).lower(), cell))
        return next((o for o in variable.options if o in spellings or str(o) == cell), cell)
    if variable.size is None:
        return _number(name, _cell(row, name))
    if not isinstance(cells := row.get(name), list):
        numbered = re.compile(rf"{re.escape(name)}[_.\[ ]?(\d+)]?", re.IGNORECASE)
        parts = filter(None, map(numbered.fullmatch, row))
        cells = [row[part[0]] for part in sorted(parts, key=lambda part: int(part[1]))]
    if len(cells) != variable.size:
        raise InputError(
            f"found {len(cells)} values of {name}, but it has {variable.size}. "
            f"Give columns {name}[0] to {name}[{variable.size - 1}]."
        )
    return [_number(name, cell) for cell in cells]


def _columns(row: Row, name: str) -> list[str]:
    return [name] if name in row else [column for column in row if column.lower() == name.lower()]


def _cell(row: Row, name: str) -> Any:
    if len(columns := _columns(row, name)) != 1:
        raise InputError(f"there is no column {name!r}. {near_miss(name, row)}")
    return row[columns[0]]


def _number(name: str, cell: Any) -> float:
    try:
        return float(_BOOLEANS.get(str(cell).lower(), cell))
    except (ValueError, TypeError):
        raise InputError(f"{name} is {cell!r}, not a number.") from None
