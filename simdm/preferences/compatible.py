"""IEMO/D's learner: every weight vector that fits the answers is equally likely."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.preferences.learner import Goals
from simdm.preferences.norms import Norm, l_norms
from simdm.preferences.questions import expected_regrets, pwit
from simdm.preferences.region import Region
from simdm.problems.scale import Scale


@dataclass
class Compatible:
    """The weights of an L-norm that fit all answers (Tomczyk and Kadziński, IEEE TEVC 2020)."""

    objectives: int
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    _: KW_ONLY
    norm: Norm = np.inf
    """The p of the assumed L-norm, or "chebyshev", "euclidean" or "linear"."""
    samples: Annotated[int, Field(ge=32, le=20_000)] = 512
    """How many weight vectors stand for all that fit."""
    memory: Annotated[int, Field(ge=1, le=1_000)] = 50
    """How many of the latest answers are weighed again after a contradiction or a revision."""

    def __post_init__(self) -> None:
        self._scale = Scale.unit(self.objectives)
        self._options: list[Matrix] = []
        self._choices: list[int | None] = []
        self._kept: list[int] = []
        self._region = Region.whole(self.samples, self.objectives, self.norm, self.rng)

    def rescale(self, scale: Scale) -> None:
        self._scale = scale
        if self._choices:
            self._reconsider(self._kept)

    def ask(self, offer: Matrix, count: int = 2) -> list[int]:
        return pwit(self._costs(offer), count)

    def tell(self, options: Matrix, choice: int | None) -> None:
        self._options.append(np.array(options, dtype=float))
        self._choices.append(choice)
        newest = len(self._choices) - 1
        if choice is None:
            return
        if len(self._kept) < 2 * self.memory and self._accept(newest):
            self._kept.append(newest)
        else:
            self._reconsider([*self._kept, newest])

    def revise(self, choices: Sequence[int | None]) -> None:
        if list(choices) != self._choices:
            self._choices = list(choices)
            self._reconsider([i for i, choice in enumerate(choices) if choice is not None])

    def recommend(self, offer: Matrix) -> int:
        return int(expected_regrets(self._costs(offer)).argmin())

    def doubt(self, offer: Matrix) -> float:
        """The regret expected of the recommendation."""
        return float(expected_regrets(self._costs(offer)).min())

    def predict(self, options: Matrix) -> Vector:
        costs = self._costs(options)
        wins = costs == costs.min(axis=0)
        return (wins / wins.sum(axis=0)).mean(axis=1)

    def goals(self, count: int, offer: Matrix) -> Goals:
        if count > len(self._region.sample):
            self._region = self._region.refilled(self._region.sample, count, self.rng)
        return Goals(self._region.sample[:count], np.full(count, self.norm))

    def belief(self) -> dict[str, Any]:
        ranked = np.sort(self._region.sample, axis=0)
        tail = len(ranked) // 20
        return {
            "weights": ranked.mean(axis=0).tolist(),
            "low": ranked[tail].tolist(),
            "high": ranked[-1 - tail].tolist(),
            "dropped": len(self._choices) - self._choices.count(None) - len(self._kept),
        }

    def _costs(self, offer: Matrix) -> Matrix:
        return l_norms(np.maximum(self._scale(offer), 0), self._region.sample, self.norm)

    def _accept(self, answer: int) -> bool:
        """Narrow the region by an answer, unless it contradicts those already in it."""
        scaled, choice = self._scale(self._options[answer]), self._choices[answer]
        won = np.arange(len(scaled)) == choice
        winners = scaled[won].repeat(len(scaled) - 1, axis=0)
        region = self._region.narrowed(winners, scaled[~won], self.rng)
        self._region = region or self._region
        return region is not None

    def _reconsider(self, answers: list[int]) -> None:
        """Start afresh, and keep each answer that fits the newer ones kept.

        That is the published rule in one pass: drop the oldest until the rest agree, then put
        back those that fit, newest first.
        """
        self._region = Region.whole(self.samples, self.objectives, self.norm, self.rng)
        self._kept = [a for a in reversed(answers[-self.memory :]) if self._accept(a)][::-1]
