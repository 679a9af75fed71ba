"""NSGA-II, and the interactive methods that take reference points or pairs."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.preferences.base import BaseLearner
from simdm.preferences.feedback import Ranges, comparisons
from simdm.preferences.learner import Goals, Learner
from simdm.search.rivals.adapter import Rival

_OFF_AXIS = 1e-3  # A direction needs every scaled level above the ideal.


@dataclass(kw_only=True)
class NSGA2(Rival):
    """NSGA-II (Deb and others, 2002), unsteered. The questions come after the search."""

    asks_afterwards: ClassVar = True


@dataclass(kw_only=True)
class Steered(Rival):
    """An interactive method: answers change which solutions survive."""

    def _algorithm(self) -> Any:
        algorithm = super()._algorithm()
        algorithm.tournament_type = "comp_by_rank_and_crowding"
        return algorithm

    def _scaled(self, minimised: Matrix) -> Matrix:
        return self.scale(minimised * self.space.signs)

    def _reference_point(self, learner: Learner) -> Vector | None:
        """The latest answer as a point. A user's own learner gives what it recommends."""
        if isinstance(learner, BaseLearner):
            return learner.reference_point()
        offer = self.offer().objectives
        return offer[learner.recommend(offer)] if len(offer) else None


@dataclass(kw_only=True)
class RNSGA2(Steered):
    """R-NSGA-II (Deb and Sundar, 2006): within a front, those near the reference point survive."""

    epsilon: Annotated[float, Field(ge=0, le=1)] = 0.01
    """Of scaled solutions closer together than this, one is favoured. More spreads them wider."""

    default_learner: ClassVar = "achievement"

    def _survival(self, learner: Learner) -> Any:
        from pymoo.algorithms.moo import rnsga2

        if (point := self._reference_point(learner)) is None:
            return None
        weights = 1 / (len(point) * self.scale.span**2)
        return rnsga2.RNSGA2(self.space.signs * point[None], self.epsilon, "no", weights).survival


@dataclass(kw_only=True)
class RVEA(Steered):
    """Interactive RVEA (Hakanen and others, 2016): reference vectors are drawn to the answer."""

    spread: Annotated[float, Field(ge=0.01, le=1)] = 0.7
    """The share of an even vector that is kept, as it is drawn towards a reference point."""

    default_learner: ClassVar = "achievement"

    def _algorithm(self) -> Any:
        from pymoo.algorithms.moo import rvea

        from simdm.search.rivals.driver import directions
        from simdm.search.rivals.survivals import ScaledAPD

        self._even = directions(self.space.objectives, self.population)
        survival = ScaledAPD(self._even, self._scaled)
        return rvea.RVEA(self._even, pop_size=self.population, adapt_freq=None, survival=survival)

    def _survival(self, learner: Learner) -> Any:
        from scipy.stats.qmc import LatinHypercube

        from simdm.search.rivals.survivals import ScaledAPD

        if (point := self._reference_point(learner)) is None:
            return None
        latest = learner.history[-1].feedback if isinstance(learner, BaseLearner) else None
        if isinstance(latest, Ranges):
            low, high = np.transpose(latest.values)
            inside = LatinHypercube(len(point), rng=self.rng).random(len(self._even))
            vectors = self._direction(low + inside * (high - low))
        else:
            even = self._even / np.linalg.norm(self._even, axis=1, keepdims=True)
            vectors = self.spread * even + (1 - self.spread) * self._direction(point[None])
        # The axes keep the front's ends in the population, as in DESDEO.
        return ScaledAPD(np.unique([*vectors, *np.eye(len(point))], axis=0), self._scaled)

    def _spans_the_front(self) -> bool:
        return True

    def _direction(self, points: Matrix) -> Matrix:
        """Levels beyond the ideal have none, so they are first projected onto the front."""
        scaled, front = self.scale(points), self.scale(self.offer().objectives)
        if (centre := scaled.mean(axis=0)).min() <= 0 and len(front):
            scaled += (front - centre).max(axis=1).min()
        scaled = np.maximum(scaled, _OFF_AXIS)
        return scaled / np.linalg.norm(scaled, axis=1, keepdims=True)


@dataclass(kw_only=True)
class NEMO2(Steered):
    """NEMO-II (Branke and others, 2016): solutions that a compatible model prefers come first."""

    models: Annotated[int, Field(ge=1, le=2_000)] = 100
    """How many of the learner's value functions stand for all that fit the answers."""

    default_learner: ClassVar = "compatible"

    def _survival(self, learner: Learner) -> Any:
        from simdm.search.rivals.survivals import ByGoals, by_potential_optimality

        goals = learner.goals(self.models, self.offer().objectives)
        return ByGoals(by_potential_optimality, goals, self._scaled)


@dataclass(kw_only=True)
class NEMO0(NEMO2):
    """NEMO-0 (Branke and others, 2015): one representative model orders each front."""

    def _survival(self, learner: Learner) -> Any:
        from simdm.search.rivals.survivals import ByGoals, by_dominance_then_cost

        goals = learner.goals(self.models, self.offer().objectives)
        best = [self._margins(goals, learner).argmax()]
        representative = Goals(goals.weights[best], goals.norms[best])
        return ByGoals(by_dominance_then_cost, representative, self._scaled)

    def _margins(self, goals: Goals, learner: Learner) -> Vector:
        """Each model's narrowest lead of a winner over a loser: how well it discriminates."""
        leads = np.empty((len(goals.norms), 0))
        for told in learner.history if isinstance(learner, BaseLearner) else ():
            winners, losers = map(self.scale, comparisons(told.options, told.feedback))
            leads = np.hstack([leads, goals.costs(losers) - goals.costs(winners)])
        # An answer that the learner has dropped does not count.
        return leads[:, (leads >= 0).all(axis=0)].min(axis=1, initial=np.inf)
