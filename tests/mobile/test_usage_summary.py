import pickle

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console
from scipy.optimize import isotonic_regression

from simdm.agents.mobile import RecordedUser
from simdm.analysis.hits import Series
from simdm.analysis.usage import UsageSummary
from simdm.cli.usage_summary import usage_summary


def listened(events):
    summary = UsageSummary()
    for event in events:
        summary(event)
    return summary


def scripted(script, user="u"):
    """Hits (+), misses (-) and changes of habit (|), a minute apart, after a first tap."""
    for n, sign in enumerate("-" + script):
        event = {"time": 60.0 * n, "user": user}
        position, rank = (0, 1) if sign == "+" else (None, None)
        tap = {"event": "selection", "item": str(n), "position": position, "rank": rank}
        yield event | ({"event": "drift"} if sign == "|" else tap)


def told(summary):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(usage_summary(summary))
    return capture.get()


def test_the_figures_of_a_run_worked_out_by_hand(simulate):
    events = simulate(users={"ann": RecordedUser.tapping(range(7), "abcaaca")}, screen=1)

    summary = listened(events).result()

    # b and c are new, a is second, the second a is no change, then c and a are first.
    assert (summary["taps"], summary["scored_taps"]) == (7, 5)
    assert (summary["hit_rate"], summary["hit@1"], summary["hit@2"]) == (2 / 5, 2 / 5, 3 / 5)
    assert summary["mrr"] == (1 / 2 + 1 + 1) / 5
    assert summary["stability"] == 1 / 4  # The screens are a, b, c, c, a.


def test_events_of_a_search_are_ignored():
    assert listened([{"event": "drift", "weights": [1, 0]}, {"event": "answer"}]).result() == {}


def test_recovery_is_found_where_the_hits_resume():
    script = "-" * 50 + "+" * 200 + "|" + "-" * 30 + "+" * 300
    summary = listened(e for user in range(20) for e in scripted(script, user)).result()

    assert summary["hit_rate_before_change"] == 1
    assert summary["hit_rate_after_change"] == 170 / 200
    assert summary["habit_changes"][0]["curve"] == [0, 0.5, *[1] * 8]
    assert summary["taps_to_recover"] == 30


@pytest.mark.parametrize(("after", "taps"), [("+" * 100, 0), ("-" * 100, None), ("+", None)])
def test_no_dip_and_no_recovery_are_told_apart(after, taps):
    assert listened(scripted("+" * 99 + "|" + after)).result()["taps_to_recover"] == taps


@given(st.text("+-", max_size=200))
def test_recovery_is_where_the_isotonic_regression_crosses(after):
    after += "+" * 60
    fitted = isotonic_regression([sign == "+" for sign in after]).x
    summary = listened(scripted("++-" * 33 + "++|" + after)).result()

    assert summary["taps_to_recover"] == (fitted < 0.9 * 68 / 101).sum()


@given(st.text("+-|"))
def test_any_run_gives_plain_json_and_a_story(script):
    summary = listened(scripted(script)).result()

    assert orjson.loads(orjson.dumps(summary)) == summary
    assert f"{summary['taps']} tap" in told(summary)


@given(st.lists(st.tuples(st.floats(0, 2e9), st.booleans()), min_size=1).map(sorted))
def test_the_series_is_short_and_loses_no_tap(taps):
    series = Series()
    for time, hit in taps:
        series.add(time, hit)
    result = series.result()

    assert len(result["time"]) <= 56
    for start, count, rate in zip(result["time"], result["taps"], result["hit_rate"], strict=True):
        hits = [hit for time, hit in taps if start <= time < start + result["width"]]
        assert (count, rate) == (len(hits), sum(hits) / len(hits))


def test_every_change_of_habits_is_followed():
    changes = listened(scripted("+" + "|+-" * 20)).result()["habit_changes"]

    assert [change["after"] for change in changes] == [0.5] * 20


def test_a_sorter_that_had_no_hits_has_nothing_to_recover():
    assert listened(scripted("-" * 99 + "|" + "+-" * 50)).result()["taps_to_recover"] == 0


def test_the_curves_of_users_who_settle_count_what_they_wanted(simulate):
    events = simulate("mfu", days=4, drift="abrupt", reaction={"search_cost": 0.9})
    summary = listened(events).result()

    series = summary["hit_rate_over_time"]
    hits = sum(taps * rate for taps, rate in zip(series["taps"], series["hit_rate"], strict=True))
    assert hits / summary["scored_taps"] == pytest.approx(summary["wanted_hit_rate"])
    assert summary["hit_rate_after_change"] < 0.5 < 0.9 < summary["hit_rate"]


def test_ten_times_the_taps_take_no_more_memory():
    short, long = (pickle.dumps(listened(scripted("+|" + "++-" * n))) for n in (500, 5000))

    assert len(long) < 1.05 * len(short)


def test_the_story_marks_the_change_and_the_feedback_loop(simulate):
    events = simulate("mfu", days=14, drift="abrupt", reaction={"search_cost": 0.2})
    summary = listened(events).result()

    assert summary["hit_rate"] > summary["wanted_hit_rate"] + 0.1
    assert [line.split()[0] for line in told(summary).splitlines() if "habits" in line] == ["7"]
    assert "settled" in told(summary)
