"""Which solutions to show and which to recommend, for a panel of plausible decision makers."""

from collections.abc import Collection, Set
from typing import NamedTuple

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.preferences.ties import first_least
from simdm.preferences.tracker.question_sets import (
    Singles,
    distances_of,
    grown_sets,
    losses_of,
    worth,
)

MEMBERS = 512
CURIOSITY = 0.15
"""What the information in an answer is worth, beside the loss that it saves."""
REPEAT = 0.25
"""The share of its worth that a question keeps if it has been asked before."""
WORST = 10.0
"""Regret counts as R / (1 + R / WORST), or one member whose best costs nothing would decide all."""
_CANDIDATES = 128
_NEAR, _FAR = 3, 3  # how many sets are grown from favourites, and from anywhere
_INFORMATION_ALONE = 1e3  # a curiosity beside which the loss counts for nothing


class Panel(NamedTuple):
    """Equally likely decision makers, and what they make of an offer."""

    costs: Matrix
    """(members, solutions), all above 0."""
    noises: Matrix
    """(members, 2): sharpness b and slip rate. A member picks in proportion to cost^-b."""
    misfits: Vector | float = 0.0
    """For each member, what 1 / b gains for each unit of distance between the options."""
    curiosity: float = CURIOSITY

    def safest(self) -> tuple[int, Singles]:
        """The solution with the least mean root of regret, and its regret for each member.

        The root keeps a remote chance of a change from pulling it off a well-known optimum.
        """
        regrets, _ = _regrets(self.costs, self.costs.min(axis=1))
        row = first_least(np.sqrt(regrets).sum(axis=0, dtype=float))
        return row, regrets[:, row]

    def question(self, count: int, offer: Matrix, asked: Collection[Set[int]] = ()) -> Indices:
        """The options whose answer lowers the expected loss most, and tells the most.

        Without noise, the best set for the loss is that whose best member loses least (Viappiani
        and Boutilier, NeurIPS 2010). Such sets lie near the favourites. Noise and other norms show
        in options that lie far apart, so some sets are grown for their information alone.
        """
        rows, regrets, near, far = self._candidates(count)
        noises = np.broadcast_arrays(1 / self.noises[:, 0], self.noises[:, 1], self.misfits)
        distances = distances_of(offer[rows])
        members = regrets, losses_of(regrets), np.column_stack(noises).astype(np.float32), distances
        known = set(rows.tolist())
        old = [list(shown) for shown in asked if len(shown) == count and shown <= known]
        repeats, grown = rows.searchsorted(old).reshape(-1, count), []
        for seeds, curiosity in ((near, self.curiosity), (far, _INFORMATION_ALONE)):
            starts = rows.searchsorted(np.unique(seeds))
            grown += grown_sets(*members, starts, repeats, np.float32(curiosity)).tolist()
        sets = np.array(sorted({tuple(sorted(shown)) for shown in grown}))
        saved, told = worth(*members, sets)
        kept = [REPEAT if set(shown) in asked else 1 for shown in rows[sets].tolist()]
        return np.asarray(rows[sets[first_least(-(saved + self.curiosity * told + 1e-4) * kept)]])

    def _candidates(self, count: int) -> tuple[Indices, Singles, Indices, Indices]:
        """The rows to consider and their regrets; then seeds among favourites, and all over."""
        regrets, means = _regrets(self.costs, self.costs.min(axis=1))
        ranked, favourites = means.round(7).argsort(kind="stable"), regrets.argmin(axis=1)
        near, far = np.append(ranked[0], _spaced(favourites, _NEAR)), _spaced(ranked, _FAR)
        if len(ranked) <= _CANDIDATES:
            return np.arange(len(ranked)), regrets, near, far
        some = [_spaced(favourites, _CANDIDATES // 2), _spaced(ranked, _CANDIDATES // 2)]
        rows = np.unique(np.concatenate([near, far, ranked[:count], *some]))
        return rows, regrets.take(rows, axis=1), near, far


def _spaced(items: Indices, count: int) -> Indices:
    return items[(2 * np.arange(count) + 1) * len(items) // (2 * count)]


@kernel
def _regrets(costs: Matrix, least: Vector) -> tuple[Singles, Vector]:
    """For each member and solution, and each solution's mean."""
    regrets, totals = np.empty(costs.shape, np.float32), np.zeros(costs.shape[1])
    for i in range(len(costs)):
        for j in range(costs.shape[1]):
            excess = costs[i, j] - least[i]
            regrets[i, j] = regret = excess / (least[i] + excess * (1 / WORST))
            totals[j] += regret
    return regrets, totals / len(costs)
