"""WFG1-9 (Huband, Hingston, Barone and While, IEEE Trans. Evol. Comput. 10(5), 2006).

Transitions turn the variables into M - 1 positions and a distance; a shape turns those into
objectives. The transitions' names and constants are the paper's.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from simdm.arrays import Matrix
from simdm.configuration.settings import SettingError
from simdm.problems import wfg_transformations as t
from simdm.problems.front import Front
from simdm.problems.problem import Formula, Objectives, Variables
from simdm.problems.scale import Scale
from simdm.problems.shapes import cos_pi, nested_products, plane, ripples, sphere


@dataclass
class WFG(Formula):
    objectives: Objectives = 3
    """How many objectives."""
    variables: Variables | None = None
    """How many variables; by default 20 more than `position`."""
    position: Variables | None = None
    """How many of them set the position (k): a multiple of M - 1; by default 2 (M - 1), or 4."""

    curvature: ClassVar[float | None] = 2
    distance_step: ClassVar = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        groups = self.objectives - 1
        self._k = self.position = self.position or max(2 * groups, 4)
        self.variables = self.variables or self._k + 20
        if self._k % groups:
            raise SettingError.at("position", f"must be a multiple of {groups}.")
        if self.variables <= self._k or (self.variables - self._k) % self.distance_step:
            by = " by an even number" if self.distance_step == 2 else ""
            raise SettingError.at("variables", f"must exceed the {self._k} of position{by}.")
        self.lower, self.upper = np.zeros(self.variables), 2.0 * np.arange(1, self.variables + 1)
        self._starts = np.arange(0, self._k + 1, self._k // groups)

    def evaluate(self, variables: Matrix) -> Matrix:
        return self._objectives(self._transform(t.normalised(self.rows(variables))))

    def known_front(self) -> Front:
        scale = Scale(np.zeros(self.objectives), self._nadir())
        return Front(scale, None, self._surface, self.objectives, curvature=self.curvature)

    def _surface(self, unit: Matrix) -> Matrix:
        """The last coordinate is the distance from the front, so most of the cube lies near it."""
        return self._objectives(np.column_stack([unit[:, :-1], unit[:, -1] ** 8]))

    def _nadir(self) -> Matrix:
        return 2 * np.arange(1.0, self.objectives + 1)

    def _objectives(self, y: Matrix) -> Matrix:
        return t.stretched(self._shape(y[:, :-1], y[:, -1:]), y)

    def _shape(self, positions: Matrix, distance: Matrix) -> Matrix:
        return sphere(1 - positions)

    def _transform(self, y: Matrix) -> Matrix:
        raise NotImplementedError

    def _shift_distance(self, y: Matrix) -> Matrix:
        y[:, self._k :] = t.s_linear(y[:, self._k :], 0.35)
        return y


def _convex(positions: Matrix) -> Matrix:
    return nested_products(1 - cos_pi(positions / 2), 1 - cos_pi(0.5 - positions / 2))


class WFG1(WFG):
    """A convex and mixed front, with a flat region and a strong bias."""

    curvature = None

    def _transform(self, y: Matrix) -> Matrix:
        y = self._shift_distance(y)
        y[:, self._k :] = t.b_flat(y[:, self._k :], 0.8, 0.75, 0.85)
        return t.r_sum(y**0.02 * self.upper, self._starts) / t.r_sum(self.upper[None], self._starts)

    def _shape(self, positions: Matrix, distance: Matrix) -> Matrix:
        shape, x = _convex(positions), positions[:, 0]
        shape[:, -1] = 1 - x + np.sin(10 * np.pi * x) / (10 * np.pi)
        return shape


class WFG2(WFG):
    """A convex front in pieces."""

    curvature = None
    distance_step = 2

    def _transform(self, y: Matrix) -> Matrix:
        y = self._shift_distance(y)
        pairs = t.r_nonsep(y, np.arange(self._k, y.shape[1], 2))
        return t.r_sum(np.hstack([y[:, : self._k], pairs]), self._starts)

    def _shape(self, positions: Matrix, distance: Matrix) -> Matrix:
        shape, x = _convex(positions), positions[:, 0]
        shape[:, -1] = 1 - x * np.cos(5 * np.pi * x) ** 2
        return shape


class WFG3(WFG2):
    """A front that is a line, with other parts past two objectives. The scale is the line's."""

    def _shape(self, positions: Matrix, distance: Matrix) -> Matrix:
        drawn_in = 0.5 + distance * (positions - 0.5)
        drawn_in[:, 0] = positions[:, 0]
        return plane(drawn_in)

    def _nadir(self) -> Matrix:
        ends = np.zeros((2, self.objectives))
        ends[1, 0] = 1.0
        return self._objectives(ends).max(axis=0)


class WFG4(WFG):
    """A spherical front behind many local ones."""

    def _transform(self, y: Matrix) -> Matrix:
        return t.r_sum(ripples(y, 30, 10, 0.35), self._starts)


class WFG5(WFG):
    """A spherical front behind a deceptive one."""

    def _transform(self, y: Matrix) -> Matrix:
        return t.r_sum(t.s_decept(y, 0.35, 0.001, 0.05), self._starts)


class WFG6(WFG):
    """A spherical front, with variables that cannot be set one at a time."""

    def _transform(self, y: Matrix) -> Matrix:
        return t.r_nonsep(self._shift_distance(y), self._starts)


class WFG7(WFG):
    """A spherical front, on which the position depends on the distance."""

    def _transform(self, y: Matrix) -> Matrix:
        y[:, : self._k] = t.b_param(y[:, : self._k], t.means_after(y)[:, : self._k])
        return t.r_sum(self._shift_distance(y), self._starts)


class WFG8(WFG):
    """A spherical front, from which the distance depends on the position."""

    def _transform(self, y: Matrix) -> Matrix:
        y[:, self._k :] = t.b_param(y[:, self._k :], t.means_before(y)[:, self._k - 1 :])
        return t.r_sum(self._shift_distance(y), self._starts)


class WFG9(WFG):
    """A spherical front: biased, deceptive, with local fronts, and not separable."""

    def _transform(self, y: Matrix) -> Matrix:
        y[:, :-1] = t.b_param(y[:, :-1], t.means_after(y))
        y[:, : self._k] = t.s_decept(y[:, : self._k], 0.35, 0.001, 0.05)
        y[:, self._k :] = ripples(y[:, self._k :], 30, 95, 0.35)
        return t.r_nonsep(y, self._starts)
