"""IEMO/D and its co-evolution (Tomczyk and Kadziński, IEEE TEVC 2020 and GECCO 2023)."""

from collections import deque
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from simdm.arrays import Indices, Mask, Matrix
from simdm.preferences.learner import Goals, Learner
from simdm.preferences.norms import l_norms
from simdm.search import scaling
from simdm.search.decomposition import Decomposition, chebyshev, spread_weights
from simdm.search.evolution import REVIEW_EVERY, Evolution
from simdm.search.solutions import Solutions

_STALLED = 0.002  # of a goal's cost
_SLIGHT = 1e-3  # the weight of an objective that a corner all but ignores


@dataclass(kw_only=True)
class Coevolution(Evolution):
    """As published: a primary species follows the learner, and a supportive one holds the front."""

    reallocation: Literal["none", "labels", "archive"] = "none"
    """What moves a place to the primary species: a certain answer, or a goal that has stalled."""
    patience: Annotated[int, Field(ge=REVIEW_EVERY, le=1_000)] = 40
    """Generations without a gain of 0.2% after which "archive" takes a goal as stalled."""

    def __post_init__(self) -> None:
        super().__post_init__()
        objectives, followers = self.space.objectives, self._followers()
        self._followed = chebyshev(self.rng.dirichlet(np.ones(objectives), followers))
        self._supportive = spread_weights(self.population - followers, objectives)
        if self.space.scale is None:
            self._seek_corners()
        self._goals: Decomposition | None = None
        self._history: deque[Matrix] = deque(maxlen=self.patience // REVIEW_EVERY + 1)

    def _followers(self) -> int:
        return self.primary or 1

    def _seek_corners(self) -> None:
        """A large enough supportive species does that; or else the primary one, until steered."""
        objectives = self.space.objectives
        corners = scaling.end_weights(objectives, _SLIGHT)[-objectives:]
        if len(self._supportive) >= 2 * objectives:
            rest = spread_weights(len(self._supportive) - objectives, objectives)
            self._supportive = np.vstack([corners, rest])
        elif len(self._followed.weights) >= 2 * objectives:
            self._followed.weights[:objectives] = corners

    def offer(self) -> Solutions:
        return self._best(self._everyone())

    def species(self) -> tuple[Solutions, Solutions]:
        everyone, split = self._everyone(), self.population - len(self._supportive)
        # The archive holds the front too, unless it is a whole table.
        end = len(everyone) if self.space.alternatives is None else self.population
        return everyone[:split].feasible(), everyone[split:end].feasible()

    def rule_out(self, options: Matrix, choice: int) -> None:
        if self.reallocation == "labels":
            costs = l_norms(self._supportive, self.scale(options), np.inf)
            self._supportive = self._supportive[costs[:, choice] <= costs.min(axis=1)]

    def _follow(self, learner: Learner) -> None:
        pool = self._everyone()
        if len(self._history) == self._history.maxlen:
            self._archive_stalled(pool[self.population - len(self._supportive) : self.population])
        count = self.population - len(self._supportive)
        self._followed = learner.goals(count, pool.best(self.space.signs).objectives)
        self._assign(pool)

    def status(self) -> dict[str, Any]:
        return {
            "primary": self.population - len(self._supportive),
            "supportive": len(self._supportive),
            "archived": len(self._archive),
            "evaluations": self._evaluations,
        }

    def _mating(self) -> tuple[Matrix, Indices] | None:
        goals = self._goals
        return None if goals is None else (goals.holders.variables, goals.draw_parents(self.rng))

    def _select(self, children: Solutions) -> None:
        if self._goals is None:
            self._estimate_scale(children)
            self._assign(children)
            return
        self._goals.admit(children)
        if self._generation % REVIEW_EVERY:
            return
        if self.reallocation == "archive":
            self._history.append(self._goals.holders.objectives[self._goals.primary :].copy())
        # A steered population no longer spans the front, unless the others do.
        others = len(self._supportive) + len(self._archive)
        spanning = not self._steered or others >= self.population / 4
        if self.space.scale is None and self._estimate_scale(
            pool := self._everyone() + children, spanning
        ):
            self._assign(pool)

    def _everyone(self) -> Solutions:
        """A copy of the primary species, the supportive one and the archive, in that order."""
        return self._archive if self._goals is None else self._goals.holders + self._archive

    def _assign(self, pool: Solutions) -> None:
        both = zip(self._followed, chebyshev(self._supportive), strict=True)
        goals = Goals(*(np.concatenate(parts) for parts in both))
        primary = len(self._followed.norms)
        self._goals = Decomposition(goals, primary, self.neighbours, pool, self._aim())

    def _archive_stalled(self, supportive: Solutions) -> None:
        then, now = (
            (self._supportive * self.scale(objectives)).max(axis=1)
            for objectives in (self._history[0], supportive.objectives)
        )
        stalled: Mask = (then - now <= _STALLED * np.abs(then)) & (supportive.violations <= 0)
        self._archive = (self._archive + supportive[stalled]).best(self.space.signs)
        self._supportive = self._supportive[~stalled]
        self._history = deque((past[~stalled] for past in self._history), self._history.maxlen)


class IEMOD(Coevolution):
    """The whole population follows the learner, so `primary` and `reallocation` have no effect."""

    default_learner: ClassVar[str] = "compatible"

    def _followers(self) -> int:
        return self.population
