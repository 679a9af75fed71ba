"""What a search may know of a problem."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Mask, Matrix, Vector
from simdm.errors import InputError
from simdm.problems.scale import Scale
from simdm.problems.variables import Variable


class Evaluated(NamedTuple):
    """The arguments of a search's `tell`."""

    variables: Matrix
    objectives: Matrix
    violations: Vector


@dataclass(frozen=True)
class Space:
    """Where a search may look, and how to read what it finds.

    A solution is a row of floats. `lower`, `upper` and `integer` describe its columns.
    """

    lower: Vector
    upper: Vector
    integer: Mask
    maximize: Mask
    scale: Scale | None = None
    """The ideal and nadir, where they are known."""
    alternatives: Matrix | None = None
    """The variables of every solution, where they can be listed."""
    ideal: Vector | None = None
    """The ideal that the user gave, with or without a nadir."""
    repair: Callable[[Matrix], Matrix] | None = None
    """The user's repair. A search applies it to whatever it asks for."""
    named: tuple[Variable, ...] = ()
    """The variables, if the problem names them."""
    earlier: Evaluated | None = None
    """Evaluations made before the run, from which an expensive search starts."""
    constrained: bool = False
    """Whether the problem has constraints."""

    @classmethod
    def box(
        cls,
        lower: Any,
        upper: Any,
        objectives: int,
        integer: Any = None,
        maximize: Sequence[bool] | None = None,
        **known: Any,
    ) -> "Space":
        """A space from plain lists. `integer` may be one flag for all; it rounds bounds inwards."""
        whole = np.array(integer, bool) if np.ndim(integer) else np.full(len(lower), bool(integer))
        return cls(
            np.where(whole, np.ceil(lower), lower).astype(float),
            np.where(whole, np.floor(upper), upper).astype(float),
            whole,
            np.zeros(objectives, bool) if maximize is None else np.array(maximize, bool),
            **known,
        )

    @classmethod
    def of(cls, named: tuple[Variable, ...], objectives: int, **known: Any) -> "Space":
        """The space of variables that lie `side_by_side`."""
        columns = [variable for variable in named for _ in range(variable.width)]
        lower, upper = np.transpose([variable.column_bounds for variable in columns])
        integer = [variable.kind != "real" for variable in columns]
        return cls.box(lower, upper, objectives, integer, named=named, **known)

    @property
    def objectives(self) -> int:
        return len(self.maximize)

    @cached_property
    def signs(self) -> Vector:
        """Objectives times these are all minimised."""
        return np.where(self.maximize, -1.0, 1.0)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The named variables, or else x1, x2 and so on. They cover the columns in order."""
        columns = enumerate(zip(self.lower, self.upper, self.integer, strict=True))
        return self.named or tuple(
            Variable(f"x{column + 1}", "integer" if whole else "real", low, high, start=column)
            for column, (low, high, whole) in columns
        )

    def from_unit(self, unit: Matrix) -> Matrix:
        """Points of the unit cube as solutions.

        Each value of an integer gets an equal share, and a permutation ranks its coordinates.
        """
        spread = self.lower + unit * (self.upper - self.lower + self.integer)
        solutions = np.minimum(np.where(self.integer, np.floor(spread), spread), self.upper)
        for variable in self.named:
            if variable.kind == "permutation":
                keys = unit[..., variable.columns]
                solutions[..., variable.columns] = keys.argsort(kind="stable").argsort()
        return solutions

    def decode(self, solutions: Matrix) -> dict[str, NDArray[Any]]:
        """Each variable's values, with a row per solution."""
        return {variable.name: variable.decode(solutions) for variable in self.variables}

    def encode(self, values: Any) -> Matrix:
        """The inverse of `decode`, also for a dict per solution. It refuses values outside."""
        if np.ndim(values) == 1 and all(isinstance(one, Mapping) for one in values):
            values = {name: [one[name] for one in values] for name in values[0]}
        if not isinstance(values, Mapping):
            raise InputError(f"expected a dict of variables, not {type(values).__name__}.")
        if missing := [variable.name for variable in self.variables if variable.name not in values]:
            raise InputError(f"the variable {missing[0]!r} is missing.")
        columns = [variable.encode(values[variable.name]) for variable in self.variables]
        if len(set(map(len, columns))) > 1:
            raise InputError("the variables differ in their number of rows.")
        return np.hstack(columns)

    def checked(self, solutions: Any) -> Matrix:
        """The solutions as floats. It refuses any from outside the space."""
        matrix = np.ascontiguousarray(solutions, dtype=float)
        if matrix.shape[1:] != self.lower.shape:
            raise InputError(f"found shape {matrix.shape}, not rows of {len(self.lower)} values.")
        inside = (matrix >= self.lower) & (matrix <= self.upper)
        inside &= ~self.integer | (matrix == np.rint(matrix))
        for variable in self.named if inside.all() else self.variables:
            if variable.kind == "permutation" or not inside[:, variable.columns].all():
                variable.check(matrix[:, variable.columns])
        return matrix
