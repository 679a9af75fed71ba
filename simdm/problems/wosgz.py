"""WOSGZ1-8 (Wang, Ong, Sun, Gupta and Zhang, IEEE TEVC 23(4), 2019).

The first variable picks a place on the front. The others must follow a curve, and missing it costs
more towards the ends. With h = |2 x1 - 1| and s = sin(pi h / 2):

    t_j = x_j - 0.9 s^B cos(3 pi h + pi (n + 2) j / (2 n))
    f1 = (1 - x1)^F + (1 + A s^B) (mean of |t_j|^C over even j)
    f2 = x1^F + (1 + A s^B) (mean of |t_j|^C over odd j > 1)

The formulas agree with R. Zheng's generator. The eight sets of parameters are those of K. Yang's
Python port, and have not been checked against the paper.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix
from simdm.problems.front import Front
from simdm.problems.problem import Formula
from simdm.problems.scale import Scale
from simdm.problems.variables import MAX_VARIABLES


@dataclass
class WOSGZ1(Formula):
    """A straight front whose ends are hard to reach."""

    objectives: Literal[2] = 2
    """Always two."""
    variables: Annotated[int, Field(ge=3, le=MAX_VARIABLES)] = 30
    """How many variables."""

    penalty: ClassVar = 1.0  # A
    sharpness: ClassVar = 4.0  # B
    power: ClassVar = 2.0  # C
    bend: ClassVar = 1.0  # F

    def __post_init__(self) -> None:
        super().__post_init__()
        self.lower, self.upper = np.r_[0, -np.ones(self.variables - 1)], np.ones(self.variables)

    def evaluate(self, variables: Matrix) -> Matrix:
        x, n = self.rows(variables), self.variables
        h = np.abs(2 * x[:, :1] - 1)
        swing = np.sin(np.pi * h / 2) ** self.sharpness
        curve = 0.9 * swing * np.cos(np.pi * (3 * h + (n + 2) * np.arange(2, n + 1) / (2 * n)))
        miss = np.abs(x[:, 1:] - curve) ** self.power
        distances = np.column_stack([miss[:, ::2].mean(axis=1), miss[:, 1::2].mean(axis=1)])
        return self._surface(x[:, :1]) + (1 + self.penalty * swing) * distances

    def known_front(self) -> Front:
        return Front(Scale.unit(2), surface=self._surface, dimensions=1, curvature=1 / self.bend)

    def _surface(self, place: Matrix) -> Matrix:
        return np.hstack([1 - place, place]) ** self.bend


class WOSGZ2(WOSGZ1):
    """WOSGZ1 with twice the extra cost at the ends."""

    penalty = 2.0


class WOSGZ3(WOSGZ1):
    """WOSGZ2 with wider hard ends."""

    penalty, sharpness = 2.0, 2.0


class WOSGZ4(WOSGZ3):
    """WOSGZ3 with a higher cost at the ends."""

    penalty = 3.0


class WOSGZ5(WOSGZ1):
    """A straight front of which only the very middle is easy."""

    penalty, sharpness = 3.0, 1.0


class WOSGZ6(WOSGZ5):
    """WOSGZ5 with a higher cost at the ends."""

    penalty = 4.0


class WOSGZ7(WOSGZ3):
    """WOSGZ3 with a cusp along the optimal curve."""

    power = 0.8


class WOSGZ8(WOSGZ3):
    """WOSGZ3 with a convex front."""

    bend = 2.0
