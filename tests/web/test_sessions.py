"""Sessions through the routes that the pages use."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import simdm
from simdm.preferences.learner import LEARNERS
from simdm.suggestions import SORTERS

OWN_MODEL = """
def evaluate(x):
    return x[:, 0], (1 + x[:, 1]) * (1 - x[:, 0] ** 0.5)
"""
OWN_SCENARIO = """
[problem]
function = "served_model:evaluate"
names = ["cost", "risk"]
lower = [0, 0]
upper = [1, 1]

[interactions]
count = 3
start = 13
"""


def choices_in(folder):
    return [answer["choice"] for answer in simdm.load(folder).events.named("answer")]


@pytest.mark.parametrize(
    ("method", "learner"),
    [
        ("iemod", "compatible"),
        ("bayes", "tracker"),
        *(("coevolution", k) for k in LEARNERS.members),
    ],
)
def test_every_search_and_learner_serves_a_users_problem(open_app, tmp_path, method, learner):
    (tmp_path / "served_model.py").write_text(OWN_MODEL)
    scenario = tmp_path / "own.toml"
    scenario.write_text(OWN_SCENARIO)
    length = "search.evaluations" if method == "bayes" else "search.generations"
    settings = {"search.method": method, length: 18, "learner.kind": learner}
    with open_app(scenario, settings) as (visitor,):
        visitor.answer(0, certain=True)
        state = visitor.say("revision", choices=[1])
        assert state["content"]["answers"][0]["choice"] == 1
    wait_for_unlock(tmp_path / "run")
    with open_app(scenario, settings) as (visitor,):
        assert visitor.state() == state
        visitor.answer(None)
        end = visitor.answer(1)

    assert end["status"] == "finished"
    belief = end["content"]["belief"]
    if learner == "brb":
        assert all("cost" in rule or "risk" in rule for rule in belief["rules"])
    else:
        assert sum(belief["weights"]) == pytest.approx(1)
    assert all(0 <= bar <= 1 for bar in end["content"]["recommendation"]["bars"])
    assert choices_in(tmp_path / "run") == [0, None, 1]
    assert simdm.replay(tmp_path / "run", allow=["served_model"]).confirmed


def wait_for_unlock(folder):
    while (folder / ".lock").exists():
        time.sleep(0.005)


def test_fifty_participants_at_once_leave_separate_logs(open_app, flats, tmp_path):
    plans = [[(0, 1, None)[number // 3**place % 3] for place in range(4)] for number in range(50)]
    with open_app(flats, participants=50) as visitors, ThreadPoolExecutor(50) as pool:
        list(pool.map(lambda visitor, plan: list(map(visitor.answer, plan)), visitors, plans))

    folders = sorted((tmp_path / "run").glob("p*"))
    assert list(map(choices_in, folders)) == plans
    assert [simdm.load(folder).seed for folder in folders] == list(range(50))
    assert all(simdm.replay(folder).confirmed for folder in folders[::10])
    assert len(simdm.study(tmp_path / "run").runs) == 50


def test_of_rival_answers_to_one_question_only_one_counts(open_app, flats, tmp_path):
    with open_app(flats) as (visitor,), ThreadPoolExecutor(8) as pool:

        def is_saved(choice):
            return visitor.post("answer", turn=0, choice=choice, response_time=1).json()["saved"]

        saved = list(pool.map(is_saved, [0, 1] * 4))
        assert visitor.state()["turn"] == saved.count(True) == 1
        assert choices_in(tmp_path / "run") == [saved.index(True) % 2]


def test_an_answer_is_confirmed_only_once_it_is_on_disk(open_app, flats, tmp_path, monkeypatch):
    synced = []

    def slow_sync(_descriptor):
        time.sleep(0.6)
        synced.append(choices_in(tmp_path / "run"))

    with open_app(flats) as (visitor,):
        visitor.state()
        monkeypatch.setattr(os, "fsync", slow_sync)
        assert visitor.post("answer", turn=0, choice=1, response_time=1).json()["saved"]
        assert synced == [[1]]


def test_a_full_disk_fails_the_session_and_confirms_nothing(open_app, flats, monkeypatch, caplog):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    with open_app(flats) as (visitor,):
        visitor.state()
        monkeypatch.setattr(os, "fsync", full)
        reply = visitor.post("answer", turn=0, choice=1, response_time=1).json()

    assert (reply["saved"], reply["status"]) == (False, "failed")
    assert "No space left" in caplog.text


def test_a_finished_session_opens_again_with_its_solution_and_report(open_app, flats):
    with open_app(flats) as (visitor,):
        assert visitor.client.get(visitor.path + "report").status_code == 404
        end = [visitor.answer(0) for _ in range(4)][-1]
    with open_app(flats) as (visitor,):
        assert visitor.state() == end
        assert visitor.client.get(visitor.path + "solution.json").json()["names"][0] == "Rent"
        report = visitor.client.get(visitor.path + "report")
        assert report.text.lower().startswith("<!doctype html")
        assert "sandbox" in report.headers["content-security-policy"]
        assert not visitor.post("answer", turn=4, choice=0, response_time=1).json()["saved"]


def test_a_person_is_never_given_the_artificial_decision_makers_mind(open_app, tmp_path):
    settings = {"search.generations": 20, "interactions.start": 5, "mobile_users.days": 1}
    with open_app("combined", settings) as (visitor,):
        assert visitor.state()["content"]["belief"] is None
        for _ in range(8):
            visitor.answer(0)

    run = simdm.load(tmp_path / "run")
    assert {e["event"] for e in run.events if e["source"] == "decision_maker"} == {"answer"}
    assert run.summary["agents"] == {"decision_maker": "live", "mobile_users": "artificial"}
    assert "weights" not in run.summary


@pytest.mark.parametrize("kind", SORTERS.members)
def test_the_phone_explains_and_scores_what_the_log_holds(open_app, tmp_path, kind):
    settings = {"sorter.kind": kind, "mobile_users.screen": 2}
    taps = [*"abcabdabcca"]
    with open_app("suggestions", settings) as (visitor,):
        state = [visitor.say("tap", item=item) for item in taps[:6]][-1]
    wait_for_unlock(tmp_path / "run")
    with open_app("suggestions", settings) as (visitor,):
        assert visitor.state() == state
        for item in taps[6:]:
            sorter = visitor.say("tap", item=item)["content"]["sorter"]
            assert [reason["item"] for reason in sorter["reasons"]] == sorter["screen"]
        end = visitor.say("leave")["content"]

    run = simdm.load(tmp_path / "run")
    assert [tap["item"] for tap in run.events.named("selection")] == taps
    assert end["sorter"]["hits"] / end["scored"] == run.summary["hit_rate"]
    rival = simdm.replay(run, {"sorter.kind": end["rival"]["kind"]})
    assert end["rival"]["hits"] / end["scored"] == rival.summary["hit_rate"]
    assert simdm.replay(run).confirmed
