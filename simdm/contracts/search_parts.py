"""Laws of problems, learners, value functions, drifts and decision makers.

Each check takes what a scenario would: a name, "module:Name", a class, an object or a table.
"""

from typing import Any

import numpy as np
from pydantic import TypeAdapter

from simdm import problems
from simdm.agents.artificial import ArtificialDecisionMaker
from simdm.agents.drift import DRIFTS, Moment
from simdm.agents.judge import Judge
from simdm.agents.protocol import Question
from simdm.agents.traits import Traits
from simdm.agents.values import VALUES
from simdm.errors import InputError
from simdm.log import to_json
from simdm.preferences.feedback import Feedback, Kind
from simdm.preferences.learner import LEARNERS, Learner
from simdm.problems import ProblemChoice
from simdm.problems.scale import Scale


def _require(law: str, holds: Any) -> None:
    if not holds:
        raise AssertionError(f"broken law: {law}")


def check_problem(given: Any) -> None:
    problem = TypeAdapter(ProblemChoice).validate_python(given).build()
    problem.check()
    variables = problem.space.from_unit(
        np.random.default_rng(0).random((3, len(problem.space.lower)))
    )
    together, violations = problem.measure(variables)
    alone = np.vstack([problem.measure(row[None])[0] for row in variables])
    same = np.allclose(together, alone, equal_nan=True)
    _require("a solution's objectives depend on its own variables alone", same)
    _require("each solution has one violation", violations.shape == (3,))
    _require("no violation is below 0", not (violations < 0).any())


def check_value(given: Any, objectives: int = 3) -> None:
    value = VALUES.choose(given).build(objectives=objectives)
    scaled, worsening = np.random.default_rng(0).random((2, 200, objectives))
    weights = np.full(objectives, 1 / objectives)
    costs = np.asarray(value.cost(scaled, weights))
    _require("each row has one cost, of 0 or more", costs.shape == (200,) and (costs >= 0).all())
    worse = value.cost(scaled + worsening, weights)
    _require("what is worse in every objective costs no less", (worse >= costs - 1e-9).all())


def check_drift(given: Any, objectives: int = 3, interactions: int = 8) -> None:
    choice = DRIFTS.choose(given)

    def path() -> list[list[float]]:
        rng = np.random.default_rng(0)
        drift = choice.build(objectives=objectives, interactions=interactions, rng=rng)
        steps, shown = [np.full(objectives, 1 / objectives)], np.empty((0, objectives))
        for interaction in range(1, interactions + 1):
            moment = Moment(interaction, steps[0].copy(), steps[-1].copy(), shown)
            weights = np.asarray(drift.advance(moment), dtype=float)
            _require("there is one weight per objective", weights.shape == (objectives,))
            _require("no weight is below 0, and not all are 0", 0 <= weights.min() < weights.sum())
            steps.append(weights / weights.sum())
            shown = np.eye(objectives)[:2]
        return np.array(steps).tolist()

    _require("the same random stream gives the same weights", path() == path())


def check_decision_maker(given: Any, objectives: int = 3, feedback: Kind = "choice") -> None:
    traits = Traits.model_validate(given if isinstance(given, dict) else {"kind": given})
    problem = problems.get("dtlz2", objectives=objectives)
    drawn = np.random.default_rng(0).random((12, 4, len(problem.space.lower)))

    def answers() -> list[Feedback]:
        judge = Judge(traits, problem)
        person, said = ArtificialDecisionMaker(traits, judge, len(drawn), seed=0), []
        for interaction, variables in enumerate(drawn, 1):
            options = problem.measure(variables)[0]
            question = Question(interaction, options.copy(), variables, feedback)
            list(person.reflect(interaction))
            try:
                said.append(person.respond(question).feedback)
            except InputError as error:
                _require(f"each answer fits its question ({error})", False)
            _require("answering leaves the question as it was", (question.options == options).all())
        return said

    _require("the same random stream gives the same answers", answers() == answers())


def check_learner(given: Any, objectives: int = 3) -> None:
    choice = LEARNERS.choose(given)
    offer = np.random.default_rng(0).dirichlet(np.ones(objectives), 40)
    costs = (offer * np.arange(1, objectives + 1) ** 2).max(axis=1)

    def taught(scale: Scale, peeking: bool) -> tuple[Learner, list[list[int]]]:
        learner = choice.build(objectives=objectives, rng=np.random.default_rng(1))
        learner.rescale(scale)
        raw, asked = scale.ideal + offer * scale.span, []
        for count in (2, 2, 4, 2, 3, 2, 2, 2):
            if peeking:
                learner.recommend(raw), learner.predict(raw[:3]), learner.belief()
            asked.append(rows := list(learner.ask(raw, count)))
            _require("a question shows so many different rows", len(set(rows)) == count)
            learner.tell(raw[rows], int(costs[rows].argmin()))
        return learner, asked

    learner, asked = taught(Scale.unit(objectives), peeking=False)
    _require("looking changes nothing", asked == taught(Scale.unit(objectives), peeking=True)[1])
    turned = Scale(np.zeros(objectives), np.full(objectives, -1024.0))
    _require("units and signs change nothing", asked == taught(turned, peeking=False)[1])
    _require("true answers lead to a good pick", costs[learner.recommend(offer)] < np.median(costs))
    for answer in (0, 1, None, 0, 1):
        learner.tell(offer[:2], answer)
    learner.revise([0] * (len(asked) + 5))
    chances, goals = learner.predict(offer[:3]), learner.goals(7, offer)
    _require("chances sum to 1", chances.min() >= 0 and np.isclose(chances.sum(), 1))
    _require("there are as many goals as asked for", goals.weights.shape == (7, objectives))
    _require("each goal's weights sum to 1", np.allclose(goals.weights.sum(axis=1), 1))
    _require("the belief can be logged", to_json(learner.belief()).startswith(b"{"))
