"""Invented populations, whose changes are known."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax

import simdm
from simdm.analysis.report.answers import answers_report
from simdm.analysis.survey_findings import findings
from simdm.errors import InputError
from simdm.surveys import decision_makers

NAMES = ["price", "minutes", "changes"]
USUAL, HURRIED = np.array([-0.1, -0.02, -0.5]), np.array([-0.1, -0.06, -0.5])
QUICK = {"sample": 0}


def survey(tastes, people=80, questions=12, seed=0):
    """`tastes(person, question)` gives the mean slopes, about which people vary."""
    rng, rows = np.random.default_rng(seed), []
    for person in range(people):
        own = rng.lognormal(0, 0.3, 3)
        for question in range(1, questions + 1):
            options = rng.uniform([20, 60, 0], [60, 180, 3], (3, 3)).round()
            values = options @ (own * tastes(person, question)) + rng.gumbel(size=3)
            for row, option in enumerate(options):
                rows.append([person, question, int(row == values.argmax()), *option])
    return pd.DataFrame(rows, columns=["person", "question", "chosen", *NAMES])


def replayed(frame, out=None, **overrides):
    return simdm.replay(frame, QUICK | overrides, out).summary


def covers(estimate, truth):
    return estimate["interval"][0] <= truth <= estimate["interval"][1]


@pytest.fixture(scope="module")
def switching():
    return survey(lambda _, question: HURRIED if question >= 5 else USUAL)


@pytest.fixture(scope="module")
def switched(switching, tmp_path_factory):
    return simdm.replay(switching, QUICK, tmp_path_factory.mktemp("switched") / "out")


def test_a_switch_is_found_dated_and_measured_in_money(switched):
    population = switched.summary["population"]

    assert population["p"] < 1e-4
    assert (population["shape"], population["change"]["question"]) == ("sudden", 5)
    assert population["unit"] == "price"
    _, minutes, changes = population["attributes"]
    assert covers(minutes["worth_change"], 0.6 - 0.2)
    assert not covers(minutes["worth_change"], 0)
    assert covers(changes["worth_change"], 0)


def test_the_report_and_its_tables_lead_with_the_population(switched):
    page = simdm.report(switched.folder).read_text()

    assert "suddenly, at question 5 of 12" in findings(switched.summary)[0]
    assert page.index("suddenly, at question 5 of 12") < page.index("Predicting the next answer")
    minutes = pd.read_csv(switched.folder / "population.csv").iloc[1]
    assert (minutes.worth_before, minutes.worth_after) == pytest.approx((0.2, 0.6), abs=0.08)
    assert json.loads((switched.folder / "answers.json").read_text()) == switched.summary


def test_pooled_coefficients_are_the_likeliest(switching, switched):
    options = switching[NAMES].to_numpy().reshape(-1, 3, 3) / [10, 50, 1]
    is_chosen = switching.chosen.to_numpy(bool).reshape(-1, 3)
    best = minimize(
        lambda b: -log_softmax(options @ b, axis=1)[is_chosen].mean(), [0] * 3, tol=1e-9
    )

    assert [*switched.summary["coefficients"].values()] == pytest.approx(best.x / [10, 50, 1], 1e-4)


def test_a_wide_copy_gives_the_same_results(switching, switched):
    long = switching.assign(option=[3, 2, 1] * (len(switching) // 3))
    wide = long.pivot(index=["person", "question"], columns="option", values=NAMES)
    wide.columns = [f"{name}{option}" for name, option in wide.columns]
    summary = replayed(wide.assign(choice=long.option[long.chosen == 1].to_numpy()))

    assert summary["population"]["p"] == pytest.approx(switched.summary["population"]["p"], 1e-6)
    log_losses = [own["learners"]["tracker"]["log_loss"] for own in (summary, switched.summary)]
    assert log_losses[0] == pytest.approx(log_losses[1], abs=1e-9)


def test_a_slow_change_is_told_from_a_sudden_one():
    frame = survey(lambda _, question: USUAL + (question - 6) * np.array([0.012, -0.004, 0]), 300)

    assert replayed(frame)["population"]["shape"] == "gradual"


def test_fatigue_is_a_change_of_consistency_and_not_of_taste():
    population = replayed(survey(lambda _, question: USUAL * (2 - question / 7)))["population"]

    assert not population["changed"]
    assert population["consistency"]["changed"]
    assert covers(population["consistency"], (2 - 9.5 / 7) / (2 - 3.5 / 7))


def test_what_could_have_been_seen_is_then_mostly_seen():
    summary = replayed(survey(lambda *_: USUAL, people=60))
    least = summary["population"]["attributes"][1]["detectable"]

    def tastes(_, question):
        return USUAL * [1, 1 + least * ((question > 6) - 0.5), 1]

    assert f"{least:.0%} for minutes" in findings(summary)[1]
    seen = [replayed(survey(tastes, 60, seed=seed))["population"]["changed"] for seed in range(3)]
    assert sum(seen) >= 2


def test_days_may_stand_for_the_order_and_who_answered_when_is_no_change():
    frame = survey(lambda person, _: HURRIED if person % 2 else USUAL)
    cohorts = frame.assign(day=frame.question + 20 * (frame.person % 2))
    assert not replayed(cohorts, by="day")["population"]["changed"]

    frame = survey(lambda person, question: HURRIED if question + person % 4 > 7 else USUAL)
    dated = replayed(frame.assign(day=10 * (frame.question + frame.person % 4)), by="day")
    assert dated["population"]["change"]["day"] == 80
    with pytest.raises(InputError, match="by: the table has no days"):
        replayed(frame, by="day")


def test_groups_and_waves_are_compared():
    frame = survey(lambda person, _: HURRIED if person % 2 else USUAL)
    summary = replayed(frame.assign(group=frame.person % 2, wave=1 + (frame.question > 6)))

    assert summary["groups"]["p"] < 1e-6 < 0.05 < summary["groups"]["drift_p"]
    assert covers(summary["groups"]["attributes"][1]["worth_change"], 0.4)
    assert summary["waves"]["p"] > 0.05


def test_rankings_say_more_than_their_first_choices():
    frame, rng = survey(lambda *_: USUAL, people=30), np.random.default_rng(1)
    values = frame[NAMES] @ USUAL + rng.gumbel(size=len(frame))
    ranks = values.groupby([frame.person, frame.question]).rank(ascending=False).astype(int)
    ranked = replayed(frame.drop(columns="chosen").assign(rank=ranks))
    extremes = replayed(frame.assign(chosen=2 - ranks))
    first = replayed(frame.assign(chosen=ranks == 1))

    for summary in (ranked, extremes):
        assert [*summary["coefficients"].values()] == pytest.approx(USUAL, rel=0.3)
        least = [own["population"]["attributes"][0]["detectable"] for own in (summary, first)]
        assert least[0] < least[1]


def test_one_answer_each_gives_tastes_but_no_test():
    summary = replayed(survey(lambda *_: USUAL, people=300, questions=1))

    assert summary["population"]["p"] is None
    assert covers(summary["population"]["attributes"][1]["worth"][0], 0.2)
    assert findings(summary)[0].endswith("nobody answered more than once.")


def test_a_persons_verdict_does_not_depend_on_the_company():
    def tastes(person, question):
        return USUAL * ([0.3, 6, 1] if person == 0 and question > 40 else [2, 1, 1])

    frame = survey(tastes, people=6, questions=80)
    together, alone = replayed(frame)["people"], replayed(frame[frame.person == 0])["people"]["0"]

    assert [name for name, own in together.items() if own["changed"]] == ["0"]
    for key in ("p", "change_chance", "changed"):
        assert together["0"][key] == pytest.approx(alone[key])
    [change] = together["0"]["changes"]
    assert covers(change, 41)
    assert change["after"][1] - change["before"][1] == pytest.approx(0.84 - 0.2, abs=0.15)
    for moment in alone["over_time"]:
        assert (np.array(moment["low"]) <= moment["weights"]).all()
        assert (np.array(moment["high"]) >= moment["weights"]).all()


def test_artificial_people_keep_the_tastes_and_the_drift(switched):
    people = decision_makers(switched.summary, interactions=24)

    assert {own["drift"]["at"] for own in people} == {9}
    effects = np.abs([USUAL, HURRIED]) * [40, 120, 3]
    found = np.mean([[own["weights"], own["drift"]["to"]] for own in people], axis=0)
    assert found == pytest.approx(effects / effects.sum(axis=1, keepdims=True), abs=0.06)
    assert len(decision_makers(switched.summary, objectives=2)[0]["weights"]) == 2
    with pytest.raises(InputError, match="for 2 to 3 objectives"):
        decision_makers(switched.summary, objectives=4)


def test_the_study_that_is_written_out_runs(switched, tmp_path):
    small = {"replications": 2, "search.generations": 24}
    study = simdm.study(switched.folder / "study.toml", overrides=small, out=tmp_path / "s", jobs=1)

    runs = pd.read_csv(study.folder / "runs.csv")
    assert runs.regret.notna().tolist() == [True, True]


def test_a_summary_of_release_0_1_is_reported(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "old")

    assert "ann at answer 22" in simdm.report(folder).read_text()


@given(
    shape=st.tuples(st.integers(1, 3), st.integers(1, 12), st.integers(2, 3), st.integers(1, 3)),
    levels=st.sampled_from([1, 2, 50]),
    habit=st.sampled_from(["faultless", "random", "first", "sometimes"]),
    by=st.sampled_from(["question", "day"]),
    seed=st.integers(0, 99),
)
def test_any_small_survey_gives_finite_numbers_or_a_refusal(shape, levels, habit, by, seed):
    rng = np.random.default_rng(seed)
    options = rng.integers(levels + 1, size=shape)
    choices = {"faultless": options[..., 0].argmax(axis=2), "first": np.zeros(shape[:2])}.get(
        habit, rng.integers(shape[2] * (1 + (habit == "sometimes")), size=shape[:2])
    )
    rows = [
        [who, question, question // 2, row, who, int(row == choices[who, question]), *own]
        for who, question, row in np.ndindex(shape[:3])
        for own in [options[who, question, row]]
    ]
    columns = ["person", "question", "day", "option", "group", "chosen", *NAMES[: shape[3]]]
    with suppress(InputError), np.errstate(divide="raise", invalid="raise"):
        summary = replayed(pd.DataFrame(rows, columns=columns), by=by)

        assert json.dumps(summary, allow_nan=False)
        assert findings(summary)
        assert answers_report(summary).sections
