import subprocess
import sys

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem

import simdm
from simdm.preferences.feedback import Ranges, ReferencePoint
from simdm.preferences.learner import LEARNERS
from simdm.search.protocol import SEARCHES
from simdm.search.rivals.survivals import by_potential_optimality

RIVALS = ["nsga2", "rnsga2", "rvea", "nemo0", "nemo2"]
SMALL = {"generations": 12, "population": 16}
UNITS = np.array([1e4, -1e-3])


def arc(x):
    """A quarter circle, where x2 = 0.5, in awkward units and with f2 maximised."""
    angle, radius = x[:, :1] * np.pi / 2, 1 + (x[:, 1:] - 0.5) ** 2
    return radius * np.hstack([np.cos(angle), np.sin(angle)]) * UNITS


ARC = {"function": arc, "lower": [0, 0], "upper": [1, 1], "maximize": [False, True]}


def evolve(search, problem, generations):
    for _ in range(generations):
        solutions = search.ask()
        search.tell(solutions, *problem.measure(solutions))


def steered(method, *answers, **settings):
    """The scaled offer after each answer has had 30 generations."""
    problem, rng = simdm.problems.get("function", **ARC), np.random.default_rng(0)
    settings |= {"population": 24, "generations": 90}
    search = SEARCHES.build(method, space=problem.space, rng=rng, **settings)
    learner = LEARNERS.build(search.default_learner, objectives=2, rng=rng)
    evolve(search, problem, 30)
    for options, feedback in answers:
        learner.tell(np.array(options) * UNITS, feedback)
        search.steer(learner)
        evolve(search, problem, 30)
    return search.offer().objectives / UNITS


@pytest.mark.parametrize(("method", "settings"), [("rnsga2", {}), ("rvea", {"spread": 0.05})])
def test_the_population_moves_to_the_latest_reference_point(method, settings):
    points = [([[1, 1]], ReferencePoint(point * UNITS)) for point in ([0.8, 0.6], [0.28, 0.96])]

    offer = steered(method, *points, **settings)

    assert np.median(offer, axis=0) == pytest.approx([0.28, 0.96], abs=0.06)


def test_rvea_holds_the_whole_front_before_any_answer_whatever_the_units():
    assert np.histogram(steered("rvea")[:, 0], bins=4, range=(0, 1.01))[0].min() >= 2


def test_rvea_fills_the_ranges():
    f1 = steered("rvea", ([[1, 1]], Ranges([[5e3, 7e3], [-9e-4, -7e-4]])))[:, 0]

    assert np.mean((f1 > 0.45) & (f1 < 0.75)) > 0.8


@pytest.mark.parametrize("method", ["nemo0", "nemo2"])
def test_nemo_leaves_the_side_that_lost(method):
    offer = steered(method, ([[0.6, 0.8], [0.8, 0.6]], 0))

    assert (offer[:, 0] < 0.72).all()


def test_a_front_of_potential_optimality_holds_each_models_best():
    costs = np.array([[1.0, 2, 3, 4], [4, 3, 1, 2]])

    assert by_potential_optimality(costs.T, costs)[0].tolist() == [0, 1, 0, 1]


def test_nsga2_does_as_well_as_in_pymoo_and_asks_afterwards():
    own = minimize(get_problem("zdt1", n_var=5), NSGA2(20), ("n_gen", 60), seed=0).F
    search = {"method": "nsga2", "generations": 60, "population": 20}

    run = simdm.run({"problem": {"name": "zdt1", "variables": 5}, "search": search})

    found = np.array(run.events.named("population")[-1]["primary"])
    gaps = [np.median(f[:, 1] - 1 + np.sqrt(f[:, 0])) for f in (found, own)]
    assert gaps[0] == pytest.approx(gaps[1], abs=0.01)
    assert {event["generation"] for event in run.events.named("question")} == {60}


@pytest.mark.parametrize("method", RIVALS)
def test_every_kind_of_variable_stays_valid_and_a_run_repeats(method):
    seen = []

    def costs(x):
        seen.append(x)
        first = x["take"].sum(axis=1) + x["order"][:, 0] + x["depth"]
        second = (x["metal"] == "tin") + x["layers"] - first
        return np.where(x["layers"] == 3, np.nan, first), second

    variables = {
        "take": {"binary": 6},
        "order": {"permutation": 5},
        "metal": {"choice": ["tin", "zinc", "lead"]},
        "layers": {"integer": [1, 4]},
        "depth": {"real": [0, 2]},
    }
    problem = {"function": costs, "variables": variables, "objectives": 2}
    problem |= {"repair": lambda x: x | {"depth": np.minimum(x["depth"], 1)}}
    scenario = {"problem": problem, "search": {"method": method, **SMALL}}
    scenario["decision_maker"] = {"reference_search": False}

    first, second = (simdm.run(scenario).summary["recommendation"] for _ in range(2))

    assert first == second
    assert first["design"]["layers"] != 3
    assert all((np.sort(x["order"]) == np.arange(5)).all() and x["depth"].max() <= 1 for x in seen)


@pytest.mark.parametrize("name", ["sms:SMSEMOA", "nsga3:NSGA3", "moead:MOEAD", "gde3:GDE3"])
def test_any_pymoo_algorithm_keeps_to_the_budget(name):
    search = {"method": "pymoo", "algorithm": f"pymoo.algorithms.moo.{name}", **SMALL}

    run = simdm.run({"problem": {"name": "zdt1", "variables": 3}, "search": search})

    assert run.events.named("generation")[-1]["evaluations"] == 12 * 16
    assert np.mean(run.summary["recommendation"]["variables"][1:]) < 0.2  # 0 on the front


def test_a_table_is_exhausted_without_harm():
    problem = {"name": "table", "values": [[1, 9], [4, 4], [9, 1], [8, 8]]}
    scenario = {"problem": problem, "search": "nsga2", "decision_maker": {"weights": [1, 1]}}

    assert simdm.run(scenario).summary["recommendation"]["objectives"] == [4, 4]


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [
        ("math:sqrt", "expected a pymoo algorithm"),
        ("pymoo.algorithms.moo.moead:MOEAD", "constraints"),
    ],
)
def test_an_algorithm_that_does_not_fit_is_refused(algorithm, message):
    with pytest.raises(simdm.InputError, match=message):
        simdm.run({"problem": "knapsack", "search": {"method": "pymoo", "algorithm": algorithm}})


def test_the_settings_of_a_rival_can_be_read_without_pymoo():
    code = "import sys, simdm.search.rivals; sys.exit('pymoo' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
