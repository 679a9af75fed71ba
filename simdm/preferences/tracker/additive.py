"""A Gaussian filter over an additive value function, whose attributes may count either way.

An option's value is a sum over the attributes, each with three terms: a slope, a bend, and a bonus
for being ahead of the other options by any margin. Choices are logit in that value. The belief is a
few Gaussians: some for a person who has not changed, and one for each likely time of a change.
"""

import math
from typing import Any

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.preferences.feedback import Feedback, choices_in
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
_BELIEF_DRAWS = 200


@kernel
def features(options: Matrix) -> Matrix:
    """(options, TERMS * attributes): all the slopes, then the bends, then the bonuses.

    A bonus counts the share of the other options that an option has more than, less the share that
    it has less than.
    """
    count, size = options.shape
    rows = np.zeros((count, TERMS * size))
    for i in range(count):
        for a in range(size):
            rows[i, a] = level = min(max(options[i, a], -1), 2)
            rows[i, size + a] = 2 * (level - 0.5) ** 2
            for j in range(count):
                lead = np.sign(level - min(max(options[j, a], -1), 2))
                rows[i, 2 * size + a] += AHEAD * lead / max(count - 1, 1)
    return rows


@kernel
def contrasts(rows: Matrix, choice: int | None) -> tuple[Matrix, Vector]:
    """An answer as pairs: the features of one option less each other's, and how far it won."""
    first, won = (0, 0.5) if choice is None else (choice, 1.0)
    pairs = np.empty((len(rows) - 1, rows.shape[1]))
    for other in range(len(pairs)):
        for a in range(rows.shape[1]):
            pairs[other, a] = rows[first, a] - rows[other + (other >= first), a]
    return pairs, np.full(len(pairs), won)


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

    def learn(self, options: Matrix, feedback: Feedback, gap: int) -> float:
        """Take in a choice or a ranking, and return the chance that it had."""
        shares, means, covariances, self._onsets = self._ahead(gap)
        choices: list[tuple[Matrix, int | None]] = [*choices_in(options, feedback)]
        for left, choice in choices or [(options, None)]:
            shares = shares * _learn(means, covariances, features(left), choice)
        chance = float(shares.sum()) + 1e-300
        self._shares, self._means, self._covariances = shares / chance, means, covariances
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
        costs = np.exp(-np.einsum("mt,st->ms", draws / sharpness, features(offer)))
        return Panel(costs, np.hstack([sharpness, np.zeros_like(sharpness)]))

    def change(self) -> Change:
        changed = self._shares[len(SIZES) :]
        onset = int(self._onsets[len(SIZES) + changed.argmax()])
        return Change(min(float(changed.sum()), 1.0), onset or None)

    def signs(self) -> Vector:
        """1 where less of an attribute is believed better, and -1 where more is."""
        return np.where(self._effects(self._shares @ self._means) > 0, -1.0, 1.0)

    def belief(self) -> dict[str, Any]:
        covariances = self._effects(self._effects(self._covariances).mT)
        effects = np.abs(
            _spread(self._shares, self._effects(self._means), covariances, _BELIEF_DRAWS)
        )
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
        mean, covariance = self._prior
        means = _towards(mean, self._means, (1 - FADING) ** (gap / 2))
        covariances = _towards(covariance, self._covariances, (1 - FADING) ** gap)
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
        return _spread(shares, means, covariances, count)


def _spread(shares: Vector, means: Matrix, covariances: Matrix, count: int) -> Matrix:
    """Draws from a mixture of Gaussians, spread evenly."""
    roots = np.asarray(np.linalg.cholesky(covariances), float)
    return _mixed(shares, np.ascontiguousarray(means), roots, even_normals(means.shape[1], count))


@kernel
def _mixed(shares: Vector, means: Matrix, roots: Matrix, normals: Matrix) -> Matrix:
    size, count = normals.shape
    draws, owner, passed = np.empty((count, size)), 0, shares[0]
    for n in range(count):
        while passed < (n + 0.5) / count and owner < len(shares) - 1:
            owner += 1
            passed += shares[owner]
        for a in range(size):
            total = means[owner, a]
            for b in range(a + 1):
                total += roots[owner, a, b] * normals[b, n]
            draws[n, a] = total
    return draws


@kernel
def _towards(prior: Matrix, belief: Matrix, kept: float) -> Matrix:
    return prior + kept * (belief - prior)


@kernel
def _learn(means: Matrix, covariances: Matrix, rows: Matrix, choice: int | None) -> Vector:
    """Update each Gaussian in place by one choice, and return the chance that each gave it."""
    chances, fits = _chances(means, covariances, rows), np.empty(len(means))
    pairs, outcomes = contrasts(rows, choice)
    for h in range(len(means)):
        fits[h] = 1 - chances[h].max() + 1e-9 if choice is None else chances[h, choice]
        absorb(means[h], covariances[h], pairs, outcomes)
    return fits


@kernel
def absorb(mean: Vector, covariance: Matrix, pairs: Matrix, outcomes: Vector) -> None:
    """Update a Gaussian in place by logit comparisons, matching moments after each.

    A comparison is won with chance logistic(k m), where its margin has mean m and variance v, and
    k = (1 + pi v / 8)^(-1/2) (MacKay, Neural Computation 1992).
    """
    size = len(mean)
    for t in range(len(pairs)):
        gain, margin, variance = np.zeros(size), 0.0, 0.0
        _add_product(gain, covariance, pairs[t])
        for a in range(size):
            margin += mean[a] * pairs[t, a]
            variance += gain[a] * pairs[t, a]
        k = 1 / math.sqrt(1 + math.pi / 8 * variance)
        won = 1 / (1 + math.exp(-k * margin))
        shrink = k * k * won * (1 - won)
        for a in range(size):
            mean[a] += k * (outcomes[t] - won) * gain[a]
            for b in range(size):
                covariance[a, b] -= shrink * (gain[a] * gain[b])


@kernel
def _add_product(total: Vector, symmetric: Matrix, vector: Vector) -> None:
    """Row by row, which the processor can do several columns at a time."""
    for a in range(len(vector)):
        factor = vector[a]
        if factor != 0:
            for b in range(len(vector)):
                total[b] += factor * symmetric[a, b]


@kernel
def _chances(means: Matrix, covariances: Matrix, rows: Matrix) -> Matrix:
    """Of each option under each Gaussian: 1 / (1 + the odds against it in each of its pairs)."""
    count, size = rows.shape
    chances = np.ones((len(means), count))
    for h in range(len(means)):
        gains = np.zeros((count, size))
        for i in range(count):
            _add_product(gains[i], covariances[h], rows[i])
            for j in range(i):
                margin, variance = 0.0, 0.0
                for a in range(size):
                    lead = rows[i, a] - rows[j, a]
                    margin += means[h, a] * lead
                    variance += (gains[i, a] - gains[j, a]) * lead
                logit = min(max(margin / math.sqrt(1 + math.pi / 8 * variance), -20.0), 20.0)
                chances[h, i] += math.exp(-logit)
                chances[h, j] += math.exp(logit)
        total = 0.0
        for i in range(count):
            total += 1 / chances[h, i]
        for i in range(count):
            chances[h, i] = 1 / (chances[h, i] * total)
    return chances
