"""What a learner is, and the learners there are."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.configuration.parts import Family
from simdm.preferences.feedback import Feedback
from simdm.preferences.norms import l_norms
from simdm.problems.scale import Scale

SETTLED = 0.005
"""A regret that is not worth another question."""


class Goals(NamedTuple):
    """Weighted L-norms of the scaled objectives, for a search to minimise."""

    weights: Matrix
    """(goals, objectives); each row sums to 1."""
    norms: Vector
    """(goals,): the p of each, `inf` for Chebyshev."""

    @classmethod
    def aimed_at(cls, targets: Matrix) -> "Goals":
        """Chebyshev goals whose optima lie on the rays through these scaled points."""
        weights = 1 / np.maximum(targets, 1e-4)
        return cls(weights / weights.sum(axis=1, keepdims=True), np.full(len(weights), np.inf))

    def costs(self, scaled: Matrix) -> Matrix:
        """Of each row of scaled objectives under each goal: (goals, solutions)."""
        costs, scaled = np.empty((len(self.norms), len(scaled))), np.ascontiguousarray(scaled)
        for p in np.unique(self.norms):
            costs[self.norms == p] = l_norms(self.weights[self.norms == p], scaled, p)
        return costs


class Learner(Protocol):
    """Learns from answers what a decision maker wants. The caller owns the loop.

    It is built with `objectives` (their number) and `rng`. An `offer` or `options` has one row of
    raw objectives per solution; the scale, at first the unit one, says how to read them.
    `recommend`, `predict` and `belief` change nothing and draw no random numbers.

    It is told only choices, unless its attribute `takes` lists more kinds of feedback.
    """

    def rescale(self, scale: Scale) -> None:
        """Read all objectives, those of earlier answers too, on this scale from now on."""

    def ask(self, offer: Matrix, count: int = 2) -> list[int]:
        """Choose `count` different rows to show. The offer holds at least that many."""

    def tell(self, options: Matrix, choice: Feedback) -> None:
        """Learn an answer. A number says that this row was preferred, and None "cannot tell".

        With an aspiration, the options are all the solutions known, and those shown come first.
        """

    def revise(self, choices: Sequence[Feedback]) -> None:
        """The decision maker went over all the answers so far, and now gives these."""

    def recommend(self, offer: Matrix) -> int:
        """The row that is the safest bet."""

    def predict(self, options: Matrix) -> Vector:
        """The chance that each row would be chosen if they were shown next."""

    def goals(self, count: int, offer: Matrix) -> Goals:
        """Where a search that has found `offer` should look next."""

    def belief(self) -> dict[str, Any]:
        """What is believed now, as plain numbers and lists for the log.

        Reports draw `weights`, with `low` and `high` as its 90% interval, where they are given.
        """


@runtime_checkable
class CountsSkippedQuestions(Protocol):
    """A learner may also allow for changes that come while nothing is asked."""

    def wait(self) -> None:
        """An occasion passed without a question."""


@runtime_checkable
class EstimatesRegret(Protocol):
    """A learner may also say how much is left to learn. `when = "unsure"` needs that."""

    def doubt(self, offer: Matrix) -> float:
        """The regret expected of the recommendation, against the best on offer."""


@runtime_checkable
class HasStoppingRule(Protocol):
    """A learner may also say when to stop. A live session then offers to end."""

    def settled(self, offer: Matrix) -> bool:
        """Whether more answers are unlikely to improve the recommendation."""


def kinds_taken(learner: Learner) -> Collection[str]:
    return getattr(learner, "takes", ("choice",))


def interval(weights: Matrix) -> dict[str, list[float]]:
    """The central 90% of each column, stretched to its mean where a far tail pulls that outside."""
    ranked, tail, mean = np.sort(weights, axis=0), len(weights) // 20, weights.mean(axis=0)
    low, high = np.minimum(ranked[tail], mean), np.maximum(ranked[-1 - tail], mean)
    return {"low": low.tolist(), "high": high.tolist()}


LEARNERS: Family[Learner] = Family(
    "learner",
    {
        "compatible": "simdm.preferences.compatible:Compatible",
        "tracker": "simdm.preferences.tracker:Tracker",
        "achievement": "simdm.preferences.achievement:Achievement",
        "brb": "simdm.preferences.rules:RuleLearner",
    },
    default="tracker",
    methods=("rescale", "ask", "tell", "revise", "recommend", "predict", "goals", "belief"),
    supplies=("objectives", "rng"),
)
