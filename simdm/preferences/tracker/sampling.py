"""Importance sampling of weights, with the points placed where the belief is.

Weights w live in z = H ln w, for Helmert's matrix H (isometric log-ratios). The points are
quasi-random draws from a few Student's t components, and each stands for the volume
1 / (sum of the components' densities): the deterministic mixture of Owen and Zhou (2000).

Sums over points are kernels, as a BLAS would add in an order that depends on its threads.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from simdm.arrays import Matrix, Vector, kernel

LEAST_VARIANCE = 1e-7
contrasts = cache(helmert)


def freedom(dimension: int) -> int:
    """Degrees of freedom for tails that are heavy, and a density that is a whole power."""
    return 6 + dimension % 2


class StudentT(NamedTuple):
    """One multivariate t distribution for each norm."""

    centre: Matrix
    """(norms, dimension)"""
    covariance: Matrix
    """(norms, dimension, dimension)"""
    root: Matrix
    """The Cholesky factor of the scale."""

    @classmethod
    def of(cls, centre: Matrix, covariance: Matrix) -> "StudentT":
        scale = covariance * (1 - 2 / freedom(centre.shape[1]))
        return cls(centre, covariance, np.asarray(np.linalg.cholesky(scale), dtype=float))

    @classmethod
    def isotropic(cls, norms: int, dimension: int, spread: float) -> "StudentT":
        covariance = np.tile(spread**2 * np.eye(dimension), (norms, 1, 1))
        return cls.of(np.zeros((norms, dimension)), covariance)

    @classmethod
    def aimed_at(cls, norms: int, point: Vector, spread: float) -> "StudentT":
        """The Chebyshev weights whose optima lie about so far from a scaled point."""
        basis = contrasts(len(point))
        covariance = np.einsum("am,bm,m->ab", basis, basis, (spread / point) ** 2)
        centre = -(basis * np.log(point)).sum(axis=1)
        return cls.of(np.tile(centre, (norms, 1)), np.tile(covariance, (norms, 1, 1)))

    def widened(self, variance: float) -> "StudentT":
        return self.of(self.centre, self.covariance + variance * np.eye(self.centre.shape[1]))

    def shifted(self, log_factors: Vector) -> "StudentT":
        """The same for weights that are multiplied by these factors."""
        shift = (contrasts(len(log_factors)) * log_factors).sum(axis=1)
        return self._replace(centre=self.centre + shift)


class ImportanceSample:
    """For each norm, `size` points from each component."""

    def __init__(self, components: list[StudentT], size: int) -> None:
        centres, _, roots = map(np.array, zip(*components, strict=True))
        dimension = centres.shape[2]
        self.components = components
        self.points = _placed(centres, roots, _standard_points(dimension, size))
        """(norms, dimension, points)"""
        self.densities = [self.density(component) for component in components]
        self.volumes: Matrix = 1 / (size * np.add.reduce(self.densities))
        logs = np.einsum("dm,kdi->kmi", contrasts(dimension + 1), self.points)
        weights = np.exp(logs.clip(-30, 30))
        self.weights = weights / weights.sum(axis=1, keepdims=True)
        """(norms, objectives, points)"""

    def density(self, of: StudentT) -> Matrix:
        """At each point, but for a factor that the dimension fixes: (norms, points)."""
        return _student_density(self.points, of.centre, of.root, freedom(of.centre.shape[1]))

    def fit(self, mass: Matrix, before: StudentT, widening: float = 1.0) -> StudentT:
        """The t with the moments of `mass`. Where few points carry it, `before` lends width."""
        centre, covariance = _moments(self.points, mass, before.covariance)
        return StudentT.of(centre, widening * covariance)

    def peak(self, mass: Matrix) -> StudentT:
        """A t around the densest part, as most of the variance is in a thin background."""
        mass = mass / (mass.sum(axis=1, keepdims=True) + 1e-300)
        # Squaring a density narrows it.
        return self.fit(mass * mass / self.volumes, self.components[-1], widening=1.5)


@kernel
def _placed(centres: Matrix, roots: Matrix, standard: Matrix) -> Matrix:
    (components, norms, dimension), size = centres.shape, standard.shape[1]
    points = np.empty((norms, dimension, components * size))
    for c in range(components):
        for k in range(norms):
            for a in range(dimension):
                row = points[k, a, c * size : (c + 1) * size]
                for i in range(size):
                    row[i] = centres[c, k, a]
                for b in range(a + 1):
                    for i in range(size):
                        row[i] += roots[c, k, a, b] * standard[b, i]
    return points


@kernel
def _student_density(points: Matrix, centres: Matrix, roots: Matrix, degrees: int) -> Matrix:
    norms, dimension, size = points.shape
    densities, white = np.empty((norms, size)), np.empty((dimension, size))
    for k in range(norms):
        base, height, density = np.ones(size), 1.0, densities[k]
        for m in range(dimension):
            row, middle, inverse = white[m], centres[k, m], 1.0 / roots[k, m, m]
            height *= inverse
            for i in range(size):
                row[i] = points[k, m, i] - middle
            for b in range(m):
                slope = roots[k, m, b]
                for i in range(size):
                    row[i] -= slope * white[b, i]
            for i in range(size):
                row[i] *= inverse
                base[i] += row[i] * row[i] * (1.0 / degrees)
        for i in range(size):
            base[i], density[i] = 1.0 / base[i], height
        for _ in range((degrees + dimension) // 2):
            for i in range(size):
                density[i] *= base[i]
    return densities


@kernel
def _moments(points: Matrix, mass: Matrix, lender: Matrix) -> tuple[Matrix, Matrix]:
    norms, dimension, size = points.shape
    centres, covariances = np.zeros((norms, dimension)), np.zeros((norms, dimension, dimension))
    for k in range(norms):
        shares = mass[k] + 1e-300
        shares /= shares.sum()
        lent = min(dimension * (shares * shares).sum(), 0.5)
        for a in range(dimension):
            centres[k, a] = (shares * points[k, a]).sum()
            for b in range(a + 1):
                total, first, second = 0.0, centres[k, a], centres[k, b]
                for i in range(size):
                    total += shares[i] * (points[k, a, i] - first) * (points[k, b, i] - second)
                total += lent * (lender[k, a, b] - total) + LEAST_VARIANCE * (a == b)
                covariances[k, a, b] = covariances[k, b, a] = total
    return centres, covariances


@cache
def _standard_points(dimension: int, size: int) -> Matrix:
    """Evenly spread draws from the standard t: radii at its quantiles, in scattered directions."""
    degrees = freedom(dimension)
    # With r = sqrt(degrees) tan(a), the angle a has this density.
    angles = np.linspace(0, np.pi / 2, 4096)
    cumulative = np.cumsum(np.sin(angles) ** (dimension - 1) * np.cos(angles) ** (degrees - 1))
    quantiles = (np.arange(size) + 0.5) / size * cumulative[-1]
    radii = np.sqrt(degrees) * np.tan(np.interp(quantiles, cumulative, angles))
    if dimension == 1:
        return (radii * (-1) ** np.arange(size))[None]
    directions = even_normals(dimension, size)
    return directions * radii / np.linalg.norm(directions, axis=0)


@cache
def even_normals(dimension: int, size: int) -> Matrix:
    """Standard normal columns: Box and Muller's transform of a Kronecker sequence."""
    pairs = (dimension + 1) // 2
    # Square roots of square-free numbers are independent over the rationals.
    free = [n for n in range(2, 4 * pairs + 8) if n != 5 and all(n % (k * k) for k in range(2, n))]
    steps = np.array([(1 + 5**0.5) / 2, *np.sqrt(free[: 2 * pairs - 1])])
    uniform = (steps[:, None] * (np.arange(size) + 1)) % 1
    turns, lengths = 2 * np.pi * uniform[:pairs], np.sqrt(-2 * np.log(uniform[pairs:]))
    return np.concatenate([lengths * np.cos(turns), lengths * np.sin(turns)])[:dimension]
