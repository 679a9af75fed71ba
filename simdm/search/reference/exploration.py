"""A long search for a whole front, and then for each of its ends."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.preferences.norms import l_norms
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.search import scaling
from simdm.search.adaptive import Adaptive
from simdm.search.checks import MAX_CELLS, nothing_feasible
from simdm.search.decomposition import spread_weights
from simdm.search.reference.refinement import evaluated, refine
from simdm.search.solutions import Solutions

_POPULATION = 256
_WHOLE_FRONT = 0.4  # of the evaluations
_FIRST_LOOK = 200  # generations
_GAIN = 0.002  # of the goals' mean cost, while the search doubled in length
_SAMPLED = 8  # children of a generation
_TRADE_OFF, _LEAST_TRADE_OFF = 1e-3, 1e-8
_FLAT = 1e-6  # of an objective's usual spread


class Explored(NamedTuple):
    front: Solutions
    scale: Scale
    tried: Solutions
    """Solutions from all stages of the search, which would show that the problem has changed."""


def explore(problem: Problem, evaluations: int) -> Explored:
    # It finds its own scale, as a given one may be wrong.
    space = replace(problem.space, scale=None, ideal=None)
    population = min(_POPULATION, MAX_CELLS // len(space.lower))
    search = Adaptive(space, np.random.default_rng(0), population=population, primary=1)
    tried = _cover(problem, search, max(int(_WHOLE_FRONT * evaluations) // population, 1))
    if not (found := search.offer()):
        raise nothing_feasible(problem)
    goals = scaling.end_weights(space.objectives) if problem.space.scale is None else ()
    signs, tips = space.signs, found[:0]
    for weights in goals:
        budget = int((1 - _WHOLE_FRONT) * evaluations / len(goals))
        scale = _scale(found, tips, search.usual_spread, signs)
        near = refine(problem, partial(_near_the_end, weights, scale), found, budget).solutions
        # A convex front may go on far beyond, for ever smaller gains.
        start = scale(near.objectives[:1])[0, weights > 0].max()
        cost = partial(_to_the_tip, weights, scale, start)
        tips += refine(problem, cost, near + found, budget // 4).solutions[:1]
        found = (found + near + tips).best(signs)
    return Explored(found, _scale(found, tips, search.usual_spread, signs), tried)


def _cover(problem: Problem, search: Adaptive, generations: int) -> Solutions:
    """Search until doubling the search gains next to nothing. Returns a sample of all it tried."""
    tried, look, before = Solutions.none(search.space), _FIRST_LOOK, None
    for generation in range(1, generations + 1):
        children = evaluated(problem, search.ask())
        search.tell(children.variables, children.objectives, children.violations)
        if int(generation**0.5) ** 2 == generation:
            tried += children[:_SAMPLED]
        if generation == look:
            now, mean_cost = search.offer(), partial(_mean_cost, search.scale)
            if before and mean_cost(before) < (1 + _GAIN) * mean_cost(now):
                break
            look, before = 2 * look, now
    return tried


def _scale(found: Solutions, tips: Solutions, usual: Vector, signs: Vector) -> Scale:
    """An objective in conflict with no other has no span on the front, and gets its usual one."""
    minimised = found.objectives * signs
    ideal, nadir = scaling.ends(minimised, _TRADE_OFF)
    still_best = (tips.objectives[:, None] == found.objectives).all(axis=2).any(axis=1)
    span = np.vstack([nadir, tips.objectives[still_best] * signs]).max(axis=0) - ideal
    flat = span <= np.maximum(_FLAT * usual, 1e-12 * np.abs(ideal))
    fallback = np.where(usual > 1e-12 * np.abs(ideal), usual, np.maximum(np.abs(ideal), 1))
    return Scale.of(ideal, np.where(flat, fallback, span), signs)


def _mean_cost(scale: Scale, found: Solutions) -> float:
    """The R2 indicator: each of many goals' least cost, averaged."""
    weights = spread_weights(100, len(scale.ideal))
    return float(l_norms(weights, scale(found.objectives), np.inf).min(axis=1).mean())


def _near_the_end(weights: Vector, scale: Scale, objectives: Matrix) -> Vector:
    """Measured from a span before the ideal, so that gains count as shares of a span."""
    scaled = scale(objectives) + 1
    return scaled[:, weights > 0].max(axis=1) + _TRADE_OFF * scaled.sum(axis=1)


def _to_the_tip(weights: Vector, scale: Scale, start: float, objectives: Matrix) -> Vector:
    scaled = scale(objectives)
    return (scaled[:, weights > 0].max(axis=1) - start) / _LEAST_TRADE_OFF + scaled.sum(axis=1)
