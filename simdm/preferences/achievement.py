"""The learner of reference-point methods: it follows the latest answer, and no other."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simdm.arrays import Indices, Matrix, Vector
from simdm.preferences.base import BaseLearner
from simdm.preferences.feedback import KINDS, Kind
from simdm.preferences.learner import Goals
from simdm.preferences.ties import first_least

_AUGMENTATION = 1e-4
_GOAL_SPREAD = 0.05


@dataclass
class Achievement(BaseLearner):
    """Recommends the least achievement function (Wierzbicki, 1980) for the latest reference point.

    That is max(s - r) + sum(s - r) / 1e4, for scaled objectives s and the scaled point r. Before
    any answer, r is the ideal.
    """

    @property
    def takes(self) -> tuple[Kind, ...]:
        return KINDS

    def recommend(self, offer: Matrix) -> int:
        return first_least(self._achievements(offer))

    def predict(self, options: Matrix) -> Vector:
        return np.eye(len(options))[self.recommend(options)]

    def goals(self, count: int, offer: Matrix) -> Goals:
        """Chebyshev weights 1 / s aim at the point s: at, then ever wider round, r's projection."""
        target = self._point() + self._achievements(offer).min()
        spread = np.linspace(0, _GOAL_SPREAD, count)[:, None]
        return Goals.aimed_at(target + spread * self.rng.normal(size=(count, self.objectives)))

    def belief(self) -> dict[str, Any]:
        point = self.reference_point()
        return {} if point is None else {"reference_point": point.tolist()}

    def _question(self, offer: Matrix, count: int) -> Indices:
        """The recommendation, and others at random."""
        best = self.recommend(offer)
        others = self.rng.choice(np.delete(np.arange(len(offer)), best), count - 1, replace=False)
        return np.append(best, others)

    def _point(self) -> Vector:
        point = self.reference_point()
        return np.zeros(self.objectives) if point is None else self.scale(point)

    def _achievements(self, offer: Matrix) -> Vector:
        excess = self.scale(self._checked(offer)) - self._point()
        return np.add(excess.max(axis=1), _AUGMENTATION * excess.sum(axis=1))
