import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import simdm
from simdm.problems import Space
from simdm.search.adaptive import Adaptive
from simdm.search.variation import Mix, Variation

KINDS = {
    "depth": {"real": [0.1, 2.0]},
    "rate": {"real": [1e-6, 1.0], "log": True},
    "layers": {"integer": [-2, 8]},
    "metal": {"choice": ["steel", "aluminium", "brass"]},
    "take": {"binary": 7},
    "route": {"permutation": 6},
    "pair": {"permutation": 2},
}


def space_of(variables):
    return simdm.problems.get("function", function=len, variables=variables, objectives=2).space


def children_of(space, parents, count, mix=Adaptive.mix):
    matings = np.tile([0, 1, 0], (count, 1))
    return Variation(space, np.random.default_rng(1), mix)(np.array(parents, float), matings)


@given(st.sets(st.sampled_from(sorted(KINDS)), min_size=1), st.integers(0, 2**32))
def test_children_stay_in_the_space(names, seed):
    space, rng = (
        space_of({name: KINDS[name] for name in sorted(names)}),
        np.random.default_rng(seed),
    )
    vary, solutions = Variation(space, rng, Adaptive.mix), rng.random((30, len(space.lower)))
    solutions = space.from_unit(solutions)

    for _ in range(5):
        solutions = vary(solutions, rng.integers(30, size=(30, 3)))

    np.testing.assert_array_equal(space.checked(solutions), solutions)


@pytest.mark.parametrize("name", ["take", "route"])
def test_equal_parents_rarely_have_a_copy_for_a_child(name):
    space = space_of({name: KINDS[name]})
    parent = space.from_unit(np.random.default_rng(0).random(len(space.lower)))

    assert (children_of(space, [parent, parent], 500) == parent).all(axis=1).mean() < 0.05


def test_a_choice_changes_to_each_other_option_alike():
    children = children_of(space_of({"metal": KINDS["metal"]}), [[0], [0]], 4000)

    assert np.bincount(children.ravel().astype(int)) == pytest.approx([2000, 1000, 1000], rel=0.1)


WIDE = Space.box([-100.0] * 50, [100.0] * 50, objectives=2)


def test_crossover_spreads_as_sbx_does():
    spread = np.abs(children_of(WIDE, [[-1e-3] * 50, [1e-3] * 50], 400, Mix()).ravel()) * 1e3
    crossed = spread[(np.abs(spread - 1) > 1e-9) & (spread < 2)]

    def sbx_cdf(beta):
        return np.where(beta <= 1, beta**21 / 2, 1 - beta**-21.0 / 2)

    assert len(crossed) / len(spread) == pytest.approx(0.49, abs=0.02)
    assert stats.kstest(crossed, sbx_cdf).statistic < 0.02


def test_mutation_is_polynomial_and_hits_one_variable_in_n():
    steps = children_of(WIDE, [[0.0] * 50] * 2, 4000, Mix()).ravel() / 200
    mutated = steps[steps != 0]

    assert len(mutated) == pytest.approx(4000, rel=0.05)
    assert stats.kstest(np.abs(mutated), lambda step: 1 - (1 - step) ** 21).statistic < 0.03


def test_an_operator_that_leaves_the_space_is_named():
    class Runaway:
        def vary(self, first, second):
            return first + 2

    with pytest.raises(simdm.InputError, match=r"Runaway.*x1"):
        simdm.run({"problem": "zdt1", "search": {"operator": Runaway}})


def test_an_operator_works_in_a_search_that_is_built_directly():
    class Midpoint:
        def vary(self, first, second):
            return (first + second) / 2

    problem = simdm.problems.get("zdt1")
    search = Adaptive(problem.space, np.random.default_rng(0), operator=Midpoint)
    parents = search.ask()
    search.tell(parents, *problem.measure(parents))

    midpoints = (parents[:, None] + parents) / 2
    assert all((midpoints == child).all(axis=2).any() for child in search.ask())
