"""ZDT1-4 and 6 (Zitzler, Deb and Thiele, Evolutionary Computation 8(2), 2000).

f1 depends on the first variable, g >= 1 on the others, and f2 = g h(f1, g). The front has g = 1.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.problems.front import Front
from simdm.problems.problem import Formula, Variables
from simdm.problems.scale import Scale


@dataclass
class ZDT1(Formula):
    """A convex front."""

    objectives: Literal[2] = 2
    """Always two."""
    variables: Variables = 30
    """How many variables."""

    ideal: ClassVar = (0.0, 0.0)
    nadir: ClassVar = (1.0, 1.0)
    reach: ClassVar = (0.0, 1.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.lower, self.upper = (np.full(self.variables, bound) for bound in self.reach)
        self.lower[0], self.upper[0] = 0.0, 1.0

    def evaluate(self, variables: Matrix) -> Matrix:
        x = self.rows(variables)
        return self._objectives(self._first(x[:, 0]), self._distance(x[:, 1:]))

    def known_front(self) -> Front:
        def surface(unit: Matrix) -> Matrix:
            return self._objectives(self._first(unit[:, 0]), np.ones(len(unit)))

        scale = Scale(np.array(self.ideal), np.array(self.nadir))
        return Front(scale, surface=surface, dimensions=1)

    def _objectives(self, f1: Vector, g: Vector) -> Matrix:
        return np.column_stack([f1, g * self._shape(f1, g)])

    def _first(self, x: Vector) -> Vector:
        return x

    def _distance(self, x: Matrix) -> Vector:
        return 1 + 9 * x.mean(axis=1)

    def _shape(self, f1: Vector, g: Vector) -> Vector:
        return 1 - np.sqrt(f1 / g)


class ZDT2(ZDT1):
    """A concave front."""

    def _shape(self, f1: Vector, g: Vector) -> Vector:
        return 1 - (f1 / g) ** 2


class ZDT3(ZDT1):
    """A front in five pieces."""

    ideal = (0.0, -0.7733690123)
    nadir = (0.8518328655, 1.0)

    def _shape(self, f1: Vector, g: Vector) -> Vector:
        return 1 - np.sqrt(f1 / g) - f1 / g * np.sin(10 * np.pi * f1)


@dataclass
class ZDT4(ZDT1):
    """ZDT1's front behind many local ones."""

    variables: Variables = 10

    reach: ClassVar = (-5.0, 5.0)

    def _distance(self, x: Matrix) -> Vector:
        return 1 + (10 + x**2 - 10 * np.cos(4 * np.pi * x)).sum(axis=1)


@dataclass
class ZDT6(ZDT2):
    """A concave front, unevenly reached."""

    variables: Variables = 10

    ideal: ClassVar = (0.2807753188, 0.0)
    nadir: ClassVar = (1.0, 1 - 0.2807753188**2)

    def _first(self, x: Vector) -> Vector:
        return 1 - np.exp(-4 * x) * np.sin(6 * np.pi * x) ** 6

    def _distance(self, x: Matrix) -> Vector:
        return 1 + 9 * x.mean(axis=1) ** 0.25
