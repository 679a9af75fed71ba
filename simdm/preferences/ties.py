"""Picking the least of some numbers, so that rounding in the last digits does not decide."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 1e-6
"""Numbers that differ by less than this share are tied. It is ten times a float32's rounding."""


def first_least(values: NDArray[Any]) -> int:
    """The first index whose value ties with the least."""
    least = values.min()
    return int((values <= least + TOLERANCE * (np.abs(least) + 1e-3)).argmax())
