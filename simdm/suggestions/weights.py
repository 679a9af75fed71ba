"""Weights that learn from one gradient at a time."""

from dataclasses import dataclass

import numpy as np

from simdm.arrays import Matrix, kernel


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
        _descend(self.values, self.squares, gradient, rate)

    def widen(self, values: Matrix) -> None:
        """Add columns for new features."""
        self.values = np.hstack([self.values, values])
        self.squares = np.hstack([self.squares, np.zeros_like(values)])


@kernel
def _descend(values: Matrix, squares: Matrix, gradient: Matrix, rate: float) -> None:
    for row in range(gradient.shape[0]):
        for column in range(gradient.shape[1]):
            slope = gradient[row, column]
            if slope != 0:
                squares[row, column] = 0.9999 * squares[row, column] + slope * slope
                values[row, column] -= rate * slope / np.sqrt(10 + squares[row, column])
