"""Many small rule bases at once. Each is a column, so that the inner loops are vectorised."""

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices, Mask, Matrix, Vector, kernel

Singles = NDArray[np.float32]

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
TINY = np.float32(1e-33)


@kernel
def values(
    points: Singles,
    objectives: Indices,
    starts: Indices,
    any_of: Mask,
    limits: Singles,
    slopes: Singles,
    weights: Singles,
) -> Singles:
    """(points, rule bases): the combined belief that a point is good.

    Condition c is met to the degree clip((limit_c - s) slope_c, 0, 1). Rule k, whose conditions
    begin at `starts[k]`, is met to the degree m_k of the least of them, or of the greatest. Its
    THEN says "good" with the activation w_k m_k, and its ELSE says "bad" with w_k (1 - m_k). For
    such pairs, the evidential reasoning of `simdm.brb` reduces to

        V = G (1 - B) / (G (1 - B) + B (1 - G))
        G = prod (1 - w_k + w_k m_k),  B = prod (1 - w_k m_k)

    G rises with every m_k and B falls, so V never rises with an objective s.
    """
    count = weights.shape[1]
    result = np.empty((len(points), count), np.float32)
    met, good, bad = np.empty_like(weights[0]), np.empty_like(weights[0]), np.empty_like(weights[0])
    for row in range(len(points)):
        for p in range(count):
            good[p] = bad[p] = ONE
        for k in range(len(weights)):
            sign = -ONE if any_of[k] else ONE
            first = starts[k]
            s = points[row, objectives[first]]
            for p in range(count):
                met[p] = sign * (limits[first, p] - s) * slopes[first, p]
            for c in range(first + 1, starts[k + 1]):
                s = points[row, objectives[c]]
                for p in range(count):
                    met[p] = min(met[p], sign * (limits[c, p] - s) * slopes[c, p])
            for p in range(count):
                support = weights[k, p] * min(max(sign * met[p], ZERO), ONE)
                good[p] *= ONE - weights[k, p] + support
                bad[p] *= ONE - support
        for p in range(count):
            in_favour = good[p] * (ONE - bad[p])
            result[row, p] = in_favour / (in_favour + bad[p] * (ONE - good[p]))
    return result


@kernel
def choice_chances(worth: Singles, starts: Indices, sharpness: Singles, slips: Singles) -> Singles:
    """(answers, rule bases): the chance that the first option of each answer beats all the rest.

    It beats one by e + (1 - 2e) (1 + z / sqrt(1 + z^2)) / 2, with z = sharpness (V - V'). The
    tails of this curve are heavier than the logistic's, as real people's are.
    """
    chances = np.ones((len(starts) - 1, len(slips)), np.float32)
    for answer in range(len(chances)):
        chosen = starts[answer]
        for other in range(chosen + 1, starts[answer + 1]):
            for p in range(len(slips)):
                z = sharpness[p] * (worth[chosen, p] - worth[other, p])
                beats = HALF + (HALF - slips[p]) * z / np.sqrt(ONE + z * z)
                chances[answer, p] = max(chances[answer, p] * beats, TINY)
    return chances


@kernel
def evidence(chances: Singles, history: Matrix, hazards: Singles) -> Vector:
    """How much likelier the answers make each rule base, summed over the times it may have begun.

    L <- ((1 - gap hazard) L + renewal) chance / forecast, after Adams and MacKay (2007). Each
    row of the history holds an answer's gap, renewal and forecast.
    """
    ratios = np.ones(len(hazards))
    for answer in range(len(chances)):
        gap, renewal, surprise = history[answer, 0], history[answer, 1], 1.0 / history[answer, 2]
        for p in range(len(ratios)):
            kept = ratios[p] * max(1.0 - gap * hazards[p], 0.0)
            ratios[p] = (kept + renewal) * chances[answer, p] * surprise
    return ratios
