"""A search space as the unit cube, and points that fill it."""

import numpy as np
from scipy.spatial.distance import cdist, pdist
from scipy.stats.qmc import LatinHypercube

from simdm.arrays import Matrix, Vector
from simdm.problems.space import Space

_DESIGNS_TRIED = 30
_OFF, _ON = 0.25, 0.75  # where a bit lies


class Cube:
    """A coordinate for each column of the space, but one for each option of a choice.

    Options are in no order, so each is as far from all others. Points are snapped to solutions
    before they are compared or modelled (Garrido-Merchán and Hernández-Lobato, 2020).
    """

    def __init__(self, space: Space) -> None:
        self._space = space
        self._width = space.upper - space.lower + space.integer
        counts = np.ones(len(space.lower), int)
        for variable in space.named:
            counts[variable.columns] = len(variable.options) if len(variable.options) > 2 else 1
        self._columns, self._firsts = (
            np.arange(len(counts)).repeat(counts),
            counts.cumsum() - counts,
        )
        self._choices = {
            column: slice(self._firsts[column], self._firsts[column] + counts[column])
            for column in np.flatnonzero(counts > 1)
        }
        self.dimensions = len(self._columns)
        self.discrete = space.integer[self._columns]

    def points(self, solutions: Matrix) -> Matrix:
        """An integer lands in the middle of its share of the range."""
        space, width = self._space, np.where(self._width > 0, self._width, 1)
        points = ((solutions - space.lower + space.integer / 2) / width)[:, self._columns]
        for column, options in self._choices.items():
            chosen = solutions[:, [column]] == np.arange(options.stop - options.start)
            points[:, options] = np.where(chosen, _ON, _OFF)
        return points

    def solutions(self, points: Matrix) -> Matrix:
        repair = self._space.repair
        return repair(self._nearest(points)) if repair else self._nearest(points)

    def snapped(self, points: Matrix) -> Matrix:
        """The points as they would be evaluated."""
        return self.points(self.solutions(points))

    def design(self, count: int, rng: np.random.Generator) -> Matrix:
        """Of several Latin hypercubes, the one whose closest points are farthest apart."""
        sampler = LatinHypercube(len(self._width), rng=rng)
        designs = (self._space.from_unit(sampler.random(count)) for _ in range(_DESIGNS_TRIED))
        return max(map(self.points, designs), key=lambda points: pdist(points).min(initial=np.inf))

    def neighbours(self, points: Matrix, rng: np.random.Generator) -> Matrix:
        """Each point with a few of its variables moved, a discrete one by at least a step."""
        space, solutions = self._space, self._nearest(points)
        urge = rng.random(solutions.shape)
        moved = urge < rng.random((len(urge), 1)) ** 3
        moved |= urge == urge.min(axis=1, keepdims=True)
        reach = 10 ** rng.uniform(-1.7, -0.3, (len(urge), 1))
        steps = moved * rng.standard_normal(urge.shape) * reach * self._width
        steps = np.where(space.integer, np.sign(steps) * np.ceil(np.abs(steps)), steps)
        outside = (solutions + steps < space.lower) | (solutions + steps > space.upper)
        steps[outside & space.integer] *= -1  # Else half of all steps would leave a bit as it is.
        for column in self._choices:
            drawn = rng.integers(self._width[column], size=len(urge))
            steps[:, column] = moved[:, column] * (drawn - solutions[:, column])
        return self.points((solutions + steps).clip(space.lower, space.upper))

    def distinct_solutions(self) -> float:
        """How many there are; infinite if any variable is continuous."""
        counts = np.where(self._space.integer, self._width, np.where(self._width, np.inf, 1))
        with np.errstate(over="ignore"):
            return float(np.prod(counts))

    def _nearest(self, points: Matrix) -> Matrix:
        solutions = self._space.from_unit(points[:, self._firsts])
        for column, options in self._choices.items():
            solutions[:, column] = points[:, options].argmax(axis=1)
        return solutions


def clearance(points: Matrix, taken: Matrix) -> Vector:
    """The distance from each point to the nearest of those taken."""
    return cdist(points, taken).min(axis=1, initial=np.inf)
