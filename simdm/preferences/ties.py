"""Picking among numbers, so that rounding in the last digits does not decide."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices, Vector, kernel

TOLERANCE = 1e-6
"""Numbers that differ by less than this share are tied. It is ten times a float32's rounding."""


def first_least(values: NDArray[Any]) -> int:
    """The first index whose value ties with the least."""
    least = values.min()
    return int((values <= least + TOLERANCE * (np.abs(least) + 1e-3)).argmax())


@kernel
def spaced_draws(mass: Vector, count: int) -> Indices:
    """Systematic sampling: the indices at `count` evenly spaced quantiles of a mass.

    They are a little off centre, or one could fall just where a round prior share ends.
    """
    draws, step = np.zeros(count, np.intp), mass.sum() / count
    index, passed = 0, mass[0]
    for k in range(count):
        while passed < (k + 0.5 + 2**-0.5 / 100) * step and index < len(mass) - 1:
            index += 1
            passed += mass[index]
        draws[k] = index
    return draws
