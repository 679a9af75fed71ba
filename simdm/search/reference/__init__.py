"""The yardstick of regret: a problem's front, known or found by a separate, stronger search."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from simdm.arrays import Matrix, Vector
from simdm.problems.front import Cost, Front
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.search.checks import check_ideal
from simdm.search.reference.cache import searched_front
from simdm.search.reference.refinement import refine
from simdm.search.solutions import Solutions

_LEAST_REFINEMENT = 20_000  # evaluations
_UNSETTLED = 0.02  # the gain in the second half of a refinement that ran out of evaluations
_REMEMBERED = 1024


class Optimum(NamedTuple):
    scaled: Vector
    cost: float
    settled: bool = True
    """False if the search for it was still gaining when it had to stop."""


_refined: dict[tuple[str, bytes], Optimum] = {}


@dataclass(frozen=True)
class Reference:
    problem: Problem
    front: Front
    evaluations: int = 0
    """The budget of a search. With none, the problem is never evaluated."""
    searched: tuple[str, Solutions] | None = None

    @classmethod
    def of(
        cls, problem: Problem, evaluations: int, scale: Scale | None, version: str | None = None
    ) -> "Reference | None":
        """None if not even a scale is to be had.

        `scale` replaces the front's own, and `version` tells edits of the user's code apart.
        """
        scale = scale or problem.space.scale
        if front := problem.front:
            if (scale := scale or _with_ideal(front.scale, problem)) != front.scale:
                # It is a plane or a sphere on its own scale alone.
                front = replace(front, scale=scale, curvature=None)
            return cls(problem, front, evaluations)
        if not evaluations:
            return None if scale is None else cls(problem, Front(scale, origin="seen"))
        key, (found, own, _) = searched_front(problem, evaluations, version)
        check_ideal(problem, found, own)
        front = Front(scale or _with_ideal(own, problem), found.objectives, origin="searched")
        return cls(problem, front, evaluations, (key, found))

    def optimum(self, cost: Cost) -> Optimum:
        """`cost` is of scaled objectives."""
        if self.searched is None:
            scaled = self.front.favourite(cost)
            return Optimum(scaled, float(cost(scaled[None])[0]))
        key, found = self.searched
        scaled = self.front.scale(found.objectives)
        # A cost is known by what it makes of the front.
        if (known := (key, scaled[0].tobytes() + cost(scaled).tobytes())) not in _refined:
            if len(_refined) >= _REMEMBERED:
                _refined.clear()
            _refined[known] = self.optimum_near(cost, found)
        return _refined[known]

    def optimum_near(self, cost: Cost, start: Solutions) -> Optimum:
        """The best that a search from these feasible solutions finds."""

        def raw_cost(objectives: Matrix) -> Vector:
            return cost(self.front.scale(objectives))

        budget = max(self.evaluations // 2, _LEAST_REFINEMENT) if self.evaluations else 0
        best, recent_gain = refine(self.problem, raw_cost, start, budget)
        check_ideal(self.problem, best, self.front.scale)
        scaled = self.front.scale(best.objectives[:1])
        return Optimum(scaled[0], float(cost(scaled)[0]), recent_gain <= _UNSETTLED)


def _with_ideal(scale: Scale, problem: Problem) -> Scale:
    return scale if problem.space.ideal is None else Scale(problem.space.ideal, scale.nadir)
