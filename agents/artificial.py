"""A decision maker simulated from their traits."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simdm.agents.drift import Drift, Moment, as_weights
from simdm.agents.judge import Judge
from simdm.agents.mind import Mind
from simdm.agents.protocol import Answer, Drifted, Question, Revision
from simdm.agents.respondents import Respondent
from simdm.agents.traits import Traits
from simdm.arrays import Vector
from simdm.configuration.imports import blamed
from simdm.configuration.settings import within
from simdm.errors import InputError
from simdm.preferences.feedback import checked
from simdm.search.solutions import Solutions
from simdm.streams import stream

BY_FIRST_WEIGHTS = "regret_by_first_weights"


def mind_of(
    traits: Traits, objectives: int, interactions: int, seed: int
) -> tuple[Vector, Drift, Respondent]:
    """The first weights, how they will change, and the way of answering."""
    weights = as_weights("weights", traits.weights, objectives, stream(seed, "decision_maker"))
    counts = {"objectives": objectives, "interactions": interactions}
    with within("drift"):
        drift = traits.drift.build(**counts, rng=stream(seed, "decision_maker/drift"))
    return weights, drift, traits.kind.build(**counts, rng=stream(seed, "decision_maker/kind"))


class ArtificialDecisionMaker:
    def __init__(self, traits: Traits, judge: Judge, interactions: int, seed: int) -> None:
        self._traits, self._judge = traits, judge
        parts = mind_of(traits, judge.objectives, interactions, seed)
        self._initial, self._drift, self._respondent = parts
        self._mind = Mind(traits, judge, self._initial, seed)
        self._held_out_rng = stream(seed, "decision_maker/held_out")
        self._asked: list[Question] = []
        self._nothing = self._just_shown = np.empty((0, judge.objectives))
        self._suggestible = False

    def profile(self) -> dict[str, Any]:
        return {"weights": self._mind.weights.tolist(), **self._judge.yardstick()}

    def reflect(self, interaction: int) -> Iterator[Drifted | Revision]:
        self._judge.met = True
        weights, mind = self._advance(interaction), self._mind
        self._just_shown = self._nothing
        if np.abs(weights - mind.weights).max() < 1e-12:
            return
        mind.weights = weights
        yield Drifted({"weights": weights.tolist()})
        if self._traits.revises and self._asked:
            yield Revision([mind.usual(question, careful=True) for question in self._asked])

    def respond(self, question: Question) -> Answer:
        name = f"the decision maker {self._traits.kind.kind}"
        with blamed(name):
            feedback = self._respondent.answer(question, self._mind)
        with within(name):
            feedback = checked(feedback, question.options, [question.feedback])
        self._just_shown = self._mind.perceive(question)
        self._mind.seen.append(self._just_shown)
        self._asked.append(question)
        settled = question.interaction >= getattr(self._drift, "last_change", np.inf)
        return Answer(feedback, certain=bool(settled) and feedback is not None)

    def review(self) -> None:
        return None

    def assess(self, *population: Solutions) -> dict[str, Any] | None:
        first = self._initial if self._suggestible else None
        return assessed(self._judge, self._mind.weights, first, *population)

    def hold_out(self, count: int) -> dict[str, Any] | None:
        return self._judge.hold_out(self._mind.weights, count, self._held_out_rng)

    def _advance(self, interaction: int) -> Vector:
        name = f"the drift {self._traits.drift.kind}"
        moment = Moment(
            interaction, self._initial.copy(), self._mind.weights.copy(), self._just_shown
        )
        with blamed(name):
            weights = np.asarray(self._drift.advance(moment), dtype=float)
        self._suggestible |= moment.looked
        if (
            weights.shape != self._mind.weights.shape
            or not 0 <= weights.min() < weights.sum() < np.inf
        ):
            raise InputError(
                f"{name} gave {weights.tolist()} at interaction {interaction}. "
                f"Expected {len(self._mind.weights)} weights, none below 0 and not all 0."
            )
        return weights / weights.sum()


def assessed(
    judge: Judge, weights: Vector, first: Vector | None, *population: Solutions
) -> dict[str, Any] | None:
    """A method that moves the weights can flatter itself, so the `first` weights judge it too."""
    assessment = judge.assess(weights, *population)
    if assessment and first is not None and (before := judge.assess(first, *population)):
        return assessment | {
            BY_FIRST_WEIGHTS: before["regret"],
            "first_cost": before["cost"],
            "first_optimum": before["optimum"],
        }
    return assessment
