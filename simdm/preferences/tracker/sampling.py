"""Points on which a belief about weights is held, placed where that belief is.

Weights w live in z = H ln w, for an orthonormal H whose rows sum to 0 (isometric log-ratios). The
points are quasi-random draws from a few Student's t components, and each stands for the volume
1 / (sum of the components' densities): the deterministic mixture of Owen and Zhou (2000).
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from simdm.arrays import Matrix
from simdm.preferences.tracker.kernels import student_density

LEAST_VARIANCE = 1e-7


def freedom(dimension: int) -> int:
    """Degrees of freedom for tails that are heavy, and a density that is a whole power."""
    return 6 + dimension % 2


class StudentT(NamedTuple):
    """One Student's t distribution for each norm."""

    centre: Matrix
    """(norms, dimension)"""
    covariance: Matrix
    """(norms, dimension, dimension)"""

    @classmethod
    def isotropic(cls, norms: int, dimension: int, spread: float) -> "StudentT":
        return cls(
            np.zeros((norms, dimension)), np.tile(spread**2 * np.eye(dimension), (norms, 1, 1))
        )

    def root(self, extra_variance: float = 0.0) -> Matrix:
        """The Cholesky factor of the scale, once every direction has gained some variance."""
        dimension = self.centre.shape[1]
        covariance = self.covariance + extra_variance * np.eye(dimension)
        scale: Matrix = covariance * (1 - 2 / freedom(dimension))
        return np.asarray(np.linalg.cholesky(scale), dtype=float)


class ImportanceSample:
    """For each norm, `size` points from each component."""

    def __init__(self, components: list[StudentT], size: int) -> None:
        dimension = components[0].centre.shape[1]
        standard = _standard_points(dimension, size)
        roots = [component.root() for component in components]
        drawn = [
            component.centre[:, :, None] + root @ standard
            for component, root in zip(components, roots, strict=True)
        ]
        self.components = components
        self.points = np.concatenate(drawn, axis=2)
        """(norms, dimension, points)"""
        self.densities = [
            self.density(component.centre, root)
            for component, root in zip(components, roots, strict=True)
        ]
        self.volumes = 1 / (size * np.sum(self.densities, axis=0))
        weights = np.exp(np.clip(helmert(dimension + 1).T @ self.points, -30, 30))
        self.weights = weights / weights.sum(axis=1, keepdims=True)
        """(norms, objectives, points)"""

    def density(self, centres: Matrix, roots: Matrix) -> Matrix:
        """That of a component at each point: (norms, points)."""
        degrees = freedom(centres.shape[1])
        each = zip(self.points, centres, roots, strict=True)
        return np.array([student_density(*parts, degrees) for parts in each])

    def fit(self, mass: Matrix, before: StudentT) -> StudentT:
        """The t with the moments of `mass`. Where few points carry it, `before` lends width."""
        mass = mass + 1e-300
        mass /= mass.sum(axis=1, keepdims=True)
        dimension = self.points.shape[1]
        centre = self.points @ mass[:, :, None]
        offsets = self.points - centre
        covariance = (offsets * mass[:, None]) @ offsets.transpose(0, 2, 1)
        lent = np.minimum(dimension * (mass * mass).sum(axis=1), 0.5)[:, None, None]
        covariance += lent * (before.covariance - covariance) + LEAST_VARIANCE * np.eye(dimension)
        return StudentT(centre[:, :, 0], covariance)

    def peak(self, mass: Matrix) -> StudentT:
        """A component around the densest part, as most of the variance is in a thin background."""
        mass = mass / (mass.sum(axis=1, keepdims=True) + 1e-300)
        centre, covariance = self.fit(mass * mass / self.volumes, self.components[-1])
        return StudentT(centre, 1.5 * covariance)  # Squaring a density narrows it.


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
