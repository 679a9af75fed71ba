"""Strictly checked settings, with errors in the user's terms."""

import reprlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from simdm.configuration.imports import load_object, reference_to
from simdm.errors import InputError, near_miss

MAX_NESTING = 20


class SettingError(InputError):
    """A fault in one key of the table being checked. Raise it as `SettingError.at(key, cause)`."""

    @classmethod
    def at(cls, key: str, cause: str) -> "SettingError":
        return cls(f"{key}: {cause}")


def refuse_unknown(given: Iterable[Any], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            raise SettingError.at(key, f"unknown key. {near_miss(str(key), known)}")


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
            refuse_unknown(given, cls.model_fields)
        return given


def _not_all_zero(weights: list[float]) -> list[float]:
    if not any(weights):
        raise ValueError("at least one weight must be above 0.")
    return weights


Share = Annotated[float, Field(ge=0, le=1)]
Weights = Annotated[list[Annotated[float, Field(ge=0, le=1e100)]], AfterValidator(_not_all_zero)]


@dataclass(frozen=True)
class Code:
    """A user's function or object, and the "module:name" under which it is logged."""

    reference: str
    target: Any


def _load_code(given: Any) -> Code:
    if isinstance(given, Code):
        return given
    if isinstance(given, str):
        return Code(given, load_object(given))
    if type(given) in (int, float, bool, list, dict):
        raise ValueError(f"expected 'module:name', but found {reprlib.repr(given)}.")
    return Code(reference_to(given), given)


Imported = Annotated[Code, PlainValidator(_load_code), PlainSerializer(lambda code: code.reference)]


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
        # Of a union's members, the one that got furthest is the one that was meant.
        fault = max(error.errors(), key=lambda fault: len(_steps(fault)))
        raise InputError(f"{source}: {_explain(fault)}") from None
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


def _steps(fault: ErrorDetails) -> list[str]:
    """The way to a fault, without the names of a union's members, such as "list[int]"."""
    types = {"int", "float", "str", "bool", "callable"}
    return [
        f"[{step}]" if isinstance(step, int) else f".{step}"
        for step in fault["loc"]
        if isinstance(step, int) or (step.isidentifier() and step not in types)
    ]


def _explain(fault: ErrorDetails) -> str:
    place = "".join(_steps(fault)).lstrip(".")
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, SettingError):
        return f"{place}.{cause}".lstrip(".")
    if fault["type"] == "missing":
        cause = "this key is required."
    elif cause is None:
        wanted = "should be a table" if fault["type"] == "model_type" else fault["msg"]
        cause = f"{wanted.removeprefix('Input ')}, but found {reprlib.repr(fault['input'])}."
    return f"{place}: {cause}" if place else str(cause)
