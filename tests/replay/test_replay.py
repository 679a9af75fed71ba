import json
import sys

import pytest
from click.testing import CliRunner

import simdm
from simdm.agents.protocol import Answer
from simdm.agents.recorded import RecordedDecisionMaker
from simdm.cli import main
from simdm.scenarios import SCENARIOS, built_in
from simdm.scenarios.reading import read
from simdm.simulation.runs import perform
from simdm.simulation.session import Agents

SHORT = {"mobile_users.days": 3}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return simdm.run("combined", 1, tmp_path_factory.mktemp("run"), overrides=SHORT)


def saved(events, folder):
    (folder / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    return folder


@pytest.mark.parametrize("name", built_in(SCENARIOS))
def test_every_built_in_scenario_replays_exactly(name):
    run = simdm.run(name)

    replay = simdm.replay(run)

    assert replay.confirmed
    assert replay.events_confirmed == len(list(run.events))


@pytest.mark.parametrize(
    ("kind", "key", "alter"),
    [
        ("answer", "choice", lambda choice: 1 - choice),
        ("answer", "choice", lambda _: 7),
        ("answer", "certain", lambda certain: not certain),
        ("question", "options", lambda rows: [[rows[0][0] + 1e-6, *rows[0][1:]], rows[1]]),
        ("recommendation", "objectives", lambda values: values[::-1]),
        ("assessment", "regret", lambda regret: regret / 2),
        ("selection", "item", lambda _: "Something else"),
        ("suggestion", "items", lambda items: [*items, "More"]),
    ],
)
def test_one_altered_value_is_caught_at_its_seq(original, tmp_path, kind, key, alter):
    events = list(original.events)
    victim = [event for event in events if event["event"] == kind][2]
    victim[key] = alter(victim[key])

    result = CliRunner().invoke(main, ["replay", str(saved(events, tmp_path)), "--json"])

    assert result.exit_code == 1
    assert json.loads(result.stdout)["difference"]["seq"] == victim["seq"]
    assert f"seq {victim['seq']} " in result.stderr


@pytest.mark.parametrize("kind", ["answer", "generation", "assessment"])
def test_a_missing_event_is_caught(original, tmp_path, kind):
    missing = original.events.named(kind)[-1]
    events = [event for event in original.events if event != missing]

    assert simdm.replay(saved(events, tmp_path)).difference.seq == missing["seq"]


def test_rounding_passes_and_other_versions_are_named(original, tmp_path):
    def nudged(value):
        if isinstance(value, list):
            return [nudged(part) for part in value]
        return value * (1 + 4e-16) if isinstance(value, float) else value

    events = [{key: nudged(value) for key, value in event.items()} for event in original.events]
    events[0]["versions"]["numpy"] = "1.0"

    replay = simdm.replay(saved(events, tmp_path))

    assert replay.confirmed
    assert "numpy 1.0 is now" in replay.notes[0]


def test_a_newer_format_is_refused(original, tmp_path):
    first = next(iter(original.events))

    with pytest.raises(simdm.InputError, match="format: 2 is newer"):
        simdm.load(saved([first | {"format": 2}], tmp_path))


@pytest.mark.parametrize("share", [0.02, 0.5, 0.9999])
@pytest.mark.parametrize("where", ["in a line", "before a newline", "after a newline"])
def test_a_cut_log_loads_replays_and_continues(original, tmp_path, share, where):
    whole = (original.folder / "events.jsonl").read_bytes()
    line_end = whole.rindex(b"\n", 0, int(share * len(whole)))
    cut = line_end + {"in a line": 9, "before a newline": 0, "after a newline": 1}[where]
    (tmp_path / "events.jsonl").write_bytes(whole[:cut])

    loaded = simdm.load(tmp_path)

    assert len(list(loaded.events)) == whole[: line_end + 1].count(b"\n")
    assert ("cut short" in loaded.notes[0]) == (where == "in a line")
    assert simdm.replay(tmp_path).confirmed
    assert simdm.resume(tmp_path).summary == original.summary
    for path in original.folder.iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes()


def picked(run, kind, key):
    return [event[key] for event in run.events.named(kind)]


def test_recorded_taps_go_to_another_sorter(original):
    varied = simdm.replay(original, {"sorter.kind": "mfu"})

    assert "taps" in varied.recorded
    assert picked(varied, "selection", "item") == picked(original, "selection", "item")
    assert varied.summary["hit_rate"] != original.summary["hit_rate"]
    assert varied.summary["regret"] == original.summary["regret"]


def test_recorded_answers_go_to_another_learner(original, tmp_path):
    varied = simdm.replay(original, {"learner": {"kind": "compatible", "norm": 4}}, tmp_path)

    assert picked(varied, "question", "options") == picked(original, "question", "options")
    assert picked(varied, "answer", "choice") == picked(original, "answer", "choice")
    assert varied.summary["regret"] != original.summary["regret"]
    assert simdm.replay(tmp_path).confirmed


def test_the_same_decision_maker_meets_another_search(original):
    varied = simdm.replay(original, {"search.method": "iemod"})

    assert "the decision maker" in varied.simulated
    assert varied.summary["weights"] == original.summary["weights"]
    assert picked(varied, "question", "options") != picked(original, "question", "options")


def test_a_module_named_by_a_log_is_imported_only_if_allowed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs.py").write_text("def f(x):\n    return x\n")
    problem = {"function": "theirs:f", "lower": [0, 0], "upper": [1, 1]}
    simdm.run({"problem": problem, "search": {"generations": 30}}, out="run")
    del sys.modules["theirs"]

    assert simdm.load("run").finished
    with pytest.raises(simdm.InputError, match="--allow theirs"):
        simdm.replay("run")
    assert "theirs" not in sys.modules
    assert simdm.replay("run", allow=["theirs"]).confirmed


@pytest.mark.parametrize(
    "change",
    [
        {"search.method": "iemod"},
        {"search.population": 24},
        {"problem.name": "dtlz2"},
        {"search": "bayes"},
    ],
)
def test_a_what_if_works_out_defaults_as_a_run_does(change):
    if change == {"search": "bayes"}:
        change = change | {"search.evaluations": 12}

    assert (
        simdm.replay(simdm.run("drift"), change).scenario
        == simdm.run("drift", overrides=change).scenario
    )


def test_an_altered_log_is_no_ground_for_a_what_if(original, tmp_path):
    events = list(original.events)
    answer = next(event for event in events if event["event"] == "answer")
    answer["choice"] = 1 - answer["choice"]

    with pytest.raises(simdm.InputError, match=f"seq {answer['seq']} was altered"):
        simdm.replay(saved(events, tmp_path), {"learner.kind": "compatible"})


def test_an_altered_scenario_is_caught(original, tmp_path):
    events = list(original.events)
    events[0]["scenario"]["decision_maker"]["error_rate"] = 0.5

    assert simdm.replay(saved(events, tmp_path)).difference.seq == 0


def test_a_stray_log_is_not_continued_into_another(original, tmp_path):
    (tmp_path / "other.jsonl").write_bytes((original.folder / "events.jsonl").read_bytes()[:9000])

    with pytest.raises(simdm.InputError, match="folder of its own"):
        simdm.resume(tmp_path / "other.jsonl")


def test_a_live_person_meets_another_search_through_a_stand_in(tmp_path):
    class Person(RecordedDecisionMaker):
        def respond(self, question):
            return Answer(
                int((question.options / [2, 4, 6] * [0.6, 0.3, 0.1]).max(axis=1).argmin())
            )

    agents = Agents(Person([]), roles={"decision_maker": "live"})
    live = perform(read({"interactions": {"count": 20}}).scenario(), 0, tmp_path, agents)

    varied = simdm.replay(live, {"search.method": "iemod"})

    assert "stand-in" in varied.simulated[0]
    assert varied.summary["agents"] == {"decision_maker": "stand-in"}
    assert varied.summary["weights"] == pytest.approx([0.6, 0.3, 0.1], abs=0.1)


def test_another_learner_is_also_given_its_own_questions():
    silent, other = {"decision_maker.revises": False}, {"learner.kind": "compatible"}

    varied = simdm.replay(simdm.run("drift", 1, overrides=silent), other)

    own = simdm.run("drift", 1, overrides=silent | other).summary["regret"]
    assert varied.with_own_questions["regret"] == own != varied.summary["regret"]
    assert f"Asking its own questions, it ends at {own:.3f}" in varied.notes[-1]
