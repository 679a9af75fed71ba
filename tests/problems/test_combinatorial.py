import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from simdm import InputError, problems
from simdm.problems.zdt import ZDT1


def test_an_assignment_costs_what_scipy_says():
    problem = problems.get("assignment", size=7, seed=3)
    workers, jobs = linear_sum_assignment(problem.costs[1])

    assert problem.evaluate([jobs])[0, 1] == problem.costs[1][workers, jobs].sum()
    assert problem.design(jobs) == {"job": jobs.tolist()}


def test_a_knapsack_holds_half_of_the_weight():
    problem = problems.get("knapsack", items=9, objectives=3)

    profits, excess = problem.measure(np.array([np.eye(9)[4], np.ones(9)]))

    assert profits.tolist() == [problem.profits[4].tolist(), problem.profits.sum(axis=0).tolist()]
    assert excess.tolist() == [0, np.ceil(problem.weights.sum() / 2)]


@pytest.mark.parametrize("name", ["knapsack", "assignment"])
def test_the_search_is_given_no_scale(name):
    problem = problems.get(name)

    assert (problem.front, problem.space.scale, problem.space.ideal) == (None, None, None)


def test_a_problem_built_by_hand_checks_its_settings():
    with pytest.raises(InputError, match="ZDT1: variables"):
        ZDT1(variables=-3)
