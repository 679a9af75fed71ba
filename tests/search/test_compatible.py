import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from simdm.preferences.compatible import Compatible
from simdm.preferences.norms import l_norms
from simdm.problems.scale import Scale

A, B = [0.6, 0.4], [0.4, 0.6]


def learner(objectives=2, **settings):
    return Compatible(objectives, np.random.default_rng(0), **settings)


def sample(under_test):
    return under_test.goals(512, np.empty((0, under_test.objectives))).weights


def first_weight_above(bar):
    """Options of which the first wins if and only if w1 > bar."""
    return np.array([[0, bar], [1 - bar, 0]])


@given(st.sampled_from([1, 2, 7.5, np.inf]), st.integers(0, 100))
def test_l_norms_match_numpy(p, seed):
    weights, scaled = np.random.default_rng(seed).random((2, 4, 3))
    expected = np.linalg.norm(weights[:, None] * scaled, p, axis=2)

    np.testing.assert_allclose(l_norms(weights, scaled, float(p)), expected)


def test_the_talks_example_leaves_half_of_the_weights():
    under_test = learner()
    under_test.tell(np.array([A, B]), 0)

    assert stats.kstest(sample(under_test)[:, 0], stats.uniform(0, 0.5).cdf).pvalue > 0.01


def test_goals_that_survive_an_answer_are_kept():
    under_test = learner()
    before = under_test.goals(30, np.array([A, B])).weights
    under_test.tell(np.array([A, B]), 0)

    survivors = before[before[:, 0] < 0.5]

    np.testing.assert_array_equal(sample(under_test)[: len(survivors)], survivors)


def test_a_tiny_region_is_no_contradiction():
    under_test = learner()
    under_test.tell(first_weight_above(0.3), 0)
    under_test.tell(first_weight_above(0.300001), 1)

    first = sample(under_test)[:, 0]

    assert under_test.belief()["dropped"] == 0
    assert 0.3 < first.min() < first.max() < 0.300001


def test_a_contradiction_drops_the_old_answer_and_keeps_those_that_fit():
    under_test = learner()
    for bar, choice in [(0.1, 0), (0.6, 0), (0.4, 1)]:
        under_test.tell(first_weight_above(bar), choice)

    first = sample(under_test)[:, 0]

    assert under_test.belief()["dropped"] == 1
    assert (first.min(), first.max()) == pytest.approx((0.1, 0.4), abs=0.01)


def test_a_revision_replaces_the_answers():
    under_test = learner()
    under_test.tell(first_weight_above(0.7), 0)
    under_test.revise([1])

    assert sample(under_test)[:, 0].max() < 0.7


def test_earlier_answers_are_read_on_a_new_scale():
    under_test = learner()
    under_test.tell(first_weight_above(0.5), 0)
    under_test.rescale(Scale(np.zeros(2), np.array([3.0, 1.0])))

    assert sample(under_test)[:, 0].min() == pytest.approx(0.75, abs=0.01)


def test_pwit_asks_about_the_most_even_pair():
    under_test = learner()
    offer = np.array([[0, 0.9], [0.1, 0.5], [0.5, 0.1], [0.2, 0.3]])

    options = offer[under_test.ask(offer)]

    assert under_test.predict(options) == pytest.approx([0.5, 0.5], abs=0.06)
