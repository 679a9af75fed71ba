"""No learner's questions or recommendations hang on threads or on the last digit."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import simdm
from simdm.preferences.learner import LEARNERS

# A lattice is full of ties, and of values that many solutions share.
LATTICE = np.array([[a, b, 8 - a - b] for a in range(9) for b in range(9 - a)]) / 8 * 0.9 + 0.03


def session(kind, offer, count, seed):
    rng = np.random.default_rng(seed)
    learner, decisions = LEARNERS.build(kind, objectives=3, rng=np.random.default_rng(seed)), []
    weights = rng.dirichlet([2, 2, 2])
    for _ in range(8):
        decisions.append(learner.recommend(offer))
        decisions += (rows := learner.ask(offer, count))
        costs = np.log((LATTICE[rows] * weights).max(axis=1)) - 0.15 * rng.gumbel(size=count)
        learner.tell(offer[rows], costs.argmin())
    return decisions


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("kind", LEARNERS.members)
def test_the_last_digit_decides_nothing(kind, count):
    for seed in range(3):
        rounded = np.nextafter(LATTICE, np.random.default_rng(seed).integers(2, size=LATTICE.shape))

        assert session(kind, rounded, count, seed) == session(kind, LATTICE, count, seed)


@pytest.mark.parametrize("kind", ["tracker", "compatible", "brb"])
def test_a_run_is_the_same_with_any_number_of_threads(kind):
    scenario = {
        "problem": "wfg6",
        "search": {"generations": 200},
        "learner": kind,
        "interactions": {"count": 12, "held_out": 3},
        "decision_maker": {"noise": 0.15, "revises": False, "drift": {"kind": "threshold"}},
    }

    def events(threads):
        with threadpool_limits(threads):
            return list(simdm.run(scenario, seed=8303).events)

    assert events(1) == events(4)
