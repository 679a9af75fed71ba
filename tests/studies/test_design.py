import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simdm
from simdm.scenarios import STUDIES, built_in
from simdm.scenarios.study import Design, Draw
from simdm.studies.fingerprints import fingerprint
from simdm.studies.plan import drawn_for, plan, seed_of

RATE = "decision_maker.error_rate"


@pytest.mark.parametrize("name", built_in(STUDIES))
def test_built_in_studies_are_sound(name):
    assert len(plan(name).cells) > 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "format: 2 is newer"),
        ({"replication": 3}, "replication: unknown key. Did you mean 'replications'"),
        ({"replications": 0}, "replications: should be greater"),
        ({"scenario": "drfit"}, "scenario: drfit: .* Did you mean 'drift'"),
        ({"variants": {"a": {}, "b": {"search.populaton": 9}}}, "variant 'b': search.populaton"),
        ({"cases": {"few": {"interactions.count": 2}}}, "in case 'few': decision_maker.drift.at"),
        ({"cases": {"all": {}}}, "stands for all cases"),
        ({"cross": {"seed": {"a": {}}}}, "have a column 'seed'"),
        ({"cross": {"x": {"a": {RATE: 0}}, "y": {"b": {RATE: 1}}}}, "is set in cross.x too"),
        ({"cross": {"x": {"a": {}, "a, b": {}}, "y": {"b, c": {}, "c": {}}}}, "have one name"),
        ({"cross": {key: {n: {} for n in "0123456789"} for key in "abcde"}}, "past the limit"),
        ({"variants": {"first": {}}, "baseline": "frist"}, "Did you mean 'first'"),
        ({"grid": {RATE: [0.1, 0.1]}}, "listed twice"),
        ({"grid": {RATE: 0.1}}, "grid.decision_maker.error_rate: expected a list"),
        ({"grid": {RATE: [0.1]}, "cases": {"a": {RATE: 0.2}}}, "is set in cases too"),
        ({"grid": {RATE: [0.1]}, "settings": {RATE: 0.2}}, "has no effect"),
        ({"grid": {key: list(range(100)) for key in "abcdef"}}, "past the limit"),
        ({"grid": {RATE: [0.1, 0.2]}, "replications": 10**6}, "past the limit"),
        ({"draws": {RATE: {"uniform": [0, 1.001]}}}, "drawing decision_maker.error_rate = 1.001"),
        ({"draws": {RATE: {"uniform": [1, 0]}}}, "lower end"),
        ({"draws": {RATE: {"unifrom": [0, 1]}}}, "error_rate: unifrom: .* Did you mean 'uniform'"),
        ({"files": ["absent.csv"]}, "absent.csv: cannot be read"),
    ],
)
def test_a_fault_is_named_before_anything_is_written(changes, message, tmp_path):
    with pytest.raises(simdm.InputError, match=message):
        simdm.study({"scenario": "drift"} | changes, tmp_path / "out")

    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "results.csv").write_text("mine")

    with pytest.raises(simdm.InputError, match="never overwrites"):
        simdm.study({"scenario": "drift"}, tmp_path)

    assert (tmp_path / "results.csv").read_text() == "mine"


def test_layers_change_the_base_key_by_key():
    design = {
        "scenario": "drift",
        "variants": {"small": {"search": {"population": 20}}},
        "grid": {"interactions": {"options": [2, 4]}},
        "cases": {"slow": {"decision_maker": {"drift": {"kind": "gradual"}}}},
    }

    planned = plan(design, {"search.generations": 300, "replications": 3})

    tables = planned.cells["small, interactions.options=4", "slow"].tables
    assert (tables["search"]["population"], tables["search"]["generations"]) == (20, 300)
    assert (tables["interactions"]["options"], tables["interactions"]["start"]) == (4, 120)
    assert tables["decision_maker"]["drift"] == {
        "kind": "gradual",
        "to": [0.5, 0.3, 0.2],
        "start": 1,
    }
    assert len(list(planned.tasks())) == 6


@given(st.integers(0, 10**6), st.integers(1, 1000))
def test_a_draw_depends_on_seed_and_replication_alone(seed, replication):
    one = Design(scenario="drift", seed=seed, draws={"a": {"uniform": [0, 1]}})
    two = Design(scenario="drift", seed=seed, draws={key: {"uniform": [0, 1]} for key in "ba"})

    drawn = drawn_for(two, replication)

    assert drawn_for(one, replication)["a"] == drawn["a"] != drawn["b"]
    assert drawn_for(one, replication + 1)["a"] != drawn["a"]


@pytest.mark.parametrize(
    ("draw", "mean"),
    [
        ({"uniform": [1, 3]}, 2),
        ({"log_uniform": [1, 10]}, 9 / np.log(10)),
        ({"integer": [1, 2]}, 1.5),
        ({"choice": [1, 1, 7]}, 3),
        ({"dirichlet": [1, 3]}, [0.25, 0.75]),
    ],
)
def test_draws_have_their_distributions_means(draw, mean):
    rng, checked = np.random.default_rng(0), Draw(**draw)
    assert np.mean([checked.sample(rng) for _ in range(3000)], 0) == pytest.approx(mean, rel=0.05)


def test_a_fingerprint_follows_a_functions_code_and_captured_values():
    def scaled(factor):
        return {"function": lambda x: factor * x}

    assert fingerprint(scaled(2)) == fingerprint(scaled(2)) != fingerprint(scaled(3))


def test_cases_share_a_replications_seed_unless_asked_not_to():
    shared, own = (Design(scenario="drift", seed=2, seed_per_case=flag) for flag in (False, True))

    assert seed_of(shared, 3, "a") == seed_of(shared, 3, "b") == 2_000_003
    assert len({seed_of(own, replication, case) for replication in (1, 2) for case in "ab"}) == 4
