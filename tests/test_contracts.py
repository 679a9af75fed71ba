import numpy as np
import pytest

from simdm import contracts
from simdm.agents.drift import DRIFTS
from simdm.agents.values import VALUES
from simdm.preferences.learner import LEARNERS
from simdm.problems import PROBLEMS

NEED_SETTINGS = {"function", "pymoo", "table"}


def ready(family):
    return [name for name in family.members if name not in NEED_SETTINGS]


@pytest.mark.parametrize("name", ready(PROBLEMS))
def test_problems_keep_the_contract(name):
    contracts.check_problem(name)


@pytest.mark.parametrize("objectives", [2, 3, 10])
@pytest.mark.parametrize("kind", ready(LEARNERS))
def test_learners_keep_the_contract(kind, objectives):
    contracts.check_learner(kind, objectives)


@pytest.mark.parametrize("kind", ready(DRIFTS))
def test_drifts_keep_the_contract(kind):
    contracts.check_drift(kind)


@pytest.mark.parametrize("kind", ready(VALUES))
def test_values_keep_the_contract(kind):
    contracts.check_value(kind)


def test_a_breach_names_its_law():
    class Unseeded:
        def advance(self, moment):
            return np.random.default_rng().random(3)

    with pytest.raises(AssertionError, match="same random stream"):
        contracts.check_drift(Unseeded)
