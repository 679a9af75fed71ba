import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simdm.agents.rule_values import RuleValue
from simdm.brb import BRBModel, RuleBase
from simdm.errors import InputError
from simdm.preferences.compatible import Compatible
from simdm.preferences.rules import RuleLearner
from simdm.preferences.rules.population import Population, random_genes, readable
from simdm.problems.scale import Scale

EVEN = np.full(3, 1 / 3)


def front(count, seed=0):
    shares = np.random.default_rng(seed).dirichlet(np.ones(3), count)
    return shares / np.linalg.norm(shares, axis=1, keepdims=True)


OFFER = front(80)


def fresh(seed=0, objectives=3, **options):
    return RuleLearner(objectives, np.random.default_rng(seed), samples=256, **options)


def interview(learner, cost, questions):
    shown = []
    for _ in range(questions):
        shown.append(options := OFFER[learner.ask(OFFER)])
        learner.tell(options, int(cost(options).argmin()))
    return shown


def accuracy(learner, cost):
    pairs = front(200, seed=1).reshape(-1, 2, 3)
    return np.mean([learner.predict(pair).argmax() == cost(pair).argmin() for pair in pairs])


def either_or(scaled):
    return scaled[:, :2].min(axis=1)


def first(scaled):
    return scaled[:, 0]


def third(scaled):
    return scaled[:, 2]


def test_a_members_value_is_evidential_reasoning_on_its_rules():
    rng = np.random.default_rng(0)
    population = Population(3, random_genes(3, 5, rng), 0.0)
    points, layout = readable(rng.random((20, 3))), population.layout
    for member, weights in enumerate(population.weights.T):
        met = (population.limits[:, member] - points[:, layout.objectives]).astype(float)
        by_rule = np.split((met * population.slopes[:, member]).clip(0, 1), layout.starts[1:-1], 1)
        joined = zip(by_rule, layout.any_of, strict=True)
        matches = np.transpose([m.max(axis=1) if any_of else m.min(axis=1) for m, any_of in joined])
        count = len(weights)
        rules = RuleBase(
            precedent_referential_values=[[0, 1]] * count,
            consequent_referential_values=[0, 1],
            belief_degrees=np.tile(np.eye(2), (count, 1)),
            rule_weights=weights.repeat(2),
            attribute_weights=np.eye(count).repeat(2, axis=0),
            rule_antecedent_indices=np.tile([[0], [1]], (count, count)),
        )
        expected = BRBModel([[0, 1]] * count, [0, 1], rules).predict_values(matches)
        assert population.values(points)[:, member] == pytest.approx(expected, abs=1e-5)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(2, 10))
def test_no_answers_make_a_worse_solution_more_valuable(seed, objectives):
    rng, learner = np.random.default_rng(seed), fresh(seed, objectives)
    for options in rng.random((5, 3, objectives)):
        learner.tell(options, int(options.sum(axis=1).argmax()))
    better = rng.uniform(-0.5, 1.5, (50, objectives))
    worse = better + rng.random(better.shape) * (rng.random(better.shape) < 0.4)
    assert (learner.values(better) >= learner.values(worse) - 1e-6).all()
    assert learner.predict(np.array([better[0], worse[0]]))[0] >= 0.5 - 1e-6
    assert learner.recommend(np.array([better[0] + 0.01, better[0]])) == 1


def test_it_learns_a_wish_that_no_norm_describes():
    ours, theirs = fresh(), Compatible(3, np.random.default_rng(0))
    for learner in (ours, theirs):
        interview(learner, either_or, 25)
    assert accuracy(ours, either_or) > max(0.85, accuracy(theirs, either_or))
    assert either_or(OFFER)[ours.recommend(OFFER)] < 0.1
    assert ours.doubt(OFFER) < fresh().doubt(OFFER)


def test_old_answers_fade_after_a_silent_change():
    learner = fresh()
    interview(learner, first, 15)
    assert "f1" in learner.belief()["rules"][0]
    interview(learner, third, 12)
    assert "f3" in learner.belief()["rules"][0]
    assert accuracy(learner, third) > 0.85


def test_revised_answers_replace_the_old_ones_at_once():
    learner = fresh(memory=10)
    shown = interview(learner, first, 15)
    learner.revise([int(third(options).argmin()) for options in shown])
    assert accuracy(learner, third) > 0.7 > accuracy(learner, first)


def test_waiting_and_indecision_loosen_a_belief():
    learner, pair = fresh(), np.array([[0.2, 0.7, 0.7], [0.7, 0.2, 0.2]])
    interview(learner, first, 10)
    sure = learner.predict(pair)[0]
    learner.wait()
    waited = learner.predict(pair)[0]
    learner.tell(pair, None)
    assert sure > waited > learner.predict(pair)[0] > 0.5


def test_goals_aim_at_the_recommendation_and_round_it():
    learner = fresh()
    interview(learner, lambda scaled: (scaled / [0.3, 0.5, 0.8]).max(axis=1), 20)
    weights = learner.goals(30, OFFER).weights
    aimed_at = (weights[:, None] * OFFER).max(axis=2).argmin(axis=1)
    assert aimed_at[0] == learner.recommend(OFFER)
    assert len(np.unique(weights, axis=0)) == 30
    assert np.median(OFFER[aimed_at], axis=0) == pytest.approx([0.3, 0.5, 0.8], abs=0.15)


def test_rules_are_worded_in_the_objectives_own_units_and_directions():
    learner, rng = fresh(objectives=2), np.random.default_rng(0)
    learner.rescale(Scale(np.array([2000.0, 0]), np.array([1000.0, 1])))
    for options in rng.uniform([1000, 0], [2000, 1], (80, 2, 2)):
        learner.tell(options, int((3 * (options[:, 0] > 1600) - options[:, 1]).argmax()))
    threshold = re.search(r"f1 > (\d+) ±", " ".join(learner.belief()["rules"]))
    assert int(threshold[1]) == pytest.approx(1600, abs=80)


def test_earlier_answers_are_read_again_on_a_new_scale():
    learner = fresh()
    for options in front(30).reshape(-1, 2, 3):
        learner.tell(1000 * options, int(first(options).argmin()))
    learner.rescale(Scale(np.zeros(3), np.full(3, 1000.0)))
    assert first(OFFER)[learner.recommend(1000 * OFFER)] < 0.1


def test_a_long_offer_and_identical_options_are_handled():
    learner, long = fresh(), np.vstack([front(10_000), np.zeros(3)])
    assert learner.recommend(long) == 10_000
    assert sorted(learner.ask(np.ones((4, 3)), 4)) == [0, 1, 2, 3]
    learner.tell(front(100), 7)
    assert learner.predict(np.ones((2, 3))) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("options", "choice"),
    [(OFFER[:1], 0), (OFFER[:2], 2), (OFFER[:2, :2], 0), (OFFER[:2] * np.nan, 0)],
)
def test_a_bad_answer_is_refused_and_leaves_no_trace(options, choice):
    learner = fresh()
    with pytest.raises(InputError):
        learner.tell(options, choice)
    learner.revise([])


def test_written_rules_decide_what_a_decision_maker_prefers():
    value = RuleValue(3, ["if f1<0.3 and F2 <= .6 then great", "IF f3 > 0.8 THEN bad WEIGHT 2"])
    met, missed, vetoed, ideal, nadir, beyond = value.cost(
        np.array([[0.2, 0.5, 0.7], [0.5, 0.2, 0.7], [0.2, 0.3, 0.9], [0] * 3, [1] * 3, [2] * 3]),
        EVEN,
    )
    assert met < missed < vetoed
    assert [ideal, nadir, beyond] == pytest.approx([0, 1, 2])


def test_drifting_weights_shift_which_rule_prevails():
    value = RuleValue(2, ["IF f1 < 0.3 THEN great", "IF f2 < 0.3 THEN great"])
    options = np.array([[0.1, 0.9], [0.9, 0.1]])
    assert value.cost(options, np.array([0.8, 0.2])).argmin() == 0
    assert value.cost(options, np.array([0.0, 1.0])).argmin() == 1


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("f1 is low", "expected a rule such as"),
        ("IF f4 < 0.3 THEN good", "f1 to f3"),
        ("IF f1 < 0.3 THEN grate", "Did you mean 'great'"),
        ("IF f1 < 0.3 OR f2 < 0.3 THEN good", "write two rules"),
        ("IF f1 < 30 THEN good", r"from 0 \(ideal\) to 1"),
        ("IF f1 < 0.3 AND f1 > 0.3 THEN good", "twice"),
    ],
)
def test_a_badly_written_rule_is_refused_by_its_place(rule, message):
    with pytest.raises(InputError, match=rf"rules\[1\]: .*{message}"):
        RuleValue(3, ["IF f1 < 0.5 THEN good", rule])
