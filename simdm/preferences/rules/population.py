"""Rule bases that a decision maker might hold, each spelled by genes between 0 and 1.

Uniform genes are the prior, so a symmetric change to them needs no correction when sampling.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from simdm.arrays import Indices, Mask, Matrix
from simdm.brb.rule_base import sections
from simdm.preferences.rules import kernels
from simdm.preferences.rules.kernels import Singles

ALL_OF, ANY_OF = 2, 1
"""How many rules join conditions by AND, and by OR."""
COMPOUND = ALL_OF + ANY_OF
MARGIN = 0.25
"""However far a point lies beyond the ideal or the nadir, it is read as less than this far."""
WIDTHS = (0.08, 1.5)
"""A condition fades from met to unmet over a distance in this range."""
SHARPNESS = (4.0, 2000.0)
"""From a person who is close to guessing, to one who never confuses two values."""
UNUSED = 10.0
"""A limit moved this far takes its condition out of a compound rule."""


class Layout(NamedTuple):
    """The slots for rules: a trend for each objective, a threshold for each, then compounds."""

    objectives: Indices
    """The objective of each condition."""
    starts: Indices
    """Where each rule's conditions begin, and where the last ends."""
    any_of: Mask
    """Whether a rule joins its conditions by OR."""
    groups: Indices
    """Trends gain and lose weight together, and so do thresholds."""
    traits: list[slice]
    """The genes for each part of a rule base."""


@cache
def layout_for(objectives: int) -> Layout:
    singles, movable = 2 * objectives, (1 + COMPOUND) * objectives
    sizes = [1] * singles + [objectives] * COMPOUND
    return Layout(
        np.tile(np.arange(objectives), 2 + COMPOUND),
        np.cumsum([0, *sizes]),
        np.arange(len(sizes)) >= len(sizes) - ANY_OF,
        np.repeat(np.arange(2 + COMPOUND), [objectives] * 2 + [1] * COMPOUND),
        sections([3, 2 + COMPOUND, singles, movable, movable, COMPOUND, COMPOUND * objectives]),
    )


def random_genes(objectives: int, count: int, rng: np.random.Generator) -> Singles:
    return rng.random((layout_for(objectives).traits[-1].stop, count), np.float32)


def readable(scaled: Matrix) -> Singles:
    """Squeeze what lies outside [0, 1] into the margins, where trends still tell it apart."""
    inside = np.minimum(np.maximum(scaled, 0), 1)
    excess = scaled - inside
    return (inside + MARGIN * excess / (MARGIN + np.abs(excess))).astype(np.float32, order="C")


class Population:
    """A column for each rule base, with how its holder chooses, slips and changes."""

    def __init__(self, objectives: int, genes: Singles, hazard: float) -> None:
        self.objectives, self.layout, self.genes = objectives, layout_for(objectives), genes
        temper, group, single, middle, width, breadth, use = (genes[s] for s in self.layout.traits)
        self.sharpness = _geometric(temper[0], *SHARPNESS)
        # Most never slip; half are restless, and half all but steady.
        self.slips = 0.001 + 0.4 * np.maximum(temper[1] - 0.6, 0)
        self.hazards = np.where(temper[2] > 0.5, 1.96 * hazard, 0.04 * hazard).astype(np.float32)
        self.weights = self._weights(group, single)
        self.limits, self.slopes = self._conditions(middle, width, breadth, use)

    def values(self, points: Singles) -> Singles:
        """(points, rule bases), from 0 for bad to 1 for good."""
        objectives, starts, any_of, _, _ = self.layout
        arrays = (self.limits, self.slopes, self.weights)
        return kernels.values(points, objectives, starts, any_of, *arrays)

    def chances(self, values: Singles, starts: Indices) -> Singles:
        """(answers, rule bases). Each answer's options begin at a start, the chosen one first."""
        return kernels.choice_chances(values, starts, self.sharpness, self.slips)

    def _weights(self, group: Singles, single: Singles) -> Singles:
        """Powers make most weights small, so that a few rules dominate each rule base."""
        weights = (group * group * group + 4e-4)[self.layout.groups]
        weights[: len(single)] *= (single * single + 0.02) * (3 / self.objectives)
        weights[len(single) :] *= 2 / COMPOUND
        return weights / weights.sum(axis=0)

    def _conditions(
        self, middle: Singles, width: Singles, breadth: Singles, use: Singles
    ) -> tuple[Singles, Singles]:
        count = self.objectives
        # The conditions of a compound rule are broad, and alike in that.
        compound = 0.3 + 0.28 * width[count:] + 0.42 * breadth.repeat(count, axis=0)
        spans = _geometric(np.concatenate([width[:count], compound]), *WIDTHS)
        limits = middle + spans / 2
        unused = (use > min(0.75, 3 / count)) * np.float32(UNUSED)
        unused[ALL_OF * count :] *= -1
        limits[count:] += unused
        trends = np.ones_like(middle[:count])
        return (
            np.concatenate([trends * (1 + MARGIN), limits]),
            1 / np.concatenate([trends * (1 + 2 * MARGIN), spans]),
        )


def _geometric(genes: Singles, low: float, high: float) -> Singles:
    # Processors differ in the last digit of an exponential, so work it out with digits to spare.
    return (low * np.exp(math.log(high / low) * genes.astype(float))).astype(np.float32)
