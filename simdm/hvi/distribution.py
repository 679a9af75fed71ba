"""Hypervolume improvement as a random variable, with the methods of a scipy.stats distribution."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simdm.arrays import Indices, Matrix, Vector
from simdm.errors import InputError
from simdm.hvi import sampled
from simdm.hvi.arcs import ABOVE, BELOW, DENSITY, log_masses, staircase
from simdm.hvi.arguments import as_array, checked
from simdm.hvi.boxes import Boxes
from simdm.hvi.line import log_mass_on_line

SETS, DRAWS = 16, 2048
"""With three or more objectives: the number of scrambled Sobol sets, and the points in each."""

_ACCURACY = 28.0  # Quadrature aims at a relative error of exp(-28).
_UNREACHABLE = 1e150  # A larger improvement would overflow.
_TABLE_SIZE = 1_000_000  # Numbers held at once.


class HVIDistribution:
    """The law of HVI(Y) = HV(front + {Y}) - HV(front), for minimised Gaussian objectives Y.

    `front` is (points, objectives); dominated and repeated points, and those outside the box of
    `ref`, are ignored. `mean` and `std` are (objectives,), or (..., objectives) for a batch of
    candidates, against which the argument of each method is broadcast. `corr` is a number, one
    number per candidate, or a correlation matrix.

    With two objectives every value is exact, to about 1e-10 in its logarithm, in the tails too.
    With more, values are quasi-Monte Carlo estimates whose standard error is `error`.
    HVI has an atom of mass `cdf(0)` at 0, and `pdf` is the density of the rest.
    """

    def __init__(
        self, front: ArrayLike, ref: ArrayLike, mean: ArrayLike, std: ArrayLike, corr: ArrayLike = 0
    ) -> None:
        self._front, self._ref, self._mean, self._std, self._corr, self._rows = checked(
            front, ref, mean, std, corr
        )
        self._exact = len(self._ref) == 2
        if not self._exact:
            # Integrate exactly along an objective that is uncertain for as many as possible.
            first = np.argmax((self._std > 0).sum(axis=0))
            order = np.roll(np.arange(len(self._ref)), -first)
            self._front, self._ref = self._front[:, order], self._ref[order]
            self._mean, self._std = self._mean[:, order], self._std[:, order]
            self._corr = self._corr[:, order][:, :, order]

    def sf(self, eps: ArrayLike) -> Any:
        """P(HVI > eps)."""
        return np.exp(self.logsf(eps))

    def logsf(self, eps: ArrayLike) -> Any:
        """log P(HVI > eps), which stays finite where the probability underflows."""
        return self._at(eps, ABOVE)

    def cdf(self, eps: ArrayLike) -> Any:
        """P(HVI <= eps)."""
        return np.exp(self.logcdf(eps))

    def logcdf(self, eps: ArrayLike) -> Any:
        return self._at(eps, BELOW)

    def pdf(self, eps: ArrayLike) -> Any:
        """The density at eps > 0, and 0 elsewhere."""
        return np.exp(self.logpdf(eps))

    def logpdf(self, eps: ArrayLike) -> Any:
        return self._at(eps, DENSITY)

    def ppf(self, q: ArrayLike) -> Any:
        """The least eps >= 0 with cdf(eps) >= q."""
        q = as_array("q", q)
        return self._quantiles(q, 1 - q)

    def isf(self, q: ArrayLike) -> Any:
        """The least eps >= 0 with sf(eps) <= q."""
        q = as_array("q", q)
        return self._quantiles(1 - q, q)

    def median(self) -> Any:
        return self.ppf(0.5)

    def interval(self, confidence: ArrayLike) -> tuple[Any, Any]:
        """The ends that leave equal probability in each tail, but for the atom at 0."""
        tail = (1 - as_array("confidence", confidence)) / 2
        if ((tail < 0) | (tail > 0.5)).any():
            raise InputError(f"confidence: expected a share from 0 to 1, not {confidence!r}.")
        return self.ppf(tail), self.isf(tail)

    def mean(self) -> Any:
        """Expected hypervolume improvement: exact, but for three or more correlated objectives."""
        means = np.empty(len(self._mean))
        for rows in self._pieces(len(means)):
            means[rows] = self._boxes.expected_improvement(self._mean[rows], self._std[rows])
        uncertain = self._std > 0
        coupled = np.triu(self._corr, 1) * uncertain[:, :, None] * uncertain[:, None, :]
        for row in np.flatnonzero(coupled.any(axis=(1, 2))).tolist():
            means[row] = self._area_under_sf(row) if self._exact else self._sampled_mean(row)
        return means[self._rows]

    def error(self, eps: ArrayLike) -> Any:
        """The standard error of `sf(eps)` and `cdf(eps)`: 0 with two objectives."""
        rows, levels, shape = self._paired("eps", eps)
        errors = np.zeros(len(rows))
        if not self._exact:
            for k in np.flatnonzero(levels >= 0):
                estimates = np.exp(self._log_sets(rows[k], levels[k], ABOVE))
                errors[k] = estimates.std(ddof=1) / np.sqrt(SETS)
        return errors.reshape(shape)[()]

    @cached_property
    def _steps(self) -> Matrix:
        return staircase(self._front, self._ref)

    @cached_property
    def _boxes(self) -> Boxes:
        return Boxes.under(self._front, self._ref)

    def _pieces(self, count: int) -> list[slice]:
        size = _TABLE_SIZE // self._boxes.levels.size + 1
        return [slice(start, start + size) for start in range(0, count, size)]

    def _paired(self, name: str, given: ArrayLike) -> tuple[Indices, Vector, tuple[int, ...]]:
        """Each value with its candidate, flattened, and the shape of the result."""
        values = as_array(name, given)
        try:
            shape = np.broadcast(self._rows, values).shape
        except ValueError:
            raise InputError(
                f"{name}: shape {values.shape} does not fit candidates of shape {self._rows.shape}."
                f" For every value with every candidate, pass {name}[:, None]."
            ) from None
        return np.full(shape, self._rows).ravel(), np.full(shape, values).ravel(), shape

    def _at(self, eps: ArrayLike, side: int) -> Any:
        rows, levels, shape = self._paired("eps", eps)
        inside = (levels > 0 if side == DENSITY else levels >= 0) & (levels < np.inf)
        if inside.all():
            return self._logs(rows, levels, side).reshape(shape)[()]
        logs = np.where(np.sign(levels) * side < 0, 0.0, -np.inf)
        logs[np.isnan(levels)] = np.nan
        logs[inside] = self._logs(rows[inside], levels[inside], side)
        return logs.reshape(shape)[()]

    def _logs(self, rows: Indices, eps: Vector, side: int) -> Vector:
        eps = np.minimum(eps, _UNREACHABLE)
        if self._exact:
            mean, std, rho = self._mean[rows], self._std[rows], self._corr[rows, 0, 1]
            logs = log_masses(self._steps, mean, std, rho, eps, side, _ACCURACY)
            for k in np.isnan(logs).nonzero()[0]:
                logs[k] = log_mass_on_line(self._steps, mean[k], std[k], rho[k], eps[k], side)
        else:
            sets = [self._log_sets(row, level, side) for row, level in zip(rows, eps, strict=True)]
            logs = sampled.log_mean(np.reshape(sets, (-1, SETS)))
        return logs if side == DENSITY else np.minimum(logs, 0.0)

    def _draws(self, row: int) -> tuple[Matrix, float]:
        loadings, residual = sampled.conditioned(self._corr[row])
        z = sampled.normal_draws(len(self._ref) - 1, DRAWS, SETS)
        return self._mean[row] + self._std[row] * (z @ loadings.T), self._std[row, 0] * residual

    def _log_sets(self, row: int, eps: float, side: int) -> Vector:
        centres, spread = self._draws(row)
        if side == DENSITY and spread == 0:
            raise InputError(
                "pdf: with three or more objectives, the Gaussian must not be singular."
            )
        logs = sampled.log_masses_given(self._boxes, centres, spread, eps, side)
        return sampled.log_mean(logs.reshape(SETS, DRAWS))

    def _sampled_mean(self, row: int) -> float:
        centres, spread = self._draws(row)
        pieces = self._pieces(len(centres))
        total = sum(sampled.means_given(self._boxes, centres[p], spread).sum() for p in pieces)
        return total / len(centres)

    def _area_under_sf(self, row: int) -> float:
        from scipy.integrate import quad

        def logsf(eps: float) -> float:
            return self._logs(np.array([row]), np.array([eps]), ABOVE)[0]

        # Cuts at quantiles show the quadrature where the function falls, at any scale.
        shares = np.log([1 - 1e-9, 0.999, 0.5, 1e-3, 1e-14])
        peak = logsf(0.0)
        if np.exp(peak) == 0:
            return 0.0
        *cuts, end = self._least(np.full(len(shares), row), peak + shares, ABOVE)
        area, *_ = quad(
            lambda eps: np.exp(logsf(eps) - peak),
            *(0, end),
            points=cuts,
            epsabs=0,
            epsrel=1e-10,
            limit=200,
            full_output=True,
        )
        return area * np.exp(peak)

    def _quantiles(self, below: Vector, above: Vector) -> Any:
        """Solve on the side whose probability is the smaller, and so the more precise."""
        rows, below, shape = self._paired("q", below)
        above = np.full(shape, above).ravel()
        found = np.where(above == 0, np.inf, np.where(below == 0, 0.0, np.nan))
        for side, share, other in ((BELOW, below, above), (ABOVE, above, below)):
            chosen = (share > 0) & (share <= other) & np.isnan(found)
            if chosen.any():
                found[chosen] = self._least(rows[chosen], np.log(share[chosen]), side)
        return found.reshape(shape)[()]

    def _least(self, rows: Indices, target: Vector, side: int) -> Vector:
        """Bisect the bit patterns of the floats: they are in order, and need no bracket."""
        low, high = np.full(len(rows), -1), np.full(len(rows), _UNREACHABLE).view(np.int64)
        while (high - low > 1).any():
            middle = high - (high - low) // 2
            reached = side * self._logs(rows, middle.view(float), side) <= side * target
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return high.view(float)
