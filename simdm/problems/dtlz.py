"""DTLZ1-7 (Deb, Thiele, Laumanns and Zitzler, Scalable test problems, 2005).

The first M - 1 variables give a position on the front, and the others the distance g from it.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from simdm.arrays import Matrix
from simdm.configuration.settings import SettingError
from simdm.problems.front import Front
from simdm.problems.problem import Formula, Objectives, Variables
from simdm.problems.scale import Scale
from simdm.problems.shapes import cos_pi, plane, sphere


@dataclass
class DTLZ2(Formula):
    """A spherical front."""

    objectives: Objectives = 3
    """How many objectives."""
    variables: Variables | None = None
    """How many variables; by default as the authors advise."""

    distance_variables: ClassVar = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        self.variables = self.variables or self.objectives - 1 + self.distance_variables
        if self.variables < self.objectives:
            raise SettingError.at("variables", f"needs at least {self.objectives}.")
        self.lower, self.upper = np.zeros(self.variables), np.ones(self.variables)

    def evaluate(self, variables: Matrix) -> Matrix:
        x, split = self.rows(variables), self.objectives - 1
        return self._objectives(x[:, :split], self._distance(x[:, split:])[:, None])

    def known_front(self) -> Front:
        return self._front(np.ones(self.objectives), curvature=2)

    def _front(self, nadir: Any, ideal: Any = None, **known: Any) -> Front:
        scale = Scale(np.zeros(self.objectives) if ideal is None else ideal, nadir)
        return Front(scale, surface=self._surface, dimensions=self.objectives - 1, **known)

    def _surface(self, unit: Matrix) -> Matrix:
        return self._objectives(unit, np.zeros((len(unit), 1)))

    def _distance(self, x: Matrix) -> Matrix:
        centred = x - 0.5
        return np.einsum("ij,ij->i", centred, centred)

    def _objectives(self, positions: Matrix, g: Matrix) -> Matrix:
        return (1 + g) * sphere(positions)


class DTLZ3(DTLZ2):
    """A spherical front behind many local ones."""

    def _distance(self, x: Matrix) -> Matrix:
        centred = x - 0.5
        return 100 * (1 + centred**2 - cos_pi(20 * centred)).sum(axis=1)


class DTLZ1(DTLZ3):
    """A plane front behind many local ones."""

    distance_variables = 5

    def known_front(self) -> Front:
        return self._front(np.full(self.objectives, 0.5), curvature=1)

    def _objectives(self, positions: Matrix, g: Matrix) -> Matrix:
        return 0.5 * (1 + g) * plane(positions)


class DTLZ4(DTLZ2):
    """A spherical front, unevenly reached."""

    def _objectives(self, positions: Matrix, g: Matrix) -> Matrix:
        return super()._objectives(positions**100, g)

    def _surface(self, unit: Matrix) -> Matrix:
        return sphere(unit)


class DTLZ5(DTLZ2):
    """A front that is a curve; past three objectives it has other parts too."""

    farthest: ClassVar = 0.25

    def known_front(self) -> Front:
        """The scale is the curve's. The surface takes in the distance, to reach the other parts."""
        nadir = self._objectives(np.zeros((1, self.objectives - 1)), np.zeros((1, 1)))[0]
        nadir[-1] = 1.0
        scale = Scale(np.zeros(self.objectives), nadir)
        return Front(scale, surface=self._surface, dimensions=self.objectives)

    def _surface(self, unit: Matrix) -> Matrix:
        largest_g = self.farthest * (len(self.lower) - self.objectives + 1)
        return self._objectives(unit[:, :-1], largest_g * unit[:, -1:] ** 4)

    def _objectives(self, positions: Matrix, g: Matrix) -> Matrix:
        angles = (1 + 2 * g * positions) / (2 + 2 * g)
        angles[:, 0] = positions[:, 0]
        return super()._objectives(angles, g)


class DTLZ6(DTLZ5):
    """DTLZ5 with a distance that is hard to close."""

    farthest = 1.0

    def _distance(self, x: Matrix) -> Matrix:
        return (x**0.1).sum(axis=1)


class DTLZ7(DTLZ2):
    """A front in 2^(M-1) pieces."""

    distance_variables = 20

    def known_front(self) -> Front:
        # x (1 + sin 3 pi x) is largest at the far end of the last piece.
        far_end = np.full((1, self.objectives - 1), 0.8594008567)
        far, near = self._surface(far_end)[0], self._surface(0 * far_end)[0]
        return self._front(np.maximum(far, near), np.minimum(far, near))

    def _distance(self, x: Matrix) -> Matrix:
        return 9 * x.mean(axis=1)

    def _objectives(self, positions: Matrix, g: Matrix) -> Matrix:
        gain = (positions * (1 + np.sin(3 * np.pi * positions))).sum(axis=1, keepdims=True)
        return np.hstack([positions, (2 + g) * self.objectives - gain])
