"""Estimating the ideal and nadir of a front while searching it.

A scale that is too narrow feeds itself: the objective seems all-important, every goal gives up the
rest for it, and its span shrinks further. Three things break that loop. Some goals seek the
corners, whatever the scale. Goals aim beyond the ideal, so that passing it pays. And a span may
grow at once, but shrink only step by step.
"""

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.problems.scale import Scale

# All are shares of an objective's span.
_IDEAL_MOVED, _NADIR_MOVED = 0.005, 0.05  # Learned weights make up for a wrong nadir only.
_LEAST_KEPT = 0.6
_BEYOND = 0.3
_SLIGHT = 1e-3  # the weight of an objective that a corner all but ignores


def corner_weights(objectives: int) -> Matrix:
    """Goals that minimise all objectives but one, and so find the nadir."""
    weights = 1 - (1 - _SLIGHT) * np.eye(objectives)
    return weights / weights.sum(axis=1, keepdims=True)


def aimed_beyond(scale: Scale) -> Scale:
    return Scale(scale.ideal - _BEYOND * scale.span, scale.nadir)


def revised(old: Scale, found: Matrix, signs: Vector, spanning: bool) -> Scale:
    """The scale in the light of feasible solutions: `old` itself, if it has barely moved.

    Solutions that are not `spanning` the front say nothing of its nadir.
    """
    seen = Scale.spanning(found, signs)
    ideal = signs * np.minimum(signs * seen.ideal, signs * old.ideal)
    span = np.abs(old.span)
    if spanning:
        span = np.maximum(signs * (seen.nadir - ideal), _LEAST_KEPT * span)
    new = Scale(ideal, ideal + signs * span)
    ideal_moved, span_moved = np.abs([ideal - old.ideal, new.span - old.span]) / span
    return new if ideal_moved.max() > _IDEAL_MOVED or span_moved.max() > _NADIR_MOVED else old
