"""A panel mixed logit (Revelt and Train, 1998) whose mean tastes and scale may shift.

    utility = exp(scale codes . s) * (attributes . (mean + own + taste codes . shifts) + bends . g)

A person's `own` tastes are normal, with any covariance. The belief about them is the nearest
Gaussian, as in variational inference (Ormerod and Wand, 2012).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from simdm.arrays import Indices, Mask, Matrix, Vector
from simdm.surveys.choices import Choices
from simdm.surveys.logit import chances, fit_logit, scores, utility

_ROWS_AT_ONCE = 4_000
_MOST_STEPS = 30
_DAMPING = 0.7  # Whole steps in the beliefs and in the size can swing to and fro.
# Weak priors, in usual differences, which keep a fit to a few faultless answers finite.
_TASTE_SD, _BEND_SD, _SCALE_SD, _OWN_SD, _PRIOR_PEOPLE = 10.0, 1.0, 2.0, 0.5, 2


@dataclass(frozen=True)
class Fit:
    """Parameters come in the order: mean tastes, shifts of taste, bends, shifts of scale."""

    choices: Choices
    taste_codes: Matrix
    scale_codes: Matrix
    """A row for each choice, and a column for each shift."""
    parameters: Vector
    covariance: Matrix
    """Of people's own tastes."""
    own: Matrix
    own_covariances: Matrix
    """The belief about each person's own tastes."""

    @property
    def tastes(self) -> Matrix:
        """The mean, and then each shift."""
        return self.tastes_in(self.parameters)

    def tastes_in(self, parameters: Matrix) -> Matrix:
        shape = 1 + self.taste_codes.shape[1], len(self.covariance)
        return parameters[..., : shape[0] * shape[1]].reshape(*parameters.shape[:-1], *shape)

    def scales_in(self, parameters: Matrix) -> Matrix:
        return parameters[..., len(self.parameters) - self.scale_codes.shape[1] :]

    def prior_precision(self) -> Matrix:
        sizes = self.tastes.size, self.choices.bends.shape[2], self.scale_codes.shape[1]
        return np.diag(np.repeat([_TASTE_SD, _BEND_SD, _SCALE_SD], sizes) ** -2)

    def shifting(self, taste: Matrix | None = None, scale: Matrix | None = None) -> "Fit":
        """With more codes, whose shifts start at 0."""
        taste, scale = (self.taste_codes[:, :0] if c is None else c for c in (taste, scale))
        more = np.zeros(len(self.covariance) * taste.shape[1])
        return replace(
            self,
            taste_codes=np.hstack([self.taste_codes, taste]),
            scale_codes=np.hstack([self.scale_codes, scale]),
            parameters=np.pad(
                np.insert(self.parameters, self.tastes.size, more), (0, scale.shape[1])
            ),
        )


class Evidence(NamedTuple):
    """What the answers say at a fit. A last, extra parameter is the log size of all utilities."""

    scores: Matrix
    """The gradient of each person's log likelihood."""
    information: Matrix
    """The negative Hessian of their sum."""
    own: Matrix
    own_covariances: Matrix
    """A better belief about each person."""
    own_slopes: Matrix
    """How far its mean falls as each parameter rises."""
    taste_scores: Matrix
    """Each choice's gradient in the mean tastes."""


def fit_steady(choices: Choices) -> Fit:
    """People who differ, and never change. With one answer each, they are taken to be alike."""
    size, none = len(choices.attributes), np.zeros((len(choices.person), 0))
    terms = np.concatenate([choices.differences, choices.bends], axis=2)
    pooled, _ = fit_logit(terms, choices.padding, np.eye(terms.shape[2]) / 4)
    counts = np.bincount(choices.person)
    covariance = _usual_covariance(choices) * (1 if choices.is_panel else 1e-8)
    doubts = covariance / (1 + counts[:, None, None] / 20)
    return refit(
        Fit(choices, none, none, pooled, covariance, np.zeros((len(counts), size)), doubts)
    )


def refit(fit: Fit) -> Fit:
    """Newton's method for the parameters and beliefs, and EM for the covariance."""
    prior = fit.prior_precision()
    for _ in range(_MOST_STEPS):
        found = evidence(fit)
        slope = found.scores[:, :-1].sum(axis=0) - prior @ fit.parameters
        curvature = found.information[:-1, :-1] + prior
        step = np.linalg.solve(curvature, slope)
        step /= max(1, 3 * np.abs(fit.scales_in(step)).max(initial=0))
        own = found.own - found.own_slopes[..., :-1] @ step
        parameters, covariance, growth = fit.parameters + step, fit.covariance, 1.0
        if fit.choices.is_panel:
            covariance = _next_covariance(fit, own, found.own_covariances.sum(axis=0))
            growth = _growth(fit, found, step)
        parameters[: len(parameters) - fit.scale_codes.shape[1]] *= growth
        moved = parameters - fit.parameters
        fit = replace(
            fit,
            parameters=parameters,
            covariance=covariance * growth**2,
            own=own * growth,
            own_covariances=found.own_covariances * growth**2,
        )
        if moved @ curvature @ moved < 0.1:  # A third of a standard error.
            break
    return fit


def evidence(fit: Fit) -> Evidence:
    choices, (people, size), count = fit.choices, fit.own.shape, len(fit.parameters) + 1
    found = Evidence(
        np.zeros((people, count)),
        np.zeros((count, count)),
        np.zeros((people, size)),
        np.tile(fit.covariance, (people, 1, 1)),
        np.zeros((people, size, count)),
        np.zeros((len(choices.person), size)),
    )
    precision = np.linalg.inv(fit.covariance)
    scales = np.exp(fit.scale_codes @ fit.scales_in(fit.parameters))
    scale_codes = np.pad(fit.scale_codes, ((0, 0), (0, 1)), constant_values=1)
    for who, rows, is_real in _blocks(choices):
        scale, own = scales[rows][..., None, None], fit.own[who]
        padding = np.where(is_real[..., None], choices.padding[rows], -np.inf)
        linear, codes = choices.differences[rows] * scale, fit.taste_codes[rows][:, :, None]
        shifts = [linear * codes[..., [column]] for column in range(codes.shape[3])]
        terms = np.concatenate([linear, *shifts, choices.bends[rows] * scale], axis=3)
        mean = terms @ fit.parameters[: terms.shape[3]] + utility(linear, own)
        deviations = np.linalg.cholesky(fit.own_covariances[who]) @ _normals(size)
        spread = (linear.reshape(len(who), -1, size) @ deviations).reshape(*mean.shape, -1)
        rejected, _ = chances(spread + (mean + padding)[..., None], axis=2)
        expected, draws = rejected.mean(axis=3), rejected.shape[3]

        terms = np.concatenate([terms, mean[..., None] * scale_codes[rows][:, :, None]], axis=3)
        by_choice = scores(terms, expected)
        by_spread = np.einsum("btjr,btjr->bt", rejected, spread) / draws
        by_choice[..., -scale_codes.shape[1] :] -= by_spread[..., None] * scale_codes[rows]
        weights = expected[..., None] * np.eye(mean.shape[2]) - rejected @ rejected.mT / draws
        flat = len(who), -1, count
        joint = terms.reshape(flat).mT @ (weights @ terms).reshape(flat)

        curvature = joint[:, :size, :size] + precision
        slope = by_choice[..., :size].sum(axis=1) - own @ precision
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        # What a person's own tastes could explain says nothing of the parameters.
        found.own_slopes[who] = explained = np.linalg.solve(curvature, joint[:, :size])
        found.scores[who] = by_choice.sum(axis=1) - (slope[:, None] @ explained)[:, 0]
        found.information[:] += (joint - joint[:, :, :size] @ explained).sum(axis=0)
        found.own[who] = own + step
        before = fit.own_covariances[who]
        found.own_covariances[who] = before + _DAMPING * (np.linalg.inv(curvature) - before)
        found.taste_scores[rows[is_real]] = by_choice[is_real][:, :size]
    return found


def _usual_covariance(choices: Choices) -> Matrix:
    """Zellner's prior, which does not depend on how attributes are coded."""
    return _OWN_SD**2 * np.linalg.inv(choices.correlation + 0.01 * np.eye(len(choices.spread)))


def _next_covariance(fit: Fit, own: Matrix, doubt: Matrix) -> Matrix:
    """Expectation-maximisation's step, lengthened where people's answers say little."""
    root, eye = np.linalg.cholesky(fit.covariance), np.eye(len(doubt))
    whiten = np.linalg.inv(root) / np.sqrt(len(own) + _PRIOR_PEOPLE)
    scatter = own.T @ own + doubt + _PRIOR_PEOPLE * _usual_covariance(fit.choices)
    reliabilities, axes = np.linalg.eigh(eye - whiten @ doubt @ whiten.T)
    stretch = axes / np.sqrt(np.clip(reliabilities, 0.2, 1)) @ axes.T
    rises, axes = np.linalg.eigh(stretch @ (whiten @ scatter @ whiten.T - eye) @ stretch)
    return (root @ axes) * np.clip(1 + rises, 0.5, 3) @ (root @ axes).T


def _growth(fit: Fit, found: Evidence, step: Vector) -> float:
    """Means and spreads can grow together, which steps in each alone would follow slowly."""
    sizes, size = found.scores[:, -1], len(fit.covariance)
    usual = _usual_covariance(fit.choices)
    pull = _PRIOR_PEOPLE * (np.trace(np.linalg.solve(fit.covariance, usual)) - size)
    pull -= fit.parameters @ fit.prior_precision() @ fit.parameters
    slope = sizes.sum() + pull - found.information[-1, :-1] @ step
    curvature = max(sizes @ sizes, found.information[-1, -1]) + 4 * _PRIOR_PEOPLE * size + abs(pull)
    return float(np.exp(np.clip(_DAMPING * slope / curvature, -0.2, 0.2)))


def _blocks(choices: Choices) -> Iterator[tuple[Indices, Indices, Mask]]:
    """People with like numbers of choices: who, their choices, and which of those are no filler."""
    counts = np.bincount(choices.person)
    starts, waiting = np.cumsum(counts) - counts, np.argsort(-counts, kind="stable")
    waiting = waiting[counts[waiting] > 0]
    while len(waiting):
        most = counts[waiting[0]]
        who = waiting[: 1 + _ROWS_AT_ONCE // (most * choices.padding.shape[1])]
        who = who[counts[who] > 0.6 * most]
        is_real = np.arange(most) < counts[who, None]
        yield who, starts[who, None] + np.arange(most) * is_real, is_real
        waiting = waiting[len(who) :]


@cache
def _normals(size: int) -> Matrix:
    """Standard normal columns in opposite pairs, whose covariance is exact."""
    half = np.random.default_rng(size).standard_normal((size, 10 + size))
    return np.linalg.inv(np.linalg.cholesky(half @ half.T / half.shape[1])) @ np.hstack(
        [half, -half]
    )
