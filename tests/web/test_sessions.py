"""Sessions through the routes that the pages use."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

import simdm
from simdm.live.interview import InterviewView
from simdm.live.phone import PhoneView
from simdm.live.user import LiveUser, QueuedTap
from simdm.preferences.learner import LEARNERS
from simdm.scenarios.reading import read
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
        state = visitor.say("revision", changes={1: {"choice": 1}})
        assert state["content"]["answers"][0]["said"]["choice"] == 1
    with open_app(scenario, settings) as (visitor,):
        assert visitor.state() == state
        visitor.answer(None)
        visitor.answer(1)
        end = visitor.say("finish")

    assert end["status"] == "finished"
    belief = end["content"]["belief"]
    if learner == "brb":
        assert all("cost" in rule or "risk" in rule for rule in belief["rules"])
    elif "weights" in belief or learner == "tracker":
        assert sum(belief["weights"]) == pytest.approx(1)
    assert all(0 <= bar <= 1 for bar in end["content"]["recommendation"]["bars"])
    assert choices_in(tmp_path / "run") == [0, None, 1]
    assert simdm.replay(tmp_path / "run", allow=["served_model"]).confirmed


def test_fifty_participants_at_once_leave_separate_logs(open_app, flats, tmp_path):
    plans = [[(0, 1, None)[number // 3**place % 3] for place in range(4)] for number in range(50)]
    with open_app(flats, participants=50) as visitors, ThreadPoolExecutor(50) as pool:
        list(pool.map(lambda visitor, plan: list(map(visitor.answer, plan)), visitors, plans))
        list(pool.map(lambda visitor: visitor.say("finish"), visitors))

    folders = sorted((tmp_path / "run").glob("p*"))
    assert list(map(choices_in, folders)) == plans
    assert [simdm.load(folder).seed for folder in folders] == list(range(50))
    assert all(simdm.replay(folder).confirmed for folder in folders[::10])
    assert len(simdm.study(tmp_path / "run").runs) == 50


def test_of_rival_answers_to_one_question_only_one_counts(open_app, flats, tmp_path):
    with open_app(flats) as (visitor,), ThreadPoolExecutor(8) as pool:

        def is_saved(tab):
            return visitor.post(
                "answer", number=1, said={"choice": tab % 2}, response_time=tab
            ).json()["saved"]

        saved = list(pool.map(is_saved, range(8)))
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
        assert visitor.post("answer", number=1, said={"choice": 1}, response_time=1).json()["saved"]
        assert synced == [[1]]


def test_a_full_disk_fails_the_session_and_confirms_nothing(open_app, flats, monkeypatch, caplog):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    with open_app(flats) as (visitor,):
        visitor.state()
        monkeypatch.setattr(os, "fsync", full)
        reply = visitor.post("answer", number=1, said={"choice": 1}, response_time=1).json()

    assert (reply["saved"], reply["status"]) == (False, "failed")
    assert "No space left" in caplog.text


def test_a_finished_session_opens_again_with_its_solution_and_report(open_app, flats):
    with open_app(flats) as (visitor,):
        assert visitor.client.get(visitor.path + "report").status_code == 404
        for _ in range(4):
            visitor.answer(0)
        end = visitor.say("finish")
    with open_app(flats) as (visitor,):
        assert visitor.state() == end
        solution = visitor.client.get(visitor.path + "solution.json").json()
        assert (solution["names"][0], solution["units"]) == ("Rent", ["€", "m²"])
        report = visitor.client.get(visitor.path + "report")
        assert report.text.lower().startswith("<!doctype html")
        assert "sandbox" in report.headers["content-security-policy"]
        assert not visitor.post("answer", number=5, said={"choice": 0}, response_time=1).json()[
            "saved"
        ]


def test_a_person_is_never_given_the_artificial_decision_makers_mind(open_app, tmp_path):
    settings = {"search.generations": 20, "interactions.start": 5, "mobile_users.days": 1}
    with open_app("combined", settings) as (visitor,):
        assert visitor.state()["content"]["belief"] is None
        for _ in range(8):
            visitor.answer(0)
        visitor.say("finish")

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
    with open_app("suggestions", settings) as (visitor,):
        assert visitor.state() == state
        for item in taps[6:]:
            sorter = visitor.say("tap", item=item)["content"]["sorter"]
            assert [reason["item"] for reason in sorter["reasons"]] == sorter["screen"]
        end = visitor.say("finish")["content"]

    run = simdm.load(tmp_path / "run")
    assert [tap["item"] for tap in run.events.named("selection")] == taps
    assert end["sorter"]["hits"] / end["scored"] == run.summary["hit_rate"]
    rival = simdm.replay(run, {"sorter.kind": end["rival"]["name"]})
    assert end["rival"]["hits"] / end["scored"] == rival.summary["hit_rate"]
    assert simdm.replay(run).confirmed


def test_a_message_sent_again_after_a_restart_counts_once(open_app, tmp_path):
    tap = {"item": "mail", "receipt": "r1"}
    with open_app("suggestions") as (visitor,):
        visitor.say("tap", **tap)
    with open_app("suggestions") as (visitor,):
        assert visitor.say("tap", **tap)["turn"] == 1
        assert visitor.say("tap", item="mail", receipt="r2")["turn"] == 2
        visitor.say("finish")
        assert visitor.post("tap", **tap).json()["saved"]
        assert "had finished" in visitor.post("tap", item="late").json()["refusal"]
    assert simdm.replay(tmp_path / "run").confirmed


def test_an_answer_and_a_revision_from_two_tabs_are_both_kept(open_app, flats):
    with open_app(flats) as (visitor,):
        visitor.answer(0)
        visitor.answer(0)
        visitor.say("revision", changes={1: {"choice": 1}})
        visitor.say("answer", number=3, said={"choice": 1}, response_time=2)
        state = visitor.say("revision", changes={2: {"choice": None}})
        assert visitor.say("revision", changes={2: {"choice": None}}) == state
        assert visitor.say("answer", number=1, said={"choice": 0}, response_time=1.5) == state
        rival = visitor.post("answer", number=3, said={"choice": 0}, response_time=9).json()
    assert [answer["said"]["choice"] for answer in state["content"]["answers"]] == [1, None, 1]
    assert "another tab" in rival["refusal"]


def test_a_revision_brings_a_new_recommendation_and_stopping_skips_the_rest(open_app):
    with open_app("drift", {"search.generations": 40, "interactions.start": 20}) as (visitor,):
        before = visitor.answer(0)["content"]
        after = visitor.say("revision", changes={1: {"choice": 1}})["content"]
        assert "still open" in visitor.post("finish").json()["refusal"]
        assert visitor.say("stop")["content"]["question"] is None
        assert visitor.say("finish")["status"] == "finished"

    assert after["question"] == before["question"]
    assert after["recommendation"]["values"] != before["recommendation"]["values"]


def test_a_recommendation_that_was_just_turned_down_is_explained(flats):
    events = list(simdm.run(flats).events)
    view = InterviewView(read(flats).scenario().search)
    for event in events:
        view(event | {"rejected": True, "change_chance": 0.25})

    assert "put at 25%" in view.content()["recommendation"]["caveat"]


def test_taps_keep_their_own_times_when_late_or_when_the_clock_goes_back(monkeypatch):
    now = {"wall": 5000.0, "steady": 0.0}
    monkeypatch.setattr("simdm.live.user.wall_clock", lambda: now["wall"])
    monkeypatch.setattr("simdm.live.user.monotonic", lambda: now["steady"])
    ages = [8, 3, 0, 0, 0]
    user, times = LiveUser((), lambda: QueuedTap("mail", ages.pop(0))), []
    for wall, steady in ((5010, 10), (5010, 10), (1420, 20), (1425, 25), (9000, 7600)):
        now.update(wall=wall, steady=steady)
        user.next_step()
        times.append(user.choose([]).time)

    assert times == [5002, 5007, 5020, 5025, 9000]


def test_the_graph_has_every_trail_from_the_open_item_and_counts_the_rest(open_app):
    apps = [f"app{number}" for number in range(20)]
    taps = [*apps, *apps, *apps, "rare", "app3", "rare", "app17", "rare"]
    with open_app("suggestions", {"sorter.kind": "ant"}) as (visitor,):
        graph = [visitor.say("tap", item=item) for item in taps][-1]["content"]["graph"]

    assert {to for source, to, _ in graph["edges"] if source == "rare"} >= {"app3", "app17"}
    assert len(graph["edges"]) < graph["trails"]
    assert graph["trails"] >= len(set(pairwise(taps)))


def test_an_accent_typed_either_way_names_one_item(open_app):
    with open_app("suggestions") as (visitor,):
        visitor.say("tap", item="caf\u00e9")
        content = visitor.say("tap", item="cafe\u0301")["content"]

    assert [item for item in content["items"] if item.startswith("caf")] == ["caf\u00e9"]


def test_two_sorters_of_one_kind_are_told_apart():
    part = read("suggestions").scenario().usage
    content = PhoneView(part, 0, SORTERS.choose({"kind": "trails", "stability": 0.5})).content()

    assert content["rival"]["name"] == "trails, stability=0.5" != content["sorter"]["name"]


@pytest.mark.skipif(os.name != "posix", reason="permission bits")
def test_only_their_owner_can_read_a_persons_taps(open_app, tmp_path):
    with open_app("suggestions", participants=2) as (visitor, _):
        visitor.say("tap", item="diary")
        visitor.say("finish")
        assert visitor.client.get(visitor.path + "report.html").is_success

    modes = {path.name: path.stat().st_mode & 0o077 for path in tmp_path.glob("run/**/[!.]*")}
    assert modes.keys() >= {"events.jsonl", "summary.json", "report.html"}
    assert not any(modes.values())


def test_places_and_queries_reach_the_sorter_and_outlast_a_restart(open_app, tmp_path):
    settings = {"mobile_users.habits.places": 2, "mobile_users.repeats": True}
    with open_app("suggestions", settings) as (visitor,):
        for place, item in [("home", "Gmail"), ("work", "docs")] * 5 + [("home", "Gmail")] * 9:
            visitor.say("move", place=place)
            visitor.say("tap", item=item)
        for _ in range(2):
            visitor.say("tap", item="Alpine", query="al")
        visitor.say("move", place=None)
        state = visitor.say("move", place="work")
        assert visitor.post("matches", query="al").json()[:2] == ["Alpine", "Gmail"]
        assert visitor.post("move", place="moon").json()["refusal"]
    with open_app("suggestions", settings) as (visitor,):
        assert visitor.state() == state
        visitor.say("tap", item="docs")
        end = visitor.say("finish")["content"]

    run = simdm.load(tmp_path / "run")
    last = [
        (tap["context"]["place"], tap.get("query")) for tap in run.events.named("selection")[-2:]
    ]
    assert last == [("home", "al"), ("work", None)]
    assert end["sorter"]["hits"] / end["scored"] == run.summary["hit_rate"]
    assert simdm.replay(run).confirmed
