"""One run of a solver: what it may ask, and the best that it has found."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from threading import Event
from typing import Any

import numpy as np
import scipy  # It loads scipy.optimize on first use, so predicting never pays for that.

from simdm.arrays import Vector
from simdm.brb.encoding import Encoding
from simdm.brb.losses import Loss
from simdm.errors import InputError

SLACK = 1e-6
"""How far a user's constraint may be missed."""


class Abandoned(Exception):
    """Another run failed, or the user interrupted."""


@dataclass
class SolverRun:
    """Remembers the best allowed point, so that nothing rests on how a solver ends."""

    encoding: Encoding
    loss: Loss
    constraints: Sequence[Any]
    rng: np.random.Generator
    abandon: Event
    best_value: float = math.inf
    best_point: Vector = field(default_factory=lambda: np.empty(0))
    evaluations: int = 0
    stopped: bool = False
    """Whether the user's callback has ended this run."""

    @property
    def bounds(self) -> Any:
        return scipy.optimize.Bounds(self.encoding.lower, self.encoding.upper, keep_feasible=True)

    def value(self, point: Vector) -> float:
        point = self.encoding.clip(point)
        return self._note(point, self.loss.value(point))

    def value_and_gradient(self, point: Vector) -> tuple[float, Vector]:
        point = self.encoding.clip(point)
        value, gradient = self.loss.value_and_gradient(point)
        return self._note(point, value), gradient

    def heeding(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        """SciPy swallows a callback's StopIteration, and our loops round SciPy must stop too."""

        @wraps(callback)  # SciPy chooses the arguments by the signature.
        def watched(*arguments: Any, **named: Any) -> Any:
            try:
                return callback(*arguments, **named)
            except StopIteration:
                self.stopped = True
                raise

        return watched

    def allows(self, point: Vector) -> bool:
        return all(
            np.all((rule.lb - SLACK <= (level := rule.fun(point))) & (level <= rule.ub + SLACK))
            for rule in self.constraints
        )

    def _note(self, point: Vector, value: float) -> float:
        if self.abandon.is_set():
            raise Abandoned
        self.evaluations += 1
        if value < self.best_value and self.allows(point):
            self.best_point, self.best_value = point, value
        return value


def constraint_on(encoding: Encoding, given: Any) -> Any:
    """Move a SciPy constraint on `Parameters.flat` to the coordinates of the box."""
    match given:
        case scipy.optimize.LinearConstraint():
            function, args, low, high = given.A.dot, (), given.lb, given.ub
        case scipy.optimize.NonlinearConstraint():
            function, args, low, high = given.fun, (), given.lb, given.ub
        case {"type": "eq" | "ineq" as kind, "fun": function}:
            args, low, high = given.get("args", ()), 0.0, 0.0 if kind == "eq" else math.inf
        case _:
            raise InputError(
                'constraints: expected {"type": "eq" or "ineq", "fun": ...}, a LinearConstraint '
                f"or a NonlinearConstraint, but found {given!r}."
            )

    def level(point: Vector) -> Any:
        return function(encoding.decode(encoding.clip(point)).parameters.flat, *args)

    return scipy.optimize.NonlinearConstraint(level, np.asarray(low), np.asarray(high))
