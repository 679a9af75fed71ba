"""The rules and utilities that a model's arguments describe."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from simdm.arrays import Vector
from simdm.brb import checks
from simdm.brb.rule_base import RuleBase
from simdm.errors import InputError


def initial_rules(
    precedents: Any, consequents: Any, given: RuleBase | None, rule_fn: Callable[..., Any] | None
) -> RuleBase:
    if given is not None:
        return _agreeing(given, precedents, consequents)
    rules = RuleBase.grid(precedents, consequents)
    if rule_fn is None:
        return rules
    guesses = [np.ravel(rule_fn(point)) for point in rules.antecedent_values]
    targets = checks.numbers("initial_rule_fn", guesses, rules.n_rules, rules.n_outputs)
    # A target is split between the two grades beside it, so that its expectation is kept.
    beliefs = [
        np.interp(target, grades, one_grade)
        for target, grades in zip(targets.T, _grades(rules), strict=True)
        for one_grade in np.eye(len(grades))
    ]
    return replace(rules, belief_degrees=np.column_stack(beliefs))


def utilities_of(rules: RuleBase, utility_fn: Any) -> Vector:
    if utility_fn is None:
        return rules.consequent_referential_values
    if not callable(utility_fn):
        return checks.numbers("utility_fn", utility_fn, rules.n_consequents).copy()
    utilities = [checks.numbers("utility_fn", utility_fn(g.copy()), len(g)) for g in _grades(rules)]
    return np.concatenate(utilities)


def _grades(rules: RuleBase) -> list[Vector]:
    return [rules.consequent_values(output) for output in range(rules.n_outputs)]


def _agreeing(rules: RuleBase, precedents: Any, consequents: Any) -> RuleBase:
    """Only the counts must agree, since training moves a rule base's referential values."""
    if not isinstance(rules, RuleBase):
        raise InputError(f"rule_base: expected a simdm.brb.RuleBase, not {type(rules).__name__}.")
    own = [len(values) for values in rules.precedent_referential_values]
    given = [len(values) for values in checks.referential_values(precedents)]
    if own != given:
        raise InputError(f"rule_base: it has {own} referential values, but the model {given}.")
    grades = np.concatenate(checks.grades(consequents))
    if not np.array_equal(grades, rules.consequent_referential_values):
        raise InputError("rule_base: its grades differ from consequent_referential_values.")
    return rules
