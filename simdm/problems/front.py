"""Pareto fronts: the yardstick of an artificial decision maker, and of regret."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from moocore import is_nondominated

from simdm.arrays import Matrix, Vector
from simdm.problems.scale import Scale

Cost = Callable[[Matrix], Vector]

_SAMPLES = 4096
_POPULATION = 48


@dataclass(frozen=True)
class Front:
    """The best that a problem allows."""

    scale: Scale
    points: Matrix | None = None
    """Objectives of solutions on the front."""
    surface: Callable[[Matrix], Matrix] | None = None
    """Maps a unit cube to attainable objectives, the front among them; NaN where there are none."""
    dimensions: int = 0
    """Of that cube."""
    curvature: float | None = None
    """r, if the scaled front is the whole of sum(s^r) = 1: 1 for a plane and 2 for a sphere."""
    origin: Literal["known", "searched", "seen"] = "known"
    """Whether it is exact, comes from a separate search, or is just what a run has found."""

    def favourite(self, cost: Cost) -> Vector:
        """The scaled point of the front that costs least."""
        found = [] if self.points is None else [self.points]
        if (surface := self.surface) is not None:
            unit = self._descend(lambda unit: cost(self.scale(surface(unit))))
            found.append(surface(unit[None]))
        scaled = self.scale(np.vstack(found))
        return scaled[cost(scaled).argmin()]

    def sample(self, rng: np.random.Generator) -> Matrix:
        """Objectives of many solutions on or near the front; none if nothing is known of it."""
        if self.points is not None or self.surface is None:
            found = np.empty((0, len(self.scale.ideal))) if self.points is None else self.points
        else:
            found = self.surface(rng.random((_SAMPLES, self.dimensions)))
        return found[is_nondominated(self.scale(found))] if len(found) else found

    def _descend(self, cost: Cost) -> Vector:
        """Differential evolution (Storn and Price, 1997) from the best of many starts.

        Its seed is fixed, so that every run of a problem is held to the same optimum.
        """
        rng = np.random.default_rng(0)
        members = rng.random((_SAMPLES, self.dimensions))
        costs = np.nan_to_num(cost(members), nan=np.inf)
        best = np.argsort(costs, kind="stable")[:_POPULATION]
        members, costs = members[best], costs[best]
        for _ in range(min(60 * self.dimensions, 400)):
            a, b = rng.integers(len(members), size=(2, len(members)))
            leaders = members[rng.choice(np.argsort(costs, kind="stable")[:12], len(members))]
            step = rng.uniform(0.4, 1.0, (len(members), 1))
            trials = np.clip(members + step * (leaders - members + members[a] - members[b]), 0, 1)
            trial_costs = cost(trials)
            better = trial_costs <= costs
            members[better], costs[better] = trials[better], trial_costs[better]
            if costs.max() <= costs.min() + 1e-7 + 1e-5 * abs(costs.min()):
                break
        return members[costs.argmin()]
