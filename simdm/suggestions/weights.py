"""Weights that learn from one gradient at a time."""

from dataclasses import dataclass

import numpy as np

from simdm.arrays import Matrix

SHARED_SHAPE = (2, 9, 66)
"""The weights that `trails` sorters share through a prior: by memory, row and feature."""


@dataclass(eq=False)
class Weights:
    """Weights, and the sums of their squared slopes that AdaGrad keeps."""

    values: Matrix
    squares: Matrix

    @classmethod
    def starting_at(cls, values: Matrix) -> "Weights":
        return cls(values.copy(), np.zeros_like(values))

    def descend(self, gradient: Matrix, rate: float) -> None:
        # Every sorter imports this module, and most can do without Numba.
        from simdm.suggestions.choice_model import descend

        descend(self.values.ravel(), self.squares.ravel(), gradient.ravel(), rate)

    def widen(self, values: Matrix) -> None:
        """Add columns for new features."""
        self.values = np.concatenate([self.values, values], axis=-1)
        self.squares = np.concatenate([self.squares, np.zeros_like(values)], axis=-1)
