"""Limits on a search, and what its findings can show to be wrong with a problem."""

import numpy as np

from simdm.arrays import Matrix
from simdm.configuration.settings import SettingError
from simdm.errors import InputError
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.problems.space import Space
from simdm.search.solutions import Solutions

MAX_CELLS = 5_000_000

_PROBES = 32
_ROUNDED = 1e-3  # of a span: users type an ideal to a few digits


def check_cells(population: int, space: Space) -> None:
    if (cells := population * len(space.lower)) > MAX_CELLS:
        cause = f"population x variables is {cells:,}, past the limit of {MAX_CELLS:,}."
        raise SettingError.at("population", cause)


def nothing_feasible(problem: Problem) -> InputError:
    return InputError(
        f"{problem.title}: no feasible solution was found. Every evaluation gave NaN or "
        "infinity, or broke a constraint."
    )


def probes_of(problem: Problem) -> Matrix:
    """A few random solutions, always the same."""
    space = problem.space
    probes = space.from_unit(np.random.default_rng(0).random((_PROBES, len(space.lower))))
    return space.repair(probes) if space.repair else probes


def is_noisy(problem: Problem) -> bool:
    """Whether the same solutions get other objectives the second time, beyond rounding."""
    probes = probes_of(problem)
    first, second = (problem.measure(probes)[0] for _ in range(2))
    return not np.allclose(first, second, rtol=1e-6, atol=0, equal_nan=True)


def ideal_beaten(problem: Problem, found: Solutions, scale: Scale) -> str | None:
    """Why the ideal that the user gave cannot be right, if a feasible solution is better."""
    if (ideal := problem.space.ideal) is None:
        return None
    objectives = found.objectives[found.violations <= 0]
    beyond = (ideal - objectives) * problem.space.signs / np.abs(scale.span)
    if beyond.max(initial=0) <= _ROUNDED:
        return None
    row, column = np.unravel_index(beyond.argmax(), beyond.shape)
    return (
        f"problem.ideal: a feasible solution has {problem.objective_names()[column]} = "
        f"{objectives[row, column]:.6g}, which is better than the ideal, {ideal[column]:.6g}. "
        "Correct the ideal, or leave it out."
    )


def check_ideal(problem: Problem, found: Solutions, scale: Scale) -> None:
    if cause := ideal_beaten(problem, found, scale):
        raise InputError(cause)
