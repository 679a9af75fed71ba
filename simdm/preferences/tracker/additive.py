"""A Gaussian filter over an additive value function, whose attributes may count either way.

An option's value is a sum over the attributes, each with three terms: a slope, a bend, and a bonus
for being ahead of the other options by any margin. Choices are logit in that value. The belief is a
few Gaussians: some for a person who has not changed, and one for each likely time of a change.
"""

import math
from typing import Any

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.preferences.learner import interval
from simdm.preferences.tracker.model import Change, Sample
from simdm.preferences.tracker.panel import MEMBERS, Panel
from simdm.preferences.tracker.sampling import even_normals

TERMS = 3
AHEAD = 0.15  # the bonus's unit, which gives it the same prior as the bend
FADING = 0.001  # the share of the belief that returns to the prior at each occasion
# Some people are far more decisive than others, so the unchanged person comes in several sizes.
SIZES = np.array([0.4, 1.0, 2.5])
CHANGES_KEPT = 6
HAZARD_SHARE = 0.2  # a jump here redraws every term, so it is rarer than one of weights alone
HALVING_AGE = 50


def features(options: Matrix) -> Matrix:
    """(options, TERMS * attributes): all the slopes, then the bends, then the bonuses."""
    options = np.clip(options, -1, 2)
    return np.hstack([options, 2 * (options - 0.5) ** 2, AHEAD * _leads(options)])


def contrasts(options: Matrix, choice: int | None) -> tuple[Matrix, float]:
    """An answer as pairs: the features of one option less each other's, and how far it won."""
    rows, first = features(options), choice or 0
    return rows[first] - rows[np.arange(len(rows)) != first], 0.5 if choice is None else 1.0


def vague_prior(attributes: int) -> tuple[Vector, Matrix]:
    return np.zeros(TERMS * attributes), np.diag(np.repeat([6.0, 2.0, 2.0], attributes) ** 2)


class AdditiveFilter:
    """For a person of whom nothing is known but a Gaussian prior over the terms."""

    def __init__(self, mean: Vector, covariance: Matrix, hazard: float) -> None:
        self._hazard = hazard * HAZARD_SHARE
        self._attributes = len(mean) // TERMS
        sizes = np.concatenate([SIZES, np.ones(CHANGES_KEPT)])
        self._prior = sizes[:, None] * mean, sizes[:, None, None] ** 2 * covariance
        self._means, self._covariances = (part.copy() for part in self._prior)
        self._shares = np.where(np.arange(len(sizes)) < len(SIZES), 1 / len(SIZES), 0.0)
        self._onsets = np.zeros(len(sizes), np.intp)
        self.answers = 0

    def learn(self, options: Matrix, choice: int | None, gap: int) -> float:
        """Take in an answer, and return the chance that it had."""
        shares, means, covariances, onsets = self._ahead(gap)
        chances = _chances(means, covariances, features(options))
        fits = 1 - chances.max(axis=1) + 1e-9 if choice is None else chances[:, choice]
        pairs, won = contrasts(options, choice)
        for mean, covariance in zip(means, covariances, strict=True):
            absorb(mean, covariance, pairs, np.full(len(pairs), won))
        chance = float(shares @ fits)
        self._shares, self._onsets = shares * fits / chance, onsets
        self._means, self._covariances = means, covariances
        self.answers += 1
        return chance

    def predict(self, options: Matrix, gap: int) -> Vector:
        shares, means, covariances, _ = self._ahead(gap)
        return shares @ _chances(means, covariances, features(options))

    def sample(self, gap: int, count: int) -> Sample:
        """The nearest linear decision makers. They take no interest in an attribute if a draw has
        it count against the believed direction."""
        effects = np.maximum(self._effects(self._draws(gap, count)) * -self.signs(), 1e-9)
        total = effects.sum(axis=1)
        # A linear cost is about 1/2, so a difference in its logarithm is twice as large.
        noises = np.column_stack([total / 2, np.zeros(count)])
        return Sample(effects / total[:, None], np.ones(count), noises)

    def panel(self, offer: Matrix, gap: int) -> Panel:
        draws = self._draws(gap, MEMBERS)
        sharpness = np.abs(draws).sum(axis=1, keepdims=True) / 2
        costs = np.exp(-(draws / sharpness) @ features(offer).T)
        return Panel(costs, np.hstack([sharpness, np.zeros_like(sharpness)]))

    def change(self) -> Change:
        changed = self._shares[len(SIZES) :]
        onset = int(self._onsets[len(SIZES) + changed.argmax()])
        return Change(min(float(changed.sum()), 1.0), onset or None)

    def signs(self) -> Vector:
        """1 where less of an attribute is believed better, and -1 where more is."""
        return np.where(self._effects(self._shares @ self._means) > 0, -1.0, 1.0)

    def belief(self) -> dict[str, Any]:
        effects = np.abs(self._effects(self._draws(0, MEMBERS // 2)))
        sizes = effects.sum(axis=1, keepdims=True)
        return {
            "weights": (effects / sizes).mean(axis=0).tolist(),
            **interval(effects / sizes),
            "norm": 1.0,
            "noise": float(2 / sizes.mean()),
            "error_rate": 0.0,
        }

    def _effects(self, terms: Matrix) -> Matrix:
        """What each attribute adds to the value over its whole range, where the bend cancels."""
        return terms[..., : self._attributes] + 2 * AHEAD * terms[..., -self._attributes :]

    def _ahead(self, gap: int) -> tuple[Vector, Matrix, Matrix, Indices]:
        """Copies of the shares, means, covariances and onsets after `gap` more occasions."""
        gap = gap if self.answers else 0
        kept, (mean, covariance) = (1 - FADING) ** gap, self._prior
        means = mean + math.sqrt(kept) * (self._means - mean)
        covariances = covariance + kept * (self._covariances - covariance)
        stays = (1 - self._hazard * HALVING_AGE / (HALVING_AGE + self.answers)) ** gap
        shares, onsets = stays * self._shares, self._onsets.copy()
        if gap:
            # A change just now takes the place of the least likely one so far.
            place = len(SIZES) + shares[len(SIZES) :].argmin()
            means[place], covariances[place] = mean[place], covariance[place]
            shares[place], onsets[place] = 1 - stays, self.answers + 1
        return shares / shares.sum(), means, covariances, onsets

    def _draws(self, gap: int, count: int) -> Matrix:
        shares, means, covariances, _ = self._ahead(gap)
        owners = np.searchsorted(np.cumsum(shares)[:-1], (np.arange(count) + 0.5) / count)
        draws, normals = means[owners], even_normals(means.shape[1], count).T
        for owner in np.unique(owners):
            draws[owners == owner] += (
                normals[owners == owner] @ np.linalg.cholesky(covariances[owner]).T
            )
        return draws


def _leads(options: Matrix) -> Matrix:
    """The share of the other options that each has more than, less the share that it has less."""
    return np.sign(options[:, None] - options).sum(axis=1) / max(len(options) - 1, 1)


@kernel
def absorb(mean: Vector, covariance: Matrix, pairs: Matrix, outcomes: Vector) -> None:
    """Update a Gaussian in place by logit comparisons, matching moments after each.

    A comparison is won with chance logistic(k m), where its margin has mean m and variance v, and
    k = (1 + pi v / 8)^(-1/2) (MacKay, Neural Computation 1992).
    """
    size = len(mean)
    for t in range(len(pairs)):
        gain, margin, variance = np.zeros(size), 0.0, 0.0
        for a in range(size):
            for b in range(size):
                gain[b] += covariance[a, b] * pairs[t, a]
        for a in range(size):
            margin += mean[a] * pairs[t, a]
            variance += gain[a] * pairs[t, a]
        k = 1 / math.sqrt(1 + math.pi / 8 * variance)
        won = 1 / (1 + math.exp(-k * margin))
        for a in range(size):
            mean[a] += k * (outcomes[t] - won) * gain[a]
            for b in range(size):
                covariance[a, b] -= k * k * won * (1 - won) * (gain[a] * gain[b])


@kernel
def _chances(means: Matrix, covariances: Matrix, rows: Matrix) -> Matrix:
    """Of each option under each Gaussian: 1 / (1 + the odds against it in each of its pairs)."""
    count, size = rows.shape
    chances = np.ones((len(means), count))
    for h in range(len(means)):
        for i in range(count):
            for j in range(i):
                margin, variance = 0.0, 0.0
                for a in range(size):
                    lead, gain = rows[i, a] - rows[j, a], 0.0
                    for b in range(size):
                        gain += covariances[h, a, b] * (rows[i, b] - rows[j, b])
                    margin += means[h, a] * lead
                    variance += gain * lead
                logit = min(max(margin / math.sqrt(1 + math.pi / 8 * variance), -20.0), 20.0)
                chances[h, i] += math.exp(-logit)
                chances[h, j] += math.exp(logit)
        total = 0.0
        for i in range(count):
            total += 1 / chances[h, i]
        for i in range(count):
            chances[h, i] = 1 / (chances[h, i] * total)
    return chances
