import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymoo.core.problem import ElementwiseProblem, Problem
from pymoo.core.variable import Binary, Choice, Integer, Real

import simdm
from simdm.problems import get
from simdm.problems.problem import PartlyHidden

EVERY_KIND = {
    "depth": {"real": [0.1, 2.0]},
    "rate": {"real": [1e-6, 1.0], "log": True},
    "layers": {"integer": [1, 8]},
    "metal": {"choice": ["steel", "aluminium"]},
    "take": {"binary": 5},
    "route": {"permutation": 4},
    "gaps": {"real": [-1, 1], "size": 3},
}


def two_zeros(x):
    return np.zeros((len(next(iter(x.values()))), 2))


def named(variables=EVERY_KIND, **settings):
    return get("function", **{"function": two_zeros, "variables": variables, **settings})


def sample(problem, count=200, seed=0):
    space = problem.space
    return space.from_unit(np.random.default_rng(seed).random((count, len(space.lower))))


def test_a_function_gets_each_kind_by_name():
    got = {}
    problem = named(function=lambda x: got.update(x) or two_zeros(x))

    problem.measure(sample(problem, 1000))

    forms = {name: (values.dtype.kind, values.shape[1:]) for name, values in got.items()}
    assert forms == {
        "depth": ("f", ()),
        "rate": ("f", ()),
        "layers": ("i", ()),
        "metal": ("U", ()),
        "take": ("b", (5,)),
        "route": ("i", (4,)),
        "gaps": ("f", (3,)),
    }
    assert np.median(got["rate"]) == pytest.approx(1e-3, rel=0.5)
    assert set(got["layers"]) == set(range(1, 9))
    assert set(got["metal"]) == {"steel", "aluminium"}
    assert len(np.unique(got["route"], axis=0)) == 24
    assert (np.sort(got["route"]) == np.arange(4)).all()


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.permutations(list(EVERY_KIND)), st.integers(0, 1000))
def test_decoding_and_encoding_are_inverses(order, seed):
    problem = named({name: EVERY_KIND[name] for name in order})
    solutions = sample(problem, 5, seed)

    np.testing.assert_allclose(problem.space.encode(problem.space.decode(solutions)), solutions)


def test_a_design_has_plain_values_within_the_range():
    problem = named({**EVERY_KIND, "rate": {"real": [3e-4, 0.3], "log": True}})
    row = problem.space.upper.copy()
    row[9:13] = [2, 0, 3, 1]

    assert problem.design(row) == {
        "depth": 2.0,
        "rate": pytest.approx(0.3),
        "layers": 8,
        "metal": "aluminium",
        "take": [True] * 5,
        "route": [2, 0, 3, 1],
        "gaps": [1.0] * 3,
    }
    assert problem.design(row)["rate"] <= 0.3


def test_mixed_options_keep_their_types():
    problem = named({"batch": {"choice": ["auto", 8, 0.5]}})

    assert problem.space.decode(np.array([[0.0], [1], [2]]))["batch"].tolist() == ["auto", 8, 0.5]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ([0, 1], r"variables\.a: expected a table"),
        ({}, "exactly one of"),
        ({"reel": [0, 1]}, r"variables\.a\.reel: unknown key.*real"),
        ({"real": [0, 1], "binary": 2}, "found real and binary"),
        ({"real": [1, 0]}, r"variables\.a\.real: expected \[lowest, highest\]"),
        ({"real": [1]}, "lowest, highest"),
        ({"real": [0, float("inf")]}, "finite"),
        ({"real": [0, 1], "log": True}, "above 0"),
        ({"integer": [1, 9], "log": True}, "only a real"),
        ({"integer": [0.5, 3]}, r"variables\.a\.integer\[0\]"),
        ({"choice": []}, "at least 1"),
        ({"choice": ["x", "x"]}, "twice"),
        ({"choice": [["x"]]}, "text, numbers or booleans"),
        ({"binary": 0}, r"variables\.a\.binary"),
        ({"binary": True}, r"variables\.a\.binary"),
        ({"binary": 3, "size": 2}, "only a real or an integer"),
        ({"permutation": 10**9}, "10000"),
    ],
)
def test_a_bad_variable_gets_a_clear_message(entry, message):
    with pytest.raises(simdm.InputError, match=message):
        named({"a": entry})


def test_a_fault_names_a_variable_whose_name_has_a_space():
    with pytest.raises(simdm.InputError, match="'wall depth': real: expected"):
        named({"wall depth": {"real": [2, 1]}})


def test_variables_and_bounds_exclude_each_other():
    with pytest.raises(simdm.InputError, match="lower: cannot go with variables"):
        named(lower=[0])


def test_integer_true_serves_for_all():
    problem = get("function", function=lambda x: x, lower=[0, 0], upper=[3, 3], integer=True)

    assert problem.space.integer.all()
    assert [variable.kind for variable in problem.space.variables] == ["integer"] * 2


@pytest.mark.parametrize("vectorized", [True, False])
def test_a_repair_takes_and_returns_what_the_function_takes(vectorized):
    def cap(x):
        return {**x, "layers": np.minimum(x["layers"], 3)}

    problem = named(repair=cap, vectorized=vectorized, objectives=2)
    before = sample(problem)

    after = problem.space.repair(before)

    before[:, 2] = np.minimum(before[:, 2], 3)
    np.testing.assert_allclose(after, before)


@pytest.mark.parametrize(
    ("repair", "message"),
    [
        (lambda x: None, "expected a dict of variables, not NoneType"),
        (lambda x: {"depth": x["depth"]}, "'rate' is missing"),
        (lambda x: x | {"layers": x["layers"] + 8}, "not a whole number from 1 to 8"),
        (lambda x: x | {"rate": 0 * x["rate"]}, "rate is 0, not a number from 1e-06 to 1"),
        (lambda x: x | {"route": 0 * x["route"]}, "no permutation"),
        (lambda x: x | {"metal": ["tin"] * 200}, "metal is 'tin'"),
        (lambda x: x | {"take": x["take"][:, 0]}, "not 5 values per solution"),
        (lambda x: {name: values[:1] for name, values in x.items()}, "1 solutions for 200"),
        (lambda x: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_repair_that_leaves_the_space_is_refused(repair, message):
    problem = named(repair=repair, objectives=2)

    with pytest.raises(simdm.InputError, match=f"the repair .*{message}"):
        problem.space.repair(sample(problem))


def test_a_repair_of_plain_rows_is_checked_too():
    problem = get(
        "function", function=abs, lower=[0, 0], upper=[1, 1], objectives=2, repair=lambda x: 2 * x
    )

    assert problem.space.repair(np.array([[0.25, 0.5]])).tolist() == [[0.5, 1.0]]
    with pytest.raises(simdm.InputError, match=r"x2 is 1\.5"):
        problem.space.repair(np.array([[0.25, 0.75]]))


def test_a_pymoo_problem_of_booleans_gets_booleans():
    costs = np.array([[1.0, 10, 100], [2, 20, 200]])

    class Subset(ElementwiseProblem):
        def _evaluate(self, x, out):
            out["F"] = costs[:, x].sum(axis=1)

    problem = get("pymoo", pymoo=Subset(n_var=3, n_obj=2, vtype=bool))

    assert problem.measure(np.array([[1.0, 0, 1]]))[0].tolist() == [[101, 202]]


@pytest.mark.parametrize("elementwise", [True, False])
def test_a_pymoo_problem_with_vars_gets_a_dict_for_each_solution(elementwise):
    def objectives(x):
        return [x["y"] + x["z"], {"once": 1, "twice": 2}[x["how"]] * (10 if ~x["b"] else 20)]

    class Mixed(Problem):
        def _evaluate(self, x, out):
            out["F"] = objectives(x) if elementwise else np.array([objectives(one) for one in x])

    variables = {
        "b": Binary(),
        "how": Choice(options=["once", "twice"]),
        "y": Integer(bounds=(0, 2)),
        "z": Real(bounds=(0, 5)),
    }
    problem = get("pymoo", pymoo=Mixed(vars=variables, n_obj=2, elementwise=elementwise))
    rows = np.array([[1, 1, 2, 0.5], [0, 0, 0, 4]])

    assert problem.measure(rows)[0].tolist() == [[2.5, 40], [4, 10]]
    assert problem.design(rows[0]) == {"b": True, "how": "twice", "y": 2, "z": 0.5}


def test_a_reference_front_and_a_lone_ideal_give_the_search_no_scale():
    problem = named(reference_front=np.array([[0, 4], [2, 1]]), ideal=[-1, 0])

    assert problem.front.scale.nadir.tolist() == [2, 4]
    assert problem.space.scale is None
    assert problem.space.ideal.tolist() == [-1, 0]
    assert named(reference_front=[[0, 4], [2, 1]]).space.ideal is None


def test_a_maximised_objective_whose_ideal_is_its_nadir_is_still_maximised():
    scale = named(ideal=[0, 5], nadir=[1, 5], maximize=[False, True]).space.scale

    assert scale(np.array([[0.5, 5], [0.5, 4]])).tolist() == [[0.5, 0], [0.5, 1]]


def test_a_failure_in_a_hidden_objective_fails_the_solution():
    whole = get("function", function=lambda x: x / x, lower=[0] * 3, upper=[1] * 3)

    with np.errstate(invalid="ignore"):
        violations = PartlyHidden(whole, [0, 1]).measure(np.array([[1.0, 1, 0], [1, 1, 1]]))[1]

    assert violations.tolist() == [np.inf, 0]


def test_vectorized_is_not_blamed_once_a_batch_has_worked():
    problem = named(function=lambda x: two_zeros(x) + 1 / (len(x["depth"]) - 3), objectives=2)
    problem.measure(sample(problem, 2))

    with pytest.raises(simdm.InputError, match=r"line \d+\)\.$"):
        problem.measure(sample(problem, 3))
