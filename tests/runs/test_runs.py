import os
import signal
import subprocess
import sys
import time
import tomllib
import tracemalloc

import pytest

import simdm
from simdm.analysis.summary import summarise

SIMDM = [sys.executable, "-m", "simdm"]


def test_the_talks_example_tells_its_story():
    run = simdm.run("drift")
    events = list(run.events)

    assert [event["seq"] for event in events] == list(range(len(events)))
    assert [event["time"] for event in events] == sorted(event["time"] for event in events)
    assert [event["generation"] for event in run.events.named("question")] == [
        120 + int(47.5 * i) for i in range(8)
    ]
    told = run.events.named("question", "drift", "revision")
    assert [event["event"] for event in told[2:6]] == ["question", "drift", "revision", "question"]
    assert told[3]["weights"] == pytest.approx([0.5, 0.3, 0.2])
    assert len(run.events.named("recommendation")) == 9
    assert summarise(events) == events[-1]["summary"] == run.summary


def test_regret_is_that_of_the_logged_recommendation():
    summary = simdm.run("drift").summary
    f1, f2, f3 = summary["recommendation"]["objectives"]

    cost = max(0.5 * f1 / 2, 0.3 * f2 / 4, 0.2 * f3 / 6)

    assert summary["regret"] == pytest.approx(cost * (4 + 100 / 9 + 25) ** 0.5 - 1)


def test_the_same_seed_gives_the_same_bytes_in_two_processes(tmp_path):
    simdm.run("combined", 3, tmp_path / "here")
    command = [*SIMDM, "run", "combined", "--seed", "3", "--out", tmp_path / "there"]
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "7"}
    )
    simdm.run("combined", 4, tmp_path / "other")

    here, there, other = (
        (tmp_path / name / "events.jsonl").read_bytes() for name in ("here", "there", "other")
    )

    assert here == there != other


def test_each_part_of_combined_does_what_it_does_alone():
    def story(name):
        return [{**e, "seq": None} for e in simdm.run(name, 5).events if e["source"] != "simdm"]

    combined = story("combined")
    taps = [event for event in combined if event["source"] in ("sorter", "mobile_user")]

    assert taps == story("suggestions")
    assert [e for e in combined if e["source"] not in ("sorter", "mobile_user")] == story("drift")


def test_a_folder_loads_and_its_scenario_runs_again(tmp_path):
    run = simdm.run("combined", 2, tmp_path / "a é")

    loaded = simdm.load(run.folder)

    assert {path.name for path in run.folder.iterdir()} == {
        "events.jsonl",
        "scenario.toml",
        "summary.json",
    }
    assert loaded.summary == run.summary
    assert tomllib.loads((run.folder / "scenario.toml").read_text()) == loaded.scenario
    assert list(simdm.run(run.folder / "scenario.toml", 2).events) == list(loaded.events)


def test_no_files_without_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simdm.run("drift")

    assert not list(tmp_path.iterdir())


def test_out_never_overwrites(tmp_path):
    before = simdm.run("drift", 1, tmp_path).summary

    with pytest.raises(simdm.InputError, match="never overwrites"):
        simdm.run("drift", 2, tmp_path)

    assert simdm.load(tmp_path).summary == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_loads(tmp_path, stop):
    log = tmp_path / "events.jsonl"
    command = [*SIMDM, "run", "drift", "--set", "search.generations=5000000", "--out", tmp_path]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            while process.poll() is None and (not log.exists() or log.stat().st_size < 50_000):
                time.sleep(0.02)
            with pytest.raises(simdm.SimdmError, match="still writing"):
                simdm.resume(tmp_path)
        finally:
            process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()

    run = simdm.load(tmp_path)

    assert not run.finished
    assert run.summary["generations"] > 100


def test_writing_to_a_folder_takes_no_more_memory_for_more_generations(tmp_path):
    def peak(generations):
        tracemalloc.start()
        simdm.run({"search": {"generations": generations}}, out=tmp_path / str(generations))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(100)

    assert peak(5000) < 1.2 * peak(500)
