"""A decision maker simulated from their traits."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simdm.agents.drift import Drift, Moment, as_weights
from simdm.agents.judge import Judge
from simdm.agents.protocol import Answer, Drifted, Question, Revision
from simdm.agents.traits import Traits
from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import blamed
from simdm.configuration.settings import within
from simdm.errors import InputError
from simdm.search.solutions import Solutions
from simdm.streams import stream


def mind_of(traits: Traits, objectives: int, interactions: int, seed: int) -> tuple[Vector, Drift]:
    """The first weights, and how they will change."""
    weights = as_weights("weights", traits.weights, objectives, stream(seed, "decision_maker"))
    rng = stream(seed, "decision_maker/drift")
    with within("drift"):
        drift = traits.drift.build(objectives=objectives, interactions=interactions, rng=rng)
    return weights, drift


class ArtificialDecisionMaker:
    def __init__(self, traits: Traits, judge: Judge, interactions: int, seed: int) -> None:
        self._traits, self._judge = traits, judge
        objectives = judge.objectives
        self._initial, self._drift = mind_of(traits, objectives, interactions, seed)
        self._weights = self._initial
        self._noticed = np.isin(np.arange(1, objectives + 1), traits.ignores, invert=True)
        self._rng = stream(seed, "decision_maker/answers")
        self._held_out_rng = stream(seed, "decision_maker/held_out")
        self._seen: list[Matrix] = []
        self._nothing = self._just_shown = np.empty((0, objectives))

    def profile(self) -> dict[str, Any]:
        return {"weights": self._weights.tolist(), **self._judge.yardstick()}

    def reflect(self, interaction: int) -> Iterator[Drifted | Revision]:
        self._judge.met = True
        weights = self._advance(interaction)
        self._just_shown = self._nothing
        if np.abs(weights - self._weights).max() < 1e-12:
            return
        self._weights = weights
        yield Drifted({"weights": weights.tolist()})
        if self._traits.revises and self._seen:
            yield Revision([self._favourite(self._costs(options)) for options in self._seen])

    def respond(self, question: Question) -> Answer:
        traits, rng = self._traits, self._rng
        options = self._judge.perceive(question.options, question.variables)
        # The same draws whatever is shown, so that every method meets the same lapses.
        (slip, lapse, pick), gumbel = rng.random(3), rng.gumbel(size=len(options))
        choice = self._favourite(self._costs(options), np.exp(-traits.noise * gumbel))
        if lapse >= (1 - traits.fatigue) ** len(self._seen):
            choice = int(pick * len(options))
        elif choice is not None and slip < traits.error_rate:
            choice = (choice + 1 + int(pick * (len(options) - 1))) % len(options)
        self._seen.append(options)
        self._just_shown = options
        settled = question.interaction >= getattr(self._drift, "last_change", np.inf)
        return Answer(choice, certain=bool(settled) and choice is not None)

    def assess(
        self, recommended: Solutions, primary: Solutions, supportive: Solutions
    ) -> dict[str, Any] | None:
        return self._judge.assess(self._weights, recommended, primary, supportive)

    def hold_out(self, count: int) -> dict[str, Any] | None:
        return self._judge.hold_out(self._weights, count, self._held_out_rng)

    def _advance(self, interaction: int) -> Vector:
        name = f"the drift {self._traits.drift.kind}"
        moment = Moment(interaction, self._initial.copy(), self._weights.copy(), self._just_shown)
        with blamed(name):
            weights = np.asarray(self._drift.advance(moment), dtype=float)
        if weights.shape != self._weights.shape or not 0 <= weights.min() < weights.sum() < np.inf:
            raise InputError(
                f"{name} gave {weights.tolist()} at interaction {interaction}. "
                f"Expected {len(self._weights)} weights, none below 0 and not all 0."
            )
        return weights / weights.sum()

    def _costs(self, options: Matrix) -> Vector:
        return self._judge.cost(options * self._noticed, self._weights)

    def _favourite(self, costs: Vector, distortion: Vector | float = 1.0) -> int | None:
        best, second = np.sort(costs)[:2]
        if second - best < self._traits.indifference * abs(second):
            return None
        return int((costs * distortion).argmin())
