"""How the interactive methods choose the solutions that survive a generation."""

from collections.abc import Callable
from typing import Any

import numpy as np
from moocore import pareto_rank
from pymoo.algorithms.moo.rvea import APDSurvival
from pymoo.core.population import Population
from pymoo.core.survival import Survival
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance

from simdm.arrays import Indices, Matrix, Vector
from simdm.preferences.learner import Goals

Scaled = Callable[[Matrix], Matrix]
"""From the minimised objectives that pymoo holds to scaled ones."""


class ScaledAPD(APDSurvival):
    """RVEA's angle-penalised distance on scaled objectives, so that units bend no angle."""

    def __init__(self, vectors: Matrix, scaled: Scaled) -> None:
        super().__init__(vectors)
        self._scaled = scaled

    def do(self, problem: Any, pop: Any, **rest: Any) -> Any:
        """pymoo would fill every empty niche with an infeasible solution, and breed from those."""
        feasible = pop[pop.get("CV")[:, 0] <= 0]
        return super().do(problem, feasible if len(feasible) else pop, **rest)

    def _do(self, problem: Any, pop: Any, n_survive: int, **rest: Any) -> Any:
        self.ideal = np.zeros(problem.n_obj)
        scaled = Population.new(F=self._scaled(pop.get("F")), row=np.arange(len(pop)))
        return pop[super()._do(problem, scaled, n_survive, **rest).get("row")]


class ByGoals(Survival):
    """NSGA-II's survival, with other fronts or another order within a front."""

    def __init__(
        self,
        order: Callable[[Matrix, Matrix], tuple[Indices, Vector]],
        goals: Goals,
        scaled: Scaled,
    ) -> None:
        super().__init__(filter_infeasible=True)
        self._order, self._goals, self._scaled = order, goals, scaled

    def _do(self, _problem: Any, pop: Any, n_survive: int, **_: Any) -> Any:
        scaled = self._scaled(pop.get("F"))
        fronts, merits = self._order(scaled, self._goals.costs(scaled))
        pop.set(rank=fronts, crowding=merits)
        return pop[np.lexsort((-merits, fronts))[:n_survive]]


def by_dominance_then_cost(scaled: Matrix, costs: Matrix) -> tuple[Indices, Vector]:
    return pareto_rank(scaled), -costs[0]


def by_potential_optimality(scaled: Matrix, costs: Matrix) -> tuple[Indices, Vector]:
    """A front holds the solutions that are best for some goal, once earlier fronts are gone."""
    fronts, crowding, left = np.zeros(len(scaled), np.intp), np.zeros(len(scaled)), costs.copy()
    for number in range(len(scaled)):
        if np.isinf(left[0]).all():
            break
        front = np.unique(left.argmin(axis=1))
        fronts[front], left[:, front] = number, np.inf
        crowding[front] = calc_crowding_distance(scaled[front]) if len(front) > 2 else np.inf
    return fronts, crowding
