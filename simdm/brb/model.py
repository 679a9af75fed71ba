"""The model that users hold: predict, explain, fit, save."""

import warnings
from collections.abc import Callable, Sequence
from copy import copy
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.brb import autodiff, checks, extras, storage
from simdm.brb.encoding import Encoding
from simdm.brb.inference import outputs_of, samples_for
from simdm.brb.losses import CustomLoss, Loss, SquaredError
from simdm.brb.result import InferenceResult
from simdm.brb.rule_base import RuleBase, as_given
from simdm.brb.start import initial_rules, utilities_of
from simdm.brb.training import Restart, Training
from simdm.errors import InputError, near_miss
from simdm.streams import stream


class BRBModel:
    """A belief rule base that can be trained, with the interface of desdeo-brb.

    Give one sorted list of referential values per attribute, and the sorted grades of the output
    (a list of such lists for several outputs). Without a `rule_base` there is one rule for each
    combination of values, which believes `initial_rule_fn(values)` or else every grade equally.
    `utility_fn` maps an output's grades to their utilities, or lists them all.
    """

    def __init__(
        self,
        precedent_referential_values: Any,
        consequent_referential_values: Any,
        rule_base: RuleBase | None = None,
        utility_fn: Callable[[Vector], Any] | Vector | None = None,
        initial_rule_fn: Callable[[Vector], Any] | None = None,
        backend: str = "numpy",
    ) -> None:
        if backend not in ("numpy", "jax"):
            raise InputError(f"backend: expected 'numpy' or 'jax', but found {backend!r}.")
        if backend == "jax":
            extras.load("jax", "jax")
        self.backend = backend
        self.rule_base = initial_rules(
            precedent_referential_values, consequent_referential_values, rule_base, initial_rule_fn
        )
        self.utilities = utilities_of(self.rule_base, utility_fn)
        self.restarts: list[Restart] = []
        """How each start of the last fit ended."""
        self._arguments = {
            "precedent_referential_values": precedent_referential_values,
            "consequent_referential_values": consequent_referential_values,
            "rule_base": rule_base,
            "utility_fn": utility_fn,
            "initial_rule_fn": initial_rule_fn,
            "backend": backend,
        }

    belief_degrees = property(lambda self: self.rule_base.belief_degrees)
    rule_weights = property(lambda self: self.rule_base.rule_weights)
    attribute_weights = property(lambda self: self.rule_base.attribute_weights)
    precedent_referential_values = property(lambda s: s.rule_base.precedent_referential_values)
    consequent_referential_values = property(lambda s: s.rule_base.consequent_referential_values)

    def predict_values(self, X: Any) -> Vector:
        """The outputs: (samples,), or (samples, outputs) if there are several."""
        outputs, silent = outputs_of(self.rule_base, self.utilities, samples_for(self.rule_base, X))
        _warn_of_silence(silent)
        return as_given(outputs)

    def predict(self, X: Any) -> InferenceResult:
        """The outputs, with the activations and beliefs behind them."""
        result = InferenceResult(self.rule_base, self.utilities, samples_for(self.rule_base, X))
        _warn_of_silence(result.silent)
        return result

    def explain(
        self,
        X: Any,
        sample_idx: int = 0,
        top_k: int = 3,
        attribute_names: Sequence[str] | None = None,
        consequent_name: str | Sequence[str] | None = None,
        threshold: float = 0.01,
    ) -> str:
        """The prediction for one row of X, its most active rules and the combined beliefs."""
        X = samples_for(self.rule_base, X)
        row = checks.whole("sample_idx", sample_idx, -len(X), len(X) - 1)
        result = self.predict(X[[row]])
        return result.explain(0, top_k, None, attribute_names, consequent_name, threshold)

    def score(self, X: Any, y: Any) -> float:
        """Minus the mean squared error. Each of several outputs is in units of its grades' span."""
        X, y = self._samples(X, y)
        misses = self.predict_values(X).reshape(y.shape) - y
        return -float(np.mean((misses * self._emphasis(True)) ** 2))

    def fit(
        self,
        X: Any,
        y: Any,
        fix_endpoints: bool = True,
        fix_endpoint_beliefs: bool = False,
        normalize_rule_weights: bool = True,
        allow_incomplete: bool | None = None,
        scale_outputs: bool = True,
        method: str | None = None,
        optimizer_options: dict[str, Any] | None = None,
        n_restarts: int = 1,
        verbose: bool = False,
        *,
        regularization: float = 1.0,
        seed: int = 0,
        n_jobs: int = 1,
        **minimize_kwargs: Any,
    ) -> Self:
        """Lower the mean squared error, starting from the present rules.

        Rule weights always sum to 1, whatever `normalize_rule_weights` says: only their ratios
        affect a prediction. See `SquaredError` for `regularization`.
        """
        samples = self._samples(X, y)
        strength = checks.numbers("regularization", regularization)
        checks.require("regularization", strength, strength >= 0, "0 or more")
        encoding = self._encoding(fix_endpoints, fix_endpoint_beliefs, allow_incomplete)
        training = Training(encoding, method or "L-BFGS-B", optimizer_options, minimize_kwargs)
        emphasis, rng = self._emphasis(scale_outputs), stream(seed, "neighbours")
        error = SquaredError(encoding, self.utilities, samples, emphasis, float(strength), rng)
        loss = autodiff.differentiate_error(error) if self.backend == "jax" else error
        return self._train(training, loss, n_restarts, n_jobs, seed, verbose)

    def fit_custom(
        self,
        loss_fn: Callable[["BRBModel"], Any],
        fix_endpoints: bool = True,
        fix_endpoint_beliefs: bool = False,
        normalize_rule_weights: bool = True,
        method: str | None = None,
        optimizer_options: dict[str, Any] | None = None,
        n_restarts: int = 1,
        constraints: Any = None,
        verbose: bool = False,
        *,
        allow_incomplete: bool | None = None,
        seed: int = 0,
        n_jobs: int = 1,
        **minimize_kwargs: Any,
    ) -> Self:
        """Lower `loss_fn(model)`. The options are those of `fit`.

        `constraints` are SciPy's, on one vector: beliefs, rule weights, attribute weights, and
        referential values. With any, the default method is SLSQP.
        """
        encoding = self._encoding(fix_endpoints, fix_endpoint_beliefs, allow_incomplete)
        method = method or ("SLSQP" if constraints else "L-BFGS-B")
        training = Training(encoding, method, optimizer_options, minimize_kwargs, constraints)

        def measure(rules: RuleBase) -> Any:
            # Threads need a model each. Alone, the loss may as well refer to this one by name.
            candidate = self if n_jobs == 1 else copy(self)
            candidate.rule_base = rules
            return loss_fn(candidate)

        custom = CustomLoss(encoding, measure)
        jax = self.backend == "jax"
        loss = autodiff.differentiate_custom(custom, self.utilities, loss_fn) if jax else custom
        return self._train(training, loss, n_restarts, n_jobs, seed, verbose)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rules and utilities as JSON, whole or not at all."""
        storage.save(Path(path), self.rule_base, self.utilities)

    @classmethod
    def load(cls, path: str | PathLike[str], backend: str = "numpy") -> Self:
        rules, utilities = storage.load(Path(path))
        grades = [rules.consequent_values(output) for output in range(rules.n_outputs)]
        return cls(rules.precedent_referential_values, grades, rules, utilities, backend=backend)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The arguments as they were given, so that a clone starts untrained."""
        return dict(self._arguments)

    def set_params(self, **params: Any) -> Self:
        """Change some arguments. New values, grades or first rules undo any training."""
        for name in params:
            if name not in self._arguments:
                raise InputError(f"unknown parameter {name!r}. {near_miss(name, self._arguments)}")
        changed = type(self)(**self._arguments | params)
        if params.keys() <= {"backend", "utility_fn"}:
            changed.rule_base, changed.restarts = self.rule_base, self.restarts
        vars(self).update(vars(changed))
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, Tags, TargetTags

        targets = TargetTags(required=True, multi_output=True)
        return Tags("regressor", targets, regressor_tags=RegressorTags(), requires_fit=False)

    def _samples(self, X: Any, y: Any) -> tuple[Matrix, Matrix]:
        X, outputs = samples_for(self.rule_base, X), self.rule_base.n_outputs
        if not len(X):
            raise InputError("X: expected at least one sample.")
        in_columns = outputs > 1 or checks.is_nested(y)
        y = checks.numbers("y", y, len(X), *[outputs] * in_columns)
        return X, y.reshape(len(X), outputs)

    def _emphasis(self, scale_outputs: bool) -> Vector:
        grades, outputs = self.consequent_referential_values, self.rule_base.consequent_slices
        scaled = scale_outputs and len(outputs) > 1
        return np.array([1 / (np.ptp(grades[s]) or 1) if scaled else 1.0 for s in outputs])

    def _encoding(
        self, fix_endpoints: bool, fix_beliefs: bool, incomplete: bool | None
    ) -> Encoding:
        if incomplete is None:
            incomplete = not self.rule_base.is_complete
        return Encoding(self.rule_base, fix_endpoints, fix_beliefs, incomplete)

    def _train(
        self, training: Training, loss: Loss, n_restarts: int, n_jobs: int, seed: int, verbose: bool
    ) -> Self:
        try:
            self.restarts = training.run(loss, n_restarts, n_jobs, seed)
        finally:
            self.rule_base = training.best()
        if verbose:
            for number, (value, evaluations, message) in enumerate(self.restarts, 1):
                print(f"Start {number}: loss {value:.6g}, {evaluations} evaluations, {message}")
        return self


def _warn_of_silence(samples: int) -> None:
    if samples:
        message = f"No rule fires for {samples} of the samples, so their output is mid-range."
        warnings.warn(message, RuntimeWarning, stacklevel=3)
