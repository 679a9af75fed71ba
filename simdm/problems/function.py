"""A user's Python function as a problem."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import reference_to
from simdm.configuration.settings import Imported, SettingError
from simdm.errors import InputError
from simdm.problems.described import UserCodeProblem
from simdm.problems.problem import Objectives
from simdm.problems.space import Space
from simdm.problems.variables import MAX_VARIABLES, Bound, Declarations, one_by_one, side_by_side

Bounds = Annotated[list[Bound], Field(min_length=1, max_length=MAX_VARIABLES)]


@dataclass(kw_only=True)
class Function(UserCodeProblem):
    """A Python function of named variables, or of rows between `lower` and `upper`."""

    function: Imported
    """The "module:name" of a function from solutions to rows of objectives."""
    variables: Declarations | None = None
    """Each variable's kind and range. The functions then get a dict of arrays by name."""
    lower: Bounds | None = None
    """Without `variables`, each column's lowest value."""
    upper: Bounds | None = None
    """Without `variables`, each column's highest value."""
    objectives: Objectives | None = None
    """How many objectives; by default found from another setting, or by one evaluation."""
    constraints: Imported | None = None
    """A function like `function`, whose values are all at most 0 for a feasible solution."""
    integer: list[bool] | bool | None = None
    """Without `variables`, true for each column that takes whole numbers, or for all."""
    vectorized: bool = True
    """False if the functions take one solution at a time."""

    _took_many = False

    def __post_init__(self) -> None:
        self._check_variables()
        flags = [flag for flag in self.maximize or [] if isinstance(flag, bool)]
        self.objectives = self.objectives or len(self.names or self.ideal or flags) or self._probe()
        self._check_objectives()

    def _check_variables(self) -> None:
        if self.variables:
            for key in ("lower", "upper", "integer"):
                if getattr(self, key) is not None:
                    raise SettingError.at(key, "cannot go with variables, which give the ranges.")
            self.named = side_by_side(v.variable(name) for name, v in self.variables.items())
            return
        if self.lower is None or self.upper is None:
            key = "lower" if self.lower is None else "upper"
            raise SettingError.at(key, "this key is required, unless there are variables.")
        if not isinstance(self.integer, list):
            self.integer = [bool(self.integer)] * len(self.lower)
        self._check_lengths(len(self.lower), "variables in lower", "upper", "integer")

    @property
    def title(self) -> str:
        return self.function.reference

    def code_sources(self) -> list[Any]:
        codes = [code for code in (self.function, self.constraints) if code]
        named = [code.reference.partition(":")[0] for code in codes]
        return [*named, *(getattr(code.target, "func", code.target) for code in codes)]

    def evaluate(self, variables: Matrix) -> Matrix:
        return self._call(self.function.target, variables)

    def violations(self, variables: Matrix) -> Vector:
        if self.constraints is None:
            return super().violations(variables)
        values = self._call(self.constraints.target, variables)
        if values.shape[:1] != variables.shape[:1]:
            raise InputError(
                f"{self.constraints.reference} returned shape {values.shape} for "
                f"{len(variables)} solutions. Expected a value or a row of values for each."
            )
        return np.maximum(values, 0).reshape(len(variables), -1).sum(axis=1)

    def _is_constrained(self) -> bool:
        return self.constraints is not None

    def _measure(self, variables: Matrix) -> tuple[Matrix, Vector]:
        measured = self.evaluate(variables), self.violations(variables)  # `_argument` copies.
        self._took_many |= len(variables) > 1 and measured[0].shape[:1] == variables.shape[:1]
        return measured

    def _argument(self, solutions: Matrix) -> Any:
        rows = self.rows(solutions)
        if not self.named:
            return rows.copy()
        arrays = {variable.name: variable.decode(rows) for variable in self.named}
        return arrays if self.vectorized else one_by_one(arrays)

    def _call(self, function: Any, variables: Matrix) -> Matrix:
        argument = self._argument(variables)
        values = function(argument) if self.vectorized else [function(one) for one in argument]
        # `return f1, f2` gives one array per objective.
        array = np.transpose(values) if isinstance(values, tuple) else np.asarray(values)
        if array.dtype.kind in "bc":
            raise InputError(
                f"{reference_to(function)} returned {array.dtype} values, not real numbers. A "
                "constraint is feasible at 0 or less: for x1 + x2 >= 1, return 1 - x1 - x2."
            )
        return array.astype(float, copy=False)

    def _mend(self, repair: Any, argument: Any) -> Any:
        return repair(argument) if self.vectorized else [repair(one) for one in argument]

    def _probe(self) -> int:
        box = (self.lower, self.upper, 0, self.integer)
        space = Space.of(self.named, 0) if self.named else Space.box(*box)
        middle = space.from_unit(np.full((1, len(space.lower)), 0.5))
        if self.repair:
            middle = self._repaired(middle, space)
        try:
            shape = self.evaluate(middle).shape
        except (Exception, SystemExit) as error:
            raise self._failure(error) from error
        if len(shape) != 2 or shape[0] != 1:
            raise self._misshapen(shape, 1)
        return shape[1]

    def _advice(self) -> str:
        hint = " It gets many solutions at once; if it takes one, set vectorized = false."
        return hint if self.vectorized and not self._took_many else ""
