"""The stored values come from R. Zheng's generator (WOSGZ) and R. Tanabe's reproblems (RE)."""

import json
from pathlib import Path

import numpy as np
import pytest

from simdm import problems

CASES = json.loads(Path(__file__).with_name("problem_values.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['problem']}-{case['n_var']}")
def test_a_problem_matches_its_authors_code(case):
    size = {"variables": case["n_var"]} if case["problem"].startswith("WOSGZ") else {}
    problem = problems.get(case["problem"].lower(), **size)
    np.testing.assert_allclose([problem.lower, problem.upper], [case["xl"], case["xu"]])
    np.testing.assert_allclose(problem.evaluate(case["x"]), case["f"], rtol=1e-10, atol=1e-9)


def test_a_singular_design_is_infinite_without_a_warning(recwarn):
    assert problems.get("re22").evaluate([[1, 0, 1]])[0, 1] == np.inf
    assert not recwarn
