"""One small folder of each kind. Wherever users can name something, the name looks like markup."""

import csv

import numpy as np
import pytest

import simdm

NAMES = [
    "<script>",
    "</script>",
    "<a href=//x.test>a</a>",
    "<b>",
    "=1+1",
    "%{x}$1$",
    "<!--",
    "<img src=x>",
]


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(scope="session")
def names():
    return NAMES


@pytest.fixture(scope="session")
def scenario():
    return {
        "problem": {"name": "dtlz2", "objectives": 3},
        "search": {"generations": 40, "population": 24, "primary": 8},
        "learner": {"kind": "tracker"},
        "interactions": {"count": 6, "start": 10, "checkpoints": 2},
        "decision_maker": {
            "weights": [0.2, 0.2, 0.6],
            "revises": False,
            "drift": {"kind": "threshold", "to": [0.6, 0.3, 0.1], "at": 3},
        },
    }


@pytest.fixture(scope="session")
def run(tmp_path_factory, scenario):
    usage = {"mobile_users": {"count": 2, "days": 2, "drift": {"kind": "abrupt"}}}
    return simdm.run(scenario | usage, out=tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="session")
def study(tmp_path_factory, scenario):
    options = {NAMES[0]: 2, NAMES[1]: 3, NAMES[2]: 4, NAMES[5]: 5}
    plan = {
        "replications": 2,
        "measures": ["regret"],
        "scenario": scenario,
        "variants": {name: {"interactions": {"options": n}} for name, n in options.items()},
        "cases": {NAMES[3]: {}, NAMES[4]: {"decision_maker": {"error_rate": 0.2}}},
    }
    return simdm.study(plan, tmp_path_factory.mktemp("study"), jobs=1)


@pytest.fixture(scope="session")
def evaluation(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("evaluation"), np.random.default_rng(0)
    taps = [(NAMES[n % 3], 1_700_000_000 + 900 * n, rng.choice(NAMES)) for n in range(400)]
    log = write_rows(folder / "taps.csv", [("user", "time", "item"), *taps])
    simdm.evaluate(log, {NAMES[2]: "trails", NAMES[3]: "mru"}, folder / "out", names=True)
    return folder / "out"


@pytest.fixture(scope="session")
def answers(tmp_path_factory):
    """The second person turns from the first attribute to the second at answer 31."""
    folder, rng = tmp_path_factory.mktemp("answers"), np.random.default_rng(0)
    rows = [("person", "question", "chosen", NAMES[2], NAMES[5])]
    for person, turns in ((NAMES[0], False), (NAMES[1], True)):
        for question in range(60):
            options = rng.random((2, 2)).round(2)
            best = options[:, int(turns and question >= 30)].argmin()
            rows += [(person, question, int(k == best), *options[k]) for k in (0, 1)]
    table = write_rows(folder / "answers.csv", rows)
    return simdm.replay(table, {"learner.kind": "tracker"}, folder / "out").folder
