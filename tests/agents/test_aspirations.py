"""Artificial decision makers' answers of every kind, against values worked out by hand."""

import numpy as np
import pytest

import simdm
from simdm.agents.artificial import ArtificialDecisionMaker
from simdm.agents.explorer import widest_gap
from simdm.agents.judge import Judge
from simdm.agents.protocol import Question
from simdm.agents.traits import Traits
from simdm.contracts import check_decision_maker
from simdm.preferences.feedback import KINDS

CIRCLE = simdm.problems.get("wfg4", objectives=2)  # The front is (2 cos a, 4 sin a).
OPTIONS = np.array([[1.0, 0.0], [0.6, 0.8], [0.0, 1.0], [0.8, 0.6]]) * [2, 4]


def person(**traits):
    checked = Traits(**{"weights": [4, 3], **traits})  # The scaled optimum is (0.6, 0.8).
    return ArtificialDecisionMaker(checked, Judge(checked, CIRCLE), 4, 0)


def said(who, kind, options=OPTIONS, interaction=1):
    return who.respond(Question(interaction, options, options, kind)).feedback.values


@pytest.mark.parametrize(
    ("kind", "traits", "wanted"),
    [
        ("ranking", {}, [1, 2, 3, 0]),
        ("ranking", {"indifference": 0.1}, [1]),
        ("reference_point", {}, [1.2, 3.2]),
        ("reference_point", {"optimism": 0.2}, [0.8, 2.4]),
        ("ranges", {}, [[1.0, 1.4], [2.8, 3.6]]),
    ],
)
def test_answers_follow_the_true_optimum(kind, traits, wanted):
    assert said(person(**traits), kind) == pytest.approx(np.array(wanted))


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [([1.0, 0.0], ["improve", "worsen"]), ([0.64, 0.86], ["keep", "improve"])],
)
def test_a_classification_compares_the_first_option_with_the_optimum(shown, wanted):
    assert said(person(), "classification", np.array([shown]) * [2, 4]) == wanted


def test_aspiration_noise_is_in_scaled_units():
    who = person(aspiration_noise=0.1)

    points = np.array([said(who, "reference_point", interaction=n) for n in range(400)])

    assert points.mean(axis=0) == pytest.approx([1.2, 3.2], abs=0.05)
    assert points.std(axis=0) == pytest.approx([0.2, 0.4], rel=0.1)


def test_the_widest_gap_is_between_neighbours_and_not_explored_twice():
    solutions = np.array([[0, 1], [0.1, 0.8], [0.7, 0.1], [1, 0]])

    first = widest_gap(solutions, [])

    assert first.tolist() == [0.1, 0.1]
    assert widest_gap(solutions, [first]).tolist() == [0.7, 0]


def test_an_explorer_aims_at_a_gap_and_then_at_the_best_seen():
    who = person(kind="explorer", learning=1)

    exploring = said(who, "reference_point", OPTIONS[[1, 2]])
    deciding = said(who, "reference_point", OPTIONS[[0, 3]], interaction=2)

    assert exploring == pytest.approx([1.2, 0], abs=0.01)
    assert deciding == pytest.approx([1.2, 3.2])


@pytest.mark.parametrize("feedback", KINDS)
@pytest.mark.parametrize("kind", ["usual", "explorer"])
def test_the_built_in_kinds_keep_the_contract(kind, feedback):
    check_decision_maker(kind, feedback=feedback)


def test_a_session_may_mix_the_kinds_revise_them_and_replay(tmp_path):
    scenario = {
        "problem": "dtlz2",
        "search": {"generations": 30},
        "learner": "achievement",
        "interactions": {"count": 10, "options": 3, "feedback": list(KINDS)},
        "decision_maker": {"aspiration_noise": 0.05, "drift": {"kind": "threshold", "at": 7}},
    }

    run = simdm.run(scenario, out=tmp_path / "run")

    questions, answers = run.events.named("question"), run.events.named("answer")
    assert [question["feedback"] for question in questions] == [*KINDS, *KINDS]
    assert all(kind in answer for kind, answer in zip(KINDS * 2, answers, strict=True))
    assert [question["effort"] for question in questions[:5]] == [2, 3, 3, 6, 3]
    assert {3, 4} <= set(run.events.named("revision")[0]["reversed"])
    assert simdm.replay(tmp_path / "run").summary == run.summary
