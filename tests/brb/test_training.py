import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import LinearConstraint

from simdm.brb import BRBModel
from simdm.errors import InputError, SimdmError

X = np.random.default_rng(0).uniform(0, 2, (80, 2))
QUICK = {
    "L-BFGS-B": {"maxfun": 60},
    "SLSQP": {"maxiter": 20},
    "trust-constr": {"maxiter": 20},
    "DE": {"maxiter": 8, "popsize": 1, "seed": 42},
    "DE+SLSQP": {"de": {"maxiter": 2, "popsize": 1}, "slsqp": {"maxiter": 20, "ftol": 1e-12}},
    "ipopt": {"max_iter": 20, "tol": 1e-9},
}


def wave(x):
    return np.sin(2 * x[0]) + x[1] ** 2 / 2


y = wave(X.T)


def fresh(**arguments):
    return BRBModel([[0, 0.4, 1.6, 2], [0, 1, 2]], [-1, 1, 3], initial_rule_fn=wave, **arguments)


def small():
    return BRBModel([[0, 1, 2]], [-1, 3])


def error(model):
    return np.mean((model.predict_values(X[:, : model.rule_base.n_attributes]) - y) ** 2)


def assert_valid(model):
    np.testing.assert_allclose(model.rule_base.block_sums, 1, atol=1e-12)
    assert model.rule_weights.sum() == pytest.approx(1, abs=1e-12)
    assert model.rule_base.parameters.flat.min() >= 0
    assert all((np.diff(values) >= 0).all() for values in model.precedent_referential_values)


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("method", [*QUICK, "jax"])
def test_every_method_improves_and_keeps_the_constraints(method, pinned):
    if method in ("jax", "ipopt"):
        pytest.importorskip("jax" if method == "jax" else "casadi")
    before, model = fresh(), fresh(backend="jax" if method == "jax" else "numpy")
    method = "L-BFGS-B" if method == "jax" else method
    model.fit(X, y, pinned, pinned, method=method, optimizer_options=QUICK[method], n_restarts=2)

    assert_valid(model)
    assert error(model) < error(before)
    if pinned:
        assert [(v[0], v[-1]) for v in model.precedent_referential_values] == [(0, 2)] * 2
        moved = (model.belief_degrees != before.belief_degrees).any(axis=1)
        assert np.flatnonzero(moved).tolist() == [4, 7]


@pytest.mark.parametrize("method", QUICK)
def test_a_custom_loss_takes_every_method(method):
    if method == "ipopt":
        pytest.importorskip("casadi")
    model = small().fit_custom(error, method=method, optimizer_options=QUICK[method])
    assert_valid(model)
    assert error(model) < 0.9 * error(small())


@pytest.mark.parametrize("traceable", [True, False])
def test_jax_differentiates_a_custom_loss_where_it_can(traceable):
    pytest.importorskip("jax")
    calls = []

    def loss(model):
        calls.append(1)
        mean = abs(model.predict_values(X) - y).mean()
        return mean if traceable else float(mean)

    model = fresh(backend="jax").fit_custom(loss, optimizer_options={"maxfun": 15})
    assert (len(calls) < 10) == traceable
    assert loss(model) < 0.7 * loss(fresh())


@pytest.mark.parametrize("method", [None, "trust-constr", "DE"])
@pytest.mark.parametrize(
    "constraint",
    [{"type": "ineq", "fun": lambda p: p[0] - 0.6}, LinearConstraint(np.eye(15)[0], 0.6)],
)
def test_a_users_constraint_holds_even_if_the_start_breaks_it(method, constraint):
    options = QUICK[method or "SLSQP"]
    model = small()
    model.fit_custom(error, method=method, optimizer_options=options, constraints=[constraint])
    assert model.belief_degrees[0, 0] >= 0.6 - 1e-6


def test_impossible_constraints_change_nothing():
    model = small()
    impossible = {"type": "eq", "fun": lambda p: p[0] - 2}
    with pytest.raises(SimdmError, match="meets the constraints"):
        model.fit_custom(error, optimizer_options={"maxiter": 3}, constraints=impossible)
    assert error(model) == error(small())


def test_the_default_fit_beats_the_peer_on_its_own_example():
    grid = np.linspace(0, 3, 1000)[:, None]
    model = BRBModel(
        [np.linspace(0, 3, 7)], [-2.5, -1, 1, 2, 3], initial_rule_fn=lambda x: x * np.sin(x**2)
    )
    targets = grid * np.sin(grid**2)
    assert -model.fit(grid, targets).score(grid, targets) < 0.0196


def test_regularization_lowers_the_error_between_sparse_samples():
    def bowl(x):
        return (x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2

    grid = np.mgrid[-6:6:15j, -6:6:15j].reshape(2, -1)
    unseen = np.random.default_rng(0).uniform(-6, 6, (2, 2000))
    errors = []
    for strength in (0, 1):
        model = BRBModel([range(-6, 7, 2)] * 2, [0, 200, 500, 1000, 2200], initial_rule_fn=bowl)
        model.fit(grid.T, bowl(grid), regularization=strength)
        errors.append(-model.score(unseen.T, bowl(unseen)))
    assert errors[1] < 0.7 * errors[0]


def test_restarts_depend_on_the_seed_and_not_on_the_threads():
    def fitted(**options):
        model = fresh().fit(X, y, optimizer_options=QUICK["L-BFGS-B"], n_restarts=3, **options)
        assert len({restart.loss for restart in model.restarts}) == 3
        return model.rule_base.parameters.flat.tolist()

    assert fitted() == fitted(n_jobs=3) != fitted(seed=1)


def test_the_units_of_the_data_do_not_matter():
    large = BRBModel([[0, 1, 2]], [-1e9, 3e9]).fit(X[:, :1], 1e9 * y, method="SLSQP")
    usual = small().fit(X[:, :1], y, method="SLSQP")
    assert large.score(X[:, :1], 1e9 * y) / 1e18 == pytest.approx(-error(usual), rel=0.02)


def test_incomplete_rules_may_stay_incomplete():
    rules = replace(small().rule_base, belief_degrees=np.full((3, 2), 0.2))
    model = BRBModel([[0, 1, 2]], [-1, 3], rules).fit(X[:, :1], y)
    assert not model.rule_base.is_complete
    assert model.rule_base.block_sums.max() <= 1
    assert_valid(model.fit(X[:, :1], 3 - y, allow_incomplete=False))


def test_several_outputs_are_fitted_together():
    targets = np.column_stack([X[:, 0] ** 2, 500 * X[:, 1]])
    model = BRBModel([[0, 1, 2]] * 2, [[0, 2, 4], [0, 1000]]).fit(X, targets)
    assert_valid(model)
    assert -model.score(X, targets) < 1e-3


@pytest.mark.parametrize(("method", "n_jobs"), [("SLSQP", 1), ("ipopt", 1), (None, 2)])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, ZeroDivisionError])
def test_a_fit_that_is_cut_short_keeps_its_progress(method, n_jobs, failure):
    if method == "ipopt":
        pytest.importorskip("casadi")
    model, calls = small(), []

    def loss(candidate):
        calls.append(1)
        if len(calls) > 150:
            raise failure
        return error(candidate)

    with pytest.raises(failure):
        model.fit_custom(loss, method=method, n_restarts=2, n_jobs=n_jobs)
    assert_valid(model)
    assert error(model) < error(small())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": np.where(X > 1.9, np.nan, X)}, r"X\[\d+, \d\]: expected a finite"),
        ({"X": X[:, :1]}, r"X: expected the shape \(samples, 2\), but found \(80, 1\)"),
        ({"X": X[:0], "y": y[:0]}, "at least one sample"),
        ({"y": y[1:]}, r"y: expected the shape \(80,\)"),
        ({"y": y * np.inf}, r"y\[0\]"),
        ({"method": "adam"}, "Choose from: L-BFGS-B, SLSQP"),
        ({"optimizer_options": {"max_iter": 5}}, "Did you mean 'maxiter'"),
        ({"optimizer_options": {"maxiter": "many"}}, "maxiter: expected a number"),
        ({"method": "DE+SLSQP", "optimizer_options": {"maxiter": 5}}, "Choose from: de, slsqp"),
        ({"method": "DE+SLSQP", "optimizer_options": {"de": {"sed": 5}}}, r"\['de'\].*'seed'"),
        ({"method": "DE", "optimizer_options": {"strategy": "luck"}}, "strategy"),
        ({"n_restarts": 0}, "n_restarts"),
        ({"restarts": 3}, "unknown option 'restarts'"),
        ({"regularization": -1}, "0 or more"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(arguments, message):
    model = fresh()
    with pytest.raises(InputError, match=message):
        model.fit(**{"X": X, "y": y} | arguments)
    assert error(model) == error(fresh())


def test_ipopt_names_an_unknown_option():
    pytest.importorskip("casadi")
    with pytest.raises(InputError, match="maxiter"):
        fresh().fit(X, y, method="ipopt", optimizer_options={"maxiter": 5})


def test_dense_solvers_refuse_a_large_rule_base():
    with pytest.raises(InputError, match="limited to 3,000 parameters"):
        BRBModel([range(30)] * 2, range(5)).fit(X, y, method="SLSQP")


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "casadi", None)
    monkeypatch.setitem(sys.modules, "jax", None)
    with pytest.raises(InputError, match="pip install casadi"):
        fresh().fit(X, y, method="ipopt")
    with pytest.raises(InputError, match=r'pip install "\.\[jax\]"'):
        fresh(backend="jax")


def test_scikit_learn_can_cross_validate_and_search():
    selection = pytest.importorskip("sklearn.model_selection")
    quick = {"optimizer_options": QUICK["L-BFGS-B"]}
    scores = selection.cross_val_score(fresh(), X, y, cv=2, scoring="r2", params=quick)
    assert scores.min() > 0.9
    assert selection.cross_val_predict(fresh(), X, y, cv=2, params=quick).shape == y.shape
    grades = {"consequent_referential_values": [[0, 0.1], [-1, 1, 3]]}
    search = selection.GridSearchCV(fresh(), grades, cv=2).fit(X, y, **quick)
    assert search.best_index_ == 1


def test_a_clone_has_not_seen_the_data():
    clone = pytest.importorskip("sklearn.base").clone
    assert error(clone(small().fit(X[:, :1], y))) == error(small())


def test_changing_the_backend_or_the_utilities_keeps_what_was_learned():
    model = fresh().fit(X, y, optimizer_options=QUICK["L-BFGS-B"])
    learned = model.predict_values(X)
    model.set_params(backend="numpy").set_params(utility_fn=lambda grades: 2 * grades)
    assert model.predict_values(X) == pytest.approx(2 * learned)


def test_the_target_may_be_scaled_by_scikit_learn():
    compose = pytest.importorskip("sklearn.compose")
    scaled = compose.TransformedTargetRegressor(
        fresh(), func=lambda y: y / 100, inverse_func=lambda y: y * 100
    )
    assert scaled.fit(X, 100 * y).score(X, 100 * y) > 0.9


def test_a_rule_base_tells_its_beliefs_and_ignorance_by_output():
    rules = BRBModel([[0, 1]], [[0, 1], [5, 6]]).rule_base
    rules = replace(rules, belief_degrees=[[1, 0, 0.25, 0.25], [0, 0, 0, 1]])
    assert rules.beliefs_for(1).tolist() == [[0.25, 0.25], [0, 1]]
    assert rules.ignorance.tolist() == [[0, 0.5], [1, 0]]


@pytest.mark.parametrize("method", ["L-BFGS-B", "SLSQP", "trust-constr", "DE", "DE+SLSQP"])
def test_a_callbacks_stop_iteration_ends_the_solve(method):
    calls = []

    def stop(intermediate_result):
        calls.append(intermediate_result)
        raise StopIteration

    model = fresh().fit(X, y, method=method, callback=stop)

    assert (len(calls), model.restarts[0].message) == (1, "stopped by the callback")
    assert error(model) <= error(fresh())
