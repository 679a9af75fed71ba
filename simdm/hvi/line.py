"""Two objectives whose Gaussian lies on a line: a deviation is 0, or the correlation is +-1."""

import numpy as np
from scipy.special import log_ndtr, logsumexp

from simdm.arrays import Matrix, Vector
from simdm.hvi.arcs import ABOVE, DENSITY, level_curve


def log_mass_on_line(
    steps: Matrix, mean: Vector, std: Vector, rho: float, eps: float, side: int
) -> float:
    """Y = mean + z (s1, +-s2). Under each arc, HVI > eps on one interval of z, perhaps empty."""
    if std[0] == 0:
        steps, mean, std = steps[::-1, ::-1].copy(), mean[::-1], std[::-1]
    right, top, area, ends, _ = level_curve(steps, eps).T
    edges = np.maximum.accumulate(np.append(-np.inf, ends))
    with np.errstate(all="ignore"):
        if std[0] == 0:
            under = (edges[:-1] <= mean[0]) & (mean[0] < edges[1:])
            gains = np.any(under & ((right - mean[0]) * (top - mean[1]) > area))
            return 0.0 if side != DENSITY and gains == (side == ABOVE) else -np.inf

        edges = (edges - mean[0]) / std[0]
        starts, ends = edges[:-1], edges[1:]
        a, b, slope = (right - mean[0]) / std[0], top - mean[1], np.copysign(std[1], rho)
        low, high, steepness = _roots(a, b, area / std[0], slope)
        if side == DENSITY:
            roots = np.stack([low, high])
            densities = -(roots**2) / 2 - np.log(np.sqrt(2 * np.pi) * steepness * std[0])
            return float(
                logsumexp(
                    np.where((starts <= roots) & (roots < ends) & (low < high), densities, -np.inf)
                )
            )
        low, high = np.clip(low, starts, ends), np.clip(high, starts, ends)
        if side == ABOVE:
            return _log_normal_mass(low, high)
        return _log_normal_mass(np.r_[starts, high, ends[-1]], np.r_[low, ends, np.inf])


def _roots(a: Vector, b: Vector, c: Vector, slope: float) -> tuple[Vector, Vector, Vector]:
    """The interval of z < a in which (a - z)(b - slope z) > c, and the gradient at its ends."""
    nowhere = np.full(len(a), -np.inf)
    steepness = np.sqrt((slope * a - b) ** 2 + 4 * slope * c)
    linear = slope * a + b
    half = (linear + np.copysign(steepness, linear)) / 2  # Neither root then cancels.
    roots = np.stack([half / slope, (a * b - c) / half])
    if slope == 0:
        return nowhere, np.where(b > 0, roots[1], nowhere), steepness
    low, high = np.fmin(*roots), np.fmax(*roots)
    if slope > 0:
        return nowhere, low, steepness
    crosses = (steepness > 0) & (b > slope * a)
    return np.where(crosses, low, nowhere), np.where(crosses, high, nowhere), steepness


def _log_normal_mass(low: Vector, high: Vector) -> float:
    low, high = np.where(low > 0, [-high, -low], [low, high])
    larger, smaller = log_ndtr(high), log_ndtr(low)
    masses = larger + np.log(-np.expm1(smaller - larger))
    return float(logsumexp(np.where(larger > smaller, masses, -np.inf)))
