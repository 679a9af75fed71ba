"""What a problem is."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import blamed, describe_failure
from simdm.configuration.settings import SettingError
from simdm.errors import InputError, SimdmError
from simdm.problems.front import Front
from simdm.problems.scale import Scale
from simdm.problems.space import Space
from simdm.problems.variables import MAX_VARIABLES, Variable

MAX_OBJECTIVES = 10

Objectives = Annotated[int, Field(ge=2, le=MAX_OBJECTIVES)]
Variables = Annotated[int, Field(ge=2, le=MAX_VARIABLES)]


class Problem:
    """Subclass this, set `objectives`, `lower` and `upper`, and write `evaluate`."""

    objectives: Any
    lower: Any
    upper: Any
    integer: Any = None
    maximize: Any = None
    names: Any = None
    units: Any = None
    labels: Any = None
    """For a problem that lists its solutions, their names. The one variable is then an index."""
    notes: Any = None
    """Sentences for whoever reads a run's story."""
    named: tuple[Variable, ...] = ()
    """Named variables that lie `side_by_side`, in place of `lower`, `upper` and `integer`."""
    parallel: bool = True
    """Whether several evaluators evaluate it in worker processes."""

    def evaluate(self, variables: Matrix) -> Matrix:
        """One row of objectives, in their own units and signs, per row of variables."""
        raise NotImplementedError("a problem needs an evaluate method")

    def violations(self, variables: Matrix) -> Vector:
        """By how much each row breaks the constraints; 0 where it is feasible."""
        return np.zeros(len(variables))

    def known_front(self) -> Front | None:
        """The Pareto front, if it is known without a search."""
        return None

    def known_scale(self) -> Scale | None:
        """The ideal and nadir, if they are known without a search."""
        return None if self.front is None else self.front.scale

    @cached_property
    def front(self) -> Front | None:
        return self.known_front()

    @cached_property
    def space(self) -> Space:
        known = self._known()
        if self.named:
            return Space.of(self.named, self.objectives, **known)
        listed = None if self.labels is None else np.arange(float(len(self.labels)))[:, None]
        shape = (self.lower, self.upper, self.objectives, self.integer)
        return Space.box(*shape, alternatives=listed, **known)

    def _known(self) -> dict[str, Any]:
        """The fields of the space beside its variables."""
        scale, constrained = self.known_scale(), self._is_constrained()
        return {"maximize": self.maximize, "scale": scale, "constrained": constrained}

    def design(self, solution: Vector) -> dict[str, Any]:
        """One solution's variables by name, as plain values; empty if they have no names."""
        row = np.asarray(solution, dtype=float)[None]
        values = {variable.name: variable.decode(row).tolist()[0] for variable in self.named}
        # A pymoo Choice may hold any object, which no log can.
        return {
            name: value if isinstance(value, str | int | float | list) else str(value)
            for name, value in values.items()
        }

    def identify(self, solution: Vector) -> dict[str, Any]:
        """What an event says of a solution beside its numbers: its label or its design, if any."""
        if self.labels is not None:
            return {"label": self.labels[int(solution[0])]}
        return {"design": self.design(solution)} if self.named else {}

    @property
    def title(self) -> str:
        """What errors call this problem."""
        return type(self).__name__

    def code_sources(self) -> list[Any]:
        """What its values depend on: functions, classes, modules' names and files' paths."""
        return list(type(self).__mro__)

    def check(self) -> None:
        """Refuse a subclass that does not say what a search needs to know."""
        for needed in ("objectives",) if self.named else ("objectives", "lower", "upper"):
            if getattr(self, needed, None) is None:
                raise InputError(f"{self.title} must set {needed!r}.")
        if not 2 <= self.objectives <= MAX_OBJECTIVES:
            raise InputError(f"found {self.objectives} objectives; 2 to {MAX_OBJECTIVES} work.")
        with blamed(f"reading the bounds of {self.title}"):
            width = self.space.upper - self.space.lower
        if not (sound := np.isfinite(width) & (width >= 0)).all():
            cause = f"variable {sound.argmin() + 1} needs finite bounds with a value between them."
            raise SettingError.at("lower", cause)

    def objective_names(self) -> list[str]:
        return list(self.names or (f"f{number + 1}" for number in range(self.objectives)))

    def measure(self, variables: Matrix) -> tuple[Matrix, Vector]:
        """Objectives and violations as a search takes them: checked, and safe from users' code.

        A row that holds NaN or infinity is passed on, and the search treats it as failed.
        """
        try:
            objectives, violations = self._measure(variables)
            objectives = np.array(objectives, dtype=float, order="C")
        except (Exception, SystemExit) as error:
            raise self._failure(error) from error
        if objectives.shape != (len(variables), self.objectives):
            raise self._misshapen(objectives.shape, len(variables))
        return objectives, np.asarray(violations, dtype=float)

    def _failure(self, error: BaseException) -> SimdmError:
        if isinstance(error, SimdmError):
            return type(error)(str(error))
        return InputError(f"{self.title} failed: {describe_failure(error)}.{self._advice()}")

    def _misshapen(self, shape: tuple[int, ...], solutions: int) -> InputError:
        return InputError(
            f"{self.title} returned shape {shape}, but should return "
            f"({solutions}, {self.objectives or 'objectives'}): a row per solution and a column "
            f"per objective.{self._advice()}"
        )

    def _advice(self) -> str:
        return ""

    def _measure(self, variables: Matrix) -> tuple[Matrix, Vector]:
        # Copies, as users' code may write to its argument.
        objectives = self.evaluate(variables.copy())
        argument = variables.copy() if self._is_constrained() else variables
        return objectives, self.violations(argument)

    def _is_constrained(self) -> bool:
        return type(self).violations is not Problem.violations

    def rows(self, variables: Any) -> Matrix:
        """The argument of `evaluate` as a matrix of the right width."""
        matrix = np.ascontiguousarray(variables, dtype=float)
        columns = self.named[-1].columns.stop if self.named else len(self.lower)
        if matrix.ndim != 2 or matrix.shape[1] != columns:
            raise InputError(
                f"{self.title} takes a row of {columns} variables per solution, "
                f"but got shape {matrix.shape}."
            )
        return matrix


class Formula(Problem):
    """A built-in problem that costs less to evaluate than to send to a worker."""

    parallel = False

    def __post_init__(self) -> None:
        from simdm.problems import PROBLEMS

        PROBLEMS.check(self)


class PartlyHidden(Problem):
    """A problem with some objectives hidden from the search."""

    def __init__(self, whole: Problem, visible: Sequence[int]) -> None:
        self._whole, self._visible = whole, list(visible)
        self.objectives = len(visible)
        self.lower, self.upper = whole.space.lower, whole.space.upper
        self.labels, self.notes, self.named = whole.labels, whole.notes, whole.named
        self.names = [whole.objective_names()[index] for index in visible]
        self.units = whole.units and [whole.units[index] for index in visible]

    @cached_property
    def space(self) -> Space:
        whole, visible = self._whole.space, self._visible
        return replace(
            whole,
            maximize=whole.maximize[visible],
            scale=whole.scale and Scale(whole.scale.ideal[visible], whole.scale.nadir[visible]),
            ideal=None if whole.ideal is None else whole.ideal[visible],
        )

    def _measure(self, variables: Matrix) -> tuple[Matrix, Vector]:
        objectives, violations = self._whole.measure(variables)
        failed = ~np.isfinite(objectives).all(axis=1)
        return objectives[:, self._visible], np.where(failed, np.inf, violations)
