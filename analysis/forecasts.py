"""How well a learner predicted choices."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from simdm.arrays import Matrix

CLIP = 0.001  # so that one certain miss does not make the log loss infinite


def marks(choices: Iterable[int | None], forecasts: Iterable[Any]) -> Matrix:
    """(hit, log loss) for each choice but "cannot tell". Tied favourites share a hit."""
    rows = []
    for choice, chances in zip(choices, forecasts, strict=True):
        if choice is not None:
            favourites = np.asarray(chances) >= max(chances) - 1e-12
            chance = min(max(chances[choice], CLIP), 1 - CLIP)
            rows.append((favourites[choice] / favourites.sum(), -math.log(chance)))
    return np.array(rows).reshape(-1, 2)
