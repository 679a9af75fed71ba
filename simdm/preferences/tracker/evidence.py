"""Each kind of answer as evidence: how likely it is for each weight vector, norm and noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Protocol, Self

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.preferences.feedback import Classification, Feedback, choices_in
from simdm.preferences.tracker import kernels

_NEAR, _SPREAD = 64, 96  # how many solutions stand for a long front: near the point, and all over
_UNBOUNDED = 1e3


@dataclass
class Hypotheses:
    """Decision makers to weigh, and the front on which they would look for their optimum."""

    weights: Matrix
    norms: Vector
    noises: Matrix
    front: Matrix

    @cached_property
    def optima(self) -> Matrix:
        return kernels.optima(self.weights, self.norms, self.front)


class Evidence(Protocol):
    def likelihoods(self, of: Hypotheses) -> Matrix:
        """(norms, kinds of noise, points)"""

    def rescaled(self, factors: Vector, offsets: Vector) -> "Evidence":
        """The same, with each scaled objective s read as s * factor + offset."""


class OrderEvidence:
    """A choice, a ranking or "cannot tell"."""

    def __init__(self, options: Matrix, feedback: Feedback, noises: Matrix) -> None:
        self._given, self._choices = (options, feedback, noises), []
        for left, choice in list(choices_in(options, feedback)) or [(options, -1)]:
            distances = np.linalg.norm(left[:, None] - left, axis=2)
            apart = distances.sum() / (len(left) * (len(left) - 1) or 1)
            sharpness = 1 / (1 / noises[:, 0] + noises[:, 3] * apart)
            self._choices.append((noises, sharpness, sharpness.argsort(), left, choice))
        self.outcomes = math.prod(len(choice[3]) for choice in self._choices)
        """How many answers of its kind there could have been."""

    def likelihoods(self, of: Hypotheses) -> Matrix:
        each = (kernels.choice_chances(of.weights, of.norms, *one) for one in self._choices)
        return reduce(np.multiply, each)

    def rescaled(self, factors: Vector, offsets: Vector) -> "OrderEvidence":
        options, feedback, noises = self._given
        return OrderEvidence(options * factors + offsets, feedback, noises)


@dataclass(frozen=True)
class _AboutPoint:
    point: Vector

    def rescaled(self, factors: Vector, offsets: Vector) -> Self:
        return replace(self, point=self.point * factors + offsets)


@dataclass(frozen=True)
class PointEvidence(_AboutPoint):
    """A reference point."""

    scatter: Vector
    """For each kind of noise, how well it explains the point's distance from the front."""

    def likelihoods(self, of: Hypotheses) -> Matrix:
        densities = kernels.point_densities(of.optima, of.norms, of.noises, self.point)
        return densities * self.scatter[:, None]


@dataclass(frozen=True)
class ClassEvidence(_AboutPoint):
    """A classification of a solution."""

    classes: Classification

    def likelihoods(self, of: Hypotheses) -> Matrix:
        near, places = Classification.TOLERANCE, self.classes.signs().astype(int) + 1
        edges = np.array([-_UNBOUNDED, -near, near, _UNBOUNDED])
        low, high = self.point + edges[places], self.point + edges[places + 1]
        return kernels.class_chances(of.optima, of.noises, low, high)


def depth(point: Vector, front: Matrix) -> float:
    """How far a point must move along the diagonal to reach the front."""
    return float((front - point).max(axis=1).min())


def scatter(points: Sequence[Vector], front: Matrix, noises: Matrix) -> Vector:
    """The density of the last point's depth, around that of the others, for each kind of noise.

    Noise scatters points before and behind the front, and a change of mind moves them along it.
    """
    *earlier, last = (depth(point, front) for point in points)
    if not earlier:
        return np.ones(len(noises))
    share = 1.5 / front.shape[1] * (1 + 1 / len(earlier))
    variances = share * noises[:, 2] ** 2 + kernels.COARSENESS**2
    miss = last - math.fsum(earlier) / len(earlier)
    return 0.1 / np.sqrt(variances) / (1 + miss**2 / (5 * variances)) ** 3


def thinned(front: Matrix, point: Vector) -> Matrix:
    """Enough of a long front to place optima on."""
    if len(front) <= _NEAR + _SPREAD:
        return front
    nearest = np.argsort((front - point).max(axis=1), kind="stable")[:_NEAR]
    return front[np.union1d(nearest, np.arange(_SPREAD) * len(front) // _SPREAD)]
