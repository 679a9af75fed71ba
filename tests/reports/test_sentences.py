"""The terminal and the report say the same, and it is what the log holds."""

import numpy as np
import pytest

import simdm
from simdm.analysis import sentences
from simdm.analysis.formatting import variable_texts
from simdm.analysis.report.run import run_report
from simdm.analysis.summary import summarise
from simdm.cli.run_summary import run_summary

SILENT = "The weights changed at generation 20, unannounced; the learner "


def told(events):
    """The report's headline and lede, once the terminal is found to print just those."""
    report, summary = run_report(events), summarise(events)
    if events[-1]["event"] != "finished":
        summary["interrupted"] = True
    headline, lede = report.sections[0].headline, report.sections[0].lede
    printed = " ".join(line for line in run_summary(summary) if isinstance(line, str))
    assert printed.startswith(f"{headline}. {lede}")
    return headline, lede


def with_verdicts(events, dates):
    """The learner believes in a change from each of these answers on, and dates it so."""

    def verdict(answers):
        at = max((date for date in dates if date <= answers), default=None)
        return {"changed": at is not None, "change_at": at}

    return [e | verdict(e["answers"]) if e["event"] == "belief" else e for e in events]


def points(report, name, moment):
    figure = next(report.cards()).views[moment][1]
    return np.array([t["customdata"] for t in figure["data"] if t.get("name") == name])


@pytest.fixture(scope="module")
def silent(scenario):
    return list(simdm.run(scenario).events)


def test_a_steady_run(scenario):
    run = simdm.run(scenario | {"decision_maker": {"weights": [0.2, 0.2, 0.6]}})

    headline, lede = told(with_verdicts(run.events, []))

    regret = run.events.named("assessment")[-1]["regret"]
    assert (headline, lede) == (f"With no change of mind, regret ends at {regret:.1%}", "")


def test_an_announced_change_is_not_called_detected(scenario):
    overrides = {"decision_maker.revises": True, "decision_maker.drift.to": [0.05, 0.9, 0.05]}
    run = simdm.run(scenario, overrides=overrides | {"decision_maker.drift.at": 5})
    [drift], [revision] = map(run.events.named, ("drift", "revision"))

    headline, lede = told(list(run.events))

    assert headline.startswith("After an announced change of mind")
    assert lede.startswith(
        f"The weights changed at generation {drift['generation']}; "
        f"the decision maker said so, and reversed {len(revision['reversed'])} answer"
    )
    assert "detected" not in lede
    *_, before = (p for p in run.events.named("population") if p["seq"] < drift["seq"])
    drawn = points(run_report(run.events), "Before the change", -1)
    assert drawn[0] == pytest.approx(np.array(before["primary"]), rel=1e-6)


@pytest.mark.parametrize(
    ("dates", "lede"),
    [
        ([4], SILENT + "detected it after answer 4."),
        ([], SILENT + "missed it."),
        ([1], SILENT + "missed it. The learner raised a false alarm after answer 1."),
        (
            [3, 6],
            SILENT + "detected it after answer 3. The learner raised a false alarm after answer 6.",
        ),
    ],
)
def test_a_silent_change_is_detected_or_missed(silent, dates, lede):
    assert told(with_verdicts(silent, dates))[1] == lede


def test_two_changes_are_told_apart(silent):
    events = with_verdicts(silent, [6])
    drift = next(event for event in events if event["event"] == "drift")
    place = next(n for n, e in enumerate(events) if e["event"] == "question" and e["number"] == 5)
    events.insert(place, drift | {"generation": 30})

    headline, lede = told(events)

    assert headline.startswith("After 2 silent changes of mind")
    assert lede == SILENT + (
        "had not detected it by the next change. The weights changed at generation 30, "
        "unannounced; the learner detected it after answer 6."
    )


def test_an_interrupted_run_claims_no_ending_and_says_how_to_go_on(silent):
    events = silent[: next(n for n, event in enumerate(silent) if event["event"] == "drift")]
    regret = [event["regret"] for event in events if event["event"] == "assessment"][-1]

    assert (
        told(events)[0]
        == f"The run was interrupted after 20 generations, with regret last at {regret:.1%}"
    )
    assert "simdm resume" in run_report(events).notes[0]


def test_an_unknown_regret_is_neither_told_nor_drawn(silent):
    unknown = dict.fromkeys(["regret", "best_gap", "mean_gap", "optimum"])
    unknown["gap_to_best_evaluated"] = 0.25
    events = [e | unknown if e["event"] == "assessment" else e for e in silent]

    headline, lede = told(events)

    assert "%" not in headline
    assert lede.endswith("25.0% worse than the best solution evaluated.")
    assert {"gap", "regret"} & {card.name for card in run_report(events).cards()} == {"gap"}


def test_a_rise_in_the_hit_rate_is_not_said_to_lack_a_recovery(run):
    rise = {"before": 0.0, "curve": [0.6], "taps_to_recover": None}
    summary = run.summary | {"habit_changes": [run.summary["habit_changes"][0] | rise]}

    assert next(sentences.usage_sentences(summary)) == (
        "Habits changed on day 1: the hit rate went from 0.0% to 60.0% in the next 20 taps."
    )


def test_variables_are_shown_by_name():
    design = {"rate": 1.25e-5, "layers": 3, "metal": "steel", "take": [True, False, True]}

    assert dict(variable_texts({"variables": [-4.9, 3, 0, 1, 0, 1], "design": design})) == {
        "rate": "1.25e-05",
        "layers": "3",
        "metal": "steel",
        "take": "2 of 3 are true: 0 2",
    }
