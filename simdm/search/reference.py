"""A front for a problem that comes without one, from a separate long search."""

from dataclasses import replace

import numpy as np

from simdm.arrays import Matrix
from simdm.errors import InputError
from simdm.problems.front import Front
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.search.coevolution import Coevolution
from simdm.search.solutions import Solutions

_POPULATION = 128
_REMEMBERED = 8

_searched: dict[tuple[object, ...], Solutions] = {}


def front_of(problem: Problem, evaluations: int) -> Front | None:
    """The known front, or one estimated with about this many evaluations.

    With none to spend it is only a scale, if even that is known.
    """
    space = problem.space
    if problem.front is not None:
        return replace(problem.front, scale=space.scale or problem.front.scale)
    if not evaluations:
        return None if space.scale is None else Front(space.scale, origin="seen")
    found = _search(problem, max(evaluations // _POPULATION, 1))

    def surface(unit: Matrix) -> Matrix:
        variables = space.from_unit(unit)
        tried = Solutions.measured(variables, *problem.measure(variables))
        # Failed solutions get a finite stand-in, as users' value functions may not expect NaN.
        stand_in = scale.nadir + 1e6 * scale.span
        return np.where(tried.violations[:, None] <= 0, tried.objectives, stand_in)

    scale = space.scale or Scale.spanning(found.objectives, space.signs)
    width = np.maximum(space.upper - space.lower + space.integer, 1e-300)
    starts = (found.variables - space.lower + space.integer / 2) / width
    return Front(scale, found.objectives, surface, len(width), starts, origin="searched")


def _search(problem: Problem, generations: int) -> Solutions:
    """The seed is fixed, so that all runs of a problem share one yardstick, found once.

    A problem is taken for one already searched if it gives the same for the whole first generation
    and for all that was found then.
    """
    space = problem.space
    # Wide mutations reach the far pieces of a broken front.
    search = Coevolution(
        space, np.random.default_rng(0), population=_POPULATION, primary=1, mutation_index=3
    )
    first = search.ask()
    measured = problem.measure(first)
    scale = (space.scale.ideal, space.scale.nadir) if space.scale else ()
    marks = (array.tobytes() for array in (first, *measured, space.signs, *scale))
    key = (problem.title, generations, *marks)
    if (found := _searched.get(key)) is not None:
        objectives, violations = problem.measure(found.variables)
        if np.array_equal(objectives, found.objectives) and not violations.any():
            return found
    search.tell(first, *measured)
    for _ in range(generations - 1):
        variables = search.ask()
        search.tell(variables, *problem.measure(variables))
    if not (found := search.offer()):
        raise nothing_feasible(problem)
    if len(_searched) >= _REMEMBERED:
        _searched.clear()
    _searched[key] = found
    return found


def nothing_feasible(problem: Problem) -> InputError:
    return InputError(
        f"{problem.title}: no feasible solution was found. Every evaluation gave NaN or "
        "infinity, or broke a constraint."
    )
