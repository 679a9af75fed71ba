"""Bayesian search on the clock."""

import moocore
import numpy as np
import pytest

import simdm
from simdm.analysis.hypervolume import HypervolumeSummary
from simdm.errors import InputError
from simdm.tuning import tuned_sorter

MODEL = """
import numpy as np

calls = []

def evaluate(x):
    calls.append(x[0].tolist())
    if x[0, 1] > 0.85:
        raise RuntimeError("no mesh")
    return np.column_stack([x[:, 0] + x[:, 1], 1 - x[:, 0] + x[:, 1]])
"""
SCENARIO = """
[problem]
function = "costly_model:evaluate"
lower = [0, 0]
upper = [1, 1]
objectives = 2
parallel = false
[search]
method = "bayes"
evaluations = 20
evaluators = 3
batch = 2
duration_spread = 0.5
[interactions]
count = 2
start = 10
"""
SMALL_TUNING = {
    "problem.users": {"count": 1, "days": 1},
    "search.evaluations": 8,
    "search.evaluators": 1,
    "search.evaluation_seconds": 600,
    "interactions.start": 5,
    "interactions.count": 4,
}


def zdt(**search):
    return {
        "problem": {"name": "zdt1", "variables": 3},
        "search": {"method": "bayes", "evaluations": 14, "initial": 10, **search},
        "interactions": {"count": 0},
    }


@pytest.fixture
def costly(tmp_path, monkeypatch):
    """A finished run of a user's function, and the list of that function's calls."""
    (tmp_path / "costly_model.py").write_text(MODEL)
    (tmp_path / "costly.toml").write_text(SCENARIO)
    monkeypatch.chdir(tmp_path)
    run = simdm.run("costly.toml", out="run")
    return run, __import__("costly_model").calls


def test_every_call_is_logged_and_a_failure_stops_nothing(costly):
    run, calls = costly
    logged = run.events.named("evaluation")
    assert [event["variables"] for event in logged] == calls
    assert len(calls) == 20
    failed = [event for event in logged if event["failed"]]
    assert failed == [event for event in logged if event["variables"][1] > 0.85]
    assert "RuntimeError: no mesh" in failed[0]["error"]


@pytest.mark.parametrize("done", [3, 16])
def test_a_resumed_run_repeats_no_evaluation(costly, done):
    run, calls = costly
    log = run.folder / "events.jsonl"
    whole, expected = log.read_bytes(), calls[done:]
    last = run.events.named("evaluation")[done - 1]["seq"]
    log.write_bytes(b"".join(whole.splitlines(keepends=True)[: last + 1]))
    calls.clear()
    simdm.resume(run.folder, allow=["costly_model"])
    assert calls == expected
    assert log.read_bytes() == whole


def test_a_replay_is_confirmed_until_a_result_is_altered(tmp_path):
    simdm.run(zdt(evaluators=2), out=tmp_path)
    assert simdm.replay(tmp_path).confirmed
    log = tmp_path / "events.jsonl"
    log.write_text(log.read_text().replace('"objectives":[0.', '"objectives":[1.', 1))
    assert simdm.replay(tmp_path).difference.event == "evaluation"


def test_evaluators_work_side_by_side_at_their_own_speeds():
    run = simdm.run(zdt(evaluators=2, evaluation_seconds=[10, 25]))
    ends = [(event["evaluator"], event["time"]) for event in run.events.named("evaluation")]
    assert sorted(ends) == [(0, 10 * k) for k in range(1, 11)] + [(1, 25 * k) for k in range(1, 5)]


def test_a_function_that_never_works_is_reported():
    def broken(x):
        raise KeyError("depth")

    problem = {"function": broken, "lower": [0], "upper": [1], "objectives": 2}
    with pytest.raises(InputError, match=r"all of the first 20 evaluations failed.*KeyError"):
        simdm.run({"problem": problem, "search": {"method": "bayes"}})


def test_the_summary_has_the_hypervolume_of_what_was_evaluated():
    summary = HypervolumeSummary()
    run = simdm.run(zdt(reference=[2.2, 5.5]), listeners=[summary])
    found = [event["objectives"] for event in run.events.named("evaluation")]
    expected = moocore.hypervolume(found, ref=[2.2, 5.5]) / (2 * 5)
    assert summary.result()["hypervolume"] == pytest.approx(expected)
    assert summary.result()["hypervolume_curve"]["generation"] == [10, 11, 12, 13, 14]


def test_evaluations_follow_the_decision_maker_as_they_drift():
    drift = {"kind": "threshold", "to": [0.2, 0.8], "at": 4}
    scenario = zdt(evaluations=46) | {
        "interactions": {"count": 6, "start": 16, "options": 4},
        "decision_maker": {"weights": [0.9, 0.1], "drift": drift},
    }
    run = simdm.run(scenario)
    f1 = [event["objectives"][0] for event in run.events.named("evaluation")]
    # On f2 = 1 - sqrt(f1), the two sets of weights are best served at f1 = 0.08 and 0.69.
    assert np.median(f1[22:31]) == pytest.approx(0.08, abs=0.06)
    assert np.median(f1[-9:]) == pytest.approx(0.69, abs=0.12)


def test_the_tuned_sorter_has_the_recommended_objectives(tmp_path):
    run = simdm.run("tune-sorter", out=tmp_path, overrides=SMALL_TUNING)
    again = simdm.run({"mobile_users": {"days": 1}, "sorter": tuned_sorter(tmp_path)}).summary
    expected = run.summary["recommendation"]["objectives"]
    assert [1 - again["hit_rate"], 1 - again["stability"]] == pytest.approx(expected)


def test_tuning_on_a_log_scores_as_evaluate_does(tmp_path):
    items = np.random.default_rng(0).choice(list("abcdefgh"), 150)
    log = tmp_path / "taps.csv"
    log.write_text(
        "time,item\n" + "".join(f"{1_700_000_000 + 60 * t},{i}\n" for t, i in enumerate(items))
    )
    problem = simdm.problems.get("sorter-tuning", sorter="ppm", tune={"order": [1, 3]}, log=log)
    expected = simdm.evaluate(log, {"own": {"kind": "ppm", "order": 3}})["sorters"]["own"]["hit@4"]
    assert problem.evaluate([[3]])[0, 0] == pytest.approx(1 - expected)
    assert problem.space.integer.tolist() == [True]


class Fussy:
    def __init__(self, patience: float = 1.0):
        pass

    def observe(self, item, time, context=None):
        raise KeyError(item)

    def suggest(self, count, time, context=None, candidates=None):
        return []


def test_a_failing_sorter_quotes_no_history(tmp_path):
    (log := tmp_path / ".zsh_history").write_text(": 1700000000:0;SECRETpw\n: 1700000060:0;ls\n")
    problem = simdm.problems.get("sorter-tuning", sorter=Fussy, tune={"patience": [0, 1]}, log=log)

    with pytest.raises(simdm.SimdmError, match="may quote the history") as raised:
        problem.measure(np.array([[0.5]]))

    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tune": {"stabilty": [0, 0.5]}}, "Did you mean 'stability'"),
        ({"tune": {"stability": [0, 2]}}, "stability: should be less than 1"),
        ({"tune": {"stability": [0.5, 0]}}, "lower end"),
        ({"log": "absent.csv"}, "absent.csv"),
    ],
)
def test_bad_tuning_is_refused_before_any_evaluation(settings, message):
    with pytest.raises(InputError, match=message):
        simdm.problems.get("sorter-tuning", **settings)
