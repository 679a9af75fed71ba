"""What a candidate is worth, as a function of its predicted objectives.

All objectives here are minimised and free of units. A score is the logarithm of a worth, or rises
with it, so that it still has a slope where the worth is minute.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.hvi import sampled
from simdm.hvi.arcs import ABOVE, BELOW, log_masses, staircase
from simdm.hvi.boxes import Boxes, expected_shortfall
from simdm.search.bayes.gaussian_process import GaussianProcess

Score = Callable[[Matrix, Matrix], Vector]
"""From means and deviations, a row per candidate and a column per view of a process, to scores."""
Costs = Callable[[Matrix], Matrix]
"""From rows of objectives to (goals, rows)."""

_ACCURACY = 14.0  # exp(-14) is enough to rank candidates, and twice as quick.
_DRAWS = 32


@dataclass(frozen=True)
class Acquisition:
    processes: list[GaussianProcess]
    score: Score


def ehvi(front: Matrix, ref: Vector) -> Score:
    """Exact expected hypervolume improvement."""
    boxes = Boxes.under(front, ref)
    return lambda mean, std: np.log(boxes.expected_improvement(mean, std))


def poi(front: Matrix, ref: Vector, eps: float) -> Score:
    """epsilon-PoI: the chance of improving the front even if worse by eps in every objective."""
    boxes = Boxes.under(front, ref)
    return lambda mean, std: np.log(boxes.probability(mean + eps, std))


def pohvi(front: Matrix, ref: Vector, eps: float) -> Score:
    """epsilon-PoHVI: P(HVI > eps) (Wang, Yang and Affenzeller, 2024)."""
    log_mass = (_exact_mass if len(ref) == 2 else _sampled_mass)(front, ref, eps)

    def score(mean: Matrix, std: Matrix) -> Vector:
        scores = log_mass(mean, std, ABOVE)
        # Near 1 only the other tail tells candidates apart. The two branches join smoothly.
        if (likely := scores > -np.log(2)).any():
            doubt = np.maximum(log_mass(mean[likely], std[likely], BELOW), -1e300) + np.log(2)
            scores[likely] = np.log1p(np.maximum(-doubt, 0)) - np.log(2)
        return scores

    return score


def _exact_mass(front: Matrix, ref: Vector, eps: float) -> Callable[..., Vector]:
    steps = staircase(front, ref)
    return lambda mean, std, side: log_masses(
        steps, mean, std, np.zeros(len(mean)), np.full(len(mean), eps), side, _ACCURACY
    )


def _sampled_mass(front: Matrix, ref: Vector, eps: float) -> Callable[..., Vector]:
    boxes = Boxes.under(front, ref)
    z = np.column_stack([np.zeros(_DRAWS), sampled.normal_draws(len(ref) - 1, _DRAWS)])

    def log_mass(mean: Matrix, std: Matrix, side: int) -> Vector:
        centres = (mean[:, None] + std[:, None] * z).reshape(-1, len(ref))
        logs = sampled.log_masses_given(boxes, centres, std[:, 0].repeat(_DRAWS), eps, side)
        return sampled.log_mean(logs.reshape(-1, _DRAWS))

    return log_mass


def cost_improvement(front: Matrix, costs: Costs) -> Score:
    """The expected fall in the least cost, as a share of it, averaged over the goals.

    Expected improvement under utility uncertainty (Astudillo and Frazier, 2020). Each cost is taken
    as Gaussian, with the moments of a few fixed draws of the objectives.
    """
    half = sampled.normal_draws(front.shape[1], _DRAWS // 2)
    z = np.vstack([half, -half]) / np.sqrt(np.mean(half**2, axis=0))
    least = costs(front).min(axis=1, keepdims=True)

    def score(mean: Matrix, std: Matrix) -> Vector:
        draws = costs((mean + std * z[:, None]).reshape(-1, z.shape[1]))
        draws = draws.reshape(len(least), _DRAWS, -1)
        falls = expected_shortfall(least, draws.mean(axis=1), draws.std(axis=1))
        return np.log(np.mean(falls / np.maximum(least, 0.01), axis=0))

    return score


def parego(front: Matrix, ref: Vector, rng: np.random.Generator) -> Score:
    """Expected improvement of a random augmented Chebyshev cost (Knowles, 2006).

    The cost comes from one process per objective, as in Daulton, Balandat and Bakshy (2020).
    """
    weights = rng.dirichlet(np.ones(len(ref))) / ref

    def costs(objectives: Matrix) -> Matrix:
        terms = weights[:, None] * objectives.T.copy()
        return (terms.max(axis=0) + 0.05 * terms.sum(axis=0))[None]

    return cost_improvement(front, costs)
