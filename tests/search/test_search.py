from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simdm
from simdm.search.coevolution import IEMOD, Coevolution
from simdm.search.decomposition import spread_weights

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


def test_a_class_behaves_as_its_name_does():
    def scenario(method):
        return simdm.run({"search": {"method": method, "generations": 5}}).scenario

    assert scenario(IEMOD) == scenario("iemod")
    assert scenario(IEMOD)["learner"]["kind"] == "compatible"


def test_a_setting_called_evaluators_does_not_make_a_search_expensive():
    @dataclass(kw_only=True)
    class Shared(Coevolution):
        evaluators: int = 2

    assert simdm.run({"search": {"method": Shared, "generations": 5}}).summary["evaluations"] == 480


def test_a_misspelt_setting_is_refused_at_construction():
    with pytest.raises(simdm.InputError, match="reallocation"):
        Coevolution(simdm.problems.get("zdt1").space, reallocation="archiv")


@pytest.mark.parametrize("method", ["adaptive", "nsga2"])
def test_too_many_cells_are_refused_for_any_search(method):
    problem, search = {"name": "zdt1", "variables": 10_000}, {"method": method, "population": 501}

    with pytest.raises(simdm.InputError, match=r"search\.population: .* past the limit"):
        simdm.run({"problem": problem, "search": search})
