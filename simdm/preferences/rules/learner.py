"""The learner itself: it scales what it is given, and consults the plausible rule bases."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.arrays import Indices, Matrix, Vector
from simdm.preferences.base import BaseLearner, Observation, scale_move
from simdm.preferences.feedback import choices_in
from simdm.preferences.learner import Goals
from simdm.preferences.rules.kernels import Singles
from simdm.preferences.rules.population import readable
from simdm.preferences.rules.posterior import Posterior
from simdm.preferences.rules.questions import question, shortfalls
from simdm.preferences.rules.words import rules_in_words
from simdm.problems.scale import Scale

_PANEL = 256
"""How many plausible rule bases judge an offer."""
_LONG_OFFER = 4096
_SCALE_TOLERANCE = 0.05
"""In spans. A smaller move of the scale is not worth learning everything again."""
_GOAL_SPREAD = 0.1


@dataclass(kw_only=True)
class RuleLearner(BaseLearner):
    """Learns IF-THEN rules, for decision makers with thresholds, vetoes or either-or wishes.

    After INFRINGER (Misitano, 2020), whose one fitted rule base is here a sample of plausible ones.
    """

    hazard: Annotated[float, Field(ge=0, le=0.25)] = 0.05
    """The chance of a silent change between two early questions. Higher follows one sooner."""
    samples: Annotated[int, Field(ge=64, le=20_000)] = 1024
    """How many rule bases stand for all that are plausible."""
    memory: Annotated[int, Field(ge=1, le=200)] = 100
    """How many of the latest answers the rules are tested against."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_objectives(1)
        self._learned_on: Scale
        self._undecided: int
        self._relearn()

    def _rescaled(self, old: Scale) -> None:
        if not self.history:
            self._learned_on = self.scale
        elif scale_move(self._learned_on, self.scale) > _SCALE_TOLERANCE:
            self._relearn()

    def recommend(self, offer: Matrix) -> int:
        rows, values = self._judge(offer, self._gap - 1)
        return int(rows[self._safest(offer, rows, values)])

    def doubt(self, offer: Matrix) -> float:
        """The regret expected of the recommendation, against the best on offer."""
        rows, values = self._judge(offer, self._gap - 1)
        best = values.max(axis=0)
        missed = best - values[self._safest(offer, rows, values)]
        return float((missed / np.maximum(1 - best, 0.1)).mean())

    def predict(self, options: Matrix) -> Vector:
        return self._posterior.predict(self._read(options, least=2), self._gap)

    def values(self, solutions: Matrix) -> Vector:
        """The learned value function: the mean belief, from 0 to 1, that each row is good."""
        panel, points = self._posterior.sample(_PANEL, self._gap - 1), self._read(solutions)
        parts = np.split(points, range(_LONG_OFFER, len(points), _LONG_OFFER))
        return np.concatenate([panel.values(part).mean(axis=1, dtype=float) for part in parts])

    def goals(self, count: int, offer: Matrix) -> Goals:
        """Chebyshev weights 1 / s aim at the point s: at, then ever wider round, favourites."""
        rows, values = self._judge(offer, self._gap)
        favourites = self.rng.choice(values.argmax(axis=0), count)
        favourites[:1] = self._safest(offer, rows, values)
        targets = self.scale(np.asarray(offer)[rows[favourites]])
        spread = np.linspace(0, _GOAL_SPREAD, count)[:, None]
        return Goals.aimed_at(targets + spread * self.rng.normal(size=targets.shape))

    def belief(self) -> dict[str, Any]:
        panel = self._posterior.sample(_PANEL, self._gap - 1)
        return {"rules": rules_in_words(panel, self._learned_on)}

    @property
    def _gap(self) -> int:
        """The chances to change between the last answer learned from and the next."""
        return self._undecided + self._waited + 1

    def _question(self, offer: Matrix, count: int) -> Indices:
        rows, values = self._judge(offer, self._gap)
        return rows[question(values, count, self.rng)]

    def _learn(self, told: Observation) -> None:
        self._undecided += told.gap
        for options, choice in choices_in(told.options, told.feedback):
            self._posterior.learn(self._read(options), choice, self._undecided)
            self._undecided = 0

    def _relearn(self) -> None:
        settings = self.objectives, self.samples, self.hazard, self.memory
        self._posterior, self._undecided = Posterior(*settings, self.rng), 0
        self._learned_on = self.scale
        for told in self.history[-self.memory :]:
            self._learn(told)

    def _read(self, rows: Matrix, least: int = 1) -> Singles:
        return readable(self._learned_on(self._checked(rows, least)))

    def _judge(self, offer: Matrix, gap: int) -> tuple[Indices, Singles]:
        """Rows and their values. A long offer is thinned to favourites, to bound the memory."""
        panel, points = self._posterior.sample(_PANEL, gap), self._read(offer)
        rows = np.arange(len(points))
        while len(rows) > _LONG_OFFER:
            heats = np.array_split(rows, len(rows) // _LONG_OFFER + 1)
            winners = [heat[panel.values(points[heat]).argmax(axis=0)] for heat in heats]
            rows = np.union1d(np.concatenate(winners), rows[:: len(rows) // _PANEL])
        return rows, panel.values(points[rows])

    def _safest(self, offer: Matrix, rows: Indices, values: Singles) -> int:
        # The sum settles ties in single precision, so a dominated row never wins.
        sums = self._learned_on(np.asarray(offer)[rows]).sum(axis=1).round(9)
        return int(np.lexsort([sums, shortfalls(values).mean(axis=1)])[0])
