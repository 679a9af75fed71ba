"""Tests and intervals for a mixed logit, which take people as the independent units."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special
from scipy.linalg import block_diag, null_space

from simdm.arrays import Mask, Matrix, Vector
from simdm.surveys.mixed_logit import Fit, evidence

LEVEL = 0.05
POWER = 0.8
_DRAWS = 4_000
_PEOPLE_PER_TERM = 3  # With fewer, the scores' own scatter is too rough, and the model's is used.


class TasteTest(NamedTuple):
    p: float
    degrees: int
    precision: Matrix
    """Of a shift of tastes. A shift in proportion to the tastes has none."""


def taste_test(fit: Fit, codes: Matrix) -> TasteTest:
    """Rao's score test that tastes do not shift with `codes`, other than all in proportion.

    A shift in proportion is one of consistency (Swait and Louviere, 1993), and so a nuisance. The
    scores are freed of all nuisances (Neyman's C(alpha)), and judged by Hotelling's T squared.
    """
    wider = fit.shifting(taste=codes)
    found, mean, shifts = evidence(wider), fit.tastes[0], codes.shape[1]
    eye = np.eye(len(wider.parameters))
    added = np.arange(fit.tastes.size, wider.tastes.size)
    across = block_diag(*[null_space(mean[None])] * shifts)
    along = block_diag(*[mean[:, None] / (np.linalg.norm(mean) or 1)] * shifts)
    tested = eye[:, added] @ across
    nuisance = np.hstack([np.delete(eye, added, axis=1), eye[:, added] @ along])
    information = found.information[:-1, :-1] + wider.prior_precision()
    overlap = np.linalg.solve(
        nuisance.T @ information @ nuisance, nuisance.T @ information @ tested
    )
    efficient = tested - nuisance @ overlap
    own, sensitivity = found.scores[:, :-1] @ efficient, efficient.T @ information @ efficient
    total = own.sum(axis=0) - wider.parameters @ wider.prior_precision() @ efficient
    people, degrees = own.shape
    if people >= _PEOPLE_PER_TERM * degrees + 10:
        variance = people * np.atleast_2d(np.cov(own.T)) + 1e-4 * sensitivity
        squared = total @ np.linalg.solve(variance, total)
        ratio = squared * (people - degrees) / (people - 1) / degrees
        p = special.fdtrc(degrees, people - degrees, ratio)
    else:
        variance = sensitivity
        p = special.chdtrc(degrees, total @ np.linalg.solve(variance, total))
    precision = across @ sensitivity @ np.linalg.solve(variance, sensitivity) @ across.T
    return TasteTest(float(p), degrees, precision)


def needed_evidence(degrees: int) -> float:
    """The noncentrality at which the test has its stated power."""
    return float(special.chndtrinc(special.chdtri(degrees, LEVEL), degrees, 1 - POWER))


def plausible_tastes(fit: Fit, periods: Sequence[Mask]) -> tuple[Matrix, Matrix]:
    """The mean tastes (draws, periods, attributes) and the scales (draws, periods) in some sets of
    choices. The first draw is the estimate."""
    draws = _plausible(fit)
    taste_codes = np.array([[1, *fit.taste_codes[own].mean(axis=0)] for own in periods])
    logs = fit.scales_in(draws) @ np.array([fit.scale_codes[own].mean(axis=0) for own in periods]).T
    tastes = taste_codes @ fit.tastes_in(draws)
    # A larger scale and smaller tastes are hard to tell apart. To first order, their errors cancel.
    tastes += tastes[0] * (logs - logs[0])[..., None]
    return tastes * np.exp(logs[0])[:, None], np.exp(logs)


def _plausible(fit: Fit) -> Matrix:
    """The parameters, and then draws from their sandwich covariance (Krinsky and Robb, 1986)."""
    found = evidence(fit)
    covariance = np.linalg.inv(found.information[:-1, :-1] + fit.prior_precision())
    own = found.scores[:, :-1]
    people, terms = own.shape
    if people >= terms + 10 * _PEOPLE_PER_TERM:
        scatter = own.T @ own * people / (people - terms)
        covariance = covariance @ (scatter + fit.prior_precision()) @ covariance
    normals = np.random.default_rng(0).standard_normal((_DRAWS, terms))
    normals[0] = 0
    return fit.parameters + normals @ np.linalg.cholesky(covariance).T


def estimate(draws: Vector) -> dict[str, Any]:
    """The value at the parameters, and the central 95% of its values at the draws."""
    ends = np.quantile(draws, [LEVEL / 2, 1 - LEVEL / 2])
    return {"value": float(draws[0]), "interval": ends.tolist()}
