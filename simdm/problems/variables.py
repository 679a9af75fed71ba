"""Named variables of every kind, and the columns of floats in which a search holds them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BeforeValidator, Field, model_validator

from simdm.arrays import Matrix
from simdm.configuration.settings import SettingError, Settings, explained
from simdm.errors import InputError

MAX_VARIABLES = 10_000

Kind = Literal["real", "integer", "choice", "binary", "permutation"]
Bound = Annotated[float, Field(ge=-1e150, le=1e150)]
_WholeBound = Annotated[int, Field(ge=-(2**53), le=2**53)]  # A float holds these exactly.


@dataclass(frozen=True)
class Variable:
    """One named value, or an array of them.

    Its columns hold a log-scale real as its logarithm to base 10, a choice as its index in
    `options`, a bit as 0 or 1, and a permutation as the numbers from 0.
    """

    name: str
    kind: Kind
    lower: float
    upper: float
    size: int | None = None
    """The length of the array; None for a single value."""
    log: bool = False
    options: Sequence[Any] = ()
    start: int = 0
    """Its first column."""

    @classmethod
    def choice(cls, name: str, options: Sequence[Any]) -> Self:
        return cls(name, "choice", 0, len(options) - 1, options=options)

    @classmethod
    def binary(cls, name: str, size: int | None = None) -> Self:
        return cls(name, "binary", 0, 1, size)

    @classmethod
    def permutation(cls, name: str, size: int) -> Self:
        return cls(name, "permutation", 0, size - 1, size)

    @property
    def width(self) -> int:
        return self.size or 1

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + self.width)

    @property
    def column_bounds(self) -> tuple[float, float]:
        bounds = (self.lower, self.upper)
        return tuple(np.log10(bounds)) if self.log else bounds

    def decode(self, solutions: Matrix) -> NDArray[Any]:
        """Its values in a new array, with a row per solution."""
        held = solutions[:, self.columns if self.size else self.start]
        if self.kind == "real":
            return np.clip(10**held, self.lower, self.upper) if self.log else held.copy()
        if self.kind == "binary":
            return held > 0.5
        whole = held.astype(int)
        return self._options[whole] if self.kind == "choice" else whole

    def encode(self, values: ArrayLike) -> Matrix:
        """The columns for these values, which must be ones that the variable can take."""
        if self.kind == "choice":
            values = [self._index(value) for value in np.asarray(values, object).tolist()]
        held = np.asarray(values, dtype=float)
        if held.ndim == 0 or held.shape[1:] != ((self.size,) if self.size else ()):
            wanted = f"{self.size} values" if self.size else "one value"
            raise InputError(f"{self.name} has shape {held.shape}, not {wanted} per solution.")
        if self.log:
            with np.errstate(invalid="ignore", divide="ignore"):
                held = np.log10(held)
        return self.check(held.reshape(-1, self.width))

    def check(self, held: Matrix) -> Matrix:
        """Refuse columns that stand for no value of this variable."""
        low, high = self.column_bounds
        allowed = (held >= low) & (held <= high)
        if self.kind != "real":
            allowed &= held == np.rint(held)
        if not allowed.all():
            found, wanted = held[~allowed][0], "number" if self.kind == "real" else "whole number"
            raise InputError(
                f"{self.name} is {10**found if self.log else found:g}, "
                f"not a {wanted} from {self.lower:g} to {self.upper:g}."
            )
        if self.kind == "permutation" and (np.sort(held) != np.arange(self.width)).any():
            raise InputError(f"{self.name} holds a number twice, so it is no permutation.")
        return held

    @cached_property
    def _options(self) -> NDArray[Any]:
        """Of one dtype if the options allow it: NumPy would turn ["auto", 8] into text."""
        types = set(map(type, self.options))
        if types <= {int, float} or types in ({str}, {bool}):
            return np.array(self.options)
        return np.fromiter(self.options, object)

    def _index(self, value: Any) -> int:
        if value not in self.options:
            raise InputError(f"{self.name} is {value!r}, not one of {list(self.options)}.")
        return self.options.index(value)


def side_by_side(variables: Iterable[Variable]) -> tuple[Variable, ...]:
    """The variables, each in the columns after the one before."""
    placed: list[Variable] = []
    for variable in variables:
        placed.append(replace(variable, start=placed[-1].columns.stop if placed else 0))
    if (columns := sum(variable.width for variable in placed)) > MAX_VARIABLES:
        cause = f"they hold {columns:,} values, past the limit of {MAX_VARIABLES:,}."
        raise SettingError.at("variables", cause)
    return tuple(placed)


def one_by_one(arrays: Mapping[str, NDArray[Any]]) -> list[dict[str, Any]]:
    """A dict for each solution, from an array for each variable."""
    return [dict(zip(arrays, row, strict=True)) for row in zip(*arrays.values(), strict=True)]


class Declaration(Settings):
    """One entry of `[problem.variables]`. It has exactly one of the five kinds."""

    real: list[Bound] | None = None
    """The lowest and highest value."""
    integer: list[_WholeBound] | None = None
    """The lowest and highest value."""
    choice: Annotated[list[Any], Field(min_length=1, max_length=MAX_VARIABLES)] | None = None
    """The values to choose among, in no order."""
    binary: Annotated[int, Field(ge=1, le=MAX_VARIABLES)] | None = None
    """How many booleans."""
    permutation: Annotated[int, Field(ge=2, le=MAX_VARIABLES)] | None = None
    """How many things to put in order."""
    log: bool | None = None
    """True to search a real on a log scale."""
    size: Annotated[int, Field(ge=1, le=MAX_VARIABLES)] | None = None
    """Makes a real or an integer an array of this length."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        kinds = ("real", "integer", "choice", "binary", "permutation")
        if len(given := [kind for kind in kinds if getattr(self, kind) is not None]) != 1:
            found = " and ".join(given) or "none"
            raise ValueError(f"give exactly one of {', '.join(kinds)}, but found {found}.")
        (kind,), ranged = given, given[0] in ("real", "integer")
        if ranged and (len(ends := getattr(self, kind)) != 2 or ends[0] > ends[1]):
            raise SettingError.at(kind, f"expected [lowest, highest], but found {ends}.")
        if self.log and not (self.real and self.real[0] > 0):
            raise SettingError.at("log", "only a real whose lowest value is above 0 can have it.")
        if self.size and not ranged:
            raise SettingError.at("size", "only a real or an integer can have it.")
        if self.choice:
            _check_options(self.choice)
        return self

    def variable(self, name: str) -> Variable:
        if self.real:
            return Variable(name, "real", self.real[0], self.real[1], self.size, bool(self.log))
        if self.integer:
            return Variable(name, "integer", self.integer[0], self.integer[1], self.size)
        if self.choice:
            return Variable.choice(name, self.choice)
        if self.permutation:
            return Variable.permutation(name, self.permutation)
        return Variable.binary(name, self.binary)


def _check_options(options: list[Any]) -> None:
    seen = set()
    for option in options:
        if not isinstance(option, str | int | float) or option != option:
            cause = f"expected text, numbers or booleans, but found {option!r}."
            raise SettingError.at("choice", cause)
        if option in seen:
            raise SettingError.at("choice", f"{option!r} is there twice.")
        seen.add(option)


def _check_entries(given: Any) -> Any:
    if not (isinstance(given, Mapping) and given):
        raise ValueError("expected a table of variables, such as depth = { real = [0.1, 2.0] }.")
    for name, entry in given.items():
        if not isinstance(entry, Mapping):
            cause = f"expected a table such as {{ real = [0.1, 2.0] }}, but found {entry!r}."
            raise SettingError.at(name, cause)
        if not str(name).isidentifier():  # Such a key would be left out of a fault's place.
            with explained(repr(name)):
                Declaration.model_validate(entry)
    return given


Declarations = Annotated[dict[str, Declaration], BeforeValidator(_check_entries)]
