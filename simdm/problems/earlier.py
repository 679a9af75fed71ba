"""Evaluations made before a run, from rows of values by name."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simdm.arrays import Vector
from simdm.errors import InputError, near_miss
from simdm.problems.space import Evaluated, Space
from simdm.problems.variables import Variable

Row = Mapping[str, Any]

_BOOLEANS = {"true": True, "false": False}


def evaluated(rows: Sequence[Row], space: Space, names: list[str]) -> Evaluated:
    """A row has each variable and objective. An objective left empty marks a failure."""
    solutions, outcomes = [], []
    for number, row in enumerate(rows, 1):
        try:
            solutions.append(space.encode({v.name: [_value(v, row)] for v in space.variables})[0])
            outcomes.append(_outcome(row, names, space.constrained))
        except InputError as error:
            raise InputError(f"row {number}: {error}") from None
    measured = np.array(outcomes)
    return Evaluated(np.array(solutions), measured[:, :-1], measured[:, -1])


def _outcome(row: Row, names: list[str], constrained: bool) -> Vector:
    if constrained and "violation" not in row:
        raise InputError(
            "the problem has constraints, so give a column 'violation': 0 if feasible."
        )
    cells = {name: _cell(row, name) for name in names} | {"violation": row.get("violation", 0)}
    return np.array([np.nan if cell == "" else _number(name, cell) for name, cell in cells.items()])


def _value(variable: Variable, row: Row) -> Any:
    name = variable.name
    if variable.kind == "choice":
        cell = _cell(row, name)
        spellings = (cell, _BOOLEANS.get(str(cell).lower(), cell))
        return next((o for o in variable.options if o in spellings or str(o) == cell), cell)
    if variable.size is None:
        return _number(name, _cell(row, name))
    if not isinstance(cells := row.get(name), list):
        parts = filter(None, (re.fullmatch(rf"{re.escape(name)}[_.\[ ]?(\d+)]?", k) for k in row))
        cells = [row[part[0]] for part in sorted(parts, key=lambda part: int(part[1]))]
    if len(cells) != variable.size:
        raise InputError(
            f"found {len(cells)} values of {name}, but it has {variable.size}. "
            f"Give columns {name}[0] to {name}[{variable.size - 1}]."
        )
    return [_number(name, cell) for cell in cells]


def _cell(row: Row, name: str) -> Any:
    if name not in row:
        raise InputError(f"there is no column {name!r}. {near_miss(name, row)}")
    return row[name]


def _number(name: str, cell: Any) -> float:
    if not isinstance(cell := _BOOLEANS.get(str(cell).lower(), cell), int | float):
        raise InputError(f"{name} is {cell!r}, not a number.")
    return cell
