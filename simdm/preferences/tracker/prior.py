"""What other people's answers say about the next person."""

from collections.abc import Iterable, Sequence
from typing import Protocol, Self

import numpy as np
from pydantic import model_validator

from simdm.arrays import Matrix, Vector
from simdm.configuration.settings import SettingError, Settings
from simdm.errors import InputError
from simdm.preferences.tracker.additive import TERMS, absorb, contrasts, features, vague_prior
from simdm.problems.scale import Scale

_ROUNDS = 25
_STRIDE = 1.5  # EM's steps in the mean are too short
_SLOPE_SD = 4.0  # at the start, for the usual difference between two options
_VAGUE_PEOPLE = 0.5  # the vague prior counts as this many, which keeps a fit to a few people wide
_MOST_PEOPLE = 500
_MOST_ANSWERS = 150  # of each person; later ones would mix in their drift


class Answer(Protocol):
    """A past choice, such as a survey's."""

    @property
    def options(self) -> Matrix: ...

    @property
    def choice(self) -> int | None: ...


class Prior(Settings):
    """A Gaussian over people's additive value functions, as plain numbers that can be stored."""

    low: list[float]
    """The value of each attribute that counts as 0."""
    high: list[float]
    """The value of each attribute that counts as 1."""
    mean: list[float]
    """Each attribute's slope, then each one's bend, then each one's bonus for being ahead."""
    covariance: list[list[float]]
    """How people differ in those terms."""

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        size = TERMS * len(self.low)
        if len(self.high) != len(self.low) or len(self.mean) != size:
            raise SettingError.at("mean", f"give {TERMS} terms and a low and high per attribute.")
        square = [len(row) for row in self.covariance] == [size] * size
        if not (square and size and _is_covariance(np.array(self.covariance))):
            raise SettingError.at("covariance", f"must be {size} by {size} and positive definite.")
        return self

    def scale(self) -> Scale:
        return Scale(np.array(self.low), np.array(self.high))


def fit_prior(people: Iterable[Sequence[Answer]], scale: Scale | None = None) -> Prior:
    """Fit the population by expectation-maximisation, by default on the options' range."""
    people = [answers for answers in people if answers]
    if not people:
        raise InputError("a prior needs at least one person's answers.")
    if scale is None:
        options = np.concatenate([answer.options for answers in people for answer in answers])
        scale = Scale(options.min(axis=0), options.max(axis=0))
    stride = -(-len(people) // _MOST_PEOPLE)
    comparisons = [_comparisons(answers[:_MOST_ANSWERS], scale) for answers in people[::stride]]
    mean, vague = vague_prior(size := len(scale.ideal))
    # Options may differ by a small part of an attribute's range, and its slope is then steep.
    gaps = np.concatenate([pairs[:, :size] for pairs, _ in comparisons])
    usual = (1e-4 + (gaps**2).sum(axis=0)) / (1e-4 + np.count_nonzero(gaps, axis=0))
    vague[range(size), range(size)] = _SLOPE_SD**2 / np.maximum(usual, 1e-6)
    covariance = vague
    for _round in range(_ROUNDS):
        means, scatter = np.tile(mean, (len(comparisons), 1)), _VAGUE_PEOPLE * vague
        for own_mean, (pairs, outcomes) in zip(means, comparisons, strict=True):
            own = covariance.copy()
            absorb(own_mean, own, pairs, outcomes)
            scatter += own
        centred = means - means.mean(axis=0)
        covariance = (scatter + centred.T @ centred) / (len(means) + _VAGUE_PEOPLE)
        mean = mean + _STRIDE * (means.mean(axis=0) - mean)
    low, high = (np.asarray(end, dtype=float).tolist() for end in (scale.ideal, scale.nadir))
    return Prior(low=low, high=high, mean=mean.tolist(), covariance=covariance.tolist())


def _comparisons(answers: Sequence[Answer], scale: Scale) -> tuple[Matrix, Vector]:
    pairs, won = zip(
        *(contrasts(features(scale(a.options)), a.choice) for a in answers), strict=True
    )
    return np.concatenate(pairs), np.concatenate(won)


def _is_covariance(matrix: Matrix) -> bool:
    return np.allclose(matrix, matrix.T) and bool(np.linalg.eigvalsh(matrix).min() > 0)
