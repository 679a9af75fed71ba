"""What passes between a decision maker and a learner in a run."""

import numpy as np
import pytest

import simdm
from simdm.agents.live import LiveDecisionMaker
from simdm.agents.protocol import Answer, Question, Revision, Stop
from simdm.preferences.feedback import Ranking
from simdm.preferences.learner import Goals
from simdm.scenarios.reading import read
from simdm.simulation.runs import perform
from simdm.simulation.session import Agents

SCENARIO = {"problem": "dtlz2", "search": {"generations": 20}, "interactions": {"count": 4}}


class FirstRow:
    """A learner with only the methods that are required. It knows no feedback but a choice."""

    def __init__(self, objectives):
        self.objectives, self.told = objectives, []

    def rescale(self, scale):
        pass

    def ask(self, offer, count=2):
        return list(range(count))

    def tell(self, options, choice):
        self.told.append(int(choice))

    def revise(self, choices):
        self.told = [int(choice) for choice in choices]

    def recommend(self, offer):
        return 0

    def predict(self, options):
        return np.eye(len(options))[0]

    def goals(self, count, offer):
        return Goals(np.full((count, self.objectives), 1 / self.objectives), np.full(count, np.inf))

    def belief(self):
        return {"told": list(self.told)}


def test_a_learner_of_choices_gets_plain_numbers():
    run = simdm.run(SCENARIO | {"learner": FirstRow})

    assert run.summary["belief"]["told"] == [e["choice"] for e in run.events.named("answer")]


@pytest.mark.parametrize(
    ("learner", "feedback"), [(FirstRow, "ranking"), ("compatible", ["choice", "ranges"])]
)
def test_feedback_that_the_learner_does_not_take_is_refused_beforehand(learner, feedback):
    with pytest.raises(simdm.InputError, match=r"interactions\.feedback: the learner takes choice"):
        simdm.run(SCENARIO | {"learner": learner}, overrides={"interactions.feedback": feedback})


def test_a_recommendation_says_when_the_last_answer_rejected_it():
    overrides = {"interactions.start": 20, "learner.kind": FirstRow}
    run = simdm.run(SCENARIO, overrides=overrides)

    rejected = [event["choice"] != 0 for event in run.events.named("answer")]
    flagged = [event.get("rejected", False) for event in run.events.named("recommendation")]
    assert flagged == [False, *rejected]


def test_a_live_answer_is_checked_before_it_is_logged():
    person = LiveDecisionMaker([], lambda: Answer(Ranking([0, 1])))

    with pytest.raises(simdm.InputError, match="expected choice, but found ranking"):
        person.respond(Question(1, np.eye(2), np.eye(2)))


def test_a_person_may_stop_early_and_revise_at_the_end(tmp_path):
    replies, reviews = iter([Answer(0), Stop()]), iter([Revision([1]), None])
    person = LiveDecisionMaker([], lambda: next(replies), lambda: next(reviews))
    agents = Agents(person, roles={"decision_maker": "live"})

    run = perform(read(SCENARIO).scenario(), 0, tmp_path / "run", agents)

    said = [event["event"] for event in run.events if event["source"] == "decision_maker"]
    assert said == ["answer", "stop", "revision"]
    assert len(run.events.named("question")) == 2
    assert [event["event"] for event in run.events][-3:] == ["belief", "recommendation", "finished"]
    assert simdm.replay(tmp_path / "run").summary == run.summary


def test_no_question_is_settled_before_a_few_answers():
    hasty = type("Hasty", (FirstRow,), {"settled": lambda *_: True})

    run = simdm.run(SCENARIO | {"learner": hasty}, overrides={"interactions.count": 7})

    assert [e["number"] for e in run.events.named("question") if e.get("settled")] == [6, 7]
