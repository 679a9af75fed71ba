from dataclasses import replace
from typing import get_args

import moocore
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from simdm import problems
from simdm.errors import InputError
from simdm.problems import Space
from simdm.search.bayes import Bayes
from simdm.search.bayes.settings import Name

SQUARE = Space.box([0, 0], [1, 1], objectives=2)
ACQUISITIONS = pytest.mark.parametrize("acquisition", get_args(Name))


def bowl(x):
    """The front is f1 + f2 = 1, where x2 = 0.3."""
    miss = 4 * (x[:, 1] - 0.3) ** 2
    return np.column_stack([x[:, 0] + miss, 1 - x[:, 0] + miss])


def searched(function, count=22, space=SQUARE, seed=0, **settings):
    search = Bayes(space, np.random.default_rng(seed), **settings)
    while len(search.history) < count:
        variables = search.ask()
        search.tell(variables, function(variables))
    return search


def volume(search):
    return moocore.hypervolume(bowl(search.offer().variables), ref=1.1)


@pytest.mark.parametrize(("name", "least"), [("zdt1", 0.855), ("zdt2", 0.52)])
def test_the_default_finds_a_whole_front_without_a_reference_point(name, least):
    problem = problems.get(name, variables=6)
    search = searched(problem.evaluate, 50, replace(problem.space, scale=None), initial=20)
    assert moocore.hypervolume(search.offer().objectives, ref=1.1) > least


@ACQUISITIONS
def test_every_acquisition_beats_filling_the_space(acquisition):
    filled = searched(bowl, initial=22)
    assert volume(searched(bowl, initial=8, acquisition=acquisition)) > volume(filled)


@ACQUISITIONS
def test_units_and_signs_change_no_proposal(acquisition):
    units = np.array([2.0**-40, -(2.0**50)])
    turned = Space.box([0, 0], [1, 1], 2, maximize=[False, True])
    plain = searched(bowl, 16, acquisition=acquisition)
    scaled = searched(lambda x: bowl(x) * units, 16, turned, acquisition=acquisition)
    np.testing.assert_array_equal(plain.history.variables, scaled.history.variables)


@ACQUISITIONS
@pytest.mark.parametrize("objectives", [3, 10])
def test_more_objectives_get_new_points(acquisition, objectives):
    problem = problems.get("dtlz2", objectives=objectives, variables=objectives + 1)
    search = searched(problem.evaluate, 26, problem.space, initial=25, acquisition=acquisition)
    assert pdist(search.history.variables).min() > 1e-4


@pytest.mark.parametrize(("variables", "initial"), [(2, 12), (30, 60)])
def test_the_start_is_a_latin_hypercube(variables, initial):
    search = Bayes(Space.box([0] * variables, [initial] * variables, 2))
    assert search.initial == initial
    assert (np.sort(search.ask(initial).astype(int).T) == np.arange(initial)).all()


@pytest.mark.parametrize("acquisition", ["ehvi", "pohvi-smoothing"])
def test_a_batch_spreads_over_the_front(acquisition):
    search = searched(bowl, 12, acquisition=acquisition)
    batch = np.vstack([search.ask(3), search.ask(2)])
    assert pdist(batch).min() > 0.03
    search.tell(batch[::-2], bowl(batch[::-2]))
    assert search.status() == {"evaluations": 15, "failed": 0, "pending": 2}


@pytest.mark.parametrize("failure", [np.nan, np.inf, -np.inf, 1e300])
def test_a_region_that_fails_is_neither_offered_nor_dwelt_on(failure):
    search = searched(lambda x: np.where(x[:, 1:] > 0.6, failure, bowl(x)), 30)
    assert (search.offer().variables[:, 1] <= 0.6).all()
    assert (search.history.variables[12:, 1] > 0.6).sum() <= 4
    assert volume(search) > 0.62


def test_constraints_are_met_though_the_start_meets_none():
    search = Bayes(SQUARE, np.random.default_rng(0), initial=6)
    for _ in range(30):
        x = search.ask()
        search.tell(x, bowl(x), np.hypot(*(x - 0.8).T) - 0.08)
    assert (search.history.violations[:6] > 0).all()
    assert len(search.offer()) >= 3
    assert (np.hypot(*(search.offer().variables - 0.8).T) <= 0.08).all()


@ACQUISITIONS
def test_a_constant_objective_leaves_the_other_to_minimise(acquisition):
    def flat(x):
        return np.column_stack([np.full(len(x), 7), ((x - 0.3) ** 2).sum(axis=1)])

    assert searched(flat, 24, acquisition=acquisition).offer().objectives[0, 1] < 0.02


@pytest.mark.parametrize("value", [np.nan, 0.0])
def test_results_that_say_nothing_lead_to_no_repeat(value):
    search = searched(lambda x: np.full((len(x), 2), value), 18)
    assert pdist(search.history.variables).min() > 1e-3


def test_a_reference_point_that_nothing_reaches_is_set_aside():
    assert volume(searched(bowl, 30, reference=[-5, -5])) > 0.6


def test_a_very_distant_reference_point_favours_the_ends():
    assert searched(bowl, 30, reference=[1e9, 1e9]).offer().objectives.min(axis=0).max() < 0.01


def test_repeated_points_and_integer_arrays_are_taken():
    search = Bayes(SQUARE, np.random.default_rng(0), initial=4)
    search.tell([[0, 0], [0, 0], [0, 0], [1, 1], [1, 0]], [[0, 2], [0, 2], [1, 3], [3, 2], [2, 0]])
    assert search.offer().objectives.tolist() == [[0, 2], [2, 0]]
    assert ((point := search.ask()) >= 0).all()
    assert (point <= 1).all()


def test_a_small_grid_is_covered_once_and_a_fixed_variable_stays():
    space = Space.box([0, 0, 5], [3, 3, 5], 2, integer=[True, True, False])
    search = searched(lambda x: bowl(x / 3), 16, space, initial=6)
    assert search.generations == 16
    assert sorted(search.history.variables.tolist()) == [
        [i, j, 5] for i in range(4) for j in range(4)
    ]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Bayes(SQUARE, acquisition="ucb"), "acquisition: should be 'ehvi'"),
        (lambda: Bayes(SQUARE, evaluations=48_000), "evaluations: should be less"),
        (lambda: Bayes(SQUARE, reference=[1]), "reference: found 1 values"),
        (lambda: Bayes(SQUARE, evaluation_seconds=[1, 2]), "one for each of the 1 evaluators"),
        (lambda: Bayes(Space.box([1], [0], 2)), "finite bounds"),
        (lambda: Bayes(SQUARE).ask(5000), "the limit is 2,000"),
        (lambda: Bayes(SQUARE).tell([[0, 0]], [[1, 2, 3]]), "objectives: expected shape"),
        (lambda: Bayes(SQUARE).tell([[0, np.nan]], [[1, 2]]), "variables: expected"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@pytest.mark.parametrize("penalty", [1e10, np.finfo(float).max])
def test_a_penalty_in_one_objective_is_a_failure_and_is_never_offered(penalty):
    def walled(x):
        return np.column_stack([bowl(x)[:, 0], np.where(x[:, 0] < 0.2, penalty, bowl(x)[:, 1])])

    search = searched(walled, 30)

    assert search.status()["failed"] == (search.history.variables[:, 0] < 0.2).sum() > 0
    assert search.offer().objectives.max() < 10
    assert search.scale.nadir.max() < 10
    assert volume(search) > 0.6  # Of 0.67.


def test_the_largest_float_in_every_objective_is_a_failure():
    search = searched(lambda x: np.where(x[:, :1] > 0.6, np.finfo(float).max, bowl(x)), initial=6)
    assert search.status()["failed"] == (search.history.variables[:, 0] > 0.6).sum() > 0


def test_a_rounded_point_settles_its_own_proposal_and_no_other():
    search = Bayes(SQUARE, 0)
    rounded = search.ask(6).round(2)[:4]
    search.tell(rounded, bowl(rounded))
    assert search.status()["pending"] == 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Bayes(SQUARE).ask(2.5), "count"),
        (lambda: Bayes(SQUARE).withdraw([1, 2, 3]), "variables"),
        (lambda: Bayes(Space.box([0, 0], [5, 5], 2, integer=[1])), "integer"),
    ],
)
def test_a_slip_in_a_call_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def named(function, variables, **settings):
    return problems.get("function", function=function, variables=variables, **settings)


def test_a_rate_on_a_log_scale_is_found_in_40_evaluations():
    def losses(x):
        miss = np.log10(x["rate"] / 1e-4) ** 2
        return x["share"] + miss, 1 - x["share"] + miss

    problem = named(losses, {"share": {"real": [0, 1]}, "rate": {"real": [1e-6, 1], "log": True}})
    front = searched(problem.evaluate, 40, problem.space).offer()

    assert np.median(problem.space.decode(front.variables)["rate"]) == pytest.approx(1e-4, rel=0.1)


def test_the_best_choice_and_bits_are_found_among_a_thousand():
    def losses(x):
        miss = np.array([{"a": 0.9, "b": 0.0, "c": 1.0, "d": 0.3}[key] for key in x["key"]])
        miss += (x["bits"] != [True, False] * 4).mean(axis=1)
        return x["share"] + miss, 1 - x["share"] + miss

    variables = {"key": {"choice": [*"abcd"]}, "share": {"real": [0, 1]}, "bits": {"binary": 8}}
    problem = named(losses, variables)
    front = searched(problem.evaluate, 45, problem.space, initial=25).offer()

    assert front.objectives.sum(axis=1).min() == pytest.approx(1)


def test_every_proposal_is_repaired_and_none_is_repeated():
    box = {"lower": [0, 0], "upper": [1, 1], "repair": lambda x: np.minimum(x, [1, 0.2])}
    problem = problems.get("function", function=bowl, **box)
    tried = searched(bowl, 20, problem.space).history.variables

    assert tried[:, 1].max() == 0.2
    assert pdist(tried).min() > 1e-4


def test_a_permutation_is_refused():
    with pytest.raises(InputError, match="no permutation"):
        Bayes(problems.get("assignment").space)
