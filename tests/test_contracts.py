import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import simdm
from simdm import contracts
from simdm.agents.drift import DRIFTS
from simdm.agents.values import VALUES
from simdm.preferences.learner import LEARNERS
from simdm.problems import PROBLEMS
from simdm.search.adaptive import Adaptive
from simdm.search.protocol import SEARCHES

EXAMPLES = Path(__file__).parent.parent / "examples"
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


@pytest.mark.parametrize("method", ready(SEARCHES))
def test_searches_keep_the_contract(method):
    contracts.check_search(method)


def test_a_search_that_offers_the_dominated_is_caught():
    class Careless(Adaptive):
        def offer(self):
            return self.species()[1]

    with pytest.raises(AssertionError, match="no offer dominates"):
        contracts.check_search(Careless)


@pytest.mark.parametrize("example", ["own_search", "own_operator", "own_decision_maker"])
def test_an_examples_part_runs_and_keeps_its_contract(example, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES / example, tmp_path / example))
    readme = Path("README.md").read_text()

    exec(re.search(r'python -c "(.*)"', readme)[1])
    run = simdm.run(re.search(r"simdm run (\S+)", readme)[1])

    assert run.summary["questions"] == run.scenario["interactions"]["count"]
