"""`simdm run --interactive`, and continuing a live session from any point of its log."""

import json
import re
from itertools import accumulate

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import simdm
from simdm.agents.protocol import Answer, Revision
from simdm.analysis.formatting import told_apart, unrounded
from simdm.cli import main
from simdm.live import DECISION_MAKER, Sitting
from simdm.scenarios.reading import read


def sit(scenario, folder, typed, *options):
    arguments = ["run", scenario, "--interactive", "--out", str(folder), *options]
    return CliRunner().invoke(main, arguments, input=typed)


def test_an_interrupted_terminal_session_goes_on_where_it_stopped(flats, tmp_path):
    run = tmp_path / "run"
    first = sit(flats, run, "what?\nc\nb!\nr\n1\na\n?\n")
    assert first.exit_code == 130
    assert f"--out {run}" in first.stderr
    assert "higher is better" in first.stderr

    second = sit(flats, run, "A\nb\n", "--json")
    assert "Question 3" in second.stderr
    assert "Question 2" not in second.stderr
    assert "\x1b" not in first.stderr + second.stderr
    assert json.loads(second.stdout)["questions"] == 4
    events = simdm.load(run).events
    said = [(answer["choice"], answer["certain"]) for answer in events.named("answer")]
    assert said == [(1, True), (None, False), (0, False), (1, False)]
    assert [revision["choices"] for revision in events.named("revision")] == [[0]]
    assert simdm.replay(run).confirmed


def test_every_kind_of_feedback_can_be_typed_and_the_last_answer_revised(flats, tmp_path):
    kinds = ["ranking", "reference_point", "ranges", "classification"]
    settings = [f"interactions.feedback={json.dumps(kinds)}"]
    typed = [
        "aa",
        "b > a",
        "1,200 50",
        "1200",
        "1200 50!",
        "900 .. 600 40..70",
        "ik",
        "r",
        "4",
        "w i",
    ]

    result = sit(flats, tmp_path / "run", "\n".join(typed), *(f"--set={one}" for one in settings))

    assert (result.exit_code, result.stderr.count("Not taken")) == (0, 3)
    events = simdm.load(tmp_path / "run").events
    given = [[1, 0], [1200, 50], [[600, 900], [40, 70]], ["improve", "keep"]]
    assert [
        answer[kind] for answer, kind in zip(events.named("answer"), kinds, strict=True)
    ] == given
    assert events.named("revision")[0]["choices"][3] == {"classification": ["worsen", "improve"]}
    assert simdm.replay(tmp_path / "run").confirmed


def test_a_mobile_user_opens_items_by_name_or_by_place(tmp_path):
    assert sit("suggestions", tmp_path, "mail\nmaps\n").exit_code == 130
    assert sit("suggestions", tmp_path, "1\n\n").exit_code == 0
    taps = simdm.load(tmp_path).events.named("selection")
    assert [tap["item"] for tap in taps] == ["mail", "maps", "mail"]
    assert simdm.replay(tmp_path).confirmed


def test_an_earlier_releases_session_goes_on_with_its_own_defaults(flats, tmp_path):
    run, log = tmp_path / "run", tmp_path / "run/events.jsonl"
    sit(flats, run, "b\n", "--set", "search.method=iemod")
    log.write_text(re.sub(r'"simdm":"[^"]*"', '"simdm":"0.1.0"', log.read_text("utf-8")), "utf-8")

    assert sit(flats, run, "", "--seed", "1").exit_code == 2
    assert [sit(flats, run, typed).exit_code for typed in ("?\n", "a\nb\n")] == [130, 0]

    assert [answer["choice"] for answer in simdm.load(run).events.named("answer")] == [
        1,
        None,
        0,
        1,
    ]
    assert simdm.replay(run).confirmed


def test_a_session_can_be_ended_once_nothing_is_left_to_learn(flats, tmp_path):
    scenario = read(flats).overridden({"interactions.count": 12}).scenario()
    view = (sitting := Sitting(scenario, 0, tmp_path / "run", DECISION_MAKER)).new_view()

    def cheapest():
        if (question := view.content()["question"])["settled"]:
            raise KeyboardInterrupt
        bars = [option["bars"][0] for option in question["options"]]
        return Answer(bars.index(max(bars)))

    with pytest.raises(KeyboardInterrupt):
        sitting.hold(cheapest, view)
    ended = sit(flats, tmp_path / "run", "q\n", "--set", "interactions.count=12")

    assert "settled the recommendation" in ended.stderr
    label = simdm.load(tmp_path / "run").summary["recommendation"]["label"]
    assert f"Recommended: {label} (Rent = " in ended.stdout
    assert len(simdm.load(tmp_path / "run").events.named("answer")) == view.turn
    assert simdm.replay(tmp_path / "run").confirmed


def test_a_log_cut_anywhere_ends_as_if_it_had_never_been(flats, tmp_path):
    scenario = read(flats).scenario()
    script = [
        Answer(0),
        Revision([1]),
        Answer(None),
        Answer(1, True),
        Revision([0, 0, 1]),
        Answer(0),
    ]

    def log_after_holding(folder):
        sitting = Sitting(scenario, 0, folder, DECISION_MAKER)
        view = sitting.new_view()
        sitting.hold(lambda: script[view.turn], view)
        return (folder / "events.jsonl").read_bytes()

    whole = log_after_holding(tmp_path / "whole")
    line_ends = list(accumulate(map(len, whole.splitlines(keepends=True))))
    for cut in [0, *line_ends, *(end - 9 for end in line_ends[::3])]:
        (folder := tmp_path / str(cut)).mkdir()
        (folder / "events.jsonl").write_bytes(whole[:cut])
        assert log_after_holding(folder) == whole


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ([24995, 7.5], ["24,995", "7.5"]),
        ([0.123456, -0.0], ["0.1235", "0"]),
        ([1.00001, 1.00002], ["1.00001", "1.00002"]),
        ([3e-9, 1200], ["3e-09", "1200"]),
    ],
)
def test_numbers_are_short_but_whole(numbers, texts):
    assert told_apart(numbers) == texts


@pytest.mark.parametrize(
    ("column", "heading", "texts"),
    [
        ([1600.5, 950], "Rent (€)", ["1,600.50", "950.00"]),
        ([2013, 1998], "Year", ["2013", "1998"]),
        ([45000, 9000], "Price", ["45,000", "9,000"]),
        ([0.1 + 0.2, 12.125], "", ["0.300", "12.125"]),
        ([1234.567891, 2], "", ["1,234.567891", "2"]),
    ],
)
def test_a_tables_values_keep_every_digit(column, heading, texts):
    assert unrounded(column, heading) == texts


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=10))
def test_different_numbers_never_read_alike(numbers):
    texts = told_apart(numbers)
    assert len(set(texts)) == len(set(numbers))
    assert [float(text.replace(",", "")) for text in texts] == pytest.approx(numbers, rel=1e-3)
