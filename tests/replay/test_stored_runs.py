"""Runs stored by the first release. They must open in every later one: never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

import simdm
from simdm.agents.live import LiveDecisionMaker
from simdm.agents.protocol import Answer
from simdm.analysis.summary import summarise
from simdm.replays.recorded_run import RecordedRun
from simdm.simulation.session import Agents

STORED = Path(__file__).parent / "format-1"


@pytest.fixture(params=["combined", "bayes"])
def folder(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / "run")


def test_it_opens_whole(folder):
    stored = json.loads((folder / "summary.json").read_text())
    run = simdm.load(folder)

    RecordedRun(run).require_intact()

    assert run.summary == stored
    assert len(list(run.events)) == len((folder / "events.jsonl").read_bytes().splitlines())
    assert summarise(run.events)["regret"] == stored["regret"]


def test_it_is_reported(folder):
    assert "Regret" in simdm.report(folder).read_text(encoding="utf-8")


def test_its_scenario_runs_and_its_answers_go_to_another_learner(folder):
    evaluations = simdm.load(folder).summary["evaluations"]

    assert simdm.run(folder / "scenario.toml").summary["evaluations"] == evaluations
    assert "answers" in simdm.replay(folder, {"learner.kind": "compatible"}).recorded


def test_replay_checks_its_sums_and_names_its_release(folder):
    replayed = simdm.replay(folder)

    assert (replayed.confirmed, replayed.difference) == (None, None)
    assert "simdm 0.1.0 made this log" in replayed.notes[0]


def test_an_edit_is_still_caught(folder):
    log = folder / "events.jsonl"
    answer = simdm.load(folder).events.named("answer")[0]
    lines = log.read_text().splitlines(keepends=True)
    lines[answer["seq"]] = json.dumps(answer | {"choice": 1 - answer["choice"]}) + "\n"
    log.write_text("".join(lines))

    replayed = simdm.replay(folder)

    assert (replayed.confirmed, replayed.difference.seq) == (False, answer["seq"])


def cut_after_first_answer(folder):
    log, seq = folder / "events.jsonl", simdm.load(folder).events.named("answer")[0]["seq"]
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[: seq + 5]))
    (folder / "summary.json").unlink()
    return log.read_bytes()


def contents(run, name, *keys):
    return [[event[key] for key in keys] for event in run.events.named(name)]


def test_an_unfinished_run_goes_on_and_then_replays(folder):
    old = cut_after_first_answer(folder)

    assert simdm.resume(folder).finished
    assert simdm.replay(folder).confirmed
    assert (folder / "events-0.1.0.jsonl").read_bytes() == old


@pytest.mark.parametrize("folder", ["bayes"], indirect=True)
def test_an_unfinished_expensive_run_keeps_every_evaluation_and_answer(folder):
    cut_after_first_answer(folder)
    kinds = [
        ("evaluation", "variables", "objectives"),
        ("question", "options"),
        ("answer", "choice"),
    ]
    before = [contents(simdm.load(folder), *kind) for kind in kinds]

    resumed = simdm.resume(folder)

    for kind, old in zip(kinds, before, strict=True):
        assert old
        assert contents(resumed, *kind)[: len(old)] == old


@pytest.mark.parametrize("folder", ["combined"], indirect=True)
def test_an_unfinished_live_session_keeps_its_answers_and_asks_only_the_rest(folder):
    cut_after_first_answer(folder)
    log = folder / "events.jsonl"
    hidden = ("profile", "drift", "assessment", "revision")
    events = [e for e in simdm.load(folder).events if e["event"] not in hidden or "user" in e]
    events[0]["agents"]["decision_maker"] = "live"
    log.write_text("".join(json.dumps(e | {"seq": n}) + "\n" for n, e in enumerate(events)))
    old, asked = contents(simdm.load(folder), "question", "options"), []
    person = LiveDecisionMaker(events, lambda: asked.append(1) or Answer(0))

    resumed = simdm.resume(folder, agents=Agents(person, roles={"decision_maker": "live"}))

    assert contents(resumed, "question", "options")[0] == old[0]
    assert len(asked) == resumed.summary["questions"] - 1
    assert simdm.replay(folder).confirmed
