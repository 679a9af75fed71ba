import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import simdm
from simdm.problems import Space
from simdm.search.coevolution import Coevolution
from simdm.search.decomposition import spread_weights
from simdm.search.variation import Mix, Variation

STEADY = {"weights": [0.3, 0.2, 0.5]}


@pytest.mark.parametrize(("problem", "gap"), [("dtlz2", 0.01), ("wfg4", 0.02)])
def test_iemod_is_as_good_as_its_authors(problem, gap):
    scenario = {"problem": problem, "search": {"method": "iemod"}, "decision_maker": STEADY}

    summaries = [simdm.run(scenario, seed).summary for seed in range(21)]

    assert summaries[0]["optimum"] == pytest.approx(1 / np.linalg.norm([1 / 0.3, 5, 2]))
    assert np.median([summary["best_gap"] for summary in summaries]) <= gap


@pytest.mark.parametrize("norm", ["linear", 2, 5])
def test_iemod_follows_other_norms(norm):
    scenario = {
        "problem": "zdt1",
        "search": {"method": "iemod"},
        "learner": {"norm": norm},
        "decision_maker": {"weights": [0.4, 0.6], "value": {"norm": norm}},
    }

    assert simdm.run(scenario).summary["regret"] < 0.01


@pytest.mark.parametrize("objectives", [2, 5, 10])
@pytest.mark.parametrize("population", [2, 37])
def test_any_population_works_for_any_number_of_objectives(objectives, population):
    problem = {"name": "dtlz2", "objectives": objectives}
    run = simdm.run({"problem": problem, "search": {"population": population, "generations": 60}})

    assert run.summary["evaluations"] == 60 * population
    assert len(run.summary["recommendation"]["objectives"]) == objectives


def sizes(reallocation):
    overrides = {"search.reallocation": reallocation, "search.primary": 30}
    generations = simdm.run("drift", overrides=overrides).events.named("generation")
    assert {event["primary"] + event["supportive"] for event in generations} == {96}
    return [event["primary"] for event in generations]


def test_without_reallocation_the_split_stays():
    assert set(sizes("none")) == {30}


def test_labels_move_places_only_once_the_drift_is_over():
    primary = sizes("labels")

    assert set(primary[:262]) == {30}
    assert primary[-1] > primary[262] > 30


def test_the_archive_frees_places_without_labels():
    primary = sizes("archive")

    assert primary == sorted(primary)
    assert primary[261] > 30


def test_the_supportive_species_holds_the_whole_front():
    overrides = {"search.reallocation": "none", "search.primary": 30}
    last = simdm.run("drift", overrides=overrides).events.named("population")[-1]

    scaled = np.array(last["supportive"]) / [2, 4, 6]

    assert scaled.max(axis=0).min() > 0.95
    assert np.median(np.linalg.norm(scaled, axis=1)) < 1.03


@given(st.integers(0, 120), st.integers(2, 10))
def test_spread_weights_are_distinct_points_of_the_simplex(count, objectives):
    weights = spread_weights(count, objectives)

    assert weights.shape == (count, objectives)
    assert len(np.unique(weights, axis=0)) == count
    np.testing.assert_allclose(weights.sum(axis=1), 1)


def children_of(parents, count):
    space = Space.box([-100.0] * 50, [100.0] * 50, objectives=2)
    families = np.tile([0, 1, 0], (count, 1))
    return Variation(space, np.random.default_rng(1), Mix())(np.array(parents), families)


def test_crossover_spreads_as_sbx_does():
    spread = np.abs(children_of([[-1e-3] * 50, [1e-3] * 50], 400).ravel()) * 1e3
    crossed = spread[(np.abs(spread - 1) > 1e-9) & (spread < 2)]

    def sbx_cdf(beta):
        return np.where(beta <= 1, beta**21 / 2, 1 - beta**-21.0 / 2)

    assert len(crossed) / len(spread) == pytest.approx(0.49, abs=0.02)
    assert stats.kstest(crossed, sbx_cdf).statistic < 0.02


def test_mutation_is_polynomial_and_hits_one_variable_in_n():
    steps = children_of([[0.0] * 50] * 2, 4000).ravel() / 200
    mutated = steps[steps != 0]

    assert len(mutated) == pytest.approx(4000, rel=0.05)
    assert stats.kstest(np.abs(mutated), lambda step: 1 - (1 - step) ** 21).statistic < 0.03


def test_the_search_works_alone_by_ask_and_tell():
    problem = simdm.problems.get("zdt1", variables=5)
    search = Coevolution(problem.space, np.random.default_rng(0))
    for _ in range(150):
        variables = search.ask()
        search.tell(variables, *problem.measure(variables))

    f1, f2 = search.offer().objectives.T

    assert np.median(f2 - (1 - np.sqrt(f1))) < 0.005


def test_archived_solutions_are_logged_with_the_supportive_species():
    run = simdm.run("drift", overrides={"search.reallocation": "archive"})
    last, sizes = run.events.named("population")[-1], run.events.named("generation")[-1]

    assert len(last["supportive"]) == sizes["supportive"] + sizes["archived"] > 30
