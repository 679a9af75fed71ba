"""The conditional logit (McFadden, 1974), for any number of separate fits at once.

Options are given as differences from the chosen one, so the chosen one's utility is 0. Shapes end
in (choices, rejected options) for utilities, and in one more axis of terms for differences.
"""

import numpy as np

from simdm.arrays import Matrix, Vector


def chances(utilities: Matrix, axis: int = -1) -> tuple[Matrix, Matrix]:
    """The chance of each rejected option, and the log chance of the chosen one."""
    odds = np.exp(np.minimum(utilities, 60))
    total = 1 + odds.sum(axis, keepdims=True)
    return np.divide(odds, total, out=odds), -np.log(total).squeeze(axis)


def scores(differences: Matrix, rejected: Matrix) -> Matrix:
    """The gradient of each choice's log chance."""
    return -np.einsum("...j,...jk->...k", rejected, differences)


def information(differences: Matrix, rejected: Matrix) -> Matrix:
    """The negative Hessian of the log likelihood, summed over the choices."""
    rows = differences * np.sqrt(rejected)[..., None]
    rows, means = rows.reshape(*rows.shape[:-3], -1, rows.shape[-1]), scores(differences, rejected)
    return rows.mT @ rows - means.mT @ means


def utility(differences: Matrix, coefficients: Matrix) -> Matrix:
    return np.einsum("...tjk,...k->...tj", differences, coefficients)


def fit_logit(
    differences: Matrix, offsets: Matrix, precision: Matrix, start: Matrix | None = None
) -> tuple[Matrix, Matrix]:
    """The likeliest coefficients under a normal prior about 0, and their precision.

    `offsets` are added to the utilities. It takes Newton's steps, halved where they overshoot.
    """

    def judged(coefficients: Matrix) -> tuple[Matrix, Vector]:
        rejected, logs = chances(offsets + utility(differences, coefficients))
        return rejected, logs.sum(-1) - ((coefficients @ precision) * coefficients).sum(-1) / 2

    found = np.zeros((*offsets.shape[:-2], len(precision))) if start is None else start
    rejected, best = judged(found)
    for _ in range(100):
        slope = scores(differences, rejected).sum(-2) - found @ precision
        curvature = information(differences, rejected) + precision
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        if (step * slope).sum(-1).max() < 1e-4:  # This near, a step is all but exact.
            return found + step, curvature
        for _ in range(20):
            rejected, value = judged(found + step)
            if not (worse := value < best - 1e-9).any():
                break
            step = step * np.where(worse, 0.5, 1)[..., None]
        found, best = found + step, value
    return found, curvature
