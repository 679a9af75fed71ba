"""A survey as arrays, for fitting logit models."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from simdm.arrays import Indices, Matrix, Vector
from simdm.errors import InputError
from simdm.preferences.surveys import Answered, Survey
from simdm.preferences.tracker.additive import features
from simdm.problems.scale import Scale


@dataclass(frozen=True)
class Choices:
    """Each choice as what the rejected options have, less what the chosen one has.

    A ranking is one choice after another, and a worst option a choice with all signs turned.
    """

    attributes: list[str]
    """Those whose effects can be told apart."""
    spread: Vector
    """The usual difference between two options in each of them, which is the unit below."""
    span: Vector
    """From the least to the most of each, in that unit."""
    correlation: Matrix
    """Between the attributes' differences."""
    differences: Matrix
    """(choices, rejected options, attributes)"""
    bends: Matrix
    """The same for the terms that are not linear, less what a linear term could stand for."""
    padding: Matrix
    """(choices, rejected options): 0, or minus infinity where a question had fewer."""
    person: Indices
    """Each choice's person, in the order of the survey."""
    answer: Indices
    """Each choice's answer, counted through the whole survey."""

    @property
    def is_panel(self) -> bool:
        """Whether people gave enough answers to tell how they differ."""
        return len(self.person) > 1.5 * (self.person[-1] + 1)

    @classmethod
    def of(cls, survey: Survey) -> Self:
        answers = [answer for own in survey.people.values() for answer in own]
        scale = scale_of(survey)
        sizes = np.array([len(answer.options) for answer in answers])
        terms = np.zeros((len(answers), sizes.max(), 3 * len(survey.attributes)))
        moments = np.zeros((terms.shape[2],) * 2)
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            own = np.array([features(scale(answers[a].options)) for a in alike])
            terms[alike, :size] = own
            centred = (own - own.mean(axis=1, keepdims=True)).reshape(-1, len(moments))
            moments += 2 * centred.T @ centred / (size - 1) / len(answers)
        kept = _independent(moments)
        linear = [column for column in kept if column < len(survey.attributes)]
        stages = [(a, *stage) for a, answer in enumerate(answers) for stage in _stages(answer)]
        if not (stages and linear):
            raise InputError("no answer chooses between options that differ.")
        answer, chosen, rejected, sign = zip(*stages, strict=True)
        others = np.array([[*rows, *[-1] * (sizes.max() - 1 - len(rows))] for rows in rejected])
        at = np.array(answer)
        gaps = terms[at[:, None], others] - terms[at, chosen][:, None]
        gaps = (gaps * ((others >= 0) * np.array(sign)[:, None])[..., None])[..., kept]
        # The inverse of a Cholesky factor takes from each column what the earlier ones explain.
        whitening = np.linalg.inv(np.linalg.cholesky(moments[np.ix_(kept, kept)])).T
        unit = np.sqrt(moments.diagonal()[linear])
        person = np.repeat(range(len(survey.people)), [*map(len, survey.people.values())])
        return cls(
            attributes=[survey.attributes[column] for column in linear],
            spread=unit * scale.span[linear],
            span=1 / unit,
            correlation=moments[np.ix_(linear, linear)] / np.outer(unit, unit),
            differences=gaps[..., : len(linear)] / unit,
            bends=gaps @ whitening[:, len(linear) :],
            padding=np.where(others >= 0, 0, -np.inf),
            person=person[at],
            answer=at,
        )


def scale_of(survey: Survey) -> Scale:
    """From the least to the most of each attribute."""
    options = np.concatenate([a.options for own in survey.people.values() for a in own])
    return Scale(options.min(axis=0), options.max(axis=0))


def _stages(answer: Answered) -> Iterator[tuple[int, list[int], int]]:
    left = list(range(len(answer.options)))
    picks = answer.ranking or [answer.choice]
    for row, sign in [*((row, 1) for row in picks), (answer.worst, -1)]:
        if row in left and len(left) > 1:
            left = [other for other in left if other != row]
            yield row, left, sign


def _independent(moments: Matrix) -> list[int]:
    """The columns that are no combination of earlier ones."""
    kept, left = [], moments.copy()
    for column in range(len(left)):
        if left[column, column] > 1e-8 * moments[column, column] + 1e-14:
            kept.append(column)
            left -= np.outer(left[column], left[column]) / left[column, column]
    return kept
