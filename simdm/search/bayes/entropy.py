"""Joint entropy search (Tu, Gandy, Kantas and Shafei, 2022), by its bound with diagonal moments."""

import moocore
import numpy as np
from scipy.special import ndtr

from simdm.arrays import Matrix, Vector
from simdm.hvi.boxes import Boxes
from simdm.search.bayes.acquisitions import Acquisition
from simdm.search.bayes.gaussian_process import GaussianProcess

_SAMPLES = 4
_FRONT_SIZE = 10
_FAR = 1e9


def joint_entropy(
    processes: list[GaussianProcess], pool: Matrix, rng: np.random.Generator
) -> Acquisition:
    """What an evaluation tells about the Pareto set and its front together.

    Each sample of the two is the non-dominated part of one joint draw over the `pool` of points.
    Given it, the processes pass through that front, and cannot lie beyond it.
    """
    m = len(processes)
    noise = np.array([process.noise * process.amplitude**2 for process in processes])
    fronts, regions = [], []
    for drawn in np.stack([process.draw(pool, _SAMPLES, rng) for process in processes], axis=-1):
        best = np.flatnonzero(moocore.is_nondominated(drawn))
        best = best[np.argsort(drawn[best, 0], kind="stable")]
        best = best[np.linspace(0, len(best) - 1, min(len(best), _FRONT_SIZE)).astype(int)]
        fronts.append((pool[best], drawn[best]))
        regions.append(Boxes.under(drawn[best], np.full(m, _FAR)).complement())

    def score(mean: Matrix, std: Matrix) -> Vector:
        mean, std = mean.reshape(len(mean), m, -1), std.reshape(len(mean), m, -1)
        gain = np.log(std[..., 0] ** 2 + noise)
        for view, region in enumerate(regions, 1):
            variance = truncated_variance(region, mean[..., view], std[..., view])
            gain -= np.log(variance + noise) / _SAMPLES
        return np.log(np.maximum(gain.sum(axis=1) / 2, 0))

    informed = [p.supposing([(x, f[:, k]) for x, f in fronts]) for k, p in enumerate(processes)]
    return Acquisition(informed, score)


def truncated_variance(region: Boxes, mean: Matrix, std: Matrix) -> Matrix:
    """The variance of each independent Gaussian objective, given that they lie in the region."""
    z = region.standardised(mean, std)
    # Phi - 1 keeps its digits in the upper tail, where the dominated region is.
    mass, density = -ndtr(-z), np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    m = mean.shape[1]
    own = np.eye(m, dtype=bool)[:, None, :, None]
    tables = np.concatenate(
        [mass[None], *(np.where(own, t, mass) for t in (-density, mass - z * density))]
    )
    moments = region.integrate(tables.reshape(-1, *z.shape[1:])).reshape(2 * m + 1, -1)
    first, second = moments[1 : m + 1] / moments[0], moments[m + 1 :] / moments[0]
    # The entropy cannot grow by truncation, so neither may its bound.
    return std**2 * np.fmax(np.fmin(second - first**2, 1), 1e-4).T
