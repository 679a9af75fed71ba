"""The constraints of training, stated once: a box in which every point is a valid rule base."""

import numpy as np

from simdm.arrays import Mask, Vector
from simdm.brb.rule_base import Parameters, RuleBase, sections

FLOOR = 1e-12
"""Keeps a sum of shares above 0."""
NARROWEST = 0.02
"""The least gap between referential values, in mean gaps, that training creates."""
REACH = 2.5
"""How far the coordinate of a weight may move in one fit."""
RULE_RATE = 3.0
"""The output is slow to feel a rule weight, so its coordinate is geared up to match the others."""


class Shares:
    """Groups of positive numbers, each divided by its sum."""

    def __init__(self, sizes: list[int]) -> None:
        self.group = np.repeat(np.arange(len(sizes)), sizes)

    def __call__(self, point: Vector) -> Vector:
        return point / self._sums(point)

    def pull_back(self, point: Vector, by_share: Vector) -> Vector:
        sums = self._sums(point)
        return (by_share - self._sums(by_share * point) / sums) / sums

    def _sums(self, point: Vector) -> Vector:
        return np.asarray(np.bincount(self.group, point), float)[self.group]


class Beliefs:
    """Each free rule's beliefs in an output are shares; its ignorance may be one more."""

    def __init__(self, rules: RuleBase, free: Mask, allow_incomplete: bool) -> None:
        self._initial = rules.belief_degrees
        places = np.arange(self._initial.size).reshape(self._initial.shape)[free]
        start, sizes = self._initial[free], list(rules.group_sizes)
        if allow_incomplete:
            ends = np.cumsum(sizes)
            start = np.insert(start, ends, 1 - rules.block_sums[free], axis=1)
            places, sizes = np.insert(places, ends, -1, axis=1), [size + 1 for size in sizes]
        self._graded = np.flatnonzero(places >= 0)
        self._places = places.ravel()[self._graded]
        self._shares = Shares(sizes * len(start))
        self.start = self._shares(np.maximum(start.ravel(), FLOOR))
        self.lower, self.upper = np.full(start.size, FLOOR / 2), np.ones(start.size)

    def decode(self, point: Vector) -> Vector:
        beliefs = self._initial.copy()
        beliefs.ravel()[self._places] = self._shares(point)[self._graded]
        return beliefs

    def pull_back(self, point: Vector, by_belief: Vector) -> Vector:
        by_share = np.zeros(len(point))
        by_share[self._graded] = by_belief[self._places]
        return self._shares.pull_back(point, by_share)


class Weights:
    """Each weight is its start times exp(rate z), so one of 0 stays 0; then all are scaled."""

    def __init__(self, initial: Vector, rate: float = 1.0) -> None:
        self._initial, self._rate = initial, rate
        self._total = initial.sum()
        # A weight counts only beside the others of its row.
        free = (initial > 0) & (np.count_nonzero(initial, axis=-1, keepdims=True) > 1)
        self._places = np.flatnonzero(free)
        self.start = np.zeros(len(self._places))
        self.lower, self.upper = self.start - REACH, self.start + REACH

    def decode(self, point: Vector) -> Vector:
        weights = self._initial.copy()
        if len(point):
            weights.ravel()[self._places] *= np.exp(self._rate * point)
            weights *= self._total / weights.sum()
        return weights

    def pull_back(self, _point: Vector, by_log_weight: Vector) -> Vector:
        return self._rate * by_log_weight[self._places]


class ReferentialValues:
    """The gaps between an attribute's values are shares of its range; free ends add two more."""

    def __init__(self, rules: RuleBase, fix_endpoints: bool) -> None:
        self._initial = rules.parameters.referential_values
        self._moving: list[tuple[slice, slice, float, float]] = []
        start: list[float] = []
        for first, values in zip(
            rules.lookup.starts, rules.precedent_referential_values, strict=False
        ):
            low, high = values[0], values[-1]
            edges = values if fix_endpoints else np.concatenate([[low], values, [high]])
            if len(edges) > 2 and high > low:
                inner = slice(first + fix_endpoints, first + len(values) - fix_endpoints)
                gaps = slice(len(start), len(start) + len(edges) - 1)
                self._moving.append((inner, gaps, low, high))
                start.extend(np.diff(edges) / (high - low) * (len(values) - 1))
        self.start = np.array(start)
        self.lower = np.minimum(self.start, NARROWEST)
        self.upper = self.start + 3

    def decode(self, point: Vector) -> Vector:
        values = self._initial.copy()
        for inner, gaps, low, high in self._moving:
            edges = point[gaps].cumsum()
            values[inner] = np.minimum(low + (high - low) / edges[-1] * edges[:-1], high)
        return values

    def pull_back(self, point: Vector, by_value: Vector) -> Vector:
        by_gap = np.zeros(len(point))
        for inner, gaps, low, high in self._moving:
            edges = point[gaps].cumsum()
            by_edge = by_value[inner] * ((high - low) / edges[-1])
            by_gap[gaps][:-1] = by_edge[::-1].cumsum()[::-1]
            by_gap[gaps] -= by_edge @ edges[:-1] / edges[-1]
        return by_gap


class Encoding:
    """Beliefs and rule weights sum to 1, no weight is negative, and referential values are sorted.

    All hold by construction, so a solver needs bounds alone. What is fixed is not in the box.
    """

    def __init__(
        self,
        rules: RuleBase,
        fix_endpoints: bool,
        fix_endpoint_beliefs: bool,
        allow_incomplete: bool,
    ) -> None:
        last = np.diff(rules.lookup.starts) - 1
        indices = rules.rule_antecedent_indices
        at_an_end = ((indices == 0) | (indices == last)).any(axis=1)
        self.rules = rules
        parts: tuple[Beliefs | Weights | ReferentialValues, ...] = (
            Beliefs(rules, ~(at_an_end & bool(fix_endpoint_beliefs)), allow_incomplete),
            Weights(rules.rule_weights, RULE_RATE),
            Weights(rules.attribute_weights),
            ReferentialValues(rules, bool(fix_endpoints)),
        )
        self._parts = parts
        self._sections = sections(len(part.start) for part in parts)
        self._flat_sections = sections(array.size for array in rules.parameters)
        self.flat_size = self._flat_sections[-1].stop
        self.start = np.concatenate([part.start for part in parts])
        self.lower = np.concatenate([part.lower for part in parts])
        self.upper = np.concatenate([part.upper for part in parts])

    def clip(self, point: Vector) -> Vector:
        return np.minimum(np.maximum(point, self.lower), self.upper)

    def decode(self, point: Vector) -> RuleBase:
        """The rule base at a point of the box."""
        pairs = zip(self._parts, self._sections, strict=True)
        return self.rules.with_parameters(Parameters(*(p.decode(point[s]) for p, s in pairs)))

    def pull_back(self, point: Vector, gradient: Vector) -> Vector:
        """Turn a gradient from `Inference` into one by the coordinates of the box."""
        triples = zip(self._parts, self._sections, self._flat_sections, strict=True)
        return np.concatenate([part.pull_back(point[s], gradient[f]) for part, s, f in triples])

    def spread(self, *by_part: float) -> Vector:
        """One number for each part of the parameters, repeated over its coordinates."""
        return np.repeat(by_part, [len(part.start) for part in self._parts])

    def perturb(self, point: Vector, rng: np.random.Generator, strength: float = 1.0) -> Vector:
        """A point near this one, to start again from."""
        reach = strength * self.spread(0.1, 0.1, 0.1, 0.4)
        return self.clip(point + reach * rng.uniform(-1, 1, len(point)))
