"""Runs stored by the first release. They must open in every later one: never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

import simdm
from simdm.analysis.summary import summarise
from simdm.replays.recorded_run import RecordedRun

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
