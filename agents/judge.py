"""True costs and regret, for one who knows a decision maker's weights."""

from typing import Any

import numpy as np

from simdm.agents.traits import Traits
from simdm.arrays import Matrix, Vector
from simdm.errors import InputError
from simdm.imports import blamed
from simdm.problems.front import Front
from simdm.problems.problem import Problem
from simdm.search.solutions import Solutions

_NEAR_ZERO = 1e-3


def regret(cost: float, optimum: float) -> float:
    """U / U* - 1, or U - U* where U* is too near 0 for a ratio, as with weights (1, 0, 0)."""
    return (cost - optimum) / (optimum if optimum >= _NEAR_ZERO else 1.0)


class Judge:
    def __init__(self, traits: Traits, problem: Problem, front: Front) -> None:
        self.front = front
        self._problem, self._sees_more = problem, bool(traits.hidden)
        self._name = traits.value.kind
        self._value = traits.value.build(objectives=problem.objectives)
        self._optima: dict[bytes, float] = {}

    def perceive(self, objectives: Matrix, variables: Matrix) -> Matrix:
        """Scaled objectives, those hidden from the search included."""
        whole = self._problem.measure(variables)[0] if self._sees_more else objectives
        return self.front.scale(whole)

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        with blamed(f"the value function {self._name}"):
            costs = np.asarray(self._value.cost(scaled, weights), dtype=float)
        if costs.shape != (len(scaled),) or np.isnan(costs).any():
            raise InputError(f"the value function {self._name} must give one number per row.")
        return costs

    def optimum(self, weights: Vector) -> float:
        """U*, the least cost that the problem allows."""
        if (key := weights.tobytes()) not in self._optima:
            if self.front.curvature and hasattr(self._value, "least_on_ball"):
                self._optima[key] = self._value.least_on_ball(weights, self.front.curvature)
            else:
                self._optima[key] = self.front.least(lambda scaled: self.cost(scaled, weights))
        return self._optima[key]

    def assess(
        self, weights: Vector, recommended: Solutions, primary: Solutions, supportive: Solutions
    ) -> dict[str, Any]:
        """The regret of the recommendation, and the papers' best and mean of the population."""
        everyone = recommended + primary + supportive
        costs = self.cost(self.perceive(everyone.objectives, everyone.variables), weights)
        followers = costs[1 : 1 + len(primary)] if primary else costs
        cost, best, mean = float(costs[0]), float(costs.min()), float(followers.mean())
        # A numerical optimum can be beaten, and regret is never below 0.
        optimum = min(self.optimum(weights), best)
        return {
            "cost": cost,
            "best": best,
            "mean": mean,
            "optimum": optimum,
            "regret": regret(cost, optimum),
            "best_gap": regret(best, optimum),
            "mean_gap": regret(mean, optimum),
        }
