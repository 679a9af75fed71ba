"""What an artificial decision maker wants, and the usual way of saying it."""

from typing import TYPE_CHECKING

import numpy as np

from simdm.agents.protocol import Question
from simdm.arrays import Matrix, Vector
from simdm.preferences.feedback import (
    COMPARISONS,
    Classification,
    Feedback,
    Ranges,
    Ranking,
    ReferencePoint,
)
from simdm.streams import stream

if TYPE_CHECKING:
    from simdm.agents.judge import Judge
    from simdm.agents.traits import Traits

HALF_RANGE = 0.1  # of a scaled objective


class Mind:
    """A way of answering may consult all of this. No learner or search ever sees it."""

    def __init__(self, traits: "Traits", judge: "Judge", weights: Vector, seed: int) -> None:
        self.weights = weights
        """As they are now. The drift changes them."""
        self.seen: list[Matrix] = []
        """The scaled options of each earlier question."""
        self._traits, self._judge, self._seed = traits, judge, seed
        numbers = np.arange(1, judge.objectives + 1)
        self._noticed = np.isin(numbers, traits.ignores, invert=True)
        self._visible = np.isin(numbers, traits.hidden, invert=True)
        self._rng = stream(seed, "decision_maker/answers")

    def perceive(self, question: Question) -> Matrix:
        """Its options, scaled so that 0 is each objective's ideal and 1 its nadir."""
        return self._judge.perceive(question.options, question.variables)

    def costs(self, scaled: Matrix) -> Vector:
        """What each row costs them. Less is better."""
        return self._judge.cost(scaled * self._noticed, self.weights)

    def optimum(self, weights: Vector | None = None) -> Vector:
        """The scaled objectives of the solution that they would like best, of all there are."""
        return self._judge.optimum(
            self.weights * self._noticed if weights is None else weights
        ).scaled

    def aspiring_to(self, point: Vector, question: Question) -> Feedback:
        """A scaled point as the aspiration that is asked for, with their optimism and noise."""
        # Each occasion has its own error, so that all methods and any revision meet the same.
        rng = stream(self._seed, f"decision_maker/aspiration/{question.interaction}")
        error = self._traits.aspiration_noise * rng.normal(size=len(point))
        point, scale = point - self._traits.optimism + error, self._judge.scale
        if question.feedback == "classification":
            return Classification.of((point - self.perceive(question)[0])[self._visible])
        levels = scale.ideal + scale.span * (point + np.c_[[-HALF_RANGE, 0, HALF_RANGE]])
        low, middle, high = np.sort(levels[:, self._visible], axis=0)
        return (
            Ranges(np.c_[low, high].tolist())
            if question.feedback == "ranges"
            else ReferencePoint(middle)
        )

    def usual(self, question: Question, careful: bool = False) -> Feedback:
        """The answer that their traits give. A careful choice has no noise, slips or fatigue."""
        if question.feedback not in COMPARISONS:
            return self.aspiring_to(self.optimum(), question)
        costs = self.costs(self.perceive(question))
        choose = self._favourite if careful else self._choose
        if question.feedback == "choice":
            return choose(costs)
        left, order = list(range(len(costs))), []
        while len(left) > 1 and (choice := choose(costs[left])) is not None:
            order.append(left.pop(choice))
        return Ranking(order + left if len(left) == 1 else order) if order else None

    def _choose(self, costs: Vector) -> int | None:
        traits, rng, count = self._traits, self._rng, len(costs)
        # The same draws whatever is shown, so that every method meets the same lapses.
        (slip, lapse, pick), gumbel = rng.random(3), rng.gumbel(size=count)
        choice = self._favourite(costs, np.exp(-traits.noise * gumbel))
        if lapse >= (1 - traits.fatigue) ** len(self.seen):
            return int(pick * count)
        if choice is not None and slip < traits.error_rate:
            return (choice + 1 + int(pick * (count - 1))) % count
        return choice

    def _favourite(self, costs: Vector, distortion: Vector | float = 1.0) -> int | None:
        best, second = np.sort(costs)[:2]
        if second - best < self._traits.indifference * abs(second):
            return None
        return int((costs * distortion).argmin())
