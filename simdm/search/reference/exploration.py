"""A long search for a whole front, and then for each of its ends."""

from dataclasses import replace
from functools import partial

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.preferences.norms import l_norms
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.search import scaling
from simdm.search.adaptive import Adaptive
from simdm.search.decomposition import spread_weights
from simdm.search.reference.refinement import evaluated, refine
from simdm.search.solutions import Solutions

POPULATION = 256
_WHOLE_FRONT = 0.5  # of the evaluations
_FIRST_LOOK = 200  # generations
_GAIN = 0.002  # of the goals' mean cost, while the search doubled in length
_WITNESSED = 8  # children of a generation
_SLIGHT = 1e-4


def explore(problem: Problem, evaluations: int) -> tuple[Solutions, Solutions]:
    """The non-dominated solutions found, and a sample of all that were tried."""
    found, tried = _whole_front(problem, max(int(_WHOLE_FRONT * evaluations) // POPULATION, 1))
    if not found or problem.space.scale is not None:
        return found, tried
    ends = scaling.end_weights(problem.objectives)
    share = int((1 - _WHOLE_FRONT) * evaluations / len(ends))
    for weights in ends:
        scale = scaling.estimated(found.objectives, problem.space, 10 * _SLIGHT)
        better = refine(problem, partial(_end_cost, weights, scale), found, share).solutions
        found = (found + better).best(problem.space.signs)
    return found, tried


def _whole_front(problem: Problem, generations: int) -> tuple[Solutions, Solutions]:
    # It finds its own scale, as a given one may be wrong.
    space = replace(problem.space, scale=None, ideal=None)
    population = min(POPULATION, 5_000_000 // len(space.lower))
    search = Adaptive(space, np.random.default_rng(0), population=population, primary=1)
    tried, look, before = Solutions.none(space), _FIRST_LOOK, None
    for generation in range(1, generations + 1):
        children = evaluated(problem, search.ask())
        search.tell(children.variables, children.objectives, children.violations)
        if int(generation**0.5) ** 2 == generation:
            tried += children[:_WITNESSED]
        if generation == look:
            now = search.offer()
            if before and _mean_cost(before, search.scale) < (1 + _GAIN) * _mean_cost(
                now, search.scale
            ):
                break
            look, before = 2 * look, now
    return search.offer(), tried


def _mean_cost(found: Solutions, scale: Scale) -> float:
    """The R2 indicator: each of many goals' least cost, averaged."""
    weights = spread_weights(100, len(scale.ideal))
    return float(l_norms(weights, scale(found.objectives), np.inf).min(axis=1).mean())


def _end_cost(weights: Vector, scale: Scale, objectives: Matrix) -> Vector:
    """Measured from a span before the ideal, so that gains count as shares of a span."""
    scaled = scale(objectives) + 1
    return scaled[:, weights > 0].max(axis=1) + _SLIGHT * scaled.sum(axis=1)
