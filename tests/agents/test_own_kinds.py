from pathlib import Path

import numpy as np
import pytest

import simdm
from simdm.configuration.imports import Origin, reading_from
from simdm.contracts import check_decision_maker

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_decision_maker"
SHORT = {"search.generations": 20}


def test_the_example_keeps_the_contract():
    with reading_from(Origin(EXAMPLE)):
        check_decision_maker({"kind": "impatient:Impatient", "patience": 2})


def test_the_example_answers_in_its_own_way_and_replays(tmp_path):
    run = simdm.run(EXAMPLE / "impatient.toml", out=tmp_path / "run", overrides=SHORT)

    late = [event["choice"] for event in run.events.named("answer")][4:]
    assert set(late) <= {0, 1}
    assert run.scenario["decision_maker"]["kind"] == "impatient:Impatient"
    assert run.scenario["decision_maker"]["patience"] == 4
    assert simdm.replay(tmp_path / "run", allow=["impatient"]).summary == run.summary


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"nose": 0.1}, "decision_maker.nose: unknown key. Did you mean 'noise'"),
        ({"patience": 1.5}, "decision_maker.patience: should be a valid integer"),
        ({"patients": 1}, "decision_maker.patients: unknown key. Did you mean 'patience'"),
        ({"kind": "usal"}, "decision_maker.kind: unknown decision maker 'usal'"),
    ],
)
def test_a_kinds_settings_are_checked_beside_the_traits(table, message):
    overrides = {f"decision_maker.{key}": value for key, value in table.items()}

    with pytest.raises(simdm.InputError, match=message):
        simdm.run(EXAMPLE / "impatient.toml", overrides=overrides)


@pytest.mark.parametrize(
    ("answer", "law"),
    [
        (lambda *_: 7, "fits its question"),
        (lambda *_: [1, 0], "give a Ranking"),
        (lambda *_: int(np.random.default_rng().integers(4)), "same random stream"),
    ],
)
def test_a_breach_names_its_law(answer, law):
    with pytest.raises(AssertionError, match=law):
        check_decision_maker(type("Odd", (), {"answer": answer}))


class Looking:
    def advance(self, moment):
        return moment.weights + moment.shown.sum(axis=0)


@pytest.mark.parametrize("drift", ["anchoring", Looking, "threshold"])
def test_a_drift_that_follows_what_was_shown_is_also_judged_by_the_first_weights(drift):
    person = {"weights": [0.7, 0.2, 0.1], "drift": {"kind": drift}}
    run = simdm.run({"problem": "dtlz2", "decision_maker": person}, overrides=SHORT)

    found = run.events.named("assessment")[-1].get("regret_by_first_weights")
    weights = np.array(person["weights"])
    cost = (weights * run.summary["recommendation"]["objectives"]).max()
    wanted = pytest.approx(cost * np.linalg.norm(1 / weights) - 1)
    assert found == (None if drift == "threshold" else wanted)
