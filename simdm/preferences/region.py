"""A uniform sample of the weights under which given solutions beat others."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simdm.arrays import Mask, Matrix, Vector
from simdm.preferences.norms import l_norms

_REJECTION_DRAWS = 4  # per missing weight vector
_WALK_STEPS = 8
_CLIMB_LEVELS = 16
_ELITE = 0.1
_ROUNDING = 1e-12  # a smaller lead is a tie


@dataclass(frozen=True)
class Region:
    """The weights w with U(winner) < U(loser), strictly, for every pair of scaled solutions."""

    sample: Matrix
    winners: Matrix
    losers: Matrix
    norm: float

    @classmethod
    def whole(cls, size: int, objectives: int, norm: float, rng: np.random.Generator) -> "Region":
        none = np.empty((0, objectives))
        return cls(rng.dirichlet(np.ones(objectives), size), none, none, norm)

    def narrowed(
        self, winners: Matrix, losers: Matrix, rng: np.random.Generator
    ) -> "Region | None":
        """The part that fits these pairs too, or None if there is none. Survivors stay first."""
        if (losers <= winners).all(axis=1).any():
            return None
        margins = _margins(self.sample, winners, losers, self.norm)
        sample = self.sample
        if margins.max() <= 0:
            sample, margins = self._climb(margins, winners, losers, rng)
            if margins.max() <= 0:
                return None
        pairs = np.vstack([self.winners, winners]), np.vstack([self.losers, losers])
        part = Region(sample, *pairs, self.norm)
        return part.refilled(sample[margins > 0], len(sample), rng)

    def refilled(self, survivors: Matrix, size: int, rng: np.random.Generator) -> "Region":
        """Sample by rejection, and where that runs dry, by walking from the survivors."""
        if (missing := size - len(survivors)) > 0:
            drawn = rng.dirichlet(np.ones(survivors.shape[1]), _REJECTION_DRAWS * missing)
            survivors = np.vstack([survivors, drawn[self._holds(drawn)][:missing]])
        sample = _walk(survivors, size, self.sample, self._holds, rng)
        return Region(sample, self.winners, self.losers, self.norm)

    def _holds(self, weights: Matrix) -> Mask:
        return _margins(weights, self.winners, self.losers, self.norm) > 0

    def _climb(
        self, margins: Vector, winners: Matrix, losers: Matrix, rng: np.random.Generator
    ) -> tuple[Matrix, Vector]:
        """Close in on a part too small for the sample to hit (subset simulation, Au and Beck)."""
        sample = self.sample
        for _ in range(_CLIMB_LEVELS):
            bar, best = np.quantile(margins, 1 - _ELITE), margins.max()
            # Once the elite agree that the margin tops out below 0, the contradiction is real.
            if best > 0 or best - bar <= -0.05 * best:
                break

            def allowed(weights: Matrix, bar: float = bar) -> Mask:
                return self._holds(weights) & (_margins(weights, winners, losers, self.norm) >= bar)

            sample = _walk(sample[margins >= bar], len(sample), sample, allowed, rng)
            margins = _margins(sample, winners, losers, self.norm)
        return sample, margins


def _margins(weights: Matrix, winners: Matrix, losers: Matrix, norm: float) -> Vector:
    """For each weight vector, the least relative lead of a winner over its loser."""
    # U is symmetric in weights and objectives; this way round the long axis is the fast one.
    costs = l_norms(np.maximum(np.vstack([winners, losers]), 0), weights, norm)
    won, lost = costs[: len(winners)], costs[len(winners) :]
    return ((lost - won) / (lost + won + 1e-300)).min(axis=0, initial=1.0) - _ROUNDING


def _walk(
    known: Matrix,
    size: int,
    around: Matrix,
    allowed: Callable[[Matrix], Mask],
    rng: np.random.Generator,
) -> Matrix:
    """Add weights up to `size`, by Metropolis steps from known ones.

    A step is a shortened difference of two weights `around`, so it suits a region of any shape.
    """
    if (missing := size - len(known)) <= 0:
        return known
    walkers = known[rng.integers(len(known), size=missing)]
    a, b = around[rng.integers(len(around), size=(2, _WALK_STEPS, missing))]
    for step in (a - b) * rng.random((_WALK_STEPS, missing, 1)) ** 2:
        moved = walkers + step
        accepted = (moved.min(axis=1) > 0) & allowed(moved)
        walkers = np.where(accepted[:, None], moved, walkers)
    return np.vstack([known, walkers])
