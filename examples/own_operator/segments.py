"""A variation operator of one's own."""

from dataclasses import dataclass

import numpy as np


@dataclass
class TwoPointCrossover:
    """Takes a stretch of bits from the second parent, and flips a few."""

    rng: np.random.Generator
    flips: float = 2.0

    def vary(self, first, second):
        count, size = first["take"].shape
        start, end = np.sort(self.rng.integers(size + 1, size=(2, count, 1)), axis=0)
        inside = (start <= np.arange(size)) & (np.arange(size) < end)
        flipped = self.rng.random((count, size)) < self.flips / size
        return {"take": np.where(inside, second["take"], first["take"]) ^ flipped}
