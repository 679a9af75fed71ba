"""MOEA/D's decomposition (Zhang and Li, 2007): goals, each held by its best solution so far."""

import math
from functools import cache
from itertools import combinations

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.preferences.learner import Goals
from simdm.problems.scale import Scale
from simdm.search.solutions import Solutions

# This share of the objectives' sum joins every cost, so that no dominated solution holds a goal.
_TIE_BREAK = 1e-5


class Decomposition:
    """Goals of two species, the first `primary` of one and the rest of the other."""

    def __init__(
        self, goals: Goals, primary: int, neighbours: int, pool: Solutions, scale: Scale
    ) -> None:
        """Give each goal its best solution in the pool."""
        self.goals, self.primary, self._scale = goals, primary, scale
        self._mates, self._served = _neighbourhoods(goals.weights, primary, neighbours)
        count = len(goals.norms)
        self.holders = pool[np.zeros(count, np.intp)]
        self.holders.violations[:] = np.inf
        self.costs = np.full(count, np.inf)
        self._compete(pool, np.arange(count)[None])

    def admit(self, children: Solutions) -> None:
        """Let each goal's child take any nearby goal, of either species, that it serves better."""
        self._compete(children, self._served)

    def draw_parents(self, rng: np.random.Generator) -> Indices:
        """For each goal, two different goals of its neighbourhood, and the first of them again."""
        return _draw_parents(rng.random((len(self._mates), 2)), self._mates)

    def _compete(self, rivals: Solutions, served: Indices) -> None:
        held, scale = self.holders, self._scale
        winners = _contest(
            rivals.objectives,
            rivals.violations,
            served,
            scale.ideal,
            scale.span,
            *self.goals,
            self.costs,
            held.violations,
        )
        _take(winners, rivals.variables, rivals.objectives, held.variables, held.objectives)


@kernel
def _draw_parents(draws: Matrix, mates: Indices) -> Indices:
    matings, choices = np.empty((len(mates), 3), np.intp), mates.shape[1]
    for i in range(len(mates)):
        first = int(draws[i, 0] * choices)
        second = (first + 1 + int(draws[i, 1] * (choices - 1))) % choices
        matings[i, 0] = matings[i, 2] = mates[i, first]
        matings[i, 1] = mates[i, second]
    return matings


@kernel
def _contest(
    objectives: Matrix,
    violations: Vector,
    served: Indices,
    ideal: Vector,
    span: Vector,
    weights: Matrix,
    norms: Vector,
    held_costs: Vector,
    held_violations: Vector,
) -> Indices:
    """The rival that wins each goal, or -1. Updates the held costs and violations.

    Rival i tries the goals in row i of `served`, or in its only row. Less violation always wins.
    """
    winners = np.full(len(weights), -1)
    scaled = np.empty(len(ideal))
    for i in range(len(objectives)):
        tie_break = 0.0
        for m in range(len(scaled)):
            scaled[m] = (objectives[i, m] - ideal[m]) / span[m]
            tie_break += _TIE_BREAK * scaled[m]
        row, violation = min(i, len(served) - 1), violations[i]
        for k in range(served.shape[1]):
            goal = np.uintp(served[row, k])
            cost = weights[goal, 0] * scaled[0]
            for m in range(1, len(scaled)):
                cost = max(cost, weights[goal, m] * scaled[m])
            # No norm is below the largest term, so most rivals lose here, before any power.
            if cost + tie_break >= held_costs[goal] and violation >= held_violations[goal]:
                continue
            p = norms[goal]
            if p < math.inf and cost > 0.0:
                total = 0.0
                for m in range(len(scaled)):
                    term = weights[goal, m] * max(scaled[m], 0.0) / cost
                    total += term if p == 1.0 else term * term if p == 2.0 else term**p
                cost *= total if p == 1.0 else total ** (1.0 / p)
            cost += tie_break
            if (violation, cost) < (held_violations[goal], held_costs[goal]):
                winners[goal], held_violations[goal], held_costs[goal] = i, violation, cost
    return winners


@kernel
def _take(
    winners: Indices,
    variables: Matrix,
    objectives: Matrix,
    held_variables: Matrix,
    held_objectives: Matrix,
) -> None:
    for goal, winner in enumerate(winners):
        if winner >= 0:
            for j in range(variables.shape[1]):
                held_variables[goal, j] = variables[winner, j]
            for m in range(objectives.shape[1]):
                held_objectives[goal, m] = objectives[winner, m]


def chebyshev(weights: Matrix) -> Goals:
    return Goals(weights, np.full(len(weights), np.inf))


def nearest_goals(weights: Matrix, count: int) -> Indices:
    """For each goal, itself and then the others by nearness: `count` in all."""
    return _nearest(weights, 0, count, count)


def _neighbourhoods(weights: Matrix, primary: int, size: int) -> tuple[Indices, Indices]:
    """Each goal's nearest goals in its own species, and those with the nearest of the other."""
    count = len(weights)
    size = min(size, count)
    both = 0 < primary < count
    served = _nearest(weights, primary, size, min(2 * size, count) if both else size)
    return np.ascontiguousarray(served[:, :size]), served


@kernel
def _nearest(weights: Matrix, primary: int, own: int, total: int) -> Indices:
    """`own` goals by nearness, the own species first; then up to `total`, the other one first."""
    count = len(weights)
    nearest = np.empty((count, total), np.intp)
    distances = np.empty(count)
    for i in range(count):
        for j in range(count):
            distances[j] = 0.0
            for m in range(weights.shape[1]):
                distances[j] += (weights[i, m] - weights[j, m]) ** 2
        for k in range(total):
            start, end = (0, primary) if (i < primary) == (k < own) else (primary, count)
            best = _least(distances, start, end)
            if best < 0:
                best = _least(distances, 0, count)
            nearest[i, k], distances[best] = best, math.inf
    return nearest


@kernel
def _least(values: Vector, start: int, end: int) -> int:
    """Where the least finite value in a range is, or -1."""
    best, least = -1, math.inf
    for j in range(start, end):
        if values[j] < least:
            best, least = j, values[j]
    return best


@cache
def spread_weights(count: int, objectives: int, inset: float = 0.5) -> Matrix:
    """Evenly spread weights: Das and Dennis's design, and for other counts its widest gaps filled.

    A weight of 0 sends many goals to one corner of the front, so all points but the vertices are
    drawn in by `inset` divisions. The vertices stay, as they find the ideal.
    """
    divisions = 0
    while math.comb(divisions + objectives, objectives - 1) <= count:
        divisions += 1
    bars = np.array(list(combinations(range(divisions + objectives - 1), objectives - 1)))
    shares = np.diff(bars, prepend=-1, append=divisions + objectives - 1) - 1.0
    vertex = (shares.max(axis=1, keepdims=True) == divisions) & (divisions > 2)
    shares = np.where(vertex, shares, shares + (inset if divisions else 1.0))
    chosen = list(shares / shares.sum(axis=1, keepdims=True))
    if len(chosen) < count:
        candidates = np.random.default_rng(0).dirichlet(np.ones(objectives), 8 * count)
        gaps = np.full(len(candidates), np.inf)
        for index in range(count - 1):
            gaps = np.minimum(gaps, ((candidates - chosen[index]) ** 2).sum(axis=1))
            if index + 1 == len(chosen):
                chosen.append(candidates[gaps.argmax()])
    return np.array(chosen)[:count]
