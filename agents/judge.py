"""True costs and regret, for one who knows a decision maker's weights."""

from functools import partial
from typing import Any

import numpy as np

from simdm.agents.traits import Traits
from simdm.agents.values import LNorm
from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import blamed
from simdm.errors import InputError
from simdm.problems.front import Front
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.search.checks import ideal_beaten
from simdm.search.reference import Optimum, Reference
from simdm.search.solutions import Solutions

_NEAR_ZERO = 1e-3
_HEADROOM = 0.25  # of an objective's span
_ROUNDING = 1e-4  # of a cost
_UNSETTLED = (
    "the search for the best solution was still gaining when it had spent its evaluations. "
    "Raise decision_maker.reference_evaluations, or give problem.reference_front."
)


def regret(cost: float, optimum: float) -> float:
    """U / U* - 1, or U - U* where U* is too near 0 for a ratio, as with weights (1, 0, 0)."""
    return (cost - optimum) / (optimum if optimum >= _NEAR_ZERO else 1.0)


def gaps(cost: float, best: float, mean: float, optimum: float | None) -> dict[str, Any]:
    """An assessment's costs, and how far each is from the optimum if that is known."""
    named = {"regret": cost, "best_gap": best, "mean_gap": mean}
    found = {key: None if optimum is None else regret(own, optimum) for key, own in named.items()}
    return {"cost": cost, "best": best, "mean": mean, "optimum": optimum, **found}


class Judge:
    """With no scale to be had, it takes one from what has been found by the first interaction."""

    def __init__(self, traits: Traits, problem: Problem, expensive: bool = False) -> None:
        self.objectives = problem.objectives
        searches = not expensive if traits.reference_search is None else traits.reference_search
        own_scale = None if traits.ideal is None else Scale(*np.array([traits.ideal, traits.nadir]))
        self._reference = Reference.of(problem, searches * traits.reference_evaluations, own_scale)
        self.met = self._reference is not None
        """Set this at the first interaction."""
        self._problem, self._sees_more = problem, bool(traits.hidden)
        self._name = traits.value.kind
        self._value = traits.value.build(objectives=problem.objectives)
        self._seen = np.array(traits.also_found).reshape(-1, problem.objectives)
        """Objectives found elsewhere; and without a front, all that it has assessed."""
        self._optima: dict[bytes, Optimum] = {}

    @property
    def scale(self) -> Scale:
        """Known once it has perceived anything."""
        assert self._reference is not None
        return self._reference.front.scale

    def yardstick(self) -> dict[str, Any]:
        if self._reference is None:
            return {"front": "seen", "ideal": None, "nadir": None}
        ends = {"ideal": self.scale.ideal.tolist(), "nadir": self.scale.nadir.tolist()}
        return {"front": self._reference.front.origin, **ends}

    def perceive(self, objectives: Matrix, variables: Matrix) -> Matrix:
        """Scaled objectives, those hidden from the search included."""
        return self._scaled(self._whole(objectives, variables))

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        with blamed(f"the value function {self._name}"):
            costs = np.asarray(self._value.cost(scaled, weights), dtype=float)
        if costs.shape != (len(scaled),) or np.isnan(costs).any():
            raise InputError(f"the value function {self._name} must give one number per row.")
        return costs

    def optimum(self, weights: Vector) -> Optimum:
        """The best that the problem allows; without a front, the best that has been seen."""
        assert self._reference is not None
        candidates = [] if self._is_blind else [self._on_front(self._reference, weights)]
        if len(self._seen):
            costs = self.cost(scaled := self.scale(self._seen), weights)
            candidates.append(Optimum(scaled[costs.argmin()], float(costs.min())))
        return min(candidates, key=lambda optimum: optimum.cost)

    def hold_out(
        self, weights: Vector, count: int, rng: np.random.Generator
    ) -> dict[str, Any] | None:
        reference = self._reference
        if reference is None or self._sees_more or len(front := reference.front.sample(rng)) < 2:
            return None
        pairs = np.array([rng.choice(front, 2, replace=False) for _ in range(count)])
        costs = self.cost(self.scale(pairs.reshape(2 * count, -1)), weights).reshape(count, 2)
        return {"options": pairs.tolist(), "choices": costs.argmin(axis=1).tolist()}

    def assess(
        self, weights: Vector, recommended: Solutions, primary: Solutions, supportive: Solutions
    ) -> dict[str, Any] | None:
        """The regret of the recommendation, and the papers' best and mean of the population."""
        if not self.met:
            return None
        found = recommended + primary + supportive
        whole = self._whole(found.objectives, found.variables)
        found = Solutions(found.variables, whole, found.violations)
        costs = self.cost(self._scaled(whole), weights)
        followers = costs[1 : 1 + len(primary)] if primary else costs
        cost, best, mean = float(costs[0]), float(costs.min()), float(followers.mean())
        if cause := ideal_beaten(self._problem, found, self.scale):
            return gaps(cost, best, mean, None) | {"regret_unknown": cause}
        if self._is_blind:
            self._seen = np.unique(np.vstack([self._seen, whole]), axis=0)
            gap = regret(cost, self.optimum(weights).cost)
            return gaps(cost, best, mean, None) | {"gap_to_best_evaluated": gap, **self.yardstick()}
        if beaten := regret(self.optimum(weights).cost, best) > _ROUNDING:
            # The run's best is no optimum either, but it is the place to look for one.
            assert self._reference is not None
            own_cost = partial(self.cost, weights=weights)
            self._optima[weights.tobytes()] = self._reference.optimum_near(own_cost, found)
        if not (optimum := self.optimum(weights)).settled:
            return gaps(cost, best, mean, None) | {"regret_unknown": _UNSETTLED}
        told = {"reference_beaten": True} if beaten else {}
        return gaps(cost, best, mean, min(optimum.cost, best)) | told

    @property
    def _is_blind(self) -> bool:
        return self._reference is None or self._reference.front.origin == "seen"

    def _whole(self, objectives: Matrix, variables: Matrix) -> Matrix:
        return self._problem.measure(variables)[0] if self._sees_more else objectives

    def _scaled(self, objectives: Matrix) -> Matrix:
        if self._reference is None:
            space = self._problem.space
            seen = Scale.spanning(objectives, space.signs)
            # Better solutions are still to come, and should not pass the ideal.
            ideal = seen.ideal - _HEADROOM * seen.span if space.ideal is None else space.ideal
            front = Front(Scale(ideal, seen.nadir), origin="seen")
            self._reference = Reference(self._problem, front)
        return self.scale(objectives)

    def _on_front(self, reference: Reference, weights: Vector) -> Optimum:
        if (key := weights.tobytes()) not in self._optima:
            if (curvature := reference.front.curvature) and type(self._value) is LNorm:
                scaled = self._value.favourite_on_ball(weights, curvature)
                self._optima[key] = Optimum(scaled, float(self.cost(scaled[None], weights)[0]))
            else:
                self._optima[key] = reference.optimum(partial(self.cost, weights=weights))
        return self._optima[key]
