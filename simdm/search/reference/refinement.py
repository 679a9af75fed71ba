"""The best solution for one known cost, by a genetic algorithm that runs until it stalls."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.problems.problem import Problem
from simdm.problems.space import Space
from simdm.search.adaptive import Adaptive
from simdm.search.solutions import Solutions
from simdm.search.variation import Variation

_PARENTS, _CHILDREN = 64, 128
_GAIN = 5e-4  # of the cost; a smaller one is no progress
_LEAST_COST = 0.02  # Below it, gains count in absolute terms.

on_evaluations: ContextVar[Callable[[int], None]] = ContextVar("on_evaluations")
"""Set it to be told of each batch of evaluations that a reference search makes."""


class Refined(NamedTuple):
    solutions: Solutions
    """The best first."""
    recent_gain: float
    """The share by which the cost fell in the second half of a search that ran out of budget."""


def evaluated(problem: Problem, variables: Matrix) -> Solutions:
    if tell := on_evaluations.get(None):
        tell(len(variables))
    return Solutions.measured(variables, *problem.measure(variables))


def refine(
    problem: Problem, cost: Callable[[Matrix], Vector], start: Solutions, evaluations: int
) -> Refined:
    """Stops once a third of its evaluations have passed without a gain. `start` is feasible.

    The seed is fixed, so that every run of a problem is held to the same optimum.
    """
    space, rng = problem.space, np.random.default_rng(0)
    vary = Variation(space, rng, Adaptive.mix)
    patience = _patience(space)
    parents, costs = _fittest(start, cost(start.objectives))
    least, mark, marked_at = [costs[0]], costs[0], 0
    for spent in range(_CHILDREN, evaluations + 1, _CHILDREN):
        matings = (rng.random((_CHILDREN, 3)) * len(parents)).astype(np.intp)
        variables = vary(parents.variables, matings)
        children = evaluated(problem, space.repair(variables) if space.repair else variables)
        if len(feasible := np.flatnonzero(children.violations <= 0)):
            own = cost(children.objectives[feasible])
            if (fit := own < (costs[-1] if len(costs) == _PARENTS else np.inf)).any():
                pool = children[feasible[fit]] + parents
                parents, costs = _fittest(pool, np.concatenate([own[fit], costs]))
        least.append(costs[0])
        if _gain(mark, costs[0]) > _GAIN:
            mark, marked_at = costs[0], spent
        elif spent - marked_at >= max(patience, spent / 3):
            return Refined(parents, 0.0)
    return Refined(parents, _gain(least[len(least) // 2], costs[0]))


def _patience(space: Space) -> int:
    """Evaluations. A discrete solution has many neighbours, and a permutation one for each pair."""
    pairs = sum(each.width**2 for each in space.named if each.kind == "permutation")
    return 3_000 + 200 * int(space.integer.sum()) + 40 * pairs


def _gain(before: float, after: float) -> float:
    return (before - after) / max(abs(after), _LEAST_COST)


def _fittest(pool: Solutions, costs: Vector) -> tuple[Solutions, Vector]:
    """The best solutions, of which no two cost the same."""
    distinct, rows = np.unique(costs, return_index=True)
    return pool[rows[:_PARENTS]], distinct[:_PARENTS]
