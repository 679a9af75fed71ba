"""Finding out what a folder holds, however long, short or damaged its log."""

import re
import shutil
import sys
from copy import deepcopy
from itertools import cycle, islice

import numpy as np
import orjson
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import simdm
from simdm.analysis.report.digest import Thinned
from simdm.analysis.report.page import page
from simdm.analysis.report.run import run_report
from simdm.cli import main
from simdm.errors import InputError, SimdmError
from simdm.simulation.runs import understood


def with_log(folder, content):
    (folder / "events.jsonl").write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def log(run):
    return (run.folder / "events.jsonl").read_bytes()


def test_the_command_prints_the_page_and_writes_the_same_bytes_again(run):
    first = simdm.report(run.folder / "events.jsonl").read_bytes()

    result = CliRunner().invoke(main, ["report", str(run.folder)])

    assert (result.exit_code, result.output) == (0, f"{run.folder / 'report.html'}\n")
    assert (run.folder / "report.html").read_bytes() == first


@pytest.mark.parametrize(("name", "cause"), [(".", "nothing to report"), ("x", "no such folder")])
def test_a_folder_without_results_is_bad_input(tmp_path, name, cause):
    result = CliRunner().invoke(main, ["report", str(tmp_path / name)])

    assert result.exit_code == 2
    assert cause in result.output


def test_a_run_cut_after_any_kind_of_event_says_so(run):
    events = list(run.events)[:-1]
    firsts = {event["event"]: place for place, event in reversed(list(enumerate(events)))}

    for place in firsts.values():
        assert f"ends with seq {place}." in run_report(events[: place + 1]).notes[0]


def test_a_log_cut_in_mid_line_is_reported_up_to_the_cut(tmp_path, log):
    html = simdm.report(with_log(tmp_path, log[: len(log) // 2])).read_text(encoding="utf-8")

    assert "The run was interrupted" in html
    assert 'data-name="hit-rate"' in html


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"format":1', b'"format":99', "Upgrade simdm"),
        (b'"started"', b'"other"', "no `started` event"),
        (b'"seq":5,', b'"seq":5,,', "line 6: not JSON"),
        (b'"names":', b'"other":', "an event lacks 'names'"),
        (b'"primary":[[', b'"primary":[["<b>",', "the log is damaged"),
    ],
)
def test_a_damaged_log_is_refused_and_the_old_page_kept(tmp_path, log, old, new, cause):
    (tmp_path / "report.html").write_text("old")

    with pytest.raises(InputError, match=f"events.jsonl: .*{cause}"):
        simdm.report(with_log(tmp_path, log.replace(old, new, 1)))

    assert (tmp_path / "report.html").read_text() == "old"


def test_no_code_that_a_log_names_is_run(tmp_path, log, monkeypatch):
    (tmp_path / "stranger.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)

    report = simdm.report(with_log(tmp_path, log.replace(b'"tracker"', b'"stranger:Learner"')))

    assert "learner stranger:Learner" in report.read_text(encoding="utf-8")
    assert "stranger" not in sys.modules


def test_an_unfinished_study_is_reported_from_its_journal(tmp_path, study):
    shutil.copy(study.folder / "study.json", tmp_path)
    assert "No run has given a result yet" in simdm.report(tmp_path).read_text(encoding="utf-8")

    lines = (study.folder / "runs.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "runs.jsonl").write_bytes(b"".join(lines[:5]))
    assert "5 of 16 runs finished." in simdm.report(tmp_path).read_text(encoding="utf-8")


def test_without_a_browser_the_page_is_still_written(tmp_path, log, monkeypatch):
    monkeypatch.setenv("SIMDM_BROWSER", str(tmp_path / "missing"))

    with pytest.raises(SimdmError, match="Set SIMDM_BROWSER"):
        simdm.report(with_log(tmp_path, log), svg=True)

    assert (tmp_path / "report.html").exists()


def test_a_report_writes_through_no_link(tmp_path, log, monkeypatch):
    (theirs := tmp_path / "theirs").mkdir()
    (tmp_path / "mine.txt").write_text("mine")
    (theirs / "report.html").symlink_to("../mine.txt")
    (theirs / "figures").symlink_to("..")
    monkeypatch.setattr("simdm.reports.svg_figures", lambda _: {"regret": "<svg/>"})

    with pytest.raises(InputError, match="figures: is a link"):
        simdm.report(with_log(theirs, log), svg=True)

    assert (tmp_path / "mine.txt").read_text() == "mine"
    assert not (tmp_path / "regret.svg").exists()


def test_the_report_of_a_private_log_is_private(tmp_path, log):
    (with_log(tmp_path, log) / "events.jsonl").chmod(0o600)
    tmp_path.chmod(0o755)

    assert simdm.report(tmp_path).stat().st_mode == (tmp_path / "events.jsonl").stat().st_mode


def places(content, path=()):
    """The path of every value, taking only the first of a list."""
    yield path
    if isinstance(content, dict | list):
        for key in content if isinstance(content, dict) else range(min(len(content), 1)):
            yield from places(content[key], (*path, key))


@pytest.fixture(scope="module")
def one_of_each(run):
    events = {(event["event"], event["source"]): event for event in run.events}
    tap = events["selection", "mobile_user"]
    return [*events.values(), tap | {"item": "other"}]


@pytest.mark.filterwarnings("error")
@settings(max_examples=300)
@given(data=st.data(), value=st.sampled_from([None, "<b>", ["<b>"], [], {}, 0, -1, 1e308, True]))
def test_any_altered_value_gives_a_clear_error_or_no_markup(one_of_each, data, value):
    number = data.draw(st.integers(0, len(one_of_each) - 1))
    events = list(one_of_each)
    holder = events[number] = deepcopy(events[number])
    *path, last = data.draw(st.sampled_from(list(places(holder))[1:]))
    for key in path:
        holder = holder[key]
    holder[last] = value

    try:
        with understood("log"):
            cards = list(run_report(events).cards())
    except InputError:
        return
    figures = [view for card in cards for _, view in card.views if isinstance(view, dict)]
    assert b"<b>" not in orjson.dumps(figures, option=orjson.OPT_SERIALIZE_NUMPY)


@given(count=st.integers(1, 500), most=st.sampled_from([2, 8, 64]))
def test_thinning_keeps_both_ends_and_even_steps(count, most):
    thinned = Thinned(most)
    for number in range(count):
        thinned.add(number)

    kept = thinned.events()

    assert (kept[0], kept[-1], thinned.count) == (0, count - 1, count)
    assert min(count, most // 2) <= len(kept) <= most + 1
    assert len(set(np.diff(kept[:-1]))) <= 1


def test_a_report_on_a_million_events_stays_under_15_mb(run):
    """With large populations, and every series long enough to be thinned."""
    rng, latest = np.random.default_rng(0), {e["event"]: e for e in reversed(list(run.events))}
    crowd = {key: rng.random((1200, 3)).tolist() for key in ("primary", "supportive")}
    often = [latest[kind] for kind in ("belief", "assessment", "question")]
    often += [latest["population"] | crowd, run.events.named("drift")[0] | {"generation": 1}]
    often += [latest["selection"] | {"item": item} for item in "ab"] + [latest["generation"]] * 57
    first = [latest[kind] for kind in ("started", "problem", "profile")]

    html = page(run_report([*first, *islice(cycle(often), 1_000_000)]))

    assert len(html.encode()) < 15_000_000
    assert re.search(r"15,625</strong> questions", html)


def test_an_evaluation_of_the_first_release_is_given_a_verdict(tmp_path, evaluation):
    found = orjson.loads((evaluation / "evaluation.json").read_bytes())
    for key in ("verdict", "clear", "by", "scored", "timed", "ab_test"):
        del found[key]
    for scores in found["sorters"].values():
        del scores["cold_start"], scores["intervals"]["hit_rate"]
    (tmp_path / "evaluation.json").write_bytes(orjson.dumps(found))

    assert "has the best MRR" in simdm.report(tmp_path).read_text(encoding="utf-8")
