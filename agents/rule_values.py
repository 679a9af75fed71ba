"""A decision maker written as IF-THEN rules."""

import re
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.brb import RuleBase
from simdm.brb.checks import MAX_ATTRIBUTES
from simdm.brb.inference import outputs_of
from simdm.configuration.settings import SettingError
from simdm.errors import InputError, near_miss

COSTS = {"great": 0.0, "good": 0.25, "fair": 0.5, "poor": 0.75, "bad": 1.0}
EXAMPLES = ("IF f1 < 0.3 THEN great", "IF f2 < 0.3 THEN great", "IF f1 > 0.8 THEN bad WEIGHT 2")

_NUMBER = r"(\d{1,6}(?:\.\d*)?|\.\d+)"
_RULE = re.compile(rf"if (.+) then (\w+)(?: weight {_NUMBER})?")
_CONDITION = re.compile(rf"f(\d+) ?([<>])=? ?{_NUMBER}")


class Condition(NamedTuple):
    objective: int
    low: float
    high: float
    """Between `low` and `high`, the condition holds in part."""
    above: bool


class Rule(NamedTuple):
    conditions: list[Condition]
    grade: str
    weight: float


@dataclass
class RuleValue:
    """U is the cost that a belief rule base infers, from 0 for great to 1 for bad.

    Beneath the written rules lie two for each objective, "at its ideal it is great" and "at its
    nadir it is bad", which settle whatever the others leave open. A rule counts in proportion to
    the mean weight of the objectives that it names, so a drift shifts which rules prevail.
    """

    objectives: int
    rules: Annotated[
        list[Annotated[str, Field(max_length=500)]], Field(max_length=MAX_ATTRIBUTES)
    ] = field(default_factory=lambda: list(EXAMPLES))
    """Such as "IF f1 < 0.3 AND f2 < 0.6 THEN good WEIGHT 2", on objectives scaled to 0 (ideal)
    and 1 (nadir). The grades are great, good, fair, poor and bad."""
    softness: Annotated[float, Field(ge=0.001, le=1)] = 0.1
    """A condition holds in full this far inside its threshold, and not at all this far outside."""

    def __post_init__(self) -> None:
        rules = [
            Rule([Condition(objective, 0.0, 1.0, above)], grade, 1 / self.objectives)
            for objective in range(self.objectives)
            for above, grade in ((False, "great"), (True, "bad"))
        ]
        for number, text in enumerate(self.rules):
            try:
                rules.append(self._read(text))
            except InputError as error:
                raise SettingError.at(f"rules[{number}]", str(error)) from None
        # Each pair of thresholds on an objective is an attribute, which other rules ignore.
        attributes = list(dict.fromkeys(c[:3] for rule in rules for c in rule.conditions))
        if len(attributes) > MAX_ATTRIBUTES:
            limit = MAX_ATTRIBUTES - self.objectives
            raise SettingError.at("rules", f"they hold more than {limit} different thresholds.")
        named, sides = np.zeros((2, len(rules), len(attributes)))
        for k, rule in enumerate(rules):
            for condition in rule.conditions:
                place = k, attributes.index(condition[:3])
                named[place], sides[place] = 1, condition.above
        self._columns = [objective for objective, _, _ in attributes]
        self._mentions = named / named.sum(axis=1, keepdims=True)
        self._rule_base = RuleBase(
            precedent_referential_values=[np.array(ends) for _, *ends in attributes],
            consequent_referential_values=np.array(list(COSTS.values())),
            belief_degrees=np.array([[grade == rule.grade for grade in COSTS] for rule in rules]),
            rule_weights=np.array([rule.weight for rule in rules]),
            attribute_weights=named,
            rule_antecedent_indices=sides.astype(np.intp),
        )

    def cost(self, scaled: Matrix, weights: Vector) -> Vector:
        emphasis, base = self._mentions @ weights[self._columns], self._rule_base
        rules = base.with_parameters(
            base.parameters._replace(rule_weights=base.rule_weights * emphasis)
        )
        inputs = np.ascontiguousarray(scaled[:, self._columns])
        costs, _ = outputs_of(rules, rules.consequent_referential_values, inputs)
        # Rules see nothing beyond the nadir, where a search begins.
        return costs[:, 0] + np.maximum(scaled - 1, 0) @ weights

    def _read(self, text: str) -> Rule:
        rule = _RULE.fullmatch(" ".join(text.lower().split()))
        if not rule:
            raise InputError(f"expected a rule such as {EXAMPLES[-1]!r}, but found {text!r}.")
        clauses, grade, weight = rule.groups(default="1")
        if grade not in COSTS:
            raise InputError(f"unknown grade {grade!r}. {near_miss(grade, COSTS)}")
        conditions = [self._condition(clause) for clause in clauses.split(" and ")]
        if len({condition[:3] for condition in conditions}) < len(conditions):
            raise InputError("it names one threshold twice.")
        return Rule(conditions, grade, float(weight))

    def _condition(self, clause: str) -> Condition:
        condition = _CONDITION.fullmatch(clause)
        if not condition:
            raise InputError(
                f"expected a condition such as 'f1 < 0.3', but found {clause!r}. "
                "Join conditions with AND. For OR, write two rules."
            )
        objective, threshold = int(condition[1]), float(condition[3])
        if not 1 <= objective <= self.objectives:
            raise InputError(
                f"found f{objective}, but the objectives are f1 to f{self.objectives}."
            )
        if threshold > 1:
            raise InputError(f"found {clause!r}, but a threshold is from 0 (ideal) to 1 (nadir).")
        low, high = threshold - self.softness, threshold + self.softness
        return Condition(objective - 1, low, high, condition[2] == ">")
