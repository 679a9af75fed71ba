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
from simdm.search.checks import ideal_beaten, is_noisy
from simdm.search.reference import Optimum, Reference
from simdm.search.solutions import Solutions

_NEAR_ZERO = 1e-3
_HEADROOM = 0.25  # of an objective's span
_ROUNDING = 1e-4  # of a cost
_PASSED = 0.01  # of a span
_NOISY = "the problem gave other objectives for the same solutions, so its best cannot be known."
_PAST_THE_IDEAL = (
    "the run passed the ideal that the decision maker judges by, and they count no gain beyond it. "
    "Raise decision_maker.reference_evaluations, or give the true ideal."
)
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

    def __init__(
        self, traits: Traits, problem: Problem, expensive: bool = False, version: str | None = None
    ) -> None:
        """`version` is that of the user's code, by which a searched front is kept."""
        self.objectives = problem.objectives
        searches = not expensive if traits.reference_search is None else traits.reference_search
        self._noisy = searches and problem.front is None and is_noisy(problem)
        evaluations = traits.reference_evaluations if searches and not self._noisy else 0
        own_scale = None if traits.ideal is None else Scale(*np.array([traits.ideal, traits.nadir]))
        self._reference = Reference.of(problem, evaluations, own_scale, version)
        self.met = self._reference is not None
        """Set this at the first interaction."""
        self._problem, self._sees_more = problem, bool(traits.hidden)
        self._name = traits.value.kind
        self._value = traits.value.build(objectives=problem.objectives)
        self._also_found = np.array(traits.also_found).reshape(-1, problem.objectives)
        self._seen = self._also_found[:0]
        """Without a front, all the objectives that it has assessed."""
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
        if self._reference is not None and not self._is_blind:
            return self._on_front(self._reference, weights)
        costs = self.cost(scaled := self.scale(self._seen), weights)
        return Optimum(scaled[costs.argmin()], float(costs.min()))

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
        if self._is_blind:
            self._seen = np.unique(np.vstack([self._seen, whole]), axis=0)
        if cause := self._why_unknown(found, int(costs.argmin())):
            return gaps(cost, best, mean, None) | {"regret_unknown": cause}
        told = self._search_again(weights, found) if self._is_beaten(weights, best) else {}
        if not (optimum := self.optimum(weights)).settled:
            return gaps(cost, best, mean, None) | {"regret_unknown": _UNSETTLED}
        least = min(optimum.cost, best)
        if len(self._also_found):
            least = min(least, float(self.cost(self.scale(self._also_found), weights).min()))
        if self._is_blind:
            # No ratio, as the ideal is a guess, and the least cost may be 0.
            gap = {"gap_to_best_evaluated": cost - least}
            return gaps(cost, best, mean, None) | gap | self.yardstick()
        return gaps(cost, best, mean, least) | told

    def _why_unknown(self, found: Solutions, best: int) -> str | None:
        passed = not self._is_blind and self.scale(found.objectives[[0, best]]).min() < -_PASSED
        cause = _NOISY if self._noisy else _PAST_THE_IDEAL if passed else None
        return ideal_beaten(self._problem, found, self.scale) or cause

    def _is_beaten(self, weights: Vector, best: float) -> bool:
        return regret(self.optimum(weights).cost, best) > _ROUNDING

    def _search_again(self, weights: Vector, found: Solutions) -> dict[str, Any]:
        """A run's best that beats the reference is no optimum either, but may be near one."""
        assert self._reference is not None
        optimum = self._reference.optimum_near(partial(self.cost, weights=weights), found)
        self._optima[weights.tobytes()] = optimum
        return {"reference_beaten": (self.scale.ideal + optimum.scaled * self.scale.span).tolist()}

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
