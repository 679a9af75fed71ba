"""Which solutions to show and which to recommend, for a panel of plausible decision makers."""

from collections.abc import Collection, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.preferences.ties import first_least

MEMBERS = 512
CURIOSITY = 0.15
"""What the information in an answer is worth, beside the loss that it saves."""
REPEAT = 0.25
"""The share of its worth that a question keeps if it has been asked before."""
WORST = 10.0
"""Regret counts as R / (1 + R / WORST), or one member whose best costs nothing would decide all."""
_CANDIDATES = 128
_NEAR, _FAR = 3, 3  # how many sets are grown from favourites, and from anywhere
_STRIDE = 2  # only one member in so many has a say in growing them
_HALF, _ONE, _SLOPE = map(np.float32, (0.5, 1, 0.2))

Singles = NDArray[np.float32]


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
        regrets, means = _regrets(self.costs, self.costs.min(axis=1))
        ranked, favourites = means.round(7).argsort(kind="stable"), regrets.argmin(axis=1)
        near, far = np.append(ranked[0], _spaced(favourites, _NEAR)), _spaced(ranked, _FAR)
        rows = np.arange(len(ranked))
        if len(rows) > _CANDIDATES:
            some = [_spaced(favourites, _CANDIDATES // 2), _spaced(ranked, _CANDIDATES // 2)]
            rows = np.unique(np.concatenate([near, far, ranked[:count], *some]))
            regrets = regrets.take(rows, axis=1)
        noises = np.empty((len(regrets), 3), np.float32)
        noises[:, 0], noises[:, 1], noises[:, 2] = (
            1 / self.noises[:, 0],
            self.noises[:, 1],
            self.misfits,
        )
        members = regrets, _losses(regrets), noises, _distances(offer[rows])
        candidates = set(rows.tolist())
        old = rows.searchsorted(
            [list(shown) for shown in asked if len(shown) == count and shown <= candidates]
        )
        grown = [
            _grown_sets(
                *members,
                rows.searchsorted(np.unique(seeds)),
                old.reshape(-1, count),
                np.float32(curiosity),
            )
            for seeds, curiosity in ((near, self.curiosity), (far, 1e3))
        ]
        sets = np.array(sorted({tuple(sorted(shown)) for shown in np.vstack(grown).tolist()}))
        saved, told = _worth(*members, sets)
        kept = [REPEAT if set(shown) in asked else 1 for shown in rows[sets].tolist()]
        return np.asarray(rows[sets[first_least(-(saved + self.curiosity * told + 1e-4) * kept)]])


def _spaced(items: Indices, count: int) -> Indices:
    return items[(2 * np.arange(count) + 1) * len(items) // (2 * count)]


@kernel
def _regrets(costs: Matrix, least: Vector) -> tuple[Singles, Vector]:
    """For each member and solution, in single precision for speed; and each solution's mean."""
    regrets, totals = np.empty(costs.shape, np.float32), np.zeros(costs.shape[1])
    for i in range(len(costs)):
        for j in range(costs.shape[1]):
            excess = costs[i, j] - least[i]
            regrets[i, j] = regret = excess / (least[i] + excess * (1 / WORST))
            totals[j] += regret
    return regrets, totals / len(costs)


@kernel
def _losses(regrets: Singles) -> Singles:
    """R^(3/4) + R^(1/4) / 5. Regret itself would spend too many questions on remote chances."""
    losses = np.empty_like(regrets)
    for i in range(len(regrets)):
        for j in range(regrets.shape[1]):
            root = np.sqrt(regrets[i, j])
            losses[i, j] = np.sqrt(root) * (root + np.float32(0.2))
    return losses


@kernel
def _distances(points: Matrix) -> Singles:
    distances = np.zeros((len(points), len(points)), np.float32)
    for column in points.T.copy():
        for i in range(len(column)):
            for j in range(len(column)):
                distances[i, j] += (column[i] - column[j]) ** 2
    return np.sqrt(distances)


@kernel
def _grown_sets(
    regrets: Singles,
    losses: Singles,
    noises: Singles,
    distances: Singles,
    seeds: Indices,
    asked: Indices,
    curiosity: np.float32,
) -> Indices:
    """Two sets from each seed: one grown greedily, and the same with each option reconsidered.

    A newcomer is judged against each member's leading option, with a straight line for the logit.
    """
    (members, solutions), count = losses.shape, asked.shape[1]
    sets = np.zeros((2 * len(seeds), count), np.intp)
    for row in range(len(sets)):
        shown, growing = sets[row], row % 2 == 0
        for place in range(count):
            shown[place] = seeds[row // 2] if growing else sets[row - 1, place]
        for place in range(int(growing), count):
            others = [shown[k] for k in range(place if growing else count) if k != place]
            totals = np.zeros(solutions, np.float32)
            votes, voters = np.zeros((count, solutions), np.float32), np.zeros(count, np.float32)
            for i in range(0, members, _STRIDE):
                lead = 0
                for k in range(len(others)):
                    lead = k if regrets[i, others[k]] < regrets[i, others[lead]] else lead
                best, loss = regrets[i, others[lead]], losses[i, others[lead]]
                vote, apart = votes[lead], distances[others[lead]]
                noise, misfit = noises[i, 0] * (_ONE + best), noises[i, 2] * (_ONE + best)
                firm = _ONE - noises[i, 1] - noises[i, 1]
                voters[lead] += _ONE
                for j in range(solutions):
                    lean = _SLOPE * (best - regrets[i, j]) / (noise + misfit * apart[j])
                    lean = min(max(lean, -_HALF), _HALF)
                    said = lean * firm
                    vote[j] += said
                    totals[j] += (_HALF + lean) * (losses[i, j] - loss) - curiosity * said * said
            for k in range(len(others)):
                for j in range(solutions):
                    totals[j] += curiosity * votes[k, j] * votes[k, j] / max(voters[k], _ONE)
            if not growing:  # So that there is a new question to choose.
                for old in asked:
                    fresh = [option for option in old if option not in others]
                    if len(fresh) == 1:
                        totals[fresh[0]] = 1e30
            for other in others:
                totals[other] = np.inf
            shown[place] = totals.argmin()
    return sets


@kernel
def _worth(
    regrets: Singles, losses: Singles, noises: Singles, distances: Singles, sets: Indices
) -> tuple[Vector, Vector]:
    """For each set: the fall in the safest solution's expected loss, and the information.

    The information is half the variance among the members of each answer's chance, summed.
    """
    (members, solutions), count = losses.shape, sets.shape[1]
    saved, told = np.zeros(len(sets)), np.zeros(len(sets))
    chances, before = np.empty((count, members), np.float32), losses.sum(axis=0).min()
    for s, shown in enumerate(sets):
        apart = 0.0
        for a in shown:
            for b in shown:
                apart += distances[a, b] / (count * (count - 1))
        for i in range(members):
            best, total, stray = np.inf, 0.0, noises[i, 1] / (count - 1)
            for j in shown:
                best = min(best, regrets[i, j])
            width = (1.0 + best) * (noises[i, 0] + noises[i, 2] * apart)
            for k in range(count):
                # (1 + z / 8)^-8 is near enough exp(-z), and rounds alike on every machine.
                z = (regrets[i, shown[k]] - best) / width
                chances[k, i] = max(1.0 / (1.0 + z / 8.0), 0.05) ** 8
                total += chances[k, i]
            for k in range(count):
                chances[k, i] = stray + (1.0 - noises[i, 1] - stray) * chances[k, i] / total
        saved[s] = before / members
        for chance in chances:
            left, mean, squares = np.zeros(solutions, np.float32), 0.0, 0.0
            for i in range(members):
                share = chance[i]
                mean, squares = mean + share / members, squares + share * share / members
                for j in range(solutions):
                    left[j] += share * losses[i, j]
            saved[s] -= left.min() / members
            told[s] += (squares - mean * mean) / 2
    return saved, told
