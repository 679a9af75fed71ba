import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simdm.brb import BRBModel, RuleBase
from simdm.brb.encoding import Encoding
from simdm.brb.losses import SquaredError
from simdm.errors import InputError

CASES = json.loads((Path(__file__).parent / "data/reference_cases.json").read_text())["cases"]
FIELDS = [name for name in RuleBase.__dataclass_fields__ if name != "consequent_group_sizes"]


def model_of(rules, utilities=None):
    values, grades = rules.precedent_referential_values, rules.consequent_referential_values
    return BRBModel(values, grades, rules, utilities)


def random_rules(rng, outputs=1):
    """Incomplete rules in any order, with repeats, gaps and ignored attributes."""
    values = [np.sort(rng.random(rng.integers(2, 5))) for _ in range(rng.integers(1, 4))]
    count = int(rng.integers(2, 40))
    weights = rng.uniform(0.2, 2, (count, len(values)))
    return RuleBase(
        precedent_referential_values=values,
        consequent_referential_values=[0, 1, 3] * outputs,
        consequent_group_sizes=[3] * outputs,
        belief_degrees=np.hstack([rng.dirichlet([1] * 4, count)[:, :3] for _ in range(outputs)]),
        rule_weights=rng.uniform(0.1, 1, count),
        attribute_weights=weights * (rng.random(weights.shape) > 0.1),
        rule_antecedent_indices=np.transpose([rng.integers(len(v), size=count) for v in values]),
    )


@pytest.mark.filterwarnings("ignore:No rule fires")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_inference_matches_the_reference(case):
    model = model_of(RuleBase(**{name: case[name] for name in FIELDS}), case["utilities"])
    result = model.predict(case["X"])
    for name in ("activation_weights", "combined_belief_degrees", "output", "utility_bounds"):
        np.testing.assert_allclose(getattr(result, name), case[name], rtol=0, atol=1e-9)
    np.testing.assert_array_equal(model.predict_values(case["X"]), result.output)


def test_an_initial_rule_function_gives_the_reference_beliefs():
    case = CASES[0]
    model = BRBModel(*(case[f] for f in FIELDS[:2]), initial_rule_fn=lambda x: x * np.sin(x**2))
    np.testing.assert_allclose(model.belief_degrees, case["belief_degrees"], atol=1e-12)


@pytest.mark.filterwarnings("ignore:No rule fires")
@given(st.integers(0, 10**6))
def test_the_lookup_finds_every_rule_that_a_full_scan_would(seed):
    rng = np.random.default_rng(seed)
    rules = random_rules(rng)
    X = np.vstack([rng.random((10, rules.n_attributes)), rules.antecedent_values[:3]])
    result = model_of(rules).predict(X)
    largest = rules.attribute_weights.max(axis=1, keepdims=True)
    exponents = rules.attribute_weights / np.where(largest > 0, largest, 1)
    expected = np.tile(rules.rule_weights, (len(X), 1))
    for i, values in enumerate(rules.precedent_referential_values):
        matches = np.transpose([np.interp(X[:, i], values, hat) for hat in np.eye(len(values))])
        np.testing.assert_allclose(result.input_belief_distributions[i], matches, atol=1e-12)
        expected *= matches[:, rules.rule_antecedent_indices[:, i]] ** exponents[:, i]
    expected /= np.maximum(expected.sum(axis=1, keepdims=True), 1e-300)
    np.testing.assert_allclose(result.activation_weights, expected, atol=1e-9)


@given(st.integers(0, 10**6), st.integers(1, 2), st.booleans(), st.booleans(), st.booleans())
def test_gradients_match_finite_differences(seed, outputs, ends, end_beliefs, incomplete):
    rng = np.random.default_rng(seed)
    rules = random_rules(rng, outputs)
    encoding = Encoding(rules, ends, end_beliefs, incomplete)
    samples = rng.random((25, rules.n_attributes)), rng.random((25, outputs))
    utilities = rules.consequent_referential_values**2
    loss = SquaredError(encoding, utilities, samples, rng.uniform(0.5, 2, outputs), 1.0, rng)
    point = encoding.start + rng.uniform(0.01, 0.1, len(encoding.start))
    value, gradient = loss.value_and_gradient(point)
    assert value == pytest.approx(loss.value(point))
    for step in 1e-7 * rng.normal(size=(4, len(point))):
        slope = (loss.value(point + step) - loss.value(point - step)) / 2
        assert gradient @ step == pytest.approx(slope, rel=1e-5, abs=1e-13)


def test_batches_do_not_change_a_prediction():
    model = BRBModel([[0, 1, 2]] * 2, range(5), initial_rule_fn=sum)
    X = np.random.default_rng(0).uniform(0, 2, (20_000, 2))
    np.testing.assert_allclose(model.predict_values(X)[-3:], model.predict_values(X[-3:]))
    assert model.predict(X).activation_weights.shape == (20_000, 9)
    assert model.predict_values(X[:0]).shape == (0,)


def test_several_outputs_are_inferred_as_each_would_be_alone():
    both = BRBModel([[0, 1, 2]], [[0, 1, 2], [0, 40]], initial_rule_fn=lambda x: [x[0], 9 * x[0]])
    second = BRBModel([[0, 1, 2]], [0, 40], initial_rule_fn=lambda x: 9 * x[0])
    X = [[0.3], [1.6]]
    np.testing.assert_allclose(both.predict_values(X)[:, 1], second.predict_values(X))
    assert "THEN y1 = {1: 1.000}, y2 = {0: 0.775, 40: 0.225}" in both.rule_base.describe_rule(1)


def test_a_prediction_is_explained_in_words():
    model = BRBModel([[0, 1], [0, 2]], [0, 1, 3], initial_rule_fn=sum)
    assert model.explain([[0, 0], [0.25, 0]], 1, 3, ["price", "wait"], "risk").splitlines() == [
        "Prediction: risk = 0.1",
        "Most active rules:",
        "  Rule 0 (activation 0.750): IF price is 0 AND wait is 0 THEN risk = {0: 1.000}",
        "  Rule 2 (activation 0.250): IF price is 1 AND wait is 0 THEN risk = {1: 1.000}",
        "Combined beliefs: risk = {0: 0.900, 1: 0.100}",
    ]
    assert model.rule_base.describe_all_rules().splitlines()[1] == (
        "Rule 1: IF x1 is 0 AND x2 is 2 THEN {1: 0.500, 3: 0.500} [w=0.250]"
    )
    assert json.loads(json.dumps(model.predict([[1, 2]]).to_dict()))["output"] == [3]


def test_a_sample_that_fires_no_rule_is_reported():
    rules = replace(RuleBase.grid([[0, 1]], [0, 4]), rule_weights=[1, 0])
    with pytest.warns(RuntimeWarning, match="No rule fires for 1 of"):
        assert model_of(rules).predict([[0.5], [1]]).ignorance.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("values", "grades", "message"),
    [
        ([[0, 2, 1]], [0, 1], r"values\[0\]\[2\]: expected values sorted"),
        ([[0, 1]], [1, 0], "consequent_referential_values.*sorted"),
        ([[0, np.nan]], [0, 1], "finite"),
        ([0, 1], [0, 1], "one list of values per attribute"),
        ([[]], [0, 1], "at least one"),
        ([range(10)] * 30, [0, 1], "limit of 100,000"),
        ([["low", "high"]], [0, 1], "array of numbers"),
    ],
)
def test_bad_referential_values_are_refused(values, grades, message):
    with pytest.raises(InputError, match=message):
        BRBModel(values, grades)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"belief_degrees": [[0.7, 0.7], [1, 0]]}, r"belief_degrees\[0\].*at most 1"),
        ({"rule_weights": [0, 0]}, "above 0"),
        ({"attribute_weights": [[1], [-1]]}, r"attribute_weights\[1, 0\]"),
        ({"rule_antecedent_indices": [[0], [2]]}, "index of a referential value"),
        ({"consequent_group_sizes": [1, 2]}, "sum to 3"),
    ],
)
def test_bad_rules_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        replace(RuleBase.grid([[0, 1]], [0, 1]), **change)


def test_a_result_has_the_members_of_desdeo_brbs():
    model = BRBModel([[0, 1]], [[0, 1, 3], [0, 5]])
    result = model.predict([[0.25]])

    assert (model.rule_base.group_sizes, result.consequent_group_sizes) == ((3, 2), (3, 2))
    assert (result.n_outputs, result.consequent_slices) == (2, [slice(0, 3), slice(3, 5)])
    assert result.explain(rule_base=model.rule_base) == model.explain([[0.25]])
    with pytest.raises(ValueError, match="rule_base: expected a RuleBase of 2 rules"):
        result.explain(0, 3, ["x"])
