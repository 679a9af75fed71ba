"""Choosing from an offer, given its costs under a sample of plausible value functions.

Costs have a row per solution and a column per value function.
"""

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel

_SHORTLIST = 200


def pwit(costs: Matrix, count: int) -> list[int]:
    """The pair that the sample splits most evenly (pairwise winning indices, Ciomek et al., 2017).

    Each further option is the one that spreads the sample's first choices most evenly.
    """
    costs = costs.astype(np.float32)  # Then what differs by rounding alone is tied.
    shortlist = _shortlist(costs, max(count, _SHORTLIST))
    costs = costs[shortlist]
    chosen = list(_most_even_pair(costs))
    while len(chosen) < count:
        favourite, least = costs[chosen].argmin(axis=0), costs[chosen].min(axis=0)
        wins = costs < least
        kept = [(~wins[:, favourite == k]).sum(axis=1) for k in range(len(chosen))]
        votes = np.array([*kept, wins.sum(axis=1)])
        unevenness = (votes**2).sum(axis=0)
        unevenness[chosen] = np.iinfo(unevenness.dtype).max
        chosen.append(int(unevenness.argmin()))
    return [int(shortlist[index]) for index in chosen]


def expected_regrets(costs: Matrix) -> Vector:
    """Each solution's mean regret against the best on offer."""
    least = costs.min(axis=0)
    shares = 1 / (np.maximum(least, 1e-3) * len(least))
    return np.einsum("ij,j->i", costs, shares) - (least * shares).sum()


def _shortlist(costs: Matrix, size: int) -> Indices:
    """Bounds the work on a long offer: the pairs grow with its square."""
    if len(costs) <= size:
        return np.arange(len(costs))
    nearest_to_best = (costs - costs.min(axis=0)).min(axis=1)
    return np.argsort(nearest_to_best, kind="stable")[:size]


@kernel
def _most_even_pair(costs: Matrix) -> tuple[int, int]:
    """Of equally even pairs, the one of least total cost."""
    pair, best, least = (0, 1), -1, np.inf
    totals = [row.sum() for row in costs]
    for a in range(len(costs)):
        for b in range(a):
            first, second = costs[a], costs[b]
            wins = losses = np.int32(0)
            for k in range(len(first)):
                wins = np.int32(wins + (first[k] < second[k]))
                losses = np.int32(losses + (first[k] > second[k]))
            evenness, total = int(min(wins, losses)), totals[a] + totals[b]
            if evenness > best or (evenness == best and total < least):
                pair, best, least = (b, a), evenness, total
    return pair
