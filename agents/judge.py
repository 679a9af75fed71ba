"""True costs and regret, for one who knows a decision maker's weights."""

from typing import Any

import numpy as np

from simdm.agents.traits import Traits
from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import blamed
from simdm.errors import InputError
from simdm.problems.front import Front
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.search.solutions import Solutions

_NEAR_ZERO = 1e-3
_HEADROOM = 0.25  # of an objective's span


def regret(cost: float, optimum: float) -> float:
    """U / U* - 1, or U - U* where U* is too near 0 for a ratio, as with weights (1, 0, 0)."""
    return (cost - optimum) / (optimum if optimum >= _NEAR_ZERO else 1.0)


class Judge:
    """Without a front, it takes its scale from what has been found by the first interaction."""

    def __init__(self, traits: Traits, problem: Problem, front: Front | None) -> None:
        self.objectives = problem.objectives
        self.met = front is not None
        """Set this at the first interaction."""
        self._front = front
        self._problem, self._sees_more = problem, bool(traits.hidden)
        self._name = traits.value.kind
        self._value = traits.value.build(objectives=problem.objectives)
        self._optima: dict[bytes, float] = {}

    def yardstick(self) -> dict[str, Any]:
        if self._front is None:
            return {"front": "seen", "ideal": None, "nadir": None}
        scale, origin = self._front.scale, self._front.origin
        return {"front": origin, "ideal": scale.ideal.tolist(), "nadir": scale.nadir.tolist()}

    def perceive(self, objectives: Matrix, variables: Matrix) -> Matrix:
        """Scaled objectives, those hidden from the search included."""
        whole = self._problem.measure(variables)[0] if self._sees_more else objectives
        if self._front is None:
            seen = Scale.spanning(whole, self._problem.space.signs)
            # Better solutions are still to come, and should not pass the ideal.
            self._front = Front(
                Scale(seen.ideal - _HEADROOM * seen.span, seen.nadir), origin="seen"
            )
        return self._front.scale(whole)

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        with blamed(f"the value function {self._name}"):
            costs = np.asarray(self._value.cost(scaled, weights), dtype=float)
        if costs.shape != (len(scaled),) or np.isnan(costs).any():
            raise InputError(f"the value function {self._name} must give one number per row.")
        return costs

    def optimum(self, weights: Vector) -> float:
        """U*, the least cost that the problem allows."""
        if (front := self._front) is None:
            return np.inf
        if (key := weights.tobytes()) not in self._optima:
            if front.curvature and hasattr(self._value, "least_on_ball"):
                self._optima[key] = self._value.least_on_ball(weights, front.curvature)
            else:
                self._optima[key] = front.least(lambda scaled: self.cost(scaled, weights))
        return self._optima[key]

    def hold_out(
        self, weights: Vector, count: int, rng: np.random.Generator
    ) -> dict[str, Any] | None:
        if self._front is None or self._sees_more or len(front := self._front.sample(rng)) < 2:
            return None
        pairs = np.array([rng.choice(front, 2, replace=False) for _ in range(count)])
        costs = self.cost(self._front.scale(pairs.reshape(2 * count, -1)), weights).reshape(
            count, 2
        )
        return {"options": pairs.tolist(), "choices": costs.argmin(axis=1).tolist()}

    def assess(
        self, weights: Vector, recommended: Solutions, primary: Solutions, supportive: Solutions
    ) -> dict[str, Any] | None:
        """The regret of the recommendation, and the papers' best and mean of the population."""
        if not self.met:
            return None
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
