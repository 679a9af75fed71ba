"""A front for a problem that comes without one, from a separate long search."""

from dataclasses import replace

import numpy as np

from simdm.arrays import Matrix
from simdm.errors import InputError
from simdm.parts import Choice
from simdm.preferences.scale import Scale
from simdm.problems.front import Front
from simdm.problems.problem import Problem
from simdm.search.coevolution import Coevolution
from simdm.search.protocol import Search

_POPULATION = 128


def front_of(problem: Problem, planned: Choice[Search]) -> Front:
    """The known front, or one estimated with as many evaluations as the planned search has.

    The seed is fixed, so that all runs of a problem share one yardstick.
    """
    if problem.front is not None:
        return replace(problem.front, scale=problem.space.scale or problem.front.scale)
    space = problem.space
    evaluations = planned.table.get("generations", 0) * planned.table.get("population", 1)
    search = Coevolution(space, np.random.default_rng(0), population=_POPULATION, primary=1)
    for _ in range(max(evaluations // _POPULATION, 50)):
        variables = search.ask()
        search.tell(variables, *problem.measure(variables))
    if not (found := search.offer()):
        raise nothing_feasible(problem)

    def surface(unit: Matrix) -> Matrix:
        objectives, violations = problem.measure(space.from_unit(unit))
        sound = np.isfinite(objectives).all(axis=1) & (violations <= 0)
        # Failed solutions get a finite stand-in, as users' value functions may not expect NaN.
        return np.where(sound[:, None], objectives, scale.nadir + 1e6 * scale.span)

    scale = space.scale or Scale.spanning(found.objectives, space.signs)
    width = np.maximum(space.upper - space.lower + space.integer, 1e-300)
    starts = (found.variables - space.lower + space.integer / 2) / width
    return Front(scale, found.objectives, surface, len(width), starts, estimated=True)


def nothing_feasible(problem: Problem) -> InputError:
    return InputError(
        f"{problem.title}: no feasible solution was found. Every evaluation gave NaN or "
        "infinity, or broke a constraint."
    )
