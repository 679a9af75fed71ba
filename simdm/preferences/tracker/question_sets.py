"""Growing and valuing sets of options for a panel, in single precision for speed.

`regrets` and `losses` are (members, solutions). A row of `noises` holds a member's 1 / sharpness,
slip rate and misfit.
"""

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices, Matrix, Vector, kernel

Singles = NDArray[np.float32]

_STRIDE = 2  # only one member in so many has a say in growing a set
_HALF, _ONE, _SLOPE = map(np.float32, (0.5, 1, 0.2))


@kernel
def losses_of(regrets: Singles) -> Singles:
    """R^(3/4) + R^(1/4) / 5. Regret itself would spend too many questions on remote chances."""
    losses = np.empty_like(regrets)
    for i in range(len(regrets)):
        for j in range(regrets.shape[1]):
            root = np.sqrt(regrets[i, j])
            losses[i, j] = np.sqrt(root) * (root + np.float32(0.2))
    return losses


@kernel
def distances_of(points: Matrix) -> Singles:
    distances = np.zeros((len(points), len(points)), np.float32)
    for column in points.T.copy():
        for i in range(len(column)):
            for j in range(len(column)):
                distances[i, j] += (column[i] - column[j]) ** 2
    return np.sqrt(distances)


@kernel
def grown_sets(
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
def worth(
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
