"""Replaying invented surveys, whose people's tastes are known."""

import csv
import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

import simdm
from simdm.analysis.forecasts import marks
from simdm.cli import main
from simdm.errors import InputError
from simdm.preferences.learner import LEARNERS
from simdm.preferences.surveys import Answered
from simdm.preferences.tracker.model import Change
from simdm.surveys.analysis import replay_answers
from simdm.surveys.prediction import score
from simdm.surveys.stand_in import change_points

THRIFTY, FUSSY = [-12, 4, -2], [-1, 12, -8]
TRACKER = {"learner.kind": "tracker"}


def survey(folder, people, options=2, attributes=("price", "comfort", "delay")):
    """Each person is a list of slopes, one for each answer."""
    rng, path = np.random.default_rng(0), folder / "survey.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["person", "question", "chosen", *attributes])
        for name, tastes in people.items():
            for number, slopes in enumerate(tastes, 1):
                shown = rng.random((options, len(attributes)))
                choice = (shown @ slopes + rng.gumbel(size=options)).argmax()
                for row, values in enumerate(shown * 10.0 ** np.arange(len(attributes))):
                    writer.writerow([name, number, int(row == choice), *values.round(3)])
    return path


@pytest.fixture
def crowd(tmp_path):
    return survey(tmp_path, {name: [THRIFTY] * 10 for name in ["=1+1", "[bold]", *"abcdefgh"]})


@pytest.fixture
def changer(tmp_path):
    return survey(tmp_path, {"ann": [THRIFTY] * 60 + [FUSSY] * 60}, options=3)


def test_marks_share_a_tie_clip_a_miss_and_skip_cannot_tell():
    given = [Answered(np.eye(2), choice, None) for choice in (0, 1, None, 1)]
    forecasts = [np.array(chances) for chances in ([0.8, 0.2], [0.5, 0.5], [1, 0], [1, 0])]

    result = score([marks([answer.choice for answer in given], forecasts)])

    assert result["answers"] == 3
    assert result["accuracy"] == pytest.approx(1.5 / 3)
    assert result["log_loss"] == pytest.approx(-math.log(0.8 * 0.5 * 0.001) / 3)


def test_change_points_leave_out_a_withdrawn_alarm():
    calm = Change(0.1, None)
    beliefs = [calm, Change(0.95, 2), calm, calm, Change(0.99, 4), Change(1, 4), Change(1, 6)]

    assert change_points(beliefs) == [4, 6]


def test_every_learner_is_scored_alone_and_with_the_population(crowd):
    summary = replay_answers(crowd, overrides={"sample": 35}).summary

    learners = summary["learners"]
    assert set(learners) == set(LEARNERS.members)
    assert [learners[name]["answers"] for name in ("tracker", "compatible")] == [100, 40]
    assert {own["alone"]["answers"] for own in learners.values()} == {40}
    assert learners["tracker"]["log_loss"] < 0.4
    assert learners["compatible"]["log_loss"] < learners["compatible"]["alone"]["log_loss"]
    assert summary["guessing"]["log_loss"] == pytest.approx(math.log(2))
    weights = np.mean([own["weights"] for own in summary["people"].values()], axis=0)
    assert weights == pytest.approx(np.abs(THRIFTY) / 18, abs=0.12)


def test_no_forecast_uses_the_answer_that_it_predicts(tmp_path):
    path = survey(tmp_path, {name: [[0, 0, 0]] * 12 for name in range(20)})

    assert replay_answers(path, overrides=TRACKER).summary["learners"]["tracker"]["log_loss"] > 0.68


def test_one_persons_change_is_dated(changer):
    ann = replay_answers(changer, overrides=TRACKER).summary["people"]["ann"]

    assert [change["answer"] for change in ann["changes"]] == [pytest.approx(61, abs=3)]
    assert ann["better"][1:] == ["more", "less"]
    assert np.argmax(ann["over_time"][18]["weights"]) == 0
    assert np.argmax(ann["over_time"][-1]["weights"]) == 1


def test_a_what_if_runs_a_labelled_stand_in_who_changes_too(changer, tmp_path):
    what_if = TRACKER | {"problem.name": "dtlz2", "search.generations": 40}

    result = simdm.replay(changer, what_if, tmp_path / "out")

    stand_in = result.summary["stand_in"]
    assert "stand-in" in stand_in["label"]
    assert stand_in["decision_maker"]["drift"]["at"] in ([4], [5])
    assert np.argmax(stand_in["summary"]["first_weights"]) == 0
    assert np.argmax(stand_in["summary"]["weights"]) == 1
    assert simdm.replay(result.folder / "stand-in").confirmed


def test_files_hold_the_summary_and_keep_names_as_text(crowd, tmp_path):
    result = replay_answers(crowd, overrides=TRACKER, out=tmp_path / "out")

    assert json.loads((result.folder / "answers.json").read_text()) == result.summary
    rows = list(csv.DictReader((result.folder / "weights.csv").read_text().splitlines()))
    assert len(rows) == 10 * 10 * 3
    assert rows[0]["person"] == "'=1+1"
    with pytest.raises(InputError, match="never overwrites"):
        replay_answers(crowd, out=result.folder)


@pytest.mark.parametrize(
    ("settings", "told"),
    [([], "100 answers by 10 people"), (["--set", "person='[bold]'"], "10 answers by [bold]")],
)
def test_the_command_tells_the_story(crowd, settings, told):
    result = CliRunner().invoke(main, ["replay", str(crowd), "--set", "learner=tracker", *settings])

    assert told in result.output
    assert "comfort" in result.output


@pytest.mark.parametrize("count", [1, 14])
def test_any_number_of_attributes_will_do(tmp_path, count):
    names = [f"x{number}" for number in range(count)]
    path = survey(tmp_path, {"ann": [[9] + [0] * (count - 1)] * 60}, 3, names)

    ann = replay_answers(path, overrides=TRACKER).summary["people"]["ann"]

    assert (np.argmax(ann["weights"]), ann["better"][0]) == (0, "more")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"persn": "a"}, "persn: unknown key. Did you mean 'person'"),
        ({"person": "zed"}, "person: nobody is called 'zed'"),
        ({"learner.kind": "traker"}, "learner.kind: unknown learner"),
        ({"learner.hazard": 2}, "learner.hazard: should be less"),
        ({"learner.norm": 3}, "learner.norm: the tracker knows"),
        ({"problem.name": "zdt1"}, "3 attributes, but the problem has 2"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(crowd, tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        replay_answers(crowd, overrides=overrides, out=tmp_path / "out")

    assert not (tmp_path / "out").exists()
