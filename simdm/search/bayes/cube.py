"""A search space as the unit cube, and points that fill it."""

import numpy as np
from scipy.spatial.distance import cdist, pdist

from simdm.arrays import Matrix, Vector
from simdm.problems.space import Space

_DESIGNS_TRIED = 30


def to_unit(space: Space, variables: Matrix) -> Matrix:
    """Undo `Space.from_unit`. An integer lands in the middle of its share."""
    width = space.upper - space.lower + space.integer
    return (variables - space.lower + space.integer / 2) / np.where(width > 0, width, 1)


def snapped(space: Space, points: Matrix) -> Matrix:
    """The points as they would be evaluated."""
    return to_unit(space, space.from_unit(points))


def distinct_solutions(space: Space) -> float:
    """How many there are; infinite if any variable is continuous."""
    width = space.upper - space.lower
    with np.errstate(over="ignore"):
        return float(np.prod(np.where(space.integer | (width == 0), width + 1, np.inf)))


def latin_hypercube(count: int, variables: int, rng: np.random.Generator) -> Matrix:
    """Of several Latin hypercubes, the one whose closest points are farthest apart."""
    strata = np.tile(np.arange(count)[:, None], variables)
    designs = (
        (rng.permuted(strata, axis=0) + rng.random(strata.shape)) / count
        for _ in range(_DESIGNS_TRIED)
    )
    return max(designs, key=lambda design: pdist(design).min(initial=np.inf))


def clearance(points: Matrix, taken: Matrix) -> Vector:
    """The distance from each point to the nearest of those taken."""
    return cdist(points, taken).min(axis=1, initial=np.inf)
