"""Estimating the ideal and nadir of a front while searching it.

A scale that is too narrow feeds itself: the objective seems all-important, every goal gives up the
rest for it, and its span shrinks further. So some goals seek the front's ends whatever the scale,
and a span may grow at once, but shrink only step by step.
"""

import numpy as np
from moocore import is_nondominated

from simdm.arrays import Matrix
from simdm.problems.scale import Scale
from simdm.problems.space import Space

# All are shares of an objective's span.
_IDEAL_MOVED, _NADIR_MOVED = 0.002, 0.05  # Learned weights make up for a wrong nadir only.
_LEAST_KEPT = 0.5
_BEYOND = 0.1
_TRADE_OFF = 0.01


def end_weights(objectives: int, slight: float = 0.0) -> Matrix:
    """Goals for each objective alone, which find the ideal, then for all but one: the nadir."""
    alone = np.eye(objectives)
    weights = np.maximum(np.vstack([alone, 1 - alone]) if objectives > 2 else alone, slight)
    return weights / weights.sum(axis=1, keepdims=True)


def aimed_beyond(scale: Scale) -> Scale:
    return Scale(scale.ideal - _BEYOND * scale.span, scale.nadir)


def revised(old: Scale | None, found: Matrix, space: Space, spanning: bool) -> Scale:
    """The scale in the light of feasible solutions: `old` itself, if it has barely moved.

    Solutions that are not `spanning` the front say nothing of its nadir.
    """
    seen, signs = estimated(found, space, _TRADE_OFF), space.signs
    if old is None:
        return seen
    ideal = signs * np.minimum(signs * seen.ideal, signs * old.ideal)
    span = np.abs(old.span)
    if spanning:
        span = np.maximum(signs * (seen.nadir - ideal), _LEAST_KEPT * span)
    new = Scale(ideal, ideal + signs * span)
    ideal_moved, span_moved = np.abs([ideal - old.ideal, new.span - old.span]) / span
    return new if ideal_moved.max() > _IDEAL_MOVED or span_moved.max() > _NADIR_MOVED else old


def estimated(found: Matrix, space: Space, trade_off: float) -> Scale:
    """The ends of the front among feasible solutions, with the user's ideal if there is one.

    A solution that gains less than `trade_off` of one span for a whole other span is left out of
    the nadir (alpha-dominance; Ikeda, Kita and Kobayashi, 2001). Multimodal problems are full of
    those, far from the front and yet not dominated.
    """
    signs = space.signs
    minimised = found * signs
    ideal = minimised.min(axis=0) if space.ideal is None else signs * space.ideal
    front = minimised[is_nondominated(minimised)]
    for _ in range(5):  # Each round's spans are narrower, and may expose more of them.
        spans = np.ptp(front, axis=0)
        shares = (front - ideal) / np.where(spans > 0, spans, 1)
        proper = is_nondominated(shares + trade_off * shares.sum(axis=1, keepdims=True))
        if proper.all() or proper.sum() < 2:
            break
        front = front[proper]
    nadir = front.max(axis=0)
    if (flat := nadir - ideal <= 1e-12 * np.abs(ideal)).any():
        spanned = Scale.spanning(found, signs)
        nadir = np.where(flat, ideal + signs * spanned.span, nadir)
    return Scale(ideal * signs, nadir * signs)
