"""What training minimises, as a function of a point in the box."""

import math
import reprlib
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.brb.encoding import Encoding
from simdm.brb.inference import Inference, batches
from simdm.brb.rule_base import RuleBase
from simdm.errors import InputError

NEIGHBOURS = 4
"""For each attribute: how many of the nearest samples count as neighbours."""
STIFFNESS = (0.05, 2.7, 0.3, 0.3)
"""The pull back to the start on beliefs, rule weights, attribute weights and gaps."""
STEP = 1e-7
FORBIDDEN = 1e10
"""Stands in for an infinite or undefined loss, which would derail a line search."""


class Loss(Protocol):
    def value(self, point: Vector) -> float:
        """What solvers see: free of the data's units."""

    def value_and_gradient(self, point: Vector) -> tuple[float, Vector]: ...

    def plain(self, rules: RuleBase) -> float:
        """The loss as the user knows it."""

    def improves(self, rules: RuleBase, value: float) -> bool:
        """Whether these rules, of this value, have a lower plain loss than those we began with."""


class SquaredError:
    """log E + r min(1, p / n) log E' + r / n sum_j c_j (z_j - z0_j)^2, for n samples.

    E is the squared error. E' is that on the straight lines between neighbouring samples (mixup:
    Zhang, Cisse, Dauphin and Lopez-Paz, 2018), which keeps the p parameters z from bending the
    output where there are no data. Both guards fade as n grows, and r = 0 turns them off.
    """

    def __init__(
        self,
        encoding: Encoding,
        utilities: Vector,
        samples: tuple[Matrix, Matrix],
        emphasis: Vector,
        regularization: float,
        rng: np.random.Generator,
    ) -> None:
        self.encoding, self.utilities, self.emphasis = encoding, utilities, emphasis
        self.samples = samples
        count, parameters = len(samples[0]), len(encoding.start)
        self.stiffness = regularization / count * encoding.spread(*STIFFNESS)
        self.terms = [(1.0, *samples)]
        if regularization and parameters and count > 1:
            between = _between_neighbours(*samples, 2 * min(count, parameters), rng)
            self.terms.append((regularization * min(1, parameters / count), *between))
        # Keeps the log finite at a perfect fit.
        self.floor = (1e-9 * np.ptp(utilities) * emphasis.min()) ** 2 or 1.0

    def plain(self, rules: RuleBase) -> float:
        errors = sum(float(np.vdot(miss, miss)) for _, miss in self._misses(rules, *self.samples))
        return errors / self.samples[1].size

    def improves(self, rules: RuleBase, value: float) -> bool:
        return self.plain(rules) < self.plain(self.encoding.rules)

    def value(self, point: Vector) -> float:
        rules, moved = self.encoding.decode(point), point - self.encoding.start
        value = float(self.stiffness * moved @ moved)
        for weight, X, y in self.terms:
            error = sum(np.vdot(miss, miss) for _, miss in self._misses(rules, X, y))
            value += weight * math.log(error + self.floor)
        return value

    def value_and_gradient(self, point: Vector) -> tuple[float, Vector]:
        rules, moved = self.encoding.decode(point), point - self.encoding.start
        value = float(self.stiffness * moved @ moved)
        gradient = np.zeros(self.encoding.flat_size)
        for weight, X, y in self.terms:
            error, slope = self.floor, np.zeros(len(gradient))
            for inference, miss in self._misses(rules, X, y):
                error += np.vdot(miss, miss)
                slope += inference.gradient(miss * self.emphasis)
            value += weight * math.log(error)
            gradient += 2 * weight / error * slope
        return value, self.encoding.pull_back(point, gradient) + 2 * self.stiffness * moved

    def _misses(self, rules: RuleBase, X: Matrix, y: Matrix) -> Iterator[tuple[Inference, Matrix]]:
        for rows in batches(rules, len(X)):
            inference = Inference(rules, self.utilities, X[rows])
            yield inference, (inference.outputs - y[rows]) * self.emphasis


class CustomLoss:
    """A user's loss, in units of its starting value, with gradients by finite differences."""

    def __init__(self, encoding: Encoding, measure: Callable[[RuleBase], Any]) -> None:
        self.encoding, self._measure = encoding, measure
        start = self.plain(encoding.rules)
        if not math.isfinite(start):
            raise InputError(f"loss_fn: expected a finite number before training, found {start}.")
        self.unit = abs(start) or 1.0
        self._start = start / self.unit

    def improves(self, rules: RuleBase, value: float) -> bool:
        # The user's function may be what just failed, so it is not called again.
        return value < self._start

    def plain(self, rules: RuleBase) -> float:
        loss = np.asarray(returned := self._measure(rules))
        if loss.size != 1 or loss.dtype.kind not in "fiub":
            raise InputError(
                f"loss_fn: expected one number, but it returned {reprlib.repr(returned)}."
            )
        return float(loss.item())

    def value(self, point: Vector) -> float:
        value = self.plain(self.encoding.decode(point)) / self.unit
        return value if math.isfinite(value) else FORBIDDEN

    def value_and_gradient(self, point: Vector) -> tuple[float, Vector]:
        from scipy.optimize import approx_fprime

        steps = np.where(point + STEP > self.encoding.upper, -STEP, STEP)
        return self.value(point), approx_fprime(point, self.value, steps).ravel()


def _between_neighbours(
    X: Matrix, y: Matrix, count: int, rng: np.random.Generator
) -> tuple[Matrix, Matrix]:
    from scipy.spatial import KDTree

    spans = np.ptp(X, axis=0)
    scaled = X / np.where(spans > 0, spans, 1)
    here = rng.permutation(2 * len(X))[:count] % len(X)
    ranks = min(NEIGHBOURS * X.shape[1] + 1, len(X))
    _, nearest = KDTree(scaled).query(scaled[here], ranks)
    there = nearest[np.arange(count), rng.integers(1, ranks, count)]
    along = rng.uniform(0.2, 0.8, (count, 1))
    return X[here] + along * (X[there] - X[here]), y[here] + along * (y[there] - y[here])
