"""The tracker alone, by ask and tell, with solutions on the unit sphere."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simdm.errors import InputError
from simdm.preferences.feedback import KINDS, Classification, Ranges, Ranking, ReferencePoint
from simdm.preferences.learner import LEARNERS
from simdm.preferences.norms import l_norms
from simdm.preferences.surveys import Answered
from simdm.preferences.tracker import Prior, Tracker, fit_prior
from simdm.problems.scale import Scale

FIRST, SECOND = np.array([0.15, 0.2, 0.65]), np.array([0.6, 0.25, 0.15])


def sphere(count=400, objectives=3):
    points = np.abs(np.random.default_rng(1).normal(size=(count, objectives)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def costs(weights, rows, p=math.inf):
    return l_norms(weights[None], rows, p)[0]


def interview(tracker, weights, questions, offer, count=2, slips=()):
    for number in range(questions):
        options = offer[tracker.ask(offer, count)]
        tracker.tell(options, (costs(weights, options).argmin() + (number in slips)) % count)


def regret(tracker, weights, offer):
    return costs(weights, offer)[tracker.recommend(offer)] / costs(weights, offer).min() - 1


def made(objectives=3, **chosen):
    return Tracker(objectives, np.random.default_rng(0), **chosen)


@pytest.mark.parametrize(("objectives", "questions"), [(2, 10), (3, 16), (5, 20), (10, 40)])
def test_it_finds_a_steady_decision_makers_solution(objectives, questions):
    weights = np.arange(2, objectives + 2) / np.arange(2, objectives + 2).sum()
    tracker, offer = made(objectives), sphere(400, objectives)

    interview(tracker, weights, questions, offer, count=2 if objectives < 5 else 4)

    assert regret(tracker, weights, offer) < 0.05
    assert not tracker.belief()["changed"]


@pytest.mark.parametrize("before", [8, 70])
def test_it_follows_and_dates_a_silent_change(before):
    tracker, offer = made(), sphere()
    interview(tracker, FIRST, before, offer, count=3)

    interview(tracker, SECOND, 14, offer, count=3)

    belief = tracker.belief()
    assert regret(tracker, SECOND, offer) < 0.05
    assert belief["changed"]
    assert abs(belief["change_at"] - (before + 1)) <= 2
    assert belief["weights"] == pytest.approx(SECOND, abs=0.06)


def test_slips_are_not_taken_for_a_change():
    tracker, offer = made(), sphere()

    interview(tracker, FIRST, 30, offer, slips=(1, 9, 17))

    assert regret(tracker, FIRST, offer) < 0.05
    assert not tracker.belief()["changed"]
    assert tracker.belief()["error_rate"] > 0.05


@pytest.mark.parametrize("p", [1.0, 2.0, math.inf])
def test_it_learns_the_norm(p):
    tracker = made()
    for options in np.random.default_rng(0).random((150, 3, 3)):
        tracker.tell(options, costs(FIRST, options, p).argmin())

    assert tracker.belief()["norm"] == ("chebyshev" if p == math.inf else p)
    assert tracker.belief()["weights"] == pytest.approx(FIRST, abs=0.04)


def test_it_learns_the_noise():
    tracker, rng = made(), np.random.default_rng(0)
    for options in rng.random((150, 2, 3)):
        tracker.tell(options, (np.log(costs(FIRST, options)) - 0.25 * rng.gumbel(size=2)).argmin())

    assert tracker.belief()["noise"] == pytest.approx(0.25, abs=0.08)


def test_cannot_tell_means_that_the_costs_are_close():
    tracker = made(2)
    for _ in range(4):
        tracker.tell([[0.25, 0.0], [0.0, 0.75]], None)

    assert tracker.belief()["weights"] == pytest.approx([0.75, 0.25], abs=0.05)


def test_revised_answers_all_count_as_given_now():
    tracker, shown = made(), sphere(60).reshape(30, 2, 3)
    for options in shown:
        tracker.tell(options, costs(FIRST, options).argmin())

    tracker.revise([costs(SECOND, options).argmin() for options in shown])

    assert tracker.belief()["weights"] == pytest.approx(SECOND, abs=0.08)
    assert tracker.belief()["change_at"] == 31


@pytest.mark.parametrize("directions", ["known", "unknown"])
@pytest.mark.parametrize("answers", [6, 60])
def test_a_new_scale_applies_to_earlier_answers(directions, answers):
    scale = Scale(np.array([0.0, 50.0, -3.0]), np.array([1000.0, 10.0, -2.0]))
    early, late = made(directions=directions), made(directions=directions)
    early.rescale(scale)
    late.rescale(Scale(scale.ideal, scale.nadir + np.array([0, 0, 0.3])))
    for options in sphere(2 * answers).reshape(answers, 2, 3):
        for tracker in (early, late):
            tracker.tell(scale.ideal + options * scale.span, costs(FIRST, options).argmin())

    late.rescale(scale)

    tolerance = 1e-9 if answers < 48 else 0.02
    assert late.belief()["weights"] == pytest.approx(early.belief()["weights"], abs=tolerance)


def test_doubt_falls_with_answers_and_grows_with_waiting():
    tracker, offer = made(), sphere()
    at_first = tracker.doubt(offer)
    interview(tracker, FIRST, 12, offer)
    informed = tracker.doubt(offer)
    for _ in range(10):
        tracker.wait()

    assert 2 * informed < tracker.doubt(offer) < at_first


@pytest.mark.parametrize("directions", ["known", "unknown"])
def test_a_long_offer_gives_nearly_the_same_recommendation(directions):
    tracker, offer = made(directions=directions), sphere(5_000)
    for options in np.random.default_rng(0).random((100, 3, 3)):
        tracker.tell(options, costs(FIRST, options).argmin())

    assert regret(tracker, FIRST, offer) < 0.15
    assert len(set(tracker.ask(offer, 5))) == 5


def test_it_learns_directions_and_then_a_chebyshev_norm():
    tracker = made(directions="unknown")
    for options in np.random.default_rng(0).random((100, 2, 3)):
        tracker.tell(options, costs(FIRST, np.abs([0, 1, 0] - options)).argmin())

    assert tracker.belief()["better"] == ["less", "more", "less"]
    assert tracker.belief()["norm"] == "chebyshev"


def test_other_peoples_answers_foretell_a_newcomers_first():
    rng = np.random.default_rng(0)
    people = [
        [
            Answered(options, int((options @ slopes + rng.gumbel(size=2)).argmax()), None)
            for options in rng.random((15, 2, 2)) * [100, 1]
        ]
        for slopes in rng.normal([-0.06, 3], [0.01, 0.5], (40, 2))
    ]
    stored = json.dumps(fit_prior(people).model_dump())

    tracker = LEARNERS.build("tracker", objectives=2, prior=json.loads(stored))

    assert tracker.belief()["better"] == ["less", "more"]
    assert tracker.belief()["weights"] == pytest.approx([2 / 3, 1 / 3], abs=0.07)
    assert tracker.predict([[40, 0.5], [60, 0.5]])[0] == pytest.approx(0.77, abs=0.08)


@given(
    objectives=st.integers(2, 10),
    directions=st.sampled_from(["known", "unknown"]),
    choices=st.lists(st.sampled_from([0, 1, None]), max_size=14),
    size=st.sampled_from([0.0, 1e-12, 1.0, -3.0, 1e200]),
    count=st.integers(2, 6),
)
def test_any_answers_leave_a_sound_belief(objectives, directions, choices, size, count):
    tracker, offer = made(objectives, directions=directions), sphere(6, objectives) * size
    for choice in choices:
        tracker.tell(offer[:2], choice)

    belief = json.dumps(tracker.belief(), allow_nan=False)

    assert len(set(tracker.ask(offer, count))) == count
    assert tracker.predict(offer).sum() == pytest.approx(1)
    assert tracker.goals(5, offer).weights.sum(axis=1) == pytest.approx(np.ones(5))
    assert 0 <= tracker.doubt(offer) < math.inf
    assert json.dumps(tracker.belief()) == belief


def test_a_thousand_random_answers_leave_it_able_to_learn():
    tracker, offer, rng = made(norm=math.inf), sphere(), np.random.default_rng(0)
    for _ in range(1_000):
        tracker.tell(offer[rng.choice(len(offer), 2)], rng.integers(2))

    interview(tracker, FIRST, 40, offer, count=4)

    assert regret(tracker, FIRST, offer) < 0.1


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: made(1), "2 to 60 objectives"),
        (lambda: made(norm=3), "norm: the tracker knows"),
        (lambda: made(hazard=0), "hazard: should be greater than 0"),
        (lambda: made(directions="up"), "directions: should be"),
        (lambda: made().tell(sphere(2), 2), "a choice is a row from 0 to 1"),
        (lambda: made().tell(sphere(1), 0), "2 or more rows of 3"),
        (lambda: made().tell(sphere(2) * math.nan, 0), "must be finite"),
        (lambda: made().ask(sphere(2), 3), "cannot show 3 options"),
        (lambda: made().revise([0]), "expected 0 revised answers"),
        (lambda: fit_prior([[]]), "at least one person"),
        (lambda: made(prior=fit_prior([[Answered(np.eye(2), 0, None)]])), "is for 2 objectives"),
    ],
)
def test_misuse_is_explained(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()


def test_a_prior_needs_a_real_covariance():
    with pytest.raises(ValueError, match="positive definite"):
        Prior(low=[0.0], high=[1.0], mean=[0.0] * 3, covariance=[[0.0] * 3] * 3)


def aspire(tracker, kind, point, offer):
    shown = offer[tracker.recommend(offer)]
    said = {
        "reference_point": ReferencePoint(point),
        "ranges": Ranges(np.c_[point - 0.1, point + 0.1]),
        "classification": Classification.of(point - shown),
    }
    tracker.tell(np.vstack([shown, offer]), said[kind])


def optimum(weights):
    return 1 / weights / np.linalg.norm(1 / weights)


@pytest.mark.parametrize("optimism", [0, 0.2])
@pytest.mark.parametrize("kind", ["reference_point", "ranges"])
def test_exact_aspirations_are_followed_at_once(kind, optimism):
    tracker, offer = made(), sphere(2_000)
    for weights in (FIRST, FIRST, FIRST, FIRST, SECOND):
        aspire(tracker, kind, optimum(weights) - optimism, offer)

    assert regret(tracker, SECOND, offer) < 0.05
    assert tracker.change() == (pytest.approx(1, abs=0.01), 5)


def test_noisy_reference_points_are_averaged_until_a_change():
    rng, offer, regrets = np.random.default_rng(0), sphere(2_000), []
    for _ in range(5):
        tracker = made()
        for weights in [FIRST] * 5 + [SECOND] * 12:
            point = optimum(weights) + 0.1 * rng.normal(size=3)
            aspire(tracker, "reference_point", point, offer)
        following = (offer - point).max(axis=1).argmin()
        least = costs(SECOND, offer).min()
        regrets.append(
            [regret(tracker, SECOND, offer), costs(SECOND, offer)[following] / least - 1]
        )
        assert tracker.belief()["change_at"] == 6

    averaged, latest = np.mean(regrets, axis=0)
    assert averaged < latest / 2


def test_classifications_lead_to_the_optimum_and_follow_a_change():
    tracker, offer = made(), sphere(2_000)
    for weights in (FIRST, SECOND):
        for _ in range(8):
            aspire(tracker, "classification", optimum(weights), offer)

        assert offer[tracker.recommend(offer)] == pytest.approx(optimum(weights), abs=0.08)


def test_a_ranking_is_as_likely_as_its_choices_in_turn():
    ranked, chosen, options = made(hazard=1e-9), made(hazard=1e-9), sphere(4)

    ranked.tell(options, Ranking([3, 1, 0, 2]))
    for left in ([3, 1, 0, 2], [1, 0, 2], [0, 2]):
        chosen.tell(options[left], 0)

    assert ranked.belief()["weights"] == pytest.approx(chosen.belief()["weights"], abs=0.02)


def test_a_short_table_gets_no_question_twice():
    offer = sphere(30)
    for weights in np.random.default_rng(0).dirichlet([3, 3, 3], 5):
        tracker = made()

        interview(tracker, weights, 10, offer)

        assert len({frozenset(map(tuple, told.options)) for told in tracker.history}) == 10


def test_a_scale_that_keeps_moving_loses_nothing():
    offer, rng, regrets = sphere(20_000), np.random.default_rng(0), []
    offer = np.vstack([offer[:200], offer[costs(FIRST, offer).argsort()[:300]]])
    for wobble in (0, 0.03):
        tracker = made()
        for _ in range(12):
            tracker.rescale(Scale(wobble * -rng.random(3), 1 + wobble * rng.normal(size=3)))
            interview(tracker, FIRST, 1, offer, count=4)
        regrets.append(regret(tracker, FIRST, offer))

    assert max(regrets) < 0.005


@given(
    objectives=st.sampled_from([2, 3, 10, 60]),
    kinds=st.lists(st.sampled_from([*KINDS, "rescale"]), min_size=1, max_size=6),
    reach=st.sampled_from([0.0, 1.0, -50.0, 1e100]),
    rows=st.sampled_from([2, 30]),
)
@settings(max_examples=15)
def test_any_mix_of_feedback_leaves_a_sound_belief(objectives, kinds, reach, rows):
    tracker, offer = made(objectives), sphere(rows, objectives)
    for kind in kinds:
        if kind == "rescale":
            tracker.rescale(Scale(tracker.scale.ideal - 0.02, tracker.scale.nadir))
        elif kind in ("choice", "ranking"):
            tracker.tell(offer[:2], 1 if kind == "choice" else Ranking([0]))
        else:
            aspire(tracker, kind, reach * offer[1], offer)

    belief = json.loads(json.dumps(tracker.belief(), allow_nan=False))

    assert (np.diff([belief["low"], belief["weights"], belief["high"]], axis=0) >= 0).all()
    assert len(set(tracker.ask(offer))) == 2
    assert 0 <= tracker.doubt(offer) < math.inf


def test_it_is_settled_once_a_short_table_has_nothing_left_to_teach():
    tracker, offer = made(), sphere(8)
    assert not tracker.settled(offer)

    interview(tracker, FIRST, 12, offer)

    assert tracker.settled(offer)
    assert regret(tracker, FIRST, offer) == 0
