"""What a problem is, and what a search may know of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.arrays import Mask, Matrix, Vector
from simdm.configuration.imports import blamed, describe_failure
from simdm.configuration.settings import SettingError
from simdm.errors import InputError, SimdmError
from simdm.problems.front import Front
from simdm.problems.scale import Scale

MAX_OBJECTIVES = 10
MAX_VARIABLES = 10_000

Objectives = Annotated[int, Field(ge=2, le=MAX_OBJECTIVES)]
Variables = Annotated[int, Field(ge=2, le=MAX_VARIABLES)]


@dataclass(frozen=True)
class Space:
    """Where a search may look, and how to read what it finds."""

    lower: Vector
    upper: Vector
    integer: Mask
    maximize: Mask
    scale: Scale | None = None
    """The ideal and nadir, where they are known."""
    alternatives: Matrix | None = None
    """The variables of every solution, where they can be listed."""

    @classmethod
    def box(
        cls,
        lower: Any,
        upper: Any,
        objectives: int,
        integer: Sequence[bool] | None = None,
        maximize: Sequence[bool] | None = None,
        **known: Any,
    ) -> "Space":
        """A space from plain lists. The bounds of an integer variable are rounded inwards."""
        whole = np.zeros(len(lower), bool) if integer is None else np.array(integer, bool)
        return cls(
            np.where(whole, np.ceil(lower), lower).astype(float),
            np.where(whole, np.floor(upper), upper).astype(float),
            whole,
            np.zeros(objectives, bool) if maximize is None else np.array(maximize, bool),
            **known,
        )

    @property
    def objectives(self) -> int:
        return len(self.maximize)

    @cached_property
    def signs(self) -> Vector:
        """Objectives times these are all minimised."""
        return np.where(self.maximize, -1.0, 1.0)

    def from_unit(self, unit: Matrix) -> Matrix:
        """Points of the unit cube as variables. Each value of an integer gets an equal share."""
        spread = self.lower + unit * (self.upper - self.lower + self.integer)
        return np.minimum(np.where(self.integer, np.floor(spread), spread), self.upper)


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
        listed = None if self.labels is None else np.arange(float(len(self.labels)))[:, None]
        shape = (self.lower, self.upper, self.objectives, self.integer, self.maximize)
        return Space.box(*shape, scale=self.known_scale(), alternatives=listed)

    @property
    def title(self) -> str:
        """What errors call this problem."""
        return type(self).__name__

    def check(self) -> None:
        """Refuse a subclass that does not say what a search needs to know."""
        for needed in ("objectives", "lower", "upper"):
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
        return self.evaluate(variables.copy()), self.violations(variables.copy())

    def rows(self, variables: Any) -> Matrix:
        """The argument of `evaluate` as a matrix of the right width."""
        matrix = np.ascontiguousarray(variables, dtype=float)
        if matrix.ndim != 2 or matrix.shape[1] != len(self.lower):
            raise InputError(
                f"{self.title} takes a row of {len(self.lower)} variables per solution, "
                f"but got shape {matrix.shape}."
            )
        return matrix


class PartlyHidden(Problem):
    """A problem with some objectives hidden from the search."""

    def __init__(self, whole: Problem, visible: Sequence[int]) -> None:
        self._whole, self._visible = whole, list(visible)
        self.objectives = len(visible)
        self.lower, self.upper, self.integer = whole.lower, whole.upper, whole.integer
        self.labels, self.notes = whole.labels, whole.notes
        self.maximize = whole.space.maximize[self._visible]
        self.names = [whole.objective_names()[index] for index in visible]
        self.units = whole.units and [whole.units[index] for index in visible]

    def known_scale(self) -> Scale | None:
        scale = self._whole.space.scale
        return scale and Scale(scale.ideal[self._visible], scale.nadir[self._visible])

    def _measure(self, variables: Matrix) -> tuple[Matrix, Vector]:
        objectives, violations = self._whole.measure(variables)
        return objectives[:, self._visible], violations
