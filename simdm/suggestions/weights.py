"""Weights that learn from one gradient at a time."""

from dataclasses import dataclass

import numpy as np

from simdm.arrays import Matrix


@dataclass
class Weights:
    values: Matrix
    squares: Matrix

    @classmethod
    def like(cls, gradient: Matrix) -> "Weights":
        return cls(np.zeros_like(gradient), np.full_like(gradient, 10.0))

    def descend(self, gradient: Matrix) -> None:
        self.squares += gradient**2
        self.values -= 0.1 * gradient / np.sqrt(self.squares)
