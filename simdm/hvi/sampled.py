"""Three or more objectives: exact along one of them, and quasi-Monte Carlo over the others.

Given the others, HVI is piecewise linear and falling in the first objective. So HVI > eps exactly
when that objective is below a threshold, which has a Gaussian probability.
"""

from functools import cache

import numpy as np
from scipy.special import log_ndtr, ndtri

from simdm.arrays import Matrix, Vector, kernel
from simdm.hvi.arcs import DENSITY
from simdm.hvi.boxes import Boxes, expected_shortfall


@cache
def normal_draws(dimensions: int, count: int, sets: int = 1) -> Matrix:
    """Independently scrambled Sobol sets, one after another, and the same in every call."""
    from scipy.stats import qmc

    points = [qmc.Sobol(dimensions, rng=seed).random(count) for seed in range(sets)]
    return ndtri(np.vstack(points) + 2.0**-31)


def conditioned(corr: Matrix) -> tuple[Matrix, float]:
    """Standardised objectives are `loadings @ z`, plus a residual deviation in the first."""
    variances, axes = np.linalg.eigh(corr[1:, 1:])
    others = (axes * np.sqrt(np.where(variances > 1e-13, variances, 0)))[:, ::-1]
    first = np.linalg.pinv(others) @ corr[1:, 0]
    residual = 1 - first @ first
    return np.vstack([first, others]), float(residual) ** 0.5 if residual > 1e-13 else 0.0


def log_masses_given(
    boxes: Boxes, centres: Matrix, spread: Vector | float, eps: float, side: int
) -> Vector:
    """For each row: the first objective has this centre and spread, and the others are known."""
    threshold, area = _thresholds(*boxes.corners(), centres, eps)
    with np.errstate(all="ignore"):
        z = (threshold - centres[:, 0]) / spread
        z[np.isnan(z)] = -np.inf  # A certain value that only reaches eps does not exceed it.
        if side == DENSITY:
            return np.where(
                area > 0, -z * z / 2 - np.log(np.sqrt(2 * np.pi) * spread * area), -np.inf
            )
    return log_ndtr(side * z)


def means_given(boxes: Boxes, centres: Matrix, spread: float) -> Vector:
    """E[HVI] for each row, with the same meaning of the arguments."""
    tables = np.maximum(boxes.levels - centres[..., None], 0)
    tables[:, 0] = expected_shortfall(boxes.levels[0], centres[:, :1], np.asarray(spread))
    return boxes.integrate(tables)


def log_mean(logs: Matrix) -> Vector:
    """The logarithm of the mean of exp(logs) along the last axis."""
    peak = np.maximum(logs.max(axis=-1), -1e308)
    with np.errstate(divide="ignore"):
        return peak + np.log(np.exp(logs - peak[..., None]).mean(axis=-1))


@kernel
def _thresholds(lower: Matrix, upper: Matrix, points: Matrix, eps: float) -> tuple[Vector, Vector]:
    """The first objective at which HVI = eps, and the area that is gained per unit there."""
    thresholds, areas = np.full(len(points), -np.inf), np.zeros(len(points))
    for i in range(len(points)):
        area, volume, level = 0.0, 0.0, 0.0
        for k in range(len(lower)):
            section = 1.0
            for m in range(1, points.shape[1]):
                section *= max(upper[k, m] - max(lower[k, m], points[i, m]), 0.0)
            if section > 0:
                reached = volume + area * (level - upper[k, 0])
                if reached > eps:
                    break
                area, volume, level = area + section, reached, upper[k, 0]
        if area > 0:
            thresholds[i], areas[i] = level - (eps - volume) / area, area
    return thresholds, areas
