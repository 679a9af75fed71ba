"""Strictly checked settings, with errors in the user's terms."""

import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from simdm.errors import InputError, near_miss

MAX_NESTING = 20


class SettingError(InputError):
    """A fault in one key of the table being checked. Raise it as `SettingError.at(key, cause)`."""

    @classmethod
    def at(cls, key: str, cause: str) -> "SettingError":
        return cls(f"{key}: {cause}")


class Settings(BaseModel):
    """A table of settings. Unknown keys, NaN, and `true` for a number are all refused."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        strict=True,
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    hint = near_miss(str(key), cls.model_fields)
                    raise SettingError.at(key, f"unknown key. {hint}")
        return given


def _not_all_zero(weights: list[float]) -> list[float]:
    if not any(weights):
        raise ValueError("at least one weight must be above 0.")
    return weights


Share = Annotated[float, Field(ge=0, le=1)]
Weights = Annotated[list[Annotated[float, Field(ge=0, le=1e100)]], AfterValidator(_not_all_zero)]


def plain(given: Any, depth: int = 0) -> Any:
    """A copy in which tuples, arrays, NumPy numbers and paths are what TOML would have given."""
    if depth > MAX_NESTING:
        raise InputError(f"settings are nested more than {MAX_NESTING} deep.")
    if isinstance(given, Mapping):
        return {key: plain(value, depth + 1) for key, value in given.items()}
    if isinstance(given, list | tuple):
        return [plain(value, depth + 1) for value in given]
    if isinstance(given, np.ndarray | np.generic):
        return given.tolist()
    return str(given) if isinstance(given, PurePath) else given


@contextmanager
def explained(source: str) -> Iterator[None]:
    """Report a fault in settings as "source: key: cause"."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{source}: {_explain(error.errors()[0])}") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from error.__cause__


@contextmanager
def within(table: str) -> Iterator[None]:
    """Name the table in any fault that one of its keys causes."""
    try:
        yield
    except InputError as error:
        joint = "." if isinstance(error, SettingError) else ": "
        raise SettingError(f"{table}{joint}{error}") from error.__cause__


def _explain(fault: ErrorDetails) -> str:
    # Pydantic puts the names of a union's members, such as "list[int]", among the keys.
    steps = [step for step in fault["loc"] if isinstance(step, int) or _is_key(step)]
    place = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps).lstrip(".")
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, SettingError):
        return f"{place}.{cause}".lstrip(".")
    if fault["type"] == "missing":
        cause = "this key is required."
    elif cause is None:
        wanted = "should be a table" if fault["type"] == "model_type" else fault["msg"]
        cause = f"{wanted.removeprefix('Input ')}, but found {reprlib.repr(fault['input'])}."
    return f"{place}: {cause}" if place else str(cause)


def _is_key(step: str) -> bool:
    return step.isidentifier() and step not in {"int", "float", "str", "bool", "callable"}
