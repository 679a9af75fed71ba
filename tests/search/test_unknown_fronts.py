"""Bare functions, whose ideal and nadir no search is told."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moocore import is_nondominated

import simdm
from simdm.preferences.compatible import Compatible
from simdm.problems.scale import Scale
from simdm.search.adaptive import Adaptive
from simdm.search.coevolution import Coevolution
from simdm.search.decomposition import chebyshev
from simdm.search.matching import Matching
from simdm.search.reference import cache
from simdm.search.solutions import Solutions

ASKING = {"count": 12, "options": 4}
QUICK = {"reference_evaluations": 200_000}


def bare(name, **settings):
    known = simdm.problems.get(name, **settings)
    return {"function": known.evaluate, "lower": known.space.lower, "upper": known.space.upper}


def circle(x):
    """Its front is a quarter of the unit circle, in units of 1 and 1,000."""
    radius = 1 + ((x[:, 1:] - 0.5) ** 2).sum(axis=1)
    return radius * np.cos(x[:, 0] * np.pi / 2), 1000 * radius * np.sin(x[:, 0] * np.pi / 2)


CIRCLE = {"function": circle, "lower": [0] * 6, "upper": [1] * 6}


def true_regret(run, front):
    profile = run.events.named("profile")[0]
    scale = Scale(np.array(profile["ideal"]), np.array(profile["nadir"]))
    pick = [run.summary["recommendation"]["objectives"]]
    cost, optimum = ((profile["weights"] * scale(f)).max(axis=1).min() for f in (pick, front))
    return cost / optimum - 1


@pytest.mark.parametrize("name", ["zdt4", "dtlz1", "dtlz4", "dtlz7"])
def test_a_hard_fronts_ends_and_optimum_are_found(name):
    scale = simdm.problems.get(name).front.scale
    runs = [simdm.run({"problem": bare(name), "interactions": ASKING}, seed) for seed in range(3)]
    optima = [simdm.run({"problem": name, "search": {"generations": 2}}, seed) for seed in range(3)]

    profile = runs[0].events.named("profile")[0]
    ends = scale([profile["ideal"], profile["nadir"]])
    assert np.abs(ends - [[0], [1]]).max() < 0.005
    for run, known in zip(runs, optima, strict=True):
        assert run.summary["optimum"] == pytest.approx(known.summary["optimum"], rel=0.01)
    assert np.median([run.summary["regret"] for run in runs]) < 0.01


def test_a_knapsacks_regret_is_that_against_every_packing():
    table = np.random.default_rng(3).integers(10, 100, (16, 4)).astype(float)
    totals, capacity = np.array(list(product([0, 1], repeat=16))) @ table, table[:, 0].sum() / 2
    problem = {
        "function": lambda x: x["take"] @ table[:, 1:],
        "constraints": lambda x: x["take"] @ table[:, 0] - capacity,
        "variables": {"take": {"binary": 16}},
        "maximize": [True] * 3,
    }
    scenario = {"problem": problem, "decision_maker": QUICK, "interactions": ASKING}
    front = totals[totals[:, 0] <= capacity, 1:]

    poor = simdm.run(scenario, overrides={"search.generations": 3, "search.population": 10})

    assert poor.summary["regret"] == pytest.approx(true_regret(poor, front))
    assert poor.summary["regret"] > 0.5
    assert true_regret(simdm.run(scenario), front) == 0


def test_a_reference_front_is_for_the_decision_maker_alone():
    angles = np.linspace(0, np.pi / 2, 5001)
    front = np.column_stack([np.cos(angles), 1000 * np.sin(angles)])

    run = simdm.run({"problem": CIRCLE | {"reference_front": front}, "interactions": {"count": 1}})

    assert run.summary["front"] == "known"
    assert run.events.named("problem")[0]["ideal"] is None
    assert run.summary["regret"] == pytest.approx(true_regret(run, front), abs=1e-3)


def test_a_beaten_reference_is_searched_again_and_says_so():
    coarse = CIRCLE | {"reference_front": [[1, 0], [0.9, 900], [0, 1000]]}

    summary = simdm.run({"problem": coarse, "decision_maker": {"weights": [1, 1]}}).summary

    assert summary["reference_beaten"]
    assert summary["optimum"] == pytest.approx(0.5 / np.sqrt(2), rel=1e-3)


@pytest.mark.parametrize("known", [{}, {"nadir": [1, 1000]}])
def test_an_ideal_that_is_beaten_is_an_error(known):
    scenario = {"problem": CIRCLE | {"ideal": [0.2, 0]} | known, "decision_maker": QUICK}

    with pytest.raises(simdm.InputError, match=r"problem.ideal: .* f1 = .* better than the ideal"):
        simdm.run(scenario)


def test_an_ideal_may_come_without_a_nadir():
    run = simdm.run({"problem": CIRCLE | {"ideal": [-1, 0]}, "decision_maker": QUICK})

    profile = run.events.named("profile")[0]
    assert profile["ideal"] == run.events.named("question")[-1]["ideal"] == [-1, 0]
    assert profile["nadir"] == pytest.approx([1, 1000], rel=0.01)


def test_a_reference_that_is_still_gaining_gives_no_regret():
    problem = bare("zdt1", variables=600)
    scenario = {"problem": problem, "decision_maker": {"reference_evaluations": 1000}}

    summary = simdm.run(scenario, overrides={"search.generations": 5}).summary

    assert summary["regret"] is None
    assert "reference_evaluations" in summary["regret_unknown"]


def test_a_hidden_scale_reaches_no_search():
    run = simdm.run("drift", overrides={"decision_maker.hides_scale": True})

    assert run.events.named("problem")[0]["ideal"] is None
    assert run.events.named("question")[0]["nadir"] != [2, 4, 6]
    assert run.events.named("profile")[0]["nadir"] == [2, 4, 6]


def test_a_front_is_paid_for_once_until_the_problem_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("SIMDM_CACHE", str(tmp_path))
    spent, limit = [], [0.3]

    def near_the_front(x):
        """Random solutions never meet this constraint, so only the search's own show an edit."""
        spent.append(len(x))
        return np.where(np.abs(x[:, 1:] - 0.5).max(axis=1) < 0.1, limit[0] - x[:, 0], -1.0)

    def profile():
        spent.clear(), cache._in_memory.clear()
        problem = CIRCLE | {"constraints": near_the_front}
        scenario = {"problem": problem, "decision_maker": QUICK, "search": {"generations": 2}}
        return simdm.run(scenario).events.named("profile")[0], sum(spent)

    (first, cost), (second, later_cost) = profile(), profile()
    limit[0] = 0.0

    assert first == second
    assert later_cost < cost / 10
    assert profile()[0]["nadir"][0] == pytest.approx(1, abs=0.002)
    assert first["nadir"][0] > 1.005


@pytest.mark.parametrize("kind", [Adaptive, Coevolution])
def test_the_plain_loop_needs_no_rescaling(kind):
    problem, rng = simdm.problems.get("function", **CIRCLE), np.random.default_rng(0)
    search, learner = kind(problem.space, rng), Compatible(2, rng)

    def costs(objectives):
        return (objectives * [0.3, 0.7e-3]).max(axis=1)

    for generation in range(1, 301):
        variables = search.ask()
        search.tell(variables, *problem.measure(variables))
        if generation % 25 == 0:
            offer = search.offer().objectives
            options = offer[learner.ask(offer)]
            learner.tell(options, int(costs(options).argmin()))
            search.steer(learner)

    offer = search.offer().objectives
    assert costs(offer)[learner.recommend(offer)] < 1.01 / np.hypot(1 / 0.3, 1 / 0.7)
    assert is_nondominated(offer).all()


@given(st.integers(0, 2**32), st.integers(1, 12), st.integers(1, 30))
def test_each_goal_holds_the_best_distinct_solution_that_higher_goals_left(seed, goals, count):
    rng = np.random.default_rng(seed)
    weights, objectives = rng.dirichlet([1, 1], goals), rng.random((count, 2))
    pool = Solutions(np.zeros((count, 1)), objectives, rng.choice([0.0, 0.0, 1.0], count))
    left, expected = list(range(count)), []
    for own in weights[:count]:
        expected.append(min(left, key=lambda i: (pool.violations[i], max(own * objectives[i]))))
        left.remove(expected[-1])

    matching = Matching(chebyshev(weights), np.zeros(goals), Scale.unit(2), pool[: count // 2])
    matching.admit(pool)

    np.testing.assert_array_equal(matching.holders().objectives, objectives[expected])


def zdt1(x):
    g = 1 + 9 * x[:, 1:4].mean(axis=1)
    return np.column_stack([x[:, 0], g * (1 - np.sqrt(x[:, 0] / g))])


def run_on(function, lower, upper, **traits):
    problem = {"function": function, "lower": lower, "upper": upper}
    return simdm.run({"problem": problem, "decision_maker": QUICK | traits, "interactions": ASKING})


def test_an_objective_in_conflict_with_none_does_not_collapse_the_scale():
    def three(x):
        return np.column_stack([zdt1(x), (x[:, 4] - 0.37) ** 2])

    summary = run_on(three, [0] * 5, [1] * 5, weights=[3, 3, 4]).summary

    golden = (3 - np.sqrt(5)) / 2  # where f1 = 1 - sqrt(f1)
    assert summary["recommendation"]["objectives"] == pytest.approx([golden, golden, 0], abs=0.02)
    assert summary["regret"] < 0.05


def test_a_convex_front_is_followed_to_its_far_ends():
    profile = run_on(lambda x: (x[:, 0], x[:, 0] ** -3), [0.02], [2]).events.named("profile")[0]

    assert profile["ideal"] + profile["nadir"] == pytest.approx([0.02, 0.125, 2, 125_000])


def test_a_penalty_in_one_objective_is_no_end_of_the_front():
    run = run_on(
        lambda x: np.where((x[:, :1] < 0.25) & [False, True], 1e10, zdt1(x)), [0] * 4, [1] * 4
    )

    assert run.events.named("profile")[0]["nadir"] == pytest.approx([1, 0.5], abs=0.01)


def test_a_noisy_problem_has_no_regret():
    rng = np.random.default_rng(0)

    summary = run_on(lambda x: zdt1(x) + rng.normal(0, 0.05, (len(x), 2)), [0] * 4, [1] * 4).summary

    assert summary["regret"] is None
    assert "same solutions" in summary["regret_unknown"]


def test_a_run_that_passes_the_decision_makers_ideal_has_no_regret():
    summary = run_on(zdt1, [0] * 4, [1] * 4, ideal=[0.5, 0.5], nadir=[1, 1]).summary

    assert summary["regret"] is None
    assert "passed the ideal" in summary["regret_unknown"]


def test_a_lost_objective_is_found_again():
    problem = simdm.problems.get("function", **bare("dtlz4"))
    search = Adaptive(problem.space, np.random.default_rng(0))
    variables = search.ask()
    variables[:, 1] *= 0.5  # The second objective is then below 1e-30.
    for _ in range(120):
        search.tell(variables, *problem.measure(variables))
        variables = search.ask()

    assert search.scale.nadir == pytest.approx([1, 1, 1], abs=0.1)
