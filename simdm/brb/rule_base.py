"""The rules themselves: what each says, checked once and then never changed."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices, Matrix, Vector
from simdm.brb import checks, wording
from simdm.errors import InputError

ROUNDING = 1e-6
"""How far a sum of beliefs may miss 1 and still count as complete."""

Array = TypeVar("Array", bound=NDArray[Any])


class Parameters(NamedTuple):
    """What training changes."""

    belief_degrees: Matrix
    rule_weights: Vector
    attribute_weights: Matrix
    referential_values: Vector
    """Those of all attributes, end to end."""

    @property
    def flat(self) -> Vector:
        return np.concatenate(self, axis=None)


class Lookup(NamedTuple):
    """Finds the rules that a sample activates without visiting the others."""

    starts: Indices
    """Where each attribute's referential values begin, and where the last ends."""
    strides: Indices
    rule_at: Indices
    """The rule at each point of the grid, or -1. Empty if the grid is not worth keeping."""
    off_grid: Indices
    """Rules that are tried for every sample, such as those that ignore an attribute."""
    width: int
    """The most rules that one sample can activate."""


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleBase:
    """Rule k: IF each attribute i is its referential value j(k, i) THEN these beliefs.

    After Yang, Liu, Wang, Sii and Wang (2006). The arrays are read-only copies: to change a rule,
    use `dataclasses.replace`.
    """

    precedent_referential_values: list[Vector]
    """The sorted referential values of each attribute."""
    consequent_referential_values: Vector
    """The sorted grades; those of several outputs end to end."""
    belief_degrees: Matrix
    """(rules, grades). What a rule's beliefs in an output lack of 1 is its ignorance."""
    rule_weights: Vector
    """(rules,), scaled to sum to 1."""
    attribute_weights: Matrix
    """(rules, attributes). A rule ignores an attribute of weight 0."""
    rule_antecedent_indices: Indices
    """(rules, attributes): j(k, i), counted from 0."""
    consequent_group_sizes: Sequence[int] | None = None
    """The number of grades of each output, if there are several."""

    def __post_init__(self) -> None:
        values = checks.referential_values(self.precedent_referential_values)
        self._keep(precedent_referential_values=[_read_only(each.copy()) for each in values])
        self._check_grades()
        self._check_antecedents()
        self._check_weights()

    @classmethod
    def grid(cls, precedents: Any, consequents: Any) -> "RuleBase":
        """One undecided rule for each combination of values, the last attribute fastest."""
        values, groups = checks.referential_values(precedents), checks.grades(consequents)
        shape, sizes = [len(each) for each in values], [len(group) for group in groups]
        count = math.prod(shape)
        checks.within_limit("precedent_referential_values", count, checks.MAX_RULES, "rules")
        return cls(
            precedent_referential_values=values,
            consequent_referential_values=np.concatenate(groups),
            belief_degrees=np.tile(1 / np.repeat(sizes, sizes), (count, 1)),
            rule_weights=np.ones(count),
            attribute_weights=np.ones((count, len(shape))),
            rule_antecedent_indices=np.arange(count)[:, None] // _strides(shape) % shape,
            consequent_group_sizes=sizes if len(sizes) > 1 else None,
        )

    @property
    def n_rules(self) -> int:
        return len(self.rule_antecedent_indices)

    @property
    def n_attributes(self) -> int:
        return len(self.precedent_referential_values)

    @property
    def n_consequents(self) -> int:
        return len(self.consequent_referential_values)

    @property
    def n_outputs(self) -> int:
        return len(self.group_sizes)

    @property
    def group_sizes(self) -> tuple[int, ...]:
        """The number of grades of each output."""
        return tuple(self.consequent_group_sizes or [self.n_consequents])

    @cached_property
    def consequent_slices(self) -> list[slice]:
        """The columns of each output among the grades."""
        return sections(self.group_sizes)

    def consequent_values(self, output: int = 0) -> Vector:
        """The grades of one output."""
        return self.consequent_referential_values[self.consequent_slices[output]]

    def beliefs_for(self, output: int = 0) -> Matrix:
        """(rules, grades of one output)."""
        return self.belief_degrees[:, self.consequent_slices[output]]

    @property
    def block_sums(self) -> Matrix:
        """(rules, outputs): the belief that each rule assigns."""
        starts = [columns.start for columns in self.consequent_slices]
        return np.add.reduceat(self.belief_degrees, starts, axis=1)

    @property
    def ignorance(self) -> Vector:
        """The belief that each rule leaves unassigned; a column for each of several outputs."""
        return as_given((1 - self.block_sums).clip(0))

    @property
    def is_complete(self) -> bool:
        return bool((self.block_sums > 1 - ROUNDING).all())

    @property
    def antecedent_values(self) -> Matrix:
        """(rules, attributes): the point at which each rule holds in full."""
        places = self.rule_antecedent_indices + self.lookup.starts[:-1]
        return self.parameters.referential_values[places]

    @cached_property
    def parameters(self) -> Parameters:
        values = _read_only(np.concatenate(self.precedent_referential_values))
        return Parameters(self.belief_degrees, self.rule_weights, self.attribute_weights, values)

    @cached_property
    def lookup(self) -> Lookup:
        shape = [len(values) for values in self.precedent_referential_values]
        starts, everyone = np.cumsum([0, *shape]), np.arange(self.n_rules)
        corners = math.prod(min(size, 2) for size in shape)
        if corners > self.n_rules or math.prod(shape) > 10 * checks.MAX_RULES:
            return Lookup(starts, starts[:0], starts[:0], everyone, self.n_rules)
        strides, rule_at = _strides(shape), np.full(math.prod(shape), -1)
        local = everyone[self.attribute_weights.all(axis=1)]
        points, first = np.unique(self.rule_antecedent_indices[local] @ strides, return_index=True)
        rule_at[points] = local[first]
        off_grid = np.delete(everyone, local[first])
        return Lookup(starts, strides, rule_at, off_grid, corners + len(off_grid))

    def with_parameters(self, parameters: Parameters) -> "RuleBase":
        """A copy for training, unchecked. Attribute weights of 0 must stay where they are."""
        beliefs, rule_weights, attribute_weights, values = map(_read_only, parameters)
        starts = self.lookup.starts.tolist()
        changed = copy(self)
        changed._keep(
            precedent_referential_values=[values[low:high] for low, high in pairwise(starts)],
            belief_degrees=beliefs,
            rule_weights=rule_weights,
            attribute_weights=attribute_weights,
            parameters=parameters,
        )
        return changed

    def describe_rule(
        self,
        k: int,
        attribute_names: Sequence[str] | None = None,
        consequent_name: str | Sequence[str] | None = None,
        show_zero_beliefs: bool = False,
    ) -> str:
        """Such as "Rule 1: IF x1 is 0 AND x2 is 1 THEN {0: 0.500, 1: 0.500} [w=0.167]"."""
        k = checks.whole("k", k, 0, self.n_rules - 1)
        condition = self.describe_condition(k, attribute_names)
        least = 0.0 if show_zero_beliefs else wording.VISIBLE
        beliefs = self.describe_beliefs(self.belief_degrees[k], consequent_name, least)
        return f"Rule {k}: IF {condition} THEN {beliefs} [w={self.rule_weights[k]:.3f}]"

    def describe_all_rules(self, *style: Any, **named: Any) -> str:
        """One line for each rule, with the options of `describe_rule`."""
        return "\n".join(self.describe_rule(k, *style, **named) for k in range(self.n_rules))

    def describe_condition(self, k: int, attribute_names: Sequence[str] | None = None) -> str:
        names = wording.names("attribute_names", attribute_names, "x", self.n_attributes)
        clauses = [
            f"{names[i]} is {self.precedent_referential_values[i][j]:.4g}"
            for i, j in enumerate(self.rule_antecedent_indices[k])
            if self.attribute_weights[k, i] > 0
        ]
        return " AND ".join(clauses) or "anything"

    def describe_beliefs(
        self, beliefs: Vector, consequent_name: str | Sequence[str] | None, least: float
    ) -> str:
        grades = self.consequent_referential_values
        spreads = [wording.spread(grades[s], beliefs[s], least) for s in self.consequent_slices]
        return wording.per_output(spreads, consequent_name)

    def _keep(self, **fields: Any) -> None:
        vars(self).update(fields)

    def _check_grades(self) -> None:
        name, sizes = "consequent_group_sizes", self.consequent_group_sizes
        grades = checks.numbers(
            "consequent_referential_values", self.consequent_referential_values, "grades"
        )
        if sizes is not None:
            checks.numbers(name, sizes, "outputs")
            sizes = tuple(checks.whole(name, size, 1) for size in sizes)
            if sum(sizes) != len(grades):
                raise InputError(f"{name}: they sum to {sum(sizes)}, for {len(grades)} grades.")
        self._keep(consequent_referential_values=_read_only(grades.copy()), **{name: sizes})
        checks.grades([grades[s] for s in self.consequent_slices] if sizes else grades)

    def _check_antecedents(self) -> None:
        name = "rule_antecedent_indices"
        indices = checks.numbers(name, self.rule_antecedent_indices, "rules", self.n_attributes)
        checks.within_limit(name, len(indices), checks.MAX_RULES, "rules")
        sizes = [len(values) for values in self.precedent_referential_values]
        known = (indices >= 0) & (indices < sizes) & (indices % 1 == 0)
        checks.require(name, indices, known, "the index of a referential value")
        self._keep(rule_antecedent_indices=_read_only(indices.astype(np.intp, order="C")))

    def _check_weights(self) -> None:
        for name, shape in {
            "belief_degrees": (self.n_rules, self.n_consequents),
            "rule_weights": (self.n_rules,),
            "attribute_weights": (self.n_rules, self.n_attributes),
        }.items():
            array = checks.numbers(name, getattr(self, name), *shape)
            checks.require(name, array, array >= 0, "0 or more")
            self._keep(**{name: _read_only(array.copy())})
        sums = self.block_sums.max(axis=1)
        checks.require("belief_degrees", sums, sums <= 1 + ROUNDING, "a sum of at most 1")
        total = self.rule_weights.sum()
        if total == 0:
            raise InputError("rule_weights: at least one must be above 0.")
        # Leaving rounding alone lets a saved model come back bit for bit.
        if abs(total - 1) > 1e-12:
            self._keep(rule_weights=_read_only(self.rule_weights / total))


def as_given(per_output: Matrix) -> Vector:
    """(rows,) for one output, and (rows, outputs) for several."""
    return per_output[:, 0] if per_output.shape[1] == 1 else per_output


def sections(sizes: Iterable[int]) -> list[slice]:
    """Where parts of these sizes lie when put end to end."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def _strides(shape: list[int]) -> Indices:
    return np.array([math.prod(shape[i + 1 :]) for i in range(len(shape))])


def _read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array
