"""Checks of what users pass to a rule base, and its limits."""

import math
import reprlib
from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Vector
from simdm.errors import InputError

MAX_RULES = 100_000
MAX_ATTRIBUTES = 100
MAX_GRADES = 100
MAX_MAGNITUDE = 1e150
"""Squares and differences of larger numbers overflow."""


def numbers(name: str, given: Any, *shape: int | str) -> NDArray[np.float64]:
    """Finite numbers of this shape, in which a word stands for any length."""
    try:
        array = np.asarray(given)
        if array.dtype.kind == "c" or given is None:
            raise TypeError
        array = np.asarray(array, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name}: expected an array of numbers, but found {reprlib.repr(given)}."
        ) from None
    if array.ndim != len(shape) or any(
        isinstance(wanted, int) and wanted != found
        for wanted, found in zip(shape, array.shape, strict=True)
    ):
        wanted = str(shape).replace("'", "")
        raise InputError(f"{name}: expected the shape {wanted}, but found {array.shape}.")
    require(name, array, np.abs(array) < MAX_MAGNITUDE, "a finite number below 1e150")
    return array


def require(name: str, array: NDArray[Any], holds: NDArray[np.bool_], wanted: str) -> None:
    """Name the first entry for which a condition fails."""
    if not holds.all():
        place = np.argwhere(~holds)[0].tolist()
        found = array[tuple(place)]
        raise InputError(f"{name}{place or ''}: expected {wanted}, but found {found:g}.")


def ascending(name: str, given: Any) -> Vector:
    values = numbers(name, given, "values")
    if not len(values):
        raise InputError(f"{name}: expected at least one value.")
    in_order = np.diff(values, prepend=values[0]) >= 0
    require(name, values, in_order, "values sorted from low to high")
    return values


def referential_values(given: Any) -> list[Vector]:
    name = "precedent_referential_values"
    if not is_nested(given):
        raise InputError(f"{name}: expected one list of values per attribute, such as [[0, 1, 2]].")
    within_limit(name, len(given), MAX_ATTRIBUTES, "attributes")
    return [ascending(f"{name}[{i}]", values) for i, values in enumerate(given)]


def grades(given: Any) -> list[Vector]:
    """The grades of each output."""
    name = "consequent_referential_values"
    if is_nested(given):
        groups = [ascending(f"{name}[{i}]", values) for i, values in enumerate(given)]
    else:
        groups = [ascending(name, given)]
    within_limit(name, sum(map(len, groups)), MAX_GRADES, "grades")
    return groups


def is_nested(given: Any) -> bool:
    if getattr(given, "ndim", 0) > 1:
        return True
    listed = isinstance(given, Sequence) or getattr(given, "ndim", 0) == 1
    return listed and isinstance(next(iter(given), None), Sized)


def within_limit(name: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{name}: {count:,} {things} are more than the limit of {limit:,}.")


def whole(name: str, given: Any, least: int, most: float = math.inf) -> int:
    is_whole = isinstance(given, int | np.integer) and not isinstance(given, bool)
    if not (is_whole and least <= given <= most):
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name}: expected a whole number {span}, but found {given!r}.")
    return int(given)
