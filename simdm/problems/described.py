"""What users may say of a problem of their own, beside how to evaluate it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import blamed
from simdm.configuration.settings import Imported, SettingError, within
from simdm.errors import InputError
from simdm.problems.earlier import Records, evaluated
from simdm.problems.front import Front
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.problems.space import Space

MAX_ROWS = 100_000

Rows = Annotated[list[list[float]], Field(min_length=1, max_length=MAX_ROWS)]


@dataclass(kw_only=True)
class UserProblem(Problem):
    """A problem whose objectives the user describes."""

    maximize: list[bool] | list[str] | None = None
    """True for each objective of which more is better, or those objectives' names."""
    names: list[str] | None = None
    """The objectives' names."""
    units: list[str] | None = None
    """The objectives' units."""
    ideal: list[float] | None = None
    """Each objective's best value on the front, if known."""
    nadir: list[float] | None = None
    """Each objective's worst value on the front, if known. It needs `ideal`."""

    def known_scale(self) -> Scale | None:
        if self.ideal is None or self.nadir is None:
            return None
        return self._scale_between(self.ideal, self.nadir)

    def _scale_between(self, ideal: Any, nadir: Any) -> Scale:
        """Where the two agree, the nadir moves a step, to show which way is worse."""
        step = self._signs() * np.maximum(1e-12 * np.abs(ideal), 1)
        return Scale(np.array(ideal), np.where(np.equal(ideal, nadir), ideal + step, nadir))

    def _signs(self) -> Vector:
        return np.where(self._flags(), -1.0, 1.0)

    def _known(self) -> dict[str, Any]:
        return super()._known() | {"ideal": None if self.ideal is None else np.array(self.ideal)}

    def _front_of(self, rows: Any) -> Front:
        points = np.array(rows)
        return Front(Scale.spanning(points, self._signs()), points=points)

    def _check_objectives(self) -> None:
        self._check_lengths(self.objectives, "objectives", "names", "units", "ideal", "nadir")
        self.maximize = self._flags()
        self._check_lengths(self.objectives, "objectives", "maximize")
        if self.nadir and not self.ideal:
            raise SettingError.at("nadir", "give the ideal too.")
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
class UserCodeProblem(UserProblem):
    """A problem that the user's code evaluates."""

    repair: Imported | None = None
    """A function that mends solutions, and takes and returns them as the problem takes them."""
    reference_front: Rows | None = None
    """The exact front, as a table's file or rows of objectives. Only the decision maker sees it."""
    earlier: Records | None = None
    """Evaluations for a Bayesian search to start from: a table's file, a run's folder, or rows."""
    parallel: bool = True
    """False if several evaluators may not evaluate it at once, each in a process of its own."""

    @cached_property
    def space(self) -> Space:
        space = super().space
        if self.earlier is None:
            return space
        with within("earlier"):
            earlier = evaluated(self.earlier, space, self.objective_names())
        return replace(space, earlier=earlier)

    def known_front(self) -> Front | None:
        return None if self.reference_front is None else self._front_of(self.reference_front)

    def _known(self) -> dict[str, Any]:
        return super()._known() | {"repair": self.repair and self._repaired}

    def _check_objectives(self) -> None:
        super()._check_objectives()
        for number, row in enumerate(self.reference_front or (), 1):
            if len(row) != self.objectives:
                cause = f"row {number} has {len(row)} values, for {self.objectives} objectives."
                raise SettingError.at("reference_front", cause)

    def _argument(self, solutions: Matrix) -> Any:
        """A copy of the solutions, in the form that the user's code takes."""
        raise NotImplementedError

    def _mend(self, repair: Any, argument: Any) -> Any:
        return repair(argument)

    def _repaired(self, solutions: Matrix, space: Space | None = None) -> Matrix:
        assert self.repair is not None
        space, culprit = space or self.space, f"the repair {self.repair.reference}"
        with blamed(culprit):
            mended = self._mend(self.repair.target, self._argument(solutions))
            try:
                matrix = space.encode(mended) if self.named else space.checked(mended)
                if len(matrix) != len(solutions):
                    raise InputError(f"found {len(matrix)} solutions for {len(solutions)}.")
            except InputError as error:
                raise InputError(f"in what {culprit} returned, {error}") from None
        return matrix
