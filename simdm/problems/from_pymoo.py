"""A pymoo problem, given the solutions that pymoo's own algorithms would give it."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer

from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import load_object, reference_to
from simdm.configuration.settings import SettingError
from simdm.problems.described import UserCodeProblem
from simdm.problems.variables import Variable, one_by_one, side_by_side

_EQUALITY_TOLERANCE = 1e-4


@dataclass(kw_only=True)
class Pymoo(UserCodeProblem):
    """A pymoo problem of real, integer or boolean variables, or of mixed ones in `vars`."""

    pymoo: Annotated[Any, PlainSerializer(lambda p: p if isinstance(p, str) else reference_to(p))]
    """A name that `pymoo.problems.get_problem` knows, or "module:name" of a class or an object."""
    arguments: dict[str, Any] | None = None
    """Keyword arguments for `get_problem` or the class."""

    def __post_init__(self) -> None:
        self._problem = problem = self._load()
        if not hasattr(problem, "n_obj"):
            raise SettingError.at("pymoo", f"expected a pymoo problem, not {self.title}.")
        self.objectives = problem.n_obj
        if mixed := getattr(problem, "vars", None):
            self.named = side_by_side(_variable(name, given) for name, given in mixed.items())
        else:
            self._read_bounds(problem)
        self._check_objectives()

    def _read_bounds(self, problem: Any) -> None:
        self._dtype = {"b": bool, "i": int, "u": int}.get(np.dtype(problem.vtype).kind, float)
        self.lower, self.upper, self.integer = problem.xl, problem.xu, self._dtype is not float
        if self._dtype is bool:
            self.lower, self.upper = np.zeros(problem.n_var), np.ones(problem.n_var)
        if np.ndim(self.lower) != 1 or np.ndim(self.upper) != 1:
            raise SettingError.at("pymoo", f"{self.title} needs n_var, xl and xu, or else vars.")

    def _load(self) -> Any:
        source = self.pymoo
        if isinstance(source, str) and ":" not in source:
            try:
                from pymoo.problems import get_problem
            except ImportError:
                raise SettingError.at("pymoo", "needs pymoo: pip install pymoo") from None
            return get_problem(source, **self.arguments or {})
        source = load_object(source) if isinstance(source, str) else source
        return source(**self.arguments or {}) if isinstance(source, type) else source

    @property
    def title(self) -> str:
        return type(self._problem).__name__

    def code_sources(self) -> list[Any]:
        named = [self.pymoo.partition(":")[0]] if isinstance(self.pymoo, str) else []
        return [*named, *type(self._problem).__mro__]

    def evaluate(self, variables: Matrix) -> Matrix:
        return self._measure(variables)[0]

    def _argument(self, solutions: Matrix) -> Any:
        rows = self.rows(solutions)
        if not self.named:
            return rows.astype(self._dtype)
        return np.array(one_by_one(self.space.decode(rows)), object)

    def _is_constrained(self) -> bool:
        return self._problem.has_constraints()

    def _measure(self, variables: Matrix) -> tuple[Matrix, Vector]:
        argument = self._argument(variables)
        f, g, h = self._problem.evaluate(argument, return_values_of=["F", "G", "H"])
        excess = np.hstack([g, np.abs(h) - _EQUALITY_TOLERANCE])
        return f, np.maximum(excess, 0).sum(axis=1)


def _variable(name: str, given: Any) -> Variable:
    from pymoo.core.variable import Binary, Choice, Integer, Real

    if isinstance(given, Binary):
        return Variable.binary(name)
    if isinstance(given, Choice) and given.options is not None and len(given.options):
        return Variable.choice(name, list(given.options))
    if isinstance(given, Real | Integer) and None not in given.bounds:
        return Variable(name, "real" if isinstance(given, Real) else "integer", *given.bounds)
    cause = f"vars[{name!r}] must be a Binary, a Choice with options, or a bounded Real or Integer."
    raise SettingError.at("pymoo", cause)
