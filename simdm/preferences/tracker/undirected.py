"""Two models of one person, weighted by how well each has predicted the answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.preferences.feedback import Feedback
from simdm.preferences.tracker.additive import AdditiveFilter
from simdm.preferences.tracker.model import Change, Sample
from simdm.preferences.tracker.norm_filter import NormFilter
from simdm.preferences.tracker.panel import Panel

_TRIALS = (12, 24, 48, 96)  # the numbers of answers after which an L-norm is tried
_FIRST_WITH_PRIOR = 96  # Until then a population's prior is ahead, and a trial is dear.
_MOST_ATTRIBUTES = 10
# Log odds of the L-norm. It starts behind, as it is given its directions with hindsight; it is
# dropped when hopeless, as it costs 20 times as much; and it can bank only so much.
_HANDICAP, _HOPELESS, _DECISIVE = -3.0, -7.0, 30.0


@dataclass
class _Rival:
    model: NormFilter
    signs: Vector
    log_odds: float = _HANDICAP

    def turned(self, options: Matrix) -> Matrix:
        return np.where(self.signs > 0, options, 1 - options)

    def survives(self, options: Matrix, choice: Feedback, gap: int, to_beat: float) -> bool:
        chance = self.model.learn(self.turned(options), choice, gap)
        self.log_odds = min(self.log_odds + math.log(chance / to_beat), _DECISIVE)
        return self.log_odds > _HOPELESS


class Undirected:
    """For attributes of unknown direction. The additive model finds the directions; with those,
    an L-norm is tried now and then as its rival. The likelier of the two speaks for both."""

    memory = 1_000
    _rival: _Rival | None

    def __init__(
        self,
        additive: Callable[[], AdditiveFilter],
        norm: Callable[[], NormFilter],
        has_prior: bool,
    ) -> None:
        self._new_additive, self._new_norm = additive, norm
        self._trials = [count for count in _TRIALS if count >= has_prior * _FIRST_WITH_PRIOR]
        self._answers = 0
        self.rewind()

    def learn(self, options: Matrix, choice: Feedback, gap: int) -> None:
        chance = self._additive.learn(options, choice, gap)
        if self._rival and not self._rival.survives(options, choice, gap, chance):
            self._rival = None
        self._answers += 1
        if self._additive.answers <= _TRIALS[-1]:
            self._early.append((options, choice, gap, chance))
        if self._additive.answers in self._trials and 2 <= options.shape[1] <= _MOST_ATTRIBUTES:
            self._try_norm()

    def rewind(self) -> None:
        self._answers = self._forgotten = max(0, self._answers - self.memory)
        self._additive = self._new_additive()
        self._rival = None
        self._early: list[tuple[Matrix, Feedback, int, float]] = []

    def predict(self, options: Matrix, gap: int) -> Vector:
        chances = self._additive.predict(options, gap)
        if rival := self._rival:
            other = rival.model.predict(rival.turned(options), gap)
            chances += self._rival_share() * (other - chances)
        return chances

    def sample(self, gap: int, count: int) -> Sample:
        return self._leader().sample(gap, count)

    def panel(self, offer: Matrix, gap: int) -> Panel:
        rival = self._leading_rival()
        return self._leader().panel(rival.turned(offer) if rival else offer, gap)

    def change(self) -> Change:
        chance, at = self._leader().change()
        return Change(chance, at and at + self._forgotten)

    def belief(self) -> dict[str, Any]:
        return self._leader().belief()

    def signs(self) -> Vector:
        """1 where less of a scaled attribute is believed better, and -1 where more is."""
        rival = self._leading_rival()
        return rival.signs if rival else self._additive.signs()

    def _try_norm(self) -> None:
        """A rival stays past a trial only if it leads."""
        signs, self._rival = self._additive.signs(), self._leading_rival()
        if self._rival and np.array_equal(signs, self._rival.signs):
            return
        rival = _Rival(self._new_norm(), signs)
        survived = all(rival.survives(*answer) for answer in self._early)
        if survived and rival.log_odds > (self._rival.log_odds if self._rival else 0):
            self._rival = rival

    def _rival_share(self) -> float:
        return 1 / (1 + math.exp(-self._rival.log_odds)) if self._rival else 0.0

    def _leading_rival(self) -> _Rival | None:
        return self._rival if self._rival_share() > 0.5 else None

    def _leader(self) -> AdditiveFilter | NormFilter:
        rival = self._leading_rival()
        return rival.model if rival else self._additive
