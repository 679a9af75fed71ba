import json
from pathlib import Path

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simdm import problems
from simdm.errors import InputError
from simdm.problems.shapes import cos_pi

# Values from pymoo 0.6.2.
CASES = json.loads((Path(__file__).parent / "pymoo_values.json").read_text())
NAMES = sorted({case["problem"] for case in CASES})


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['problem']}-{case['n_obj']}")
def test_values_match_pymoo(case):
    problem = problems.get(case["problem"], objectives=case["n_obj"])

    assert len(problem.lower) == case["n_var"]
    np.testing.assert_allclose(problem.evaluate(case["x"]), case["f"], rtol=1e-10, atol=1e-9)


@pytest.mark.parametrize("name", NAMES)
def test_ideal_and_nadir_are_the_ends_of_the_front(name):
    front = problems.get(name, objectives=2).front
    unit = np.zeros((20_001, front.dimensions))
    unit[:, 0] = np.linspace(0, 1, len(unit))

    points = moocore.filter_dominated(front.surface(unit).round(12))

    np.testing.assert_allclose(points.min(axis=0), front.scale.ideal, atol=1e-3)
    np.testing.assert_allclose(points.max(axis=0), front.scale.nadir, atol=1e-3)


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_the_least_cost_on_a_sphere_lies_along_the_inverse_weights(objectives):
    weights = np.arange(1.0, objectives + 1)
    front = problems.get("wfg4", objectives=objectives).front

    least = (weights * front.favourite(lambda scaled: (weights * scaled).max(axis=1))).max()

    assert least == pytest.approx(1 / np.linalg.norm(1 / weights), rel=1e-4)


@given(st.floats(-200, 200))
def test_cos_pi_is_the_cosine(x):
    assert cos_pi(np.array([[x]]))[0, 0] == pytest.approx(np.cos(np.pi * x), abs=2e-13)


def test_evaluating_leaves_the_variables_alone():
    variables = np.ones((2, 24))
    problems.get("wfg9").evaluate(variables)

    assert (variables == 1).all()


def test_a_wrong_width_is_refused():
    with pytest.raises(InputError, match="24 variables"):
        problems.get("wfg4").evaluate(np.zeros((3, 5)))
