"""Users' own problems: a Python function, or a pymoo problem."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PlainSerializer

from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import load_object, reference_to
from simdm.configuration.settings import Imported, SettingError
from simdm.errors import InputError
from simdm.problems.problem import MAX_VARIABLES, Objectives, Problem
from simdm.problems.scale import Scale

Bounds = Annotated[
    list[Annotated[float, Field(ge=-1e150, le=1e150)]],
    Field(min_length=1, max_length=MAX_VARIABLES),
]

_EQUALITY_TOLERANCE = 1e-4


@dataclass(kw_only=True)
class Described(Problem):
    """What users may say of the objectives of their own problem."""

    maximize: list[bool] | list[str] | None = None
    """True for each objective of which more is better, or those objectives' names."""
    names: list[str] | None = None
    """The objectives' names."""
    units: list[str] | None = None
    """The objectives' units."""
    ideal: list[float] | None = None
    """Each objective's best value on the front, if known."""
    nadir: list[float] | None = None
    """Each objective's worst value on the front, if known."""

    def known_scale(self) -> Scale | None:
        if self.ideal is None or self.nadir is None:
            return super().known_scale()
        return Scale(np.array(self.ideal), np.array(self.nadir))

    def _check_objectives(self) -> None:
        self._check_lengths(self.objectives, "objectives", "names", "units", "ideal", "nadir")
        self.maximize = self._flags()
        self._check_lengths(self.objectives, "objectives", "maximize")
        if (self.ideal is None) != (self.nadir is None):
            raise SettingError.at("ideal", "give both ideal and nadir, or neither.")
        if self.ideal and self.nadir:
            ends = zip(self.objective_names(), self.maximize, self.ideal, self.nadir, strict=True)
            for name, maximised, best, worst in ends:
                if best < worst if maximised else best > worst:
                    raise SettingError.at("ideal", f"for {name} it is worse than the nadir.")

    def _flags(self) -> list[bool]:
        if self.maximize and isinstance(self.maximize[0], bool):
            return [bool(flag) for flag in self.maximize]
        named, names = self.maximize or [], self.objective_names()
        if unknown := [name for name in named if name not in names]:
            raise SettingError.at("maximize", f"no objective {unknown[0]!r} among {names}.")
        return [name in named for name in names]

    def _check_lengths(self, count: int, things: str, *keys: str) -> None:
        for key in keys:
            if (values := getattr(self, key)) is not None and len(values) != count:
                cause = f"found {len(values)} values, but there are {count} {things}."
                raise SettingError.at(key, cause)


@dataclass(kw_only=True)
class Function(Described):
    """A Python function of bounded variables."""

    function: Imported
    """The "module:name" of a function from rows of variables to rows of objectives."""
    lower: Bounds
    """Each variable's lowest value."""
    upper: Bounds
    """Each variable's highest value."""
    objectives: Objectives | None = None
    """How many objectives; by default found from another setting, or by one evaluation."""
    constraints: Imported | None = None
    """A function like `function`, whose values are all at most 0 for a feasible solution."""
    integer: list[bool] | None = None
    """True for each variable that takes whole numbers."""
    vectorized: bool = True
    """False if the functions take one solution at a time."""

    def __post_init__(self) -> None:
        self._check_lengths(len(self.lower), "variables in lower", "upper", "integer")
        self.integer = self.integer or [False] * len(self.lower)
        flags = [flag for flag in self.maximize or [] if isinstance(flag, bool)]
        self.objectives = self.objectives or len(self.names or self.ideal or flags) or self._probe()
        self._check_objectives()

    @property
    def title(self) -> str:
        return self.function.reference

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

    def _call(self, function: Any, variables: Matrix) -> Matrix:
        rows = self.rows(variables)
        values = function(rows) if self.vectorized else [function(row) for row in rows]
        # `return f1, f2` gives one array per objective.
        array = np.transpose(values) if isinstance(values, tuple) else np.asarray(values)
        if array.dtype.kind in "bc":
            raise InputError(
                f"{reference_to(function)} returned {array.dtype} values, not real numbers. A "
                "constraint is feasible at 0 or less: for x1 + x2 >= 1, return 1 - x1 - x2."
            )
        return array.astype(float, copy=False)

    def _probe(self) -> int:
        middle = np.add(self.lower, self.upper)[None] / 2
        try:
            shape = self.evaluate(np.where(self.integer or False, np.floor(middle), middle)).shape
        except (Exception, SystemExit) as error:
            raise self._failure(error) from error
        if len(shape) != 2 or shape[0] != 1:
            raise self._misshapen(shape, 1)
        return shape[1]

    def _advice(self) -> str:
        hint = " It gets many solutions at once; if it takes one, set vectorized = false."
        return hint if self.vectorized else ""


@dataclass(kw_only=True)
class Pymoo(Described):
    """A pymoo problem of real or integer variables."""

    pymoo: Annotated[Any, PlainSerializer(lambda p: p if isinstance(p, str) else reference_to(p))]
    """A name that `pymoo.problems.get_problem` knows, or "module:name" of a class or an object."""
    arguments: dict[str, Any] | None = None
    """Keyword arguments for `get_problem` or the class."""

    def __post_init__(self) -> None:
        self._problem = problem = self._load()
        if not hasattr(problem, "n_obj") or np.ndim(getattr(problem, "xl", 0)) != 1:
            raise SettingError.at("pymoo", "expected a pymoo problem with bounds xl and xu.")
        self.objectives, self.lower, self.upper = problem.n_obj, problem.xl, problem.xu
        self.integer = [np.dtype(problem.vtype or float).kind in "iub"] * problem.n_var
        self._check_objectives()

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

    def evaluate(self, variables: Matrix) -> Matrix:
        return self._measure(variables)[0]

    def _measure(self, variables: Matrix) -> tuple[Matrix, Vector]:
        rows = self.rows(variables).astype(int if all(self.integer) else float)
        f, g, h = self._problem.evaluate(rows, return_values_of=["F", "G", "H"])
        excess = np.hstack([g, np.abs(h) - _EQUALITY_TOLERANCE])
        return f, np.maximum(excess, 0).sum(axis=1)
