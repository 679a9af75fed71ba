"""Which solutions to show and which to recommend, for a panel of plausible decision makers."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices, Matrix, kernel

MEMBERS = 512
_SEEDS = 24


class Panel(NamedTuple):
    """Equally likely decision makers, and what they make of an offer."""

    costs: Matrix
    """(members, solutions), all above 0."""
    noises: Matrix
    """(members, 2): sharpness b and slip rate. A member picks in proportion to cost^-b."""

    def regrets(self) -> NDArray[np.float32]:
        """Against each member's favourite, in single precision for speed."""
        regrets = self.costs.astype(np.float32)
        regrets /= regrets.min(axis=1, keepdims=True)
        regrets -= 1
        return regrets

    def question(self, count: int) -> list[int]:
        """The options whose answer leaves the least expected loss for the safest solution.

        Without noise, those are the set whose best member loses least (Viappiani and Boutilier,
        NeurIPS 2010). So such sets make the shortlist, which is then judged with the noise.
        """
        # R^(3/4) + R^(1/4) / 5. Regret itself would spend too many questions on remote chances,
        # and stop refining once it is small.
        root = np.sqrt(self.regrets())
        losses = np.sqrt(root) * (root + np.float32(0.2))
        seeds = np.unique(losses[:: max(1, len(losses) // _SEEDS)].argmin(axis=1))
        grown = np.sort(_good_sets(losses, seeds, count), axis=1)
        shortlist = np.array(list(dict.fromkeys(map(tuple, grown.tolist()))))
        chances = self._chances(shortlist).reshape(-1, len(losses))
        left = (chances @ losses).min(axis=1).reshape(shortlist.shape).sum(axis=1)
        return shortlist[left.argmin()].tolist()

    def _chances(self, sets: Indices) -> Matrix:
        """Of each answer: (sets, options, members)."""
        sharpness, slips = self.noises.T.astype(np.float32)
        logs = np.log(self.costs.T[sets].astype(np.float32))
        odds = np.exp(np.maximum(sharpness * (logs.min(axis=1, keepdims=True) - logs), -30))
        stray = slips / (sets.shape[1] - 1)
        return stray + (1 - slips - stray) * odds / odds.sum(axis=1, keepdims=True)


@kernel
def _good_sets(losses: NDArray[np.float32], seeds: Indices, count: int) -> Indices:
    """Two sets from each seed: one grown greedily, and the same with each member reconsidered."""
    members, solutions = losses.shape
    sets = np.zeros((2 * len(seeds), count), np.intp)
    for row in range(len(sets)):
        shown, growing = sets[row], row % 2 == 0
        for place in range(count):
            shown[place] = seeds[row // 2] if growing else sets[row - 1, place]
        for place in range(int(growing), count):
            others = place if growing else count
            totals = np.zeros(solutions, np.float32)
            for i in range(members):
                best = np.float32(math.inf)
                for k in range(others):
                    if k != place:
                        best = min(best, losses[i, shown[k]])
                for j in range(solutions):
                    totals[j] += min(best, losses[i, j])
            for k in range(others):
                if k != place:
                    totals[shown[k]] = math.inf
            for j in range(solutions):
                if totals[j] < totals[shown[place]]:
                    shown[place] = j
    return sets
