"""How an artificial decision maker values a solution."""

import math
from dataclasses import dataclass
from typing import Annotated, Protocol

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.configuration.parts import Family
from simdm.configuration.settings import Imported, SettingError
from simdm.preferences.norms import Norm, l_norms


class Value(Protocol):
    """Built with `objectives`, their number. Drift acts on it through the weights."""

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        """U of each row, where 0 is an objective's ideal and 1 its nadir.

        Less is better. Regret is a ratio of costs, so the ideal should cost 0.
        """


VALUES: Family[Value] = Family(
    "value function",
    {
        "norm": "simdm.agents.values:LNorm",
        "reference": "simdm.agents.values:ReferencePoint",
        "piecewise": "simdm.agents.values:Piecewise",
        "function": "simdm.agents.values:OwnValue",
        "rules": "simdm.agents.rule_values:RuleValue",
    },
    default="norm",
    methods=("cost",),
    supplies=("objectives",),
)


def check_length(key: str, found: int, objectives: int, things: str = "weights") -> None:
    if found != objectives:
        cause = f"found {found} {things}, but the problem has {objectives} objectives."
        raise SettingError.at(key, f"{cause} Give one per objective.")


@dataclass
class LNorm:
    """U = (sum of (w s)^p)^(1/p)."""

    norm: Norm = math.inf
    """p, or "chebyshev" (the largest term), "euclidean" or "linear"."""

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        return l_norms(weights[None], np.ascontiguousarray(scaled), self.norm)[0]

    def favourite_on_ball(self, weights: Vector, curvature: float) -> Vector:
        """The best point of the front sum(s^r) = 1, by Hölder's inequality.

        It lies along w^(-p / (p - r)), and where p <= r at the corner of the least weight.
        """
        least, slack = weights.min(), 1 - curvature / self.norm
        if least == 0 or slack <= 0:
            return np.eye(len(weights))[weights.argmin()]
        direction = (least / weights) ** (1 / slack)
        return direction / np.linalg.norm(direction, curvature)


@dataclass
class ReferencePoint:
    """U = max of w (s - r) + max of w r: Wierzbicki's achievement function, kept above 0."""

    objectives: int
    point: list[float] | None = None
    """The aspiration r for each scaled objective; by default 0.3."""

    def __post_init__(self) -> None:
        self.point = self.point or [0.3] * self.objectives
        check_length("point", len(self.point), self.objectives, "values")

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        point = np.array(self.point)
        return (weights * (scaled - point)).max(axis=1) + (weights * point).max()


@dataclass
class Piecewise:
    """U = sum of w u(s), each u piecewise linear, and with slope 1 beyond the nadir."""

    objectives: int
    curves: list[Annotated[list[float], Field(min_length=2)]] | None = None
    """Each objective's u at equal steps from its ideal to its nadir; by default an S-shape."""

    def __post_init__(self) -> None:
        self.curves = self.curves or [[0.0, 0.05, 0.2, 0.85, 1.0]] * self.objectives
        check_length("curves", len(self.curves), self.objectives, "curves")
        if any(curve != sorted(curve) or curve[0] < 0 for curve in self.curves):
            raise SettingError.at("curves", "each must rise from 0 or more, as it is a cost.")

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        parts = [
            np.interp(column, np.linspace(0, 1, len(curve)), curve)
            for column, curve in zip(scaled.T, self.curves or [], strict=True)
        ]
        return (weights * (np.transpose(parts) + np.maximum(scaled - 1, 0))).sum(axis=1)


@dataclass
class OwnValue:
    """A function of the user's own."""

    function: Imported
    """The "module:name" of a function(scaled, weights) that gives a cost per row."""

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        return self.function.target(scaled, weights)
