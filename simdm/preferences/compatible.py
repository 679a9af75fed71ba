"""IEMO/D's learner: every weight vector that fits the answers is equally likely."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.preferences.base import BaseLearner, Observation
from simdm.preferences.feedback import Feedback, comparisons
from simdm.preferences.learner import SETTLED, Goals, interval
from simdm.preferences.norms import Norm, l_norms
from simdm.preferences.questions import expected_regrets, pwit
from simdm.preferences.region import Region
from simdm.preferences.ties import first_least
from simdm.problems.scale import Scale


@dataclass(kw_only=True)
class Compatible(BaseLearner):
    """The weights of an L-norm that fit all answers (Tomczyk and Kadziński, IEEE TEVC 2020)."""

    norm: Norm = np.inf
    """The p of the assumed L-norm, or "chebyshev", "euclidean" or "linear"."""
    samples: Annotated[int, Field(ge=32, le=20_000)] = 512
    """How many weight vectors stand for all that fit."""
    memory: Annotated[int, Field(ge=1, le=1_000)] = 50
    """How many of the latest answers are weighed again after a contradiction or a revision."""
    window: Annotated[int, Field(ge=1, le=1_000)] | None = None
    """If set, only this many of the latest answers count, so that a silent change fades in."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._region: Region
        self._reconsider([])

    def _question(self, offer: Matrix, count: int) -> list[int]:
        return pwit(self._costs(offer), count)

    def _learn(self, told: Observation) -> None:
        kept = self._kept
        if self.window:
            kept = [old for old in kept if any(old is new for new in self.history[-self.window :])]
        newest = [] if told.feedback is None else [told]
        if len(kept) == len(self._kept) < 2 * self.memory and all(map(self._accept, newest)):
            self._kept += newest
        else:
            self._reconsider(kept + newest)

    def _relearn(self) -> None:
        self._reconsider(self._decided())

    def _rescaled(self, old: Scale) -> None:
        if self._kept:
            self._reconsider(self._kept)

    def revise(self, choices: Sequence[Feedback]) -> None:
        if list(choices) != [told.feedback for told in self.history]:
            super().revise(choices)

    def recommend(self, offer: Matrix) -> int:
        return first_least(expected_regrets(self._costs(offer)))

    def doubt(self, offer: Matrix) -> float:
        """The regret expected of the recommendation."""
        return float(expected_regrets(self._costs(offer)).min())

    def settled(self, offer: Matrix) -> bool:
        return self.doubt(offer) <= SETTLED

    def predict(self, options: Matrix) -> Vector:
        costs = self._costs(options)
        wins = costs == costs.min(axis=0)
        return (wins / wins.sum(axis=0)).mean(axis=1)

    def goals(self, count: int, offer: Matrix) -> Goals:
        if count > len(self._region.sample):
            self._region = self._region.refilled(self._region.sample, count, self.rng)
        return Goals(self._region.sample[:count], np.full(count, self.norm))

    def belief(self) -> dict[str, Any]:
        weights, dropped = self._region.sample, len(self._decided()) - len(self._kept)
        return {"weights": weights.mean(axis=0).tolist(), **interval(weights), "dropped": dropped}

    def _decided(self) -> list[Observation]:
        recent = self.history[-self.window :] if self.window else self.history
        return [told for told in recent if told.feedback is not None]

    def _costs(self, offer: Matrix) -> Matrix:
        scaled = np.maximum(self.scale(self._checked(offer)), 0)
        return l_norms(scaled, self._region.sample, self.norm)

    def _accept(self, told: Observation) -> bool:
        """Narrow the region by an answer, unless it contradicts those already in it."""
        winners, losers = comparisons(self.scale(told.options), told.feedback)
        region = self._region.narrowed(winners, losers, self.rng)
        self._region = region or self._region
        return region is not None

    def _reconsider(self, answers: list[Observation]) -> None:
        """Start afresh, and keep each answer that fits the newer ones kept.

        That is the published rule in one pass: drop the oldest until the rest agree, then put
        back those that fit, newest first.
        """
        self._region = Region.whole(self.samples, self.objectives, self.norm, self.rng)
        self._kept = [a for a in reversed(answers[-self.memory :]) if self._accept(a)][::-1]
