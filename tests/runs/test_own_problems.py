import sys

import numpy as np
import pytest
from pymoo.problems import get_problem

import simdm

SHORT = {"generations": 200}


def line(x):
    """The front is f1 + f2 = 1, where x2 = 0.5."""
    away = (x[:, 1] - 0.5) ** 2
    return np.column_stack([x[:, 0] + away, 1 - x[:, 0] + away])


def solve(function, weights=(0.25, 0.75), seed=0, **problem):
    problem = {"function": function, "lower": [0, 0], "upper": [1, 1], **problem}
    scenario = {"problem": problem, "search": SHORT, "decision_maker": {"weights": weights}}
    return simdm.run(scenario, seed).summary


def chosen(summary):
    return summary["recommendation"]["variables"]


def test_a_function_is_solved_along_the_inverse_weights():
    summary = solve(line)

    assert chosen(summary) == pytest.approx([0.75, 0.5], abs=0.03)
    assert summary["optimum"] == pytest.approx(0.1875, rel=0.01)
    assert summary["front"] == "searched"


def test_units_change_nothing():
    assert chosen(solve(lambda x: line(x) * [1024, 1])) == chosen(solve(line))
    assert solve(lambda x: line(x) * [1000, 1e-6] + [5, 0])["regret"] < 0.05


def test_a_maximised_objective_keeps_its_own_sign():
    summary = solve(lambda x: line(x) * [1, -1], maximize=[False, True])

    assert chosen(summary) == chosen(solve(line))
    assert summary["recommendation"]["objectives"][1] == pytest.approx(-0.25, abs=0.03)


def test_a_constant_objective_does_no_harm():
    summary = solve(lambda x: np.column_stack([line(x), np.full(len(x), 7.0)]), (1, 3, 4))

    assert chosen(summary) == pytest.approx([0.75, 0.5], abs=0.04)


def test_one_weight_alone_gives_regret_as_a_difference():
    scenario = {"problem": "dtlz2", "decision_maker": {"weights": [1, 0, 0]}}

    summary = simdm.run(scenario).summary

    assert summary["optimum"] == 0
    assert summary["regret"] == summary["recommendation"]["objectives"][0] < 0.05


def test_a_constraint_holds_and_binds():
    summary = solve(lambda x: x, constraints=lambda x: 1 - x.sum(axis=1))

    assert 1 <= sum(chosen(summary)) < 1.005
    assert chosen(summary)[0] == pytest.approx(0.75, abs=0.03)


def test_integer_variables_stay_whole():
    summary = solve(lambda x: line(x / [8, 1]), upper=[8.5, 1], integer=[True, False])

    assert chosen(summary)[0] == 6


@pytest.mark.parametrize("failure", [np.nan, np.inf, -np.inf])
def test_a_failed_solution_never_wins(failure):
    summary = solve(lambda x: np.where(x[:, :1] > 0.6, failure, line(x)))

    assert chosen(summary)[0] <= 0.6
    assert summary["regret"] < 0.05


def test_one_solution_at_a_time_gives_the_same():
    assert chosen(solve(lambda x: line(x[None])[0], vectorized=False)) == chosen(solve(line))


def test_a_function_may_return_one_array_per_objective_and_spoil_its_argument():
    def careless(x):
        f1, f2 = line(x).T
        x[:] = 0
        return f1, f2

    assert chosen(solve(careless)) == chosen(solve(line))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: 1 / 0, r"ZeroDivisionError.*test_own_problems.py, line"),
        (lambda x: x[:, 0], r"returned shape \(\d+,\)"),
        (lambda x: x.T, r"a row per solution"),
        (lambda x: x * np.nan, "no feasible solution"),
    ],
)
@pytest.mark.parametrize("objectives", [None, 2])
def test_a_faulty_function_gets_a_clear_message(function, message, objectives):
    with pytest.raises(simdm.InputError, match=message):
        solve(function, objectives=objectives)


@pytest.mark.parametrize("given", [{"pymoo": "tnk"}, get_problem("tnk")], ids=["name", "object"])
def test_a_pymoo_problem_keeps_its_constraints(given):
    summary = simdm.run({"problem": given, "search": SHORT}).summary

    objectives, constraints = get_problem("tnk").evaluate(np.array(chosen(summary)))

    assert summary["recommendation"]["objectives"] == pytest.approx(objectives)
    assert constraints.max() <= 0


def test_a_table_of_alternatives_is_chosen_from_and_stored_in_the_log(tmp_path):
    cars = tmp_path / "cars.csv"
    cars.write_text("car,price,range\n007,20,200\nNA,30,420\nbig,50,500\ndud,55,300\n")
    (tmp_path / "cars.toml").write_text(
        '[problem]\ntable = "cars.csv"\nmaximize = ["range"]\n[decision_maker]\nweights = [1, 1]\n'
    )

    run = simdm.run(tmp_path / "cars.toml", out=tmp_path / "run")
    cars.unlink()

    assert run.summary["recommendation"]["label"] == "NA"
    assert run.summary["regret"] == 0
    assert simdm.replay(run.folder).confirmed


def test_modules_of_one_name_beside_two_scenarios_stay_apart(tmp_path):
    found = []
    for offset in (0, 100):
        folder = tmp_path / str(offset)
        folder.mkdir()
        (folder / "twin.py").write_text(f"def f(x):\n    return x + {offset}\n")
        (folder / "s.toml").write_text(
            '[problem]\nfunction = "twin:f"\nlower = [0, 0]\nupper = [1, 1]\n'
            "[search]\ngenerations = 30\n"
        )
        found.append(simdm.run(folder / "s.toml").summary["recommendation"]["objectives"][0])

    assert found == pytest.approx([0, 100], abs=0.1)


def test_a_function_that_changes_gets_a_new_reference_front():
    dent = 0.0

    def dented(x):
        return line(x) - dent * (np.abs(x[:, 1:] - 0.5) < 1e-3)

    before = solve(dented)["optimum"]
    dent = 0.5

    assert before == pytest.approx(0.1875, rel=0.01)
    assert solve(dented)["optimum"] != before


def test_an_expensive_function_is_evaluated_only_by_the_search():
    calls = []

    def counted(x):
        calls.append(len(x))
        return line(x)

    problem = {"function": counted, "lower": [0, 0], "upper": [1, 1], "objectives": 2}
    run = simdm.run({"problem": problem, "search": {"method": "bayes", "evaluations": 20}})

    assert sum(calls) == 20
    assert run.summary["front"] == "seen"
    assert run.summary["regret"] is None
    assert run.summary["gap_to_best_evaluated"] >= 0


@pytest.mark.parametrize(
    ("name", "objectives"), [("zdt1", 2), ("zdt4", 2), ("dtlz7", 3), ("dtlz1", 5), ("dtlz2", 8)]
)
def test_an_unknown_front_is_found_to_its_ends(name, objectives):
    known = simdm.problems.get(name, objectives=objectives)
    problem = {"function": known.evaluate, "lower": known.lower, "upper": known.upper}

    (profile,) = simdm.run({"problem": problem, "search": SHORT}).events.named("profile")

    ends = known.front.scale([profile["ideal"], profile["nadir"]])
    np.testing.assert_allclose(ends, [[0] * objectives, [1] * objectives], atol=0.1)


@pytest.mark.parametrize("method", ["iemod", "coevolution"])
def test_a_search_without_a_scale_reaches_the_true_optimum(method):
    scenario = {
        "problem": {"pymoo": "zdt1"},
        "search": method,
        "decision_maker": {"weights": [1, 1]},
    }

    pick = simdm.run(scenario, seed=2).summary["recommendation"]["objectives"]

    assert pick == pytest.approx([(3 - 5**0.5) / 2] * 2, abs=0.03)


def test_a_true_or_false_constraint_is_refused():
    with pytest.raises(simdm.InputError, match="feasible at 0 or less"):
        solve(line, constraints=lambda x: x.sum(axis=1) >= 1)


def test_a_false_start_leaves_the_folder_free(tmp_path):
    problem = {"lower": [0, 0], "upper": [1, 1], "objectives": 2}
    with pytest.raises(simdm.InputError, match="SystemExit"):
        simdm.run({"problem": problem | {"function": lambda x: sys.exit(0)}}, out=tmp_path)

    assert simdm.run({"problem": problem | {"function": line}}, out=tmp_path).finished


def test_hidden_objectives_may_not_spend_expensive_evaluations():
    with pytest.raises(simdm.InputError, match="beyond the budget"):
        simdm.run({"search": "bayes", "decision_maker": {"hidden": [1]}})
