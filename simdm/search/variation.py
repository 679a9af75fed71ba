"""Offspring by simulated binary crossover and polynomial mutation (Deb and Agrawal, 1995)."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.problems.problem import Space

_QUANTILES = 1024
_MUTATION_ODDS = 2**20


class Variation:
    """Makes one child for each row of `mates`, from two of the solutions that the row names."""

    def __init__(self, space: Space, crossover_index: float, mutation_index: float) -> None:
        self._space = space
        self._spreads = _spread_quantiles(crossover_index)
        self._exponent = 1 / (mutation_index + 1)

    def __call__(self, parents: Matrix, mates: Indices, rng: np.random.Generator) -> Matrix:
        space, words = self._space, parents.shape[1] // 2 + 3
        # Raw bits, as one draw then decides all that happens to a variable.
        bits = rng.bit_generator.random_raw((len(mates), words)).view(np.uint32)
        children = _cross(parents, mates, bits, self._spreads)
        _mutate(children, bits, space.lower, space.upper, space.integer, self._exponent)
        return children


@cache
def _spread_quantiles(index: float) -> Vector:
    """How far a child lies from its first parent toward its second, at equally likely steps.

    Half of the variables are not crossed. The others land at (1 -+ beta) / 2, where SBX's spread
    beta has the quantile function below. A table saves a power and a branch per variable.
    """
    u = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    beta = np.where(u <= 0.5, 2 * u, 0.5 / (1 - u)) ** (1 / (index + 1))
    steps = np.concatenate([np.zeros(2 * _QUANTILES), (1 - beta) / 2, (1 + beta) / 2])
    return steps.round(9)  # The last digits of a power differ between processors.


@kernel
def _cross(parents: Matrix, mates: Indices, bits: NDArray[np.uint32], spreads: Vector) -> Matrix:
    (count, choices), width = mates.shape, parents.shape[1]
    children = np.empty((count, width))
    for i in range(count):
        first = (np.int64(bits[i, width]) * choices) >> 32
        second = first + 1 + ((np.int64(bits[i, width + 1]) * (choices - 1)) >> 32)
        a, b = mates[i, first], mates[i, second - choices if second >= choices else second]
        for j in range(width):
            step = spreads[bits[i, j] >> np.uint32(20)]
            children[i, j] = parents[a, j] + step * (parents[b, j] - parents[a, j])
    return children


@kernel
def _mutate(
    children: Matrix,
    bits: NDArray[np.uint32],
    lower: Vector,
    upper: Vector,
    integer: NDArray[np.bool_],
    exponent: float,
) -> None:
    """Mutate each variable with chance 1/n, and bring all back within their bounds."""
    count, width = children.shape
    threshold = _MUTATION_ODDS // max(width, 2)
    for i in range(count):
        j = _next_below(bits, i, 0, width, threshold)
        while j < width:
            # Given that it is below the threshold, the draw is still uniform.
            u = ((bits[i, j] & (_MUTATION_ODDS - 1)) + bits[i, width + 2] / 2**32) / threshold
            size = 1 - (2 * min(u, 1 - u)) ** exponent
            # Cut to 32 bits, as the last digits of a power differ between processors.
            step = np.rint(size * 2**32) / 2**32 * (upper[j] - lower[j])
            if integer[j]:  # A smaller step would be rounded away.
                step = max(step, 1.0)
            children[i, j] += step if u > 0.5 else -step
            j = _next_below(bits, i, j + 1, width, threshold)
    for j in range(width):
        if integer[j]:
            for i in range(count):
                children[i, j] = np.rint(children[i, j])
    for i in range(count):
        for j in range(width):
            children[i, j] = min(max(children[i, j], lower[j]), upper[j])


@kernel
def _next_below(bits: NDArray[np.uint32], row: int, start: int, end: int, threshold: int) -> int:
    """A loop of its own, which the compiler would otherwise widen with a power per variable."""
    while start < end and bits[row, np.uintp(start)] & (_MUTATION_ODDS - 1) >= threshold:
        start += 1
    return start
