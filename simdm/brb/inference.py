"""One pass of samples through a rule base. Prediction and every solver use this alone."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.brb import checks, kernels
from simdm.brb.rule_base import Parameters, RuleBase

BATCH_CELLS = 1 << 15
"""A batch this small keeps its arrays in the processor's cache."""


def samples_for(rule_base: RuleBase, X: Any) -> Matrix:
    """Checked samples, in the one memory layout for which the kernels are compiled."""
    samples = checks.numbers("X", X, "samples", rule_base.n_attributes)
    return np.require(samples, requirements=("C", "W"))


def outputs_of(rule_base: RuleBase, utilities: Vector, X: Matrix) -> tuple[Matrix, int]:
    """The (samples, outputs), and the number of samples for which no rule fires."""
    outputs, silent = np.empty((len(X), rule_base.n_outputs)), 0
    for rows in batches(rule_base, len(X)):
        inference = Inference(rule_base, utilities, X[rows])
        outputs[rows] = inference.outputs
        silent += inference.silent
    return outputs, silent


def batches(rule_base: RuleBase, samples: int) -> Iterator[slice]:
    """Rows to pass at a time. No samples make one empty batch."""
    # Each pass also visits every rule once, which a batch must be large enough to repay.
    size = max(BATCH_CELLS, 4 * rule_base.n_rules) // rule_base.lookup.width
    return (slice(start, start + size) for start in range(0, max(samples, 1), size))


class Inference:
    """output = sum_n beta_n u_n + (1 - sum_n beta_n) (min u + max u) / 2, for each output."""

    def __init__(self, rule_base: RuleBase, utilities: Vector, X: Matrix) -> None:
        beliefs, rule_weights, attribute_weights, values = rule_base.parameters
        antecedents, lookup = rule_base.rule_antecedent_indices, rule_base.lookup
        grid = (lookup.strides, lookup.rule_at, lookup.off_grid, lookup.width)
        self.rule_base = rule_base
        self.cells, self.shares = place = kernels.locate(X, values, lookup.starts)
        self.rules, self.counts = kernels.candidates(
            self.cells, self.shares, antecedents, attribute_weights, *grid
        )
        self._exponents = kernels.exponents_of(attribute_weights)
        self._matches = (*place, self.rules, self.counts, antecedents, self._exponents)
        self.weights = kernels.activate(*self._matches, rule_weights)

        self.outputs = np.empty((len(X), rule_base.n_outputs))
        self.combined: list[Matrix] = []
        self._traces = []
        for output, columns in enumerate(rule_base.consequent_slices):
            doubts = kernels.doubts_of(beliefs[:, columns].copy())
            combined, scales = kernels.combine(self.rules, self.weights, self.counts, doubts)
            listed = utilities[columns].tolist()
            middle = (min(listed) + max(listed)) / 2
            centred = utilities[columns] - middle
            excess = combined @ centred
            self.outputs[:, output] = middle + excess
            self.combined.append(combined)
            self._traces.append(((doubts, centred, excess), scales))
        self._scales = scales

    @property
    def silent(self) -> int:
        """The number of samples for which no rule fires."""
        return len(self._scales) - int(np.count_nonzero(self._scales))

    def gradient(self, slopes: Matrix) -> Vector:
        """Of sum(slopes * outputs), laid out as `Parameters.flat`. It is by the logs of weights."""
        active = (self.rules, self.weights, self.counts)
        by_weight = np.zeros(self.weights.shape)
        by_belief = [
            kernels.combine_backward(*active, *trace, slope * scales, by_weight)
            for slope, (trace, scales) in zip(slopes.T, self._traces, strict=True)
        ]
        by_rule, by_exponent, by_share = kernels.activate_backward(
            *self._matches, self.weights, by_weight
        )
        values, starts = self.rule_base.parameters.referential_values, self.rule_base.lookup.starts
        return Parameters(
            np.concatenate(by_belief, axis=1),
            by_rule,
            kernels.exponents_backward(self._exponents, by_exponent),
            kernels.locate_backward(self.cells, self.shares, values, starts, by_share),
        ).flat
