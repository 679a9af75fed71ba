import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simdm
from simdm.agents.artificial import ArtificialDecisionMaker
from simdm.agents.judge import Judge
from simdm.agents.protocol import Question
from simdm.agents.traits import Traits
from simdm.agents.values import VALUES, LNorm

PROBLEM = simdm.problems.get("zdt1")
OPTIONS = np.array([[0.4, 0.6], [0.8, 0.1]])


def person(interactions=8, **traits):
    checked = Traits(**{"weights": [0.5, 0.5], **traits})
    return ArtificialDecisionMaker(checked, Judge(checked, PROBLEM), interactions, 0)


def choices(count, options=OPTIONS, **traits):
    under_test = person(**traits)
    return [under_test.respond(Question(1, options, options)).feedback for _ in range(count)]


def first_weights(interactions=5, **drift):
    under_test, path = person(interactions, drift=drift), []
    for interaction in range(1, interactions + 1):
        list(under_test.reflect(interaction))
        under_test.respond(Question(interaction, OPTIONS, OPTIONS))
        path.append(under_test.profile()["weights"][0])
    return path


@pytest.mark.parametrize(
    ("drift", "path"),
    [
        ({"kind": "none"}, [0.5] * 5),
        ({"kind": "threshold", "to": [9, 1], "at": 3}, [0.5, 0.5, 0.9, 0.9, 0.9]),
        ({"kind": "threshold", "to": [[9, 1], [1, 4]], "at": [2, 5]}, [0.5, 0.9, 0.9, 0.9, 0.2]),
        ({"kind": "gradual", "to": [9, 1]}, [0.5, 0.6, 0.7, 0.8, 0.9]),
        ({"kind": "gradual", "to": [9, 1], "start": 2, "end": 4}, [0.5, 0.5, 0.7, 0.9, 0.9]),
        ({"kind": "recurring", "to": [9, 1], "every": 2}, [0.5, 0.5, 0.9, 0.9, 0.5]),
        ({"kind": "anchoring", "rate": 1}, [0.5, *[0.35 / 0.95] * 4]),
    ],
)
def test_drift_follows_its_path(drift, path):
    assert first_weights(**drift) == pytest.approx(path)


def test_a_random_walk_has_steps_of_the_stated_size():
    path = np.array(first_weights(400, kind="random_walk", step=0.1))

    assert np.diff(np.log(path / (1 - path))).std() == pytest.approx(0.1 * 2**0.5, rel=0.1)


@pytest.mark.parametrize("revises", [True, False])
def test_earlier_answers_are_reversed_only_by_one_who_revises(revises):
    under_test = person(revises=revises, drift={"kind": "threshold", "to": [1, 9], "at": 2})
    first = under_test.respond(Question(1, OPTIONS, OPTIONS))

    _, *revisions = under_test.reflect(2)

    assert (first.feedback, first.certain) == (0, False)
    assert [revision.feedback for revision in revisions] == ([[1]] if revises else [])
    assert under_test.respond(Question(2, OPTIONS, OPTIONS)).certain


def test_slips_come_at_the_error_rate():
    assert np.mean(choices(2000, error_rate=0.2)) == pytest.approx(0.2, abs=0.03)


def test_noise_is_logit_in_the_logarithm_of_cost():
    assert np.mean(choices(2000, noise=0.5)) == pytest.approx(1 / (1 + (4 / 3) ** 2), abs=0.03)


def test_fatigue_ends_in_guessing():
    answers = choices(1500, fatigue=0.01)

    assert np.mean(answers[:10]) < 0.2
    assert np.mean(answers[500:]) == pytest.approx(0.5, abs=0.05)


def test_close_options_cannot_be_told_apart():
    assert (choices(1, indifference=0.3), choices(1, indifference=0.2)) == ([None], [0])


def test_an_ignored_objective_has_no_say():
    assert choices(1, ignores=[1]) == [1]


def test_a_hidden_objective_counts_but_is_never_shown():
    run = simdm.run({"problem": "dtlz2", "decision_maker": {"weights": [1, 1, 1], "hidden": [2]}})
    pick = run.summary["recommendation"]

    whole = simdm.problems.get("dtlz2").evaluate([pick["variables"]])[0]

    assert pick["objectives"] == pytest.approx(whole[[0, 2]])
    assert run.summary["cost"] == pytest.approx(whole.max() / 3)


@pytest.mark.parametrize(
    ("value", "cost"),
    [
        ({"norm": "linear"}, 0.1 + 0.45),
        ({"kind": "reference", "point": [0.0, 0.8]}, 0.1 + 0.6),
        ({"kind": "piecewise", "curves": [[0, 1], [0, 0, 1]]}, 0.1 + 0.15),
        ({"kind": "function", "function": lambda scaled, weights: scaled**2 @ weights}, 0.31),
    ],
)
def test_values_by_hand(value, cost):
    built = VALUES.choose(value).build(objectives=2)

    assert built.cost(OPTIONS[:1], np.array([0.25, 0.75])) == pytest.approx([cost])


@given(st.sampled_from(["dtlz1", "dtlz2"]), st.sampled_from([1, 2, 4, np.inf]), st.integers(0, 99))
def test_the_closed_form_optimum_is_the_one_found_by_search(name, p, seed):
    weights = 0.05 + np.random.default_rng(seed).dirichlet(np.ones(3))
    front, value = simdm.problems.get(name).front, LNorm(float(p))

    searched = front.favourite(lambda scaled: value.cost(scaled, weights))
    exact = value.favourite_on_ball(weights, front.curvature)
    exact, searched = value.cost(np.array([exact, searched]), weights)

    assert exact == pytest.approx(searched, rel=1e-3)


def test_all_methods_meet_the_same_decision_maker():
    def hidden_states(method):
        traits = {"drift": {"kind": "random_walk"}}
        run = simdm.run({"search": {"method": method}, "decision_maker": traits}, seed=8)
        return [event["weights"] for event in run.events.named("profile", "drift")]

    assert hidden_states("iemod") == hidden_states("coevolution")


def test_an_unsure_learner_asks_only_until_it_is_sure():
    interactions = {"count": 30, "when": "unsure", "doubt": 0.05}
    summary = simdm.run({"learner": "compatible", "interactions": interactions}).summary

    assert 3 < summary["questions"] < 20
    assert summary["regret"] < 0.2


def test_held_out_pairs_score_the_learner_and_replay():
    run = simdm.run({"interactions": {"held_out": 200, "count": 20}})
    (held_out,), (forecast,) = run.events.named("held_out"), run.events.named("forecast")

    costs = (np.array(held_out["options"]) / [2, 4, 6] * run.summary["weights"]).max(axis=2)
    hits = np.argmax(forecast["chances"], axis=1) == costs.argmin(axis=1)

    assert run.summary["held_out_accuracy"] == pytest.approx(hits.mean(), abs=0.01)
    assert hits.mean() > 0.9
    assert simdm.replay(run).confirmed
