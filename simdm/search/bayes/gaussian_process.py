"""Gaussian process regression with a Matérn 5/2 kernel and a length scale per variable.

The formulas are those of Rasmussen and Williams (2006), chapters 2, 4 and 5. The constant mean and
the signal variance have closed forms, which leaves the length scales and the noise to be fitted.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag, lapack
from scipy.optimize import minimize

from simdm.arrays import Matrix, Vector

Pullback = Callable[[Matrix, Matrix], Matrix]
"""From a score's slopes in the mean and the deviation, its gradient at each point."""

_LENGTHS, _NOISE = np.log([0.02, 1000.0]), np.log([1e-9, 1.0])
_FIRST_NOISES = np.log([1e-6, 1e-2])  # A descent from little noise seldom finds that there is much.
_PRIOR_WIDTH = 1.0  # of a log length scale
_REFIT, _RESTART = 1.08, 1.4  # growth of the data between fits, and between fits from scratch
_ITERATIONS = 25


@dataclass(frozen=True)
class GaussianProcess:
    """The posterior of one function on the unit cube."""

    lengths: Vector
    noise: float
    """The noise variance, as a share of the signal's."""
    level: float
    """The mean far from any point."""
    amplitude: float
    """The deviation far from any point."""
    inputs: Matrix
    """The observed points, centred and in units of the length scales."""
    whitener: Matrix
    """The inverse of the Cholesky factor of their correlations."""
    whitened: Vector
    """whitener @ (values - level)."""
    views: Matrix
    """(views, points): 1 for each point that a view has seen. Most processes have one view."""

    @classmethod
    def posterior(cls, points: Matrix, values: Vector, parameters: Vector) -> "GaussianProcess":
        """`parameters` holds the logarithms of the length scales, then that of the noise."""
        lengths, noise = np.exp(parameters[:-1]), np.exp(parameters[-1])
        inputs = (points - 0.5) / lengths
        whitener = _inverse_factor(_matern(inputs, inputs)[0], noise)
        constant, whitened = whitener.sum(axis=1), whitener @ values
        level = constant @ whitened / (constant @ constant)
        whitened -= level * constant
        ones = np.ones((1, len(values)))
        amplitude = max(np.sqrt(np.mean(whitened**2)), 1e-6 * (np.ptp(values) or 1))
        return cls(lengths, noise, level, amplitude, inputs, whitener, whitened, ones)

    def predict(self, points: Matrix) -> tuple[Matrix, Matrix, Pullback]:
        """(points, views): the mean and deviation of the function itself, without noise."""
        inputs = (points - 0.5) / self.lengths
        correlation, decay = _matern(inputs, self.inputs)
        projected, known = correlation @ self.whitener.T, self.views * self.whitened
        left = np.maximum(1 - projected**2 @ self.views.T, 1e-14)
        std = self.amplitude * np.sqrt(left)

        def pullback(by_mean: Matrix, by_std: Matrix) -> Matrix:
            slopes = by_mean @ known - (by_std * std / left) @ self.views * projected
            pull = slopes @ self.whitener * decay
            return (pull @ self.inputs - pull.sum(axis=1)[:, None] * inputs) / self.lengths

        return self.level + projected @ known.T, std, pullback

    def given(self, points: Matrix, values: Vector) -> "GaussianProcess":
        """The posterior after these observations too, in O(n^2) each."""
        both = self.supposing([(points, values)])
        return replace(both, views=both.views[1:])

    def supposing(self, cases: list[tuple[Matrix, Vector]]) -> "GaussianProcess":
        """This posterior as the first view, then one view for each case of points and values.

        The views share the work on the points that they have in common.
        """
        inputs, projected, whiteners = zip(*(self._joint(case[0]) for case in cases), strict=True)
        own, explained = block_diag(*whiteners), np.vstack(projected)
        surprise = np.hstack([case[1] for case in cases]) - self.level - explained @ self.whitened
        rows = [-own @ explained @ self.whitener, own]
        views = block_diag(self.views, *(np.ones(len(case[1])) for case in cases))
        views[:, : len(self.inputs)] = 1
        return replace(
            self,
            inputs=np.vstack([self.inputs, *inputs]),
            whitener=np.block([[self.whitener, np.zeros(explained.T.shape)], rows]),
            whitened=np.append(self.whitened, own @ surprise),
            views=views,
        )

    def draw(self, points: Matrix, count: int, rng: np.random.Generator) -> Matrix:
        """(count, points): joint samples of what would be observed."""
        _, projected, whitener = self._joint(points)
        deviations = lapack.dtrtrs(whitener, rng.standard_normal((len(points), count)), lower=1)[0]
        return self.level + projected @ self.whitened + self.amplitude * deviations.T

    def _joint(self, points: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        inputs = (points - 0.5) / self.lengths
        projected = _matern(inputs, self.inputs)[0] @ self.whitener.T
        left = _matern(inputs, inputs)[0] - projected @ projected.T
        return inputs, projected, _inverse_factor(left, self.noise)


class Fitter:
    """Fits one function as its data grow. A few more points hardly move the parameters."""

    def __init__(self, variables: int) -> None:
        # Distances grow with the root of the dimension, and so do the likely length scales.
        self._prior = np.full(variables, np.log(0.5 * np.sqrt(variables)))
        self._fresh = [np.append(self._prior, noise) for noise in _FIRST_NOISES]
        self._parameters = self._fresh[0]
        self._fitted_at = self._restarted_at = 0

    def fit(self, points: Matrix, values: Vector) -> GaussianProcess:
        if len(values) >= _REFIT * self._fitted_at and np.ptp(values) > 0:
            starts = [self._parameters] if self._fitted_at else []
            if len(values) >= _RESTART * self._restarted_at:
                starts, self._restarted_at = starts + self._fresh, len(values)
            standard = (values - values.mean()) / values.std()
            fits = [self._descend(start, points, standard) for start in starts]
            self._parameters, self._fitted_at = min(fits, key=lambda fit: fit[0])[1], len(values)
        return GaussianProcess.posterior(points, values, self._parameters)

    def _descend(self, start: Vector, points: Matrix, values: Vector) -> tuple[float, Vector]:
        found = minimize(
            negative_log_posterior,
            start,
            (points, values, self._prior),
            "L-BFGS-B",
            jac=True,
            bounds=[_LENGTHS] * points.shape[1] + [_NOISE],
            options={"maxiter": _ITERATIONS, "maxfun": 2 * _ITERATIONS, "ftol": 1e-4},
        )
        return found.fun, found.x


def negative_log_posterior(
    parameters: Vector, points: Matrix, values: Vector, prior: Vector
) -> tuple[float, Vector]:
    """Minus the log posterior of the parameters, up to a constant, and its gradient."""
    process = GaussianProcess.posterior(points, values, parameters)
    inputs, whitener = process.inputs, process.whitener
    weights = process.whitened @ whitener / process.amplitude
    slope = whitener.T @ whitener - np.outer(weights, weights)
    pull = slope * _matern(inputs, inputs)[1]
    by_length = pull.sum(axis=1) @ inputs**2 - np.einsum("ij,ij->j", pull @ inputs, inputs)
    offset = (parameters[:-1] - prior) / _PRIOR_WIDTH
    value = len(values) * np.log(process.amplitude) - np.log(whitener.diagonal()).sum()
    gradient = np.append(by_length + offset / _PRIOR_WIDTH, process.noise * np.trace(slope) / 2)
    return value + offset @ offset / 2, gradient


def _matern(first: Matrix, second: Matrix) -> tuple[Matrix, Matrix]:
    """k = (1 + s + s^2 / 3) exp(-s) with s = sqrt(5) r, and -k'(r) / r. In place, for speed."""
    square = first @ (-10 * second.T)
    square += 5 * np.einsum("ij,ij->i", first, first)[:, None]
    square += 5 * np.einsum("ij,ij->i", second, second)
    linear = np.sqrt(np.abs(square))
    fall = np.exp(-linear)
    linear += 1
    linear *= fall
    square *= fall
    square /= 3
    square += linear
    linear *= 5 / 3
    return square, linear


def _inverse_factor(correlation: Matrix, noise: float) -> Matrix:
    """The inverse Cholesky factor with noise added: more of it, if rounding leaves no factor."""
    for added in noise * 10.0 ** np.arange(11):
        noisy = correlation.copy()
        noisy.flat[:: len(noisy) + 1] += added
        factor, failed = lapack.dpotrf(noisy.T, lower=1, overwrite_a=1)
        if not failed:
            break
    return lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
