import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simdm.errors import InputError
from simdm.preferences.achievement import Achievement
from simdm.preferences.compatible import Compatible
from simdm.preferences.feedback import (
    KINDS,
    Classification,
    Ranges,
    Ranking,
    ReferencePoint,
    checked,
    choices_in,
    comparisons,
    effort,
    read_feedback,
    spell,
)
from simdm.preferences.learner import LEARNERS, Goals
from simdm.problems.scale import Scale

OPTIONS = np.array([[0.1, 0.9], [0.4, 0.6], [0.7, 0.3], [0.9, 0.1]])
EACH = [
    1,
    None,
    Ranking(np.array([2, 0, 1, 3])),
    ReferencePoint((1, 0.5)),
    Ranges([[0, 1], [2, 2]]),
    Classification(["improve", "worsen"]),
]


@pytest.mark.parametrize("feedback", EACH)
def test_feedback_reads_back_as_it_was_spelled(feedback):
    assert checked(read_feedback({"number": 1, **spell(feedback)}), OPTIONS) == feedback


@pytest.mark.parametrize(
    ("spelled", "message"),
    [
        ({"choice": True}, "a choice is a row from 0 to 3"),
        ({"choice": [2, 0, 1, 3]}, "give a Ranking"),
        ({"ranking": [0, 0]}, "different rows"),
        ({"ranking": [4]}, "from 0 to 3"),
        ({"ranking": []}, "different rows"),
        ({"ranking": "10"}, "should be a valid list"),
        ({"reference_point": [1, math.nan]}, "finite"),
        ({"reference_point": [1]}, "there are 2 objectives"),
        ({"ranges": [[1, 0], [0, 1]]}, r"expected \[low, high\]"),
        ({"classification": ["keep", "better"]}, "'improve', 'keep' or 'worsen'"),
        ({"choice": 1, "ranking": [1]}, "exactly one"),
    ],
)
def test_feedback_that_cannot_be_meant_is_refused(spelled, message):
    with pytest.raises(InputError, match=message):
        checked(read_feedback(spelled), OPTIONS)


@pytest.mark.parametrize("kind", LEARNERS.members)
def test_no_learner_reads_a_list_as_a_choice(kind):
    with pytest.raises(InputError, match="give a Ranking"):
        LEARNERS.build(kind, objectives=2).tell(OPTIONS, [2, 0, 1, 3])


@given(order=st.permutations(range(4)))
def test_a_whole_ranking_implies_every_pair(order):
    place = {OPTIONS[row, 0]: number for number, row in enumerate(order)}

    winners, losers = comparisons(OPTIONS, Ranking(order))

    assert len(winners) == 6
    assert all(place[won[0]] < place[lost[0]] for won, lost in zip(winners, losers, strict=True))
    chosen = [(len(left), place[left[row, 0]]) for left, row in choices_in(OPTIONS, Ranking(order))]
    assert chosen == [(4, 0), (3, 1), (2, 2)]


def test_effort_counts_judgements():
    assert [effort(kind, options=4, objectives=5) for kind in KINDS] == [3, 6, 5, 10, 5]


def test_compatible_weights_fit_all_of_a_ranking():
    learner = Compatible(2, np.random.default_rng(0))

    learner.tell(OPTIONS, Ranking([1, 2, 0, 3]))

    # 0.6 (1 - w) < 0.7 w < 0.9 (1 - w)
    assert 6 / 13 < learner.belief()["low"][0] < learner.belief()["high"][0] < 9 / 16


def test_a_window_lets_old_answers_go_without_a_contradiction():
    learner = Compatible(2, np.random.default_rng(0), window=2)
    learner.tell([[0.9, 0], [0, 0.1]], 0)  # w < 0.1
    learner.tell([[0.5, 0], [0, 0.5]], 0)
    assert learner.belief()["high"][0] < 0.1

    learner.tell([[0.5, 0], [0, 0.5]], 0)

    assert learner.belief()["high"][0] == pytest.approx(0.475, abs=0.02)


@pytest.mark.parametrize(
    ("feedback", "row"),
    [
        (ReferencePoint([50, -10]), 2),
        (Ranges([[80, 100], [-20, 0]]), 3),
        (Classification(["worsen", "improve"]), 0),
        (Ranking([1, 0]), 1),
    ],
)
def test_the_achievement_function_follows_the_latest_answer(feedback, row):
    learner, offer = Achievement(2), OPTIONS * [100, -100]
    learner.rescale(Scale(np.zeros(2), np.array([100.0, -100.0])))
    learner.tell(offer, ReferencePoint([40, -60]))

    learner.tell(offer, feedback)
    learner.tell(offer, None)

    assert learner.recommend(offer) == row


def test_goals_cost_solutions_each_by_its_own_norm():
    goals = Goals(np.array([[0.5, 0.5], [0.6, 0.4], [0.5, 0.5]]), np.array([np.inf, 1, 2]))

    assert goals.costs(np.array([[0.6, 0.8]]))[:, 0] == pytest.approx([0.4, 0.68, 0.5])
