"""Estimating the ideal and nadir of a front while searching it.

A scale that is too narrow feeds itself: the objective seems all-important, every goal gives up the
rest for it, and its span shrinks further. So some goals seek the front's ends whatever the scale,
and a span may grow at once, but shrink only step by step and only so far.
"""

import numpy as np
from moocore import is_nondominated

from simdm.arrays import Mask, Matrix, Vector
from simdm.problems.scale import Scale
from simdm.problems.space import Space

# All are shares of an objective's span.
_IDEAL_MOVED, _NADIR_MOVED = 0.002, 0.05  # Learned weights make up for a wrong nadir only.
_LEAST_KEPT = 0.5
_BEYOND = 0.1
_TRADE_OFF = 0.01

_NARROWEST = 1e-5  # of an objective's usual spread
_PENALTY_GAP = 1e7
_OVERFLOWING = 1e150


def end_weights(objectives: int, slight: float = 0.0) -> Matrix:
    """Goals for each objective alone, which find the ideal, then for all but one: the nadir."""
    alone = np.eye(objectives)
    weights = np.maximum(np.vstack([alone, 1 - alone]) if objectives > 2 else alone, slight)
    return weights / weights.sum(axis=1, keepdims=True)


def aimed_beyond(scale: Scale) -> Scale:
    return Scale(scale.ideal - _BEYOND * scale.span, scale.nadir)


def usual_spread(minimised: Matrix) -> Vector:
    """How widely random solutions' objectives range. The lower quartile ignores long tails."""
    ranked = np.sort(minimised, axis=0)
    return ranked[len(ranked) // 4] - ranked[0]


def revised(
    old: Scale | None, found: Matrix, space: Space, spanning: bool, usual: Vector | float = 0.0
) -> Scale:
    """The scale in the light of feasible solutions: `old` itself, if it has barely moved.

    Solutions that are not `spanning` the front say nothing of its nadir.
    """
    signs = space.signs
    best, worst = ends(found * signs, _TRADE_OFF)
    ideal = best if space.ideal is None else signs * space.ideal
    if old is None:
        fallback = np.abs(Scale.spanning(found, signs).span)
        return Scale.of(ideal, np.where(worst > ideal, worst - ideal, fallback), signs)
    ideal, span = np.minimum(ideal, signs * old.ideal), np.abs(old.span)
    if spanning:
        least = np.maximum(_LEAST_KEPT * span, _NARROWEST * usual)
        span = np.maximum(worst - ideal, np.maximum(least, 1e-11 * np.abs(ideal) + 1e-100))
    new = Scale.of(ideal, span, signs)
    ideal_moved, span_moved = np.abs([new.ideal - old.ideal, new.span - old.span]) / span
    return new if ideal_moved.max() > _IDEAL_MOVED or span_moved.max() > _NADIR_MOVED else old


def ends(minimised: Matrix, trade_off: float) -> tuple[Vector, Vector]:
    """The ideal and nadir of feasible solutions.

    One that gains less than `trade_off` of one span for a whole other span is left out of the
    nadir (alpha-dominance; Ikeda, Kita and Kobayashi, 2001). Multimodal problems are full of those,
    far from the front and yet not dominated.
    """
    if not (penalties := plain_penalties(minimised)).all():
        minimised = minimised[~penalties]
    ideal, front = minimised.min(axis=0), minimised[is_nondominated(minimised)]
    for _ in range(5):  # Each round's spans are narrower, and may expose more of them.
        spans = front.max(axis=0) - ideal
        shares = (front - ideal) / np.where(spans > 0, spans, 1)
        proper = is_nondominated(shares + trade_off * shares.sum(axis=1, keepdims=True))
        if proper.all() or proper.sum() < 2:
            break
        front = front[proper]
    return ideal, front.max(axis=0)


def plain_penalties(minimised: Matrix) -> Mask:
    """A population can drive an objective to 1e-20, and its first value of 1 is then no penalty."""
    large = np.abs(minimised).max(axis=1) >= _PENALTY_GAP
    return large & penalised(minimised, lone_values=True) if large.any() else large


def penalised(objectives: Matrix, lone_values: bool) -> Mask:
    """The rows of minimised objectives that hold a stand-in for "failed", such as 1e10.

    With `lone_values`, that is an objective's worst value if it dwarfs at least four others. Such
    a row may be on the front by its other objectives, and would then stretch the scale itself.
    """
    found = np.abs(objectives).max(axis=1) > _OVERFLOWING
    for column in objectives.T if lone_values else ():
        sound = column[np.abs(column) <= _OVERFLOWING]
        others = sound[sound < (worst := sound.max(initial=-np.inf))]
        if worst > _PENALTY_GAP * np.abs(others).max(initial=0) and len(np.unique(others)) >= 4:
            found |= column == worst
    return found
