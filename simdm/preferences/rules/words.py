"""The most typical of the plausible rule bases, in words and in the objectives' own units."""

import numpy as np

from simdm.preferences.rules.population import Population, readable
from simdm.preferences.ties import first_least
from simdm.problems.scale import Scale

MOST_RULES = 8
LEAST_WEIGHT = 0.04
PROBES = 64


def rules_in_words(population: Population, scale: Scale) -> list[str]:
    """The heaviest rules first. Each says "good" as far as it is met, and "bad" otherwise."""
    member = _most_typical(population)
    weights = population.weights[:, member]
    lines: list[str] = []
    for rule in np.argsort(-weights, kind="stable"):
        condition = _condition(population, member, int(rule), scale)
        if condition and (weights[rule] >= LEAST_WEIGHT or not lines):
            lines.append(f"IF {condition} THEN good (weight {weights[rule]:.2f})")
    return lines[:MOST_RULES]


def _most_typical(population: Population) -> int:
    """The member whose values of some trade-offs correlate best with everyone's."""
    shares = np.random.default_rng(0).dirichlet(np.ones(population.objectives), PROBES)
    values = population.values(readable(shares / np.linalg.norm(shares, axis=1, keepdims=True)))
    standard = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-6)
    return first_least(-np.einsum("i,ij->j", standard.mean(axis=1), standard))


def _condition(population: Population, member: int, rule: int, scale: Scale) -> str:
    """Empty if the rule says the same of every solution."""
    layout = population.layout
    if rule < population.objectives:
        return f"f{rule + 1} is {'low' if scale.span[rule] > 0 else 'high'}"
    clauses = []
    for c in range(layout.starts[rule], layout.starts[rule + 1]):
        objective, unmet = layout.objectives[c], population.limits[c, member]
        met = unmet - 1 / population.slopes[c, member]
        if unmet > 0 and met < 1:
            span = scale.span[objective]
            threshold = scale.ideal[objective] + span * (met + unmet) / 2
            sign, blur = "<" if span > 0 else ">", abs(span) * (unmet - met) / 2
            digits = max(2 - int(np.floor(np.log10(abs(span)))), 0)
            clauses.append(f"f{objective + 1} {sign} {threshold:.{digits}f} ± {blur:.{digits}f}")
    return (" OR " if layout.any_of[rule] else " AND ").join(clauses)
