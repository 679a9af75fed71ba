"""What an artificial decision maker wants, and the usual way of saying it."""

from typing import TYPE_CHECKING

import numpy as np

from simdm.agents.protocol import Question
from simdm.arrays import Matrix, Vector
from simdm.preferences.feedback import Feedback, Ranking
from simdm.streams import stream

if TYPE_CHECKING:
    from simdm.agents.judge import Judge
    from simdm.agents.traits import Traits


class Mind:
    """A way of answering may consult all of this. No learner or search ever sees it."""

    def __init__(self, traits: "Traits", judge: "Judge", weights: Vector, seed: int) -> None:
        self.weights = weights
        """As they are now. The drift changes them."""
        self.seen: list[Matrix] = []
        """The scaled options of each earlier question."""
        self._traits, self._judge, self._seed = traits, judge, seed
        self._noticed = np.isin(np.arange(1, judge.objectives + 1), traits.ignores, invert=True)
        self._rng = stream(seed, "decision_maker/answers")

    def perceive(self, question: Question) -> Matrix:
        """Its options, scaled so that 0 is each objective's ideal and 1 its nadir."""
        return self._judge.perceive(question.options, question.variables)

    def costs(self, scaled: Matrix) -> Vector:
        """What each row costs them. Less is better."""
        return self._judge.cost(scaled * self._noticed, self.weights)

    def usual(self, question: Question, careful: bool = False) -> Feedback:
        """The answer that their traits give. A careful one has no noise, slips or fatigue."""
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
