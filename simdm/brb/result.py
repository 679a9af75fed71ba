"""A prediction, with all that led to it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simdm.arrays import Indices, Matrix, Vector
from simdm.brb import checks, wording
from simdm.brb.inference import Inference, batches
from simdm.brb.rule_base import ROUNDING, RuleBase, as_given
from simdm.errors import InputError

MAX_CELLS = 200_000_000


class InferenceResult:
    """Each row is one sample. It also acts as the array `output`, as scikit-learn expects."""

    def __init__(self, rule_base: RuleBase, utilities: Vector, X: Matrix) -> None:
        cells = len(X) * rule_base.lookup.width
        checks.within_limit("X (predict_values has no limit)", cells, MAX_CELLS, "activations")
        self.rule_base, self._utilities = rule_base, utilities
        self._passes = [Inference(rule_base, utilities, X[s]) for s in batches(rule_base, len(X))]
        self._outputs = np.vstack([each.outputs for each in self._passes])
        self.output = as_given(self._outputs)
        self.combined_belief_degrees = np.vstack([np.hstack(p.combined) for p in self._passes])
        self.consequent_values = rule_base.consequent_referential_values
        self.consequent_group_sizes = rule_base.consequent_group_sizes
        self.n_outputs, self.consequent_slices = rule_base.n_outputs, rule_base.consequent_slices
        self.silent = sum(each.silent for each in self._passes)

    @cached_property
    def activation_weights(self) -> Matrix:
        """(samples, rules); a row sums to 1, or to 0 if no rule fires."""
        cells = len(self) * self.rule_base.n_rules
        checks.within_limit("activation_weights", cells, MAX_CELLS, "samples times rules")
        return np.vstack([self._activations(each) for each in self._passes])

    @cached_property
    def input_belief_distributions(self) -> list[Matrix]:
        """For each attribute, (samples, referential values): how well the input matches each."""
        places = np.vstack([each.cells + each.shares for each in self._passes]).T
        sizes = np.diff(self.rule_base.lookup.starts)
        return [
            np.maximum(1 - np.abs(place[:, None] - np.arange(size)), 0)
            for place, size in zip(places, sizes, strict=True)
        ]

    @cached_property
    def ignorance(self) -> Vector:
        """The belief that is left unassigned, shaped like `output`."""
        beliefs, outputs = self.combined_belief_degrees, self.consequent_slices
        return as_given(np.column_stack([1 - beliefs[:, s].sum(axis=1) for s in outputs]).clip(0))

    @property
    def is_complete(self) -> bool:
        return bool((self.ignorance < ROUNDING).all())

    @property
    def utility_bounds(self) -> tuple[Vector, Vector]:
        """The output if all ignorance went to the worst grade, and if it went to the best."""
        spans = np.array([np.ptp(self._utilities[s]) for s in self.consequent_slices])
        margin = self.ignorance * spans / 2
        return self.output - margin, self.output + margin

    def dominant_rules(self, top_k: int = 3) -> Indices:
        """(samples, top_k): the most active rules, strongest first."""
        order = np.argsort(-self.activation_weights, axis=1, kind="stable")
        return order[:, : checks.whole("top_k", top_k, 1)]

    def explain(
        self,
        sample_idx: int = 0,
        top_k: int = 3,
        rule_base: RuleBase | None = None,
        attribute_names: Sequence[str] | None = None,
        consequent_name: str | Sequence[str] | None = None,
        threshold: float = 0.01,
    ) -> str:
        """One prediction in words. Activations and beliefs below `threshold` are left out.

        The rules are worded from `rule_base`, by default the one that predicted.
        """
        sample = checks.whole("sample_idx", sample_idx, -len(self), len(self) - 1)
        rules = self.rule_base if rule_base is None else rule_base
        own = self.rule_base.belief_degrees.shape
        if not isinstance(rules, RuleBase) or rules.belief_degrees.shape != own:
            raise InputError(
                f"rule_base: expected a RuleBase of {own[0]} rules and {own[1]} grades."
            )
        activations = self.activation_weights[sample]

        def beliefs(degrees: Vector) -> str:
            return rules.describe_beliefs(degrees, consequent_name, threshold)

        active = [
            f"  Rule {k} (activation {activations[k]:.3f}): IF "
            f"{rules.describe_condition(k, attribute_names)} "
            f"THEN {beliefs(rules.belief_degrees[k])}"
            for k in self.dominant_rules(top_k)[sample]
            if activations[k] > threshold
        ]
        outputs = wording.per_output([f"{y:.4g}" for y in self._outputs[sample]], consequent_name)
        combined = beliefs(self.combined_belief_degrees[sample])
        lines = [f"Prediction: {outputs}", "Most active rules:", *(active or ["  none"])]
        return "\n".join([*lines, f"Combined beliefs: {combined}"])

    def to_dict(self) -> dict[str, Any]:
        """Everything, as lists that JSON can hold."""
        arrays = "activation_weights combined_belief_degrees consequent_values output ignorance"
        return {
            "input_belief_distributions": [a.tolist() for a in self.input_belief_distributions],
            **{name: getattr(self, name).tolist() for name in arrays.split()},
            "utility_bounds": [bound.tolist() for bound in self.utility_bounds],
        }

    @property
    def shape(self) -> tuple[int, ...]:
        return self.output.shape

    @property
    def ndim(self) -> int:
        return self.output.ndim

    def reshape(self, *shape: Any) -> Matrix:
        return self.output.reshape(*shape)

    def __getitem__(self, rows: Any) -> Any:
        return self.output[rows]

    def __len__(self) -> int:
        return len(self.output)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Vector:
        return np.array(self.output, dtype=dtype, copy=copy)

    def _activations(self, inference: Inference) -> Matrix:
        dense = np.zeros((len(inference.counts), self.rule_base.n_rules))
        filled = np.arange(inference.rules.shape[1]) < inference.counts[:, None]
        dense[filled.nonzero()[0], inference.rules[filled]] = inference.weights[filled]
        return dense
