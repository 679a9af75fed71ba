"""Weights that learn from one gradient at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from simdm.arrays import Matrix, Vector, kernel

SHARED_SHAPE = (2, 9, 66)
"""The weights that `trails` sorters share through a prior: by memory, row and feature."""


@dataclass(eq=False)
class Weights:
    """AdaGrad (Duchi, Hazan and Singer, 2011): G += q^2, then w -= rate q / sqrt(10 + G).

    G also fades a little at every step, so that the weights never stop following a user.
    """

    values: Matrix
    squares: Matrix

    @classmethod
    def starting_at(cls, values: Matrix) -> "Weights":
        return cls(values.copy(), np.zeros_like(values))

    def descend(self, gradient: Matrix, rate: float) -> None:
        _compiled_descend()(self.values.ravel(), self.squares.ravel(), gradient.ravel(), rate)

    def widen(self, values: Matrix) -> None:
        """Add columns for new features."""
        self.values = np.concatenate([self.values, values], axis=-1)
        self.squares = np.concatenate([self.squares, np.zeros_like(values)], axis=-1)


@cache
def _compiled_descend() -> Callable[..., None]:
    """Every sorter imports this module, and most can do without Numba."""
    return kernel(_descend)


def _descend(values: Vector, squares: Vector, gradient: Vector, rate: float) -> None:
    for place, slope in enumerate(gradient):
        if slope != 0:
            squares[place] = 0.9999 * squares[place] + slope * slope
            values[place] -= rate * slope / np.sqrt(10 + squares[place])
