"""What a search's findings can show to be wrong with a problem."""

import numpy as np

from simdm.errors import InputError
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.search.solutions import Solutions

_ROUNDED = 1e-3  # of a span: users type an ideal to a few digits


def nothing_feasible(problem: Problem) -> InputError:
    return InputError(
        f"{problem.title}: no feasible solution was found. Every evaluation gave NaN or "
        "infinity, or broke a constraint."
    )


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
