"""The JAX backend: JAX differentiates the loss, and our reverse pass does the inference."""

import math
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.brb import extras
from simdm.brb.encoding import Encoding
from simdm.brb.inference import Inference, batches, outputs_of, samples_for
from simdm.brb.losses import FORBIDDEN, CustomLoss, Loss, SquaredError
from simdm.brb.rule_base import RuleBase

Predict = Callable[[Matrix], Any]


class JaxLoss:
    """A loss whose gradient comes from a JAX formula of the point and of the predictions there.

    The inference enters as one operation with a custom derivative, so it is not written twice.
    """

    def __init__(
        self,
        loss: Loss,
        encoding: Encoding,
        utilities: Vector,
        formula: Callable[[Any, Predict], Any],
    ) -> None:
        self.value, self.plain, self.improves = loss.value, loss.plain, loss.improves
        self._encoding, self._utilities = encoding, utilities
        self._jax = jax = extras.load("jax", "jax")
        traced = jax.value_and_grad(lambda z: formula(z, lambda X: self._predict(z, X)))
        with jax.enable_x64(True):
            self._compiled = jax.jit(traced).lower(encoding.start).compile()

    def value_and_gradient(self, point: Vector) -> tuple[float, Vector]:
        with self._jax.enable_x64(True):
            value, gradient = self._compiled(point)
        if not math.isfinite(value):
            return FORBIDDEN, np.zeros(len(point))
        return float(value), np.array(gradient)

    def _predict(self, point: Any, X: Matrix) -> Any:
        encoding, utilities = self._encoding, self._utilities

        def forward(z: Vector) -> Matrix:
            return outputs_of(encoding.decode(z), utilities, X)[0]

        def backward(z: Vector, slopes: Matrix) -> Vector:
            rules = encoding.decode(z)
            parts = batches(rules, len(X))
            total = sum(Inference(rules, utilities, X[s]).gradient(slopes[s]) for s in parts)
            return encoding.pull_back(z, np.asarray(total))

        shape = (len(X), encoding.rules.n_outputs)
        predict = self._jax.custom_vjp(lambda z: self._call(forward, shape, z))
        predict.defvjp(
            lambda z: (predict(z), z),
            lambda z, slopes: (self._call(backward, z.shape, z, slopes),),
        )
        return predict(point)

    def _call(self, function: Callable[..., Vector], shape: tuple[int, ...], *arrays: Any) -> Any:
        """Call NumPy code from compiled JAX code.

        Doubles cross as pairs of 32-bit words: a callback may run in a thread of JAX's own, which
        would round them unless we turned on 64 bits for the user's whole program.
        """
        jax, recast = self._jax, self._jax.lax.bitcast_convert_type

        def on_words(*words: Any) -> Any:
            doubles = [np.array(each).view(np.float64)[..., 0] for each in words]
            return function(*doubles)[..., None].view(np.uint32)

        result = jax.ShapeDtypeStruct((*shape, 2), np.uint32)
        words = jax.pure_callback(on_words, result, *(recast(a, np.uint32) for a in arrays))
        return recast(words, np.float64)


def differentiate_error(loss: SquaredError) -> Loss:
    log = extras.load("jax", "jax").numpy.log

    def formula(point: Any, predict: Predict) -> Any:
        value = (loss.stiffness * (point - loss.encoding.start) ** 2).sum()
        for weight, X, y in loss.terms:
            value += weight * log((((predict(X) - y) * loss.emphasis) ** 2).sum() + loss.floor)
        return value

    return JaxLoss(loss, loss.encoding, loss.utilities, formula)


def differentiate_custom(loss: CustomLoss, utilities: Vector, loss_fn: Callable[..., Any]) -> Loss:
    """Exact gradients if the loss is JAX code on `predict_values` alone; else the loss as it is."""
    rules: RuleBase = loss.encoding.rules
    calls = []

    def formula(_point: Any, predict: Predict) -> Any:
        def predict_values(X: Any) -> Any:
            calls.append(X)
            outputs = predict(samples_for(rules, X))
            return outputs[:, 0] if rules.n_outputs == 1 else outputs

        return loss_fn(SimpleNamespace(predict_values=predict_values)) / loss.unit

    # The loss has already run on the real model, so these can only mean that JAX cannot trace it.
    with suppress(TypeError, AttributeError, IndexError, ValueError):
        traced = JaxLoss(loss, loss.encoding, utilities, formula)
        if calls:
            return traced
    return loss
