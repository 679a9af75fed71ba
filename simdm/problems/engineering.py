"""The RE suite of engineering designs (Tanabe and Ishibuchi, Applied Soft Computing 89, 2020).

Where the paper's supplement and its code disagree, these follow the code. An objective named
"violation" is the sum of the amounts by which the design breaks its constraints. Each ideal and
nadir is an extreme of the suite's published front, as some of its published nadirs are not.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy import pi, sqrt

from simdm.arrays import Matrix, Vector
from simdm.problems.problem import Formula
from simdm.problems.scale import Scale

# fmt: off
_BAR_AREAS = np.array([
    0.2, 0.31, 0.4, 0.44, 0.6, 0.62, 0.79, 0.8, 0.88, 0.93, 1, 1.2, 1.24, 1.32, 1.4, 1.55, 1.58,
    1.6, 1.76, 1.8, 1.86, 2, 2.17, 2.2, 2.37, 2.4, 2.48, 2.6, 2.64, 2.79, 2.8, 3, 3.08, 3.16, 3.41,
    3.52, 3.6, 3.72, 3.95, 3.96, 4, 4.03, 4.2, 4.34, 4.4, 4.65, 4.74, 4.8, 4.84, 5, 5.28, 5.4, 5.53,
    5.72, 6, 6.16, 6.32, 6.6, 7.11, 7.2, 7.8, 7.9, 8, 8.4, 8.69, 9, 9.48, 10, 10.27, 11, 11.06,
    11.85, 12, 13, 14, 15,
])
_WIRE_SIZES = np.array([
    0.092, 0.105, 0.12, 0.135, 0.148, 0.162, 0.177, 0.192, 0.207, 0.225, 0.244, 0.263, 0.283,
    0.307, 0.331, 0.362, 0.394, 0.4375, 0.5,
])
# fmt: on


@dataclass
class EngineeringProblem(Formula):
    """A problem of fixed size, whose `_formulas` take one array per variable."""

    ideal: ClassVar[tuple[float, ...]]
    nadir: ClassVar[tuple[float, ...]]

    def __post_init__(self) -> None:
        self.objectives = len(self.names)
        self.lower, self.upper = np.array(self.lower, float), np.array(self.upper, float)

    def evaluate(self, variables: Matrix) -> Matrix:
        with np.errstate(divide="ignore", invalid="ignore"):  # Some bounds are singular.
            return np.column_stack(self._formulas(self.rows(variables).T))

    def known_scale(self) -> Scale:
        return Scale(np.array(self.ideal), np.array(self.nadir))

    def _formulas(self, x: Matrix) -> list[Vector]:
        raise NotImplementedError


def _violation(*excesses: Vector) -> Vector:
    return np.maximum(excesses, 0).sum(axis=0)


def _nearest(values: Vector, allowed: Vector) -> Vector:
    return allowed[np.abs(values[:, None] - allowed).argmin(axis=1)]


class RE21(EngineeringProblem):
    """A truss of four bars (Cheng and Li, 1999)."""

    names = ("volume", "displacement")
    lower, upper = (1, sqrt(2), sqrt(2), 1), (3, 3, 3, 3)
    ideal = (1237.841, 0.002761424)
    nadir = (2886.37, 0.04)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3, x4 = x
        return [
            200 * (2 * x1 + sqrt(2) * x2 + sqrt(x3) + x4),
            0.02 * (1 / x1 + sqrt(2) / x2 - sqrt(2) / x3 + 1 / x4),
        ]


class RE22(EngineeringProblem):
    """A concrete beam with steel reinforcement (Amir and Hasegawa, 1989)."""

    names = ("cost", "violation")
    lower, upper = (0.2, 0, 0), (15, 20, 40)
    ideal = (5.88, 0.0)
    nadir = (361.2629, 180.0155)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3 = x
        steel = _nearest(x1, _BAR_AREAS)
        violation = _violation(180 + 7.735 * steel**2 / x2 - steel * x3, x3 / x2 - 4)
        return [29.4 * steel + 0.6 * x2 * x3, violation]


class RE23(EngineeringProblem):
    """A pressure vessel (Kannan and Kramer, 1994)."""

    names = ("cost", "violation")
    lower, upper = (1, 1, 10, 10), (100, 100, 200, 240)
    ideal = (15.9018, 0.0)
    nadir = (5852.059, 1288670.0)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3, x4 = x
        shell, head = np.round(x1) / 16, np.round(x2) / 16
        return [
            0.6224 * shell * x3 * x4
            + 1.7781 * head * x3**2
            + shell**2 * (3.1661 * x4 + 19.84 * x3),
            _violation(
                0.0193 * x3 - shell, 0.00954 * x3 - head, 1296000 - pi * x3**2 * (x4 + 4 * x3 / 3)
            ),
        ]


class RE24(EngineeringProblem):
    """A hatch cover (Amir and Hasegawa, 1989)."""

    names = ("weight", "violation")
    lower, upper = (0.5, 0.5), (4, 50)
    ideal = (60.5, 0.0)
    nadir = (481.6081, 44.2819)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2 = x
        stress = 4500 / (x1 * x2)
        ratios = stress / 700, 4 / x2, 562 / (1050 * x1 * x2**2), stress / (7000 * x1**2)
        return [x1 + 120 * x2, _violation(*(ratio - 1 for ratio in ratios))]


class RE25(EngineeringProblem):
    """A compression spring (Lampinen and Zelinka, 1999)."""

    names = ("volume", "violation")
    lower, upper = (1, 0.6, 0.09), (70, 3, 0.5)
    ideal = (0.03759135, 0.0)
    nadir = (0.4039704, 2224669.0)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3 = x
        coils, wire = np.round(x1), _nearest(x3, _WIRE_SIZES)
        index = x2 / wire
        wahl = (4 * index - 1) / (4 * index - 4) + 0.615 / index
        stiffness = 11500000 * wire**4 / (8 * coils * x2**3)
        violation = _violation(
            8000 * wahl * x2 / (pi * wire**3) - 189000,
            1000 / stiffness + 1.05 * (coils + 2) * wire - 14,
            3 - index,
            300 / stiffness - 6,
            700 / stiffness - 1.25,
        )
        return [pi**2 * x2 * wire**2 * (coils + 2) / 4, violation]


class RE31(EngineeringProblem):
    """A truss of two bars (Coello and Pulido, 2005)."""

    names = ("volume", "stress", "violation")
    lower, upper = (1e-5, 1e-5, 1), (100, 100, 3)
    ideal = (5.537319e-05, 0.3333333, 0.0)
    nadir = (500.0027, 8246211.0, 19359920.0)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3 = x
        long, short = sqrt(16 + x3**2), sqrt(1 + x3**2)
        volume, stress = long * x1 + short * x2, 20 * long / (x1 * x3)
        violation = _violation(volume - 0.1, stress - 100000, 80 * short / (x2 * x3) - 100000)
        return [volume, stress, violation]


class RE32(EngineeringProblem):
    """A welded beam (Ray and Liew, 2002)."""

    names = ("cost", "deflection", "violation")
    lower, upper = (0.125, 0.1, 0.1, 0.125), (5, 10, 10, 5)
    ideal = (0.0102055, 0.00043904, 0.0)
    nadir = (35.30962, 17561.6, 425063000.0)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3, x4 = x
        offset = (x1 + x3) ** 2 / 4
        radius = sqrt(x2**2 / 4 + offset)
        inertia = 2 * sqrt(2) * x1 * x2 * (x2**2 / 12 + offset)
        shear, torsion = 6000 / (sqrt(2) * x1 * x2), 6000 * (14 + x2 / 2) * radius / inertia
        violation = _violation(
            sqrt(shear**2 + torsion**2 + shear * torsion * x2 / radius) - 13600,
            504000 / (x3**2 * x4) - 30000,
            x1 - x4,
            6000 - 20065000 / 196 * x3 * x4**3 * (1 - sqrt(0.625) * x3 / 28),
        )
        cost = 1.10471 * x1**2 * x2 + 0.04811 * x3 * x4 * (14 + x2)
        return [cost, 2.1952 / (x3**3 * x4), violation]


class RE33(EngineeringProblem):
    """A disc brake (Ray and Liew, 2002)."""

    names = ("mass", "stopping time", "violation")
    lower, upper = (55, 75, 1000, 11), (80, 110, 3000, 20)
    ideal = (-0.721525, 1.139072, 0.0)
    nadir = (5.3067, 9.066811, 4323471000.0)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3, x4 = x
        squares, cubes = x2**2 - x1**2, x2**3 - x1**3
        violation = _violation(
            20 + x1 - x2,
            x3 / (3.14 * squares) - 0.4,
            0.00222 * x3 * cubes / squares**2 - 1,
            900 - 0.0266 * x3 * x4 * cubes / squares,
        )
        return [0.000049 * squares * (x4 - 1), 9820000 * squares / (x3 * x4 * cubes), violation]


class RE34(EngineeringProblem):
    """The front of a vehicle in a crash (Liao et al., 2008)."""

    names = ("mass", "acceleration", "intrusion")
    lower, upper = (1,) * 5, (3,) * 5
    ideal = (1661.708, 6.142801, 0.0394)
    nadir = (1695.2, 10.7454, 0.2639999)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3, x4, x5 = x
        mass = 1640.2823 + np.dot([2.3573285, 2.3220035, 4.5688768, 7.7213633, 4.4559504], x)
        acceleration = (
            6.5856
            + x1 * (1.15 - 0.1106 * x1 - 0.3695 * x4 + 0.0861 * x5)
            + x2 * (0.3628 * x4 - 1.0427)
            + x3 * (0.9738 - 0.3437 * x3)
            + x4 * (0.8364 + 0.1764 * x4)
        )
        intrusion = (
            -0.0551
            + x1 * (0.0181 - 0.0073 * x2)
            + x2 * (0.1024 - 0.0241 * x2 + 0.024 * x3 - 0.0118 * x4)
            + x3 * (0.0421 - 0.0204 * x4 - 0.008 * x5)
            + 0.0109 * x4**2
        )
        return [mass, acceleration, intrusion]


class RE37(EngineeringProblem):
    """A rocket injector (Vaidyanathan et al., 2003; Goel et al., 2007)."""

    names = ("face temperature", "combustion length", "tip temperature")
    lower, upper = (0,) * 4, (1,) * 4
    ideal = (0.008893414, 0.00488, -0.4315)
    nadir = (1.002, 1.097517, 1.093806)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3, x4 = x
        face = (
            0.692
            + x1 * (0.477 - 0.167 * x1 - 0.0129 * x2 - 0.0634 * x3 - 0.0521 * x4)
            + x2 * (-0.687 + 0.0796 * x2 - 0.0257 * x3 + 0.00156 * x4)
            + x3 * (-0.08 + 0.0877 * x3 + 0.00198 * x4)
            + x4 * (-0.065 + 0.0184 * x4)
        )
        length = (
            0.153
            + x1 * (-0.322 + 0.175 * x1 + 0.0185 * x2 - 0.251 * x3 + 0.0134 * x4)
            + x2 * (0.396 - 0.0701 * x2 + 0.179 * x3 + 0.0296 * x4)
            + x3 * (0.424 + 0.015 * x3 + 0.0752 * x4)
            + x4 * (0.0226 + 0.0192 * x4)
        )
        tip = (
            0.37
            + x1 * (-0.205 - 0.135 * x1 + 0.0141 * x2 + 0.208 * x3 + 0.353 * x4)
            + x2 * (0.0307 + 0.0998 * x2 - 0.0301 * x3)
            + x3 * (0.108 - 0.226 * x3 - 0.0497 * x4)
            + x4 * (1.019 - 0.423 * x4)
            + x1**2 * (0.202 * x2 - 0.281 * x3)
            - x2**2 * (0.342 * x1 + 0.245 * x3)
            + 0.281 * x2 * x3 * (x3 - x1)
            - 0.184 * x1 * x4**2
        )
        return [face, length, tip]


class RE41(EngineeringProblem):
    """A car hit from the side (Gu et al., 2001; Jain and Deb, 2014)."""

    names = ("weight", "force", "velocity", "violation")
    lower, upper = (0.5, 0.45, 0.5, 0.5, 0.875, 0.4, 0.4), (1.5, 1.35, 1.5, 1.5, 2.625, 1.2, 1.2)
    ideal = (15.57606, 3.58525, 10.61064, 0.0)
    nadir = (42.76801, 4.427249, 13.09136, 9.449269)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3, x4, x5, x6, x7 = x
        weight = 1.98 + np.dot([4.9, 6.67, 6.98, 4.01, 1.78, 0.00001, 2.73], x)
        force = 4.72 - 0.5 * x4 - 0.19 * x2 * x3
        pillar, door = (
            10.58 - x2 * (0.674 * x1 + 0.67275),
            16.45 - 0.489 * x3 * x7 - 0.843 * x5 * x6,
        )
        violation = _violation(
            0.16 - 0.3717 * x2 * x4 - 0.0092928 * x3,
            -0.059
            - 0.06486 * x1
            - x2 * (0.0159 * x1 + 0.019 * x7)
            + 0.0144 * x3 * x5
            + 0.0154464 * x6,
            -0.106
            - 0.0587118 * x1
            + x2 * (0.03099 * x6 - 0.018 * x2 - 0.018 * x7)
            + 0.030408 * x3
            + x5 * (0.00817 - 0.00364 * x6),
            0.42 + x2 * (0.227 * x2 - 0.61) - 0.031296 * x3 - 0.031872 * x7,
            -3.02 - 4.2 * x1 * x2 + 3.818 * x3 + 1.27296 * x6 - 2.68065 * x7,
            3.31728 - x2 * (5.057 * x1 + 3.795) + 2.95 * x3 - 3.4431 * x7,
            14.36 - 4.4505 * x1 - 9.9 * x2,
            force - 4,
            pillar - 9.9,
            door - 15.7,
        )
        return [weight, force, (pillar + door) / 2, violation]


class RE61(EngineeringProblem):
    """The drainage of storm water (Ray, Tai and Seow, 2001)."""

    names = ("drainage", "storage", "treatment", "flood damage", "flood loss", "violation")
    lower, upper = (0.01, 0.01, 0.01), (0.45, 0.1, 0.1)
    ideal = (63840.28, 30.0, 285346.9, 183750.0, 7.222222, 0.0)
    nadir = (76347.39, 1350.0, 2853469.0, 15725810.0, 346735.0, 93789.32)

    def _formulas(self, x: Matrix) -> list[Vector]:
        x1, x2, x3 = x
        p = x1 * x2
        violation = _violation(
            0.00139 / p + 4.94 * x3 - 1.08,
            0.000306 / p + 1.082 * x3 - 1.0986,
            12.307 / p + 49408.24 * x3 - 45948.98,
            2.098 / p + 8046.33 * x3 - 16696.71,
            2.138 / p + 7883.39 * x3 - 10705.04,
            0.417 * p + 1721.26 * x3 - 2136.54,
            0.164 / p + 631.13 * x3 - 604.48,
        )
        return [
            61704.67 + 106780.37 * (x2 + x3),
            3000 * x1,
            699747300 * x2 / 137.34**0.65,
            572250 * np.exp(2.74 - 39.75 * x2 + 9.9 * x3),
            34.75 / p + 123500 * x3 - 2000,
            violation,
        ]
