"""Goals in order of rank, each held by the best solution that no higher goal holds.

So no solution is there twice. Goals that nearly agree, as those of a sure learner do, hold the
best few solutions for that belief, and a child that takes a goal passes its holder down the ranks.
"""

import math

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.preferences.learner import Goals
from simdm.problems.scale import Scale
from simdm.search.solutions import Solutions

# The objectives' sum breaks ties. Each counts for at most this many spans, so that a goal that
# ignores an objective still does if that objective's estimated span has collapsed.
_MOST_SPANS = 20.0


class Matching:
    def __init__(self, goals: Goals, tie_breaks: Vector, scale: Scale, pool: Solutions) -> None:
        count = len(tie_breaks)
        weights = goals.weights.T.copy()
        # An ignored objective's term of 0 would hide the gain of passing the ideal in another.
        ignored = np.where(weights > 0, 0.0, -np.inf)
        self._terms = scale.ideal, scale.span, weights, ignored, goals.norms, tie_breaks
        # One row is spare: a child goes there, and whoever drops out leaves the next spare one.
        self.store = Solutions(
            np.zeros((count + 1, pool.variables.shape[1])),
            np.zeros((count + 1, pool.objectives.shape[1])),
            np.full(count + 1, np.inf),
        )
        self.rows = np.arange(count + 1)
        """The row of `store` that holds each goal, and then the spare one."""
        self.costs = np.full(count, np.inf)
        self.held = 0
        """How many goals have a holder. They are the highest ones."""
        self.admit(pool)

    def admit(self, children: Solutions) -> None:
        store = self.store
        self.held = _admit(
            children.variables,
            children.objectives,
            children.violations,
            store.variables,
            store.objectives,
            store.violations,
            self.rows,
            self.costs,
            *self._terms,
        )

    def holders(self) -> Solutions:
        """A copy, in the order of the goals."""
        return self.store[self.rows[: self.held]]


@kernel
def _admit(
    variables: Matrix,
    objectives: Matrix,
    violations: Vector,
    kept_variables: Matrix,
    kept_objectives: Matrix,
    kept_violations: Vector,
    rows: Indices,
    held_costs: Vector,
    ideal: Vector,
    span: Vector,
    weights: Matrix,
    ignored: Matrix,
    norms: Vector,
    tie_breaks: Vector,
) -> int:
    """Let each child, and whoever it displaces, take the highest goal that it serves better.

    Less violation always wins. Returns how many goals are held.
    """
    count, width = len(held_costs), len(ideal)
    scaled, bounds = np.empty(width), np.empty(count)
    for child in range(len(violations)):
        violation, row, goal = violations[child], -1, 0
        # The lowest goal's holder is the least feasible one.
        while violation <= kept_violations[rows[count - 1]] and violation < math.inf:
            total = 0.0
            for m in range(width):
                own = objectives[child, m] if row < 0 else kept_objectives[row, m]
                scaled[m] = (own - ideal[m]) / span[m]
                total += min(scaled[m], _MOST_SPANS)
            for m in range(width):
                own = scaled[m]
                for g in range(count):
                    term = weights[m, g] * own + ignored[m, g]
                    bounds[g] = term if m == 0 or term > bounds[g] else bounds[g]
            if kept_violations[rows[count - 1]] <= 0:
                # The usual case, in a loop that takes several goals at a time.
                first = count
                for g in range(count):
                    wins = (bounds[g] + tie_breaks[g] * total < held_costs[g]) & (g >= goal)
                    first = min(first, g if wins else count)
                goal = first
            cost = math.inf
            while goal < count:
                held = kept_violations[rows[goal]], held_costs[goal]
                # No norm is below its largest term, so most goals are lost before any power.
                cost = bounds[goal] + tie_breaks[goal] * total
                if (violation, cost) < held and norms[goal] < math.inf and bounds[goal] > 0:
                    cost += _norm(weights, goal, scaled, norms[goal], bounds[goal]) - bounds[goal]
                if (violation, cost) < held:
                    break
                goal += 1
            if goal == count:
                break
            if row < 0:
                spare = rows[count]
                twin = _twin(objectives[child], violation, kept_objectives, kept_violations, spare)
                row = spare if twin < 0 else twin
                # A twin gives way to the child, so that the search can drift across a plateau.
                for j in range(variables.shape[1]):
                    kept_variables[row, j] = variables[child, j]
                if twin >= 0:
                    break
                for m in range(width):
                    kept_objectives[row, m] = objectives[child, m]
                kept_violations[row] = violation
            rows[goal], row, held_costs[goal] = row, rows[goal], cost
            violation, rows[count], goal = kept_violations[row], row, goal + 1
    held_goals = 0
    for g in range(count):
        held_goals += held_costs[g] < math.inf
    return held_goals


@kernel
def _norm(weights: Matrix, goal: int, scaled: Vector, p: float, largest: float) -> float:
    total = 0.0
    for m in range(len(scaled)):
        # Dividing by the largest term keeps a high power from underflowing.
        term = max(weights[m, goal] * scaled[m], 0.0) / largest
        total += term if p == 1.0 else term * term if p == 2.0 else term**p
    return largest * (total if p == 1.0 else math.sqrt(total) if p == 2.0 else total ** (1 / p))


@kernel
def _twin(own: Vector, violation: float, objectives: Matrix, violations: Vector, spare: int) -> int:
    """The held row with these objectives and this violation, or -1."""
    for row in range(len(violations)):
        same = objectives[row, 0] == own[0] and violations[row] == violation and row != spare
        for m in range(1, len(own) if same else 0):
            same &= objectives[row, m] == own[m]
        if same:
            return row
    return -1
