"""Offspring for real and integer variables.

Simulated binary crossover and polynomial mutation are Deb and Agrawal's (1995). A differential
step (Storn and Price, 1997) moves all variables together, and so follows a slanting valley. A
reset draws a variable anew, and so reaches another piece of a broken or biased front.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices, Mask, Matrix, Vector, kernel

_QUANTILES = 1024
_MUTATION_ODDS = 2**20
_OVERSHOOT = 0.1  # of the range, so that some resets land on a bound, where fronts often end
_SPARE_DRAWS = 4  # for each child, after one for each variable


class Mix(NamedTuple):
    """The defaults are the published operators alone."""

    crossover_index: float = 20.0
    mutation_index: float = 20.0
    differential: float = 0.0
    """The share of children that come from a differential step, and not from crossover."""
    resets: float = 0.0
    """The share of mutations that are resets."""


class Numbers:
    def __init__(self, lower: Vector, upper: Vector, integer: Mask, mix: Mix) -> None:
        self._bounds, self._mix = (lower, upper, integer), mix
        self._spreads = _spread_quantiles(mix.crossover_index)

    def __call__(
        self, parents: Matrix, matings: Indices, mutation: float, rng: np.random.Generator
    ) -> Matrix:
        mix, words = self._mix, (parents.shape[1] + _SPARE_DRAWS + 1) // 2
        # Raw bits, as one draw then decides all that happens to a variable.
        bits = rng.bit_generator.random_raw((len(matings), words)).view(np.uint32)
        children = _cross(parents, matings, bits, self._spreads, mix.differential)
        exponent = 1 / (mix.mutation_index + 1)
        _mutate(children, bits, *self._bounds, mutation, exponent, mix.differential, mix.resets)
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
def _cross(
    parents: Matrix,
    matings: Indices,
    bits: NDArray[np.uint32],
    spreads: Vector,
    differential: float,
) -> Matrix:
    count, width = len(matings), parents.shape[1]
    children = np.empty((count, width))
    for i in range(count):
        a, b, c = matings[i, 0], matings[i, 1], matings[i, 2]
        if bits[i, width] / 2**32 < differential:
            step = bits[i, width + 1] / 2**32
            for j in range(width):
                children[i, j] = parents[a, j] + step * (parents[b, j] - parents[c, j])
        else:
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
    integer: Mask,
    mutation: float,
    exponent: float,
    differential: float,
    resets: float,
) -> None:
    """Mutate each variable with chance `mutation` / n, and bring all back within their bounds."""
    count, width = children.shape
    for i in range(count):
        # A differential step is there to refine, and a mutation would mostly undo that.
        rate = mutation / 4 if bits[i, width] / 2**32 < differential else mutation
        threshold = int(rate * _MUTATION_ODDS / max(width, 2))
        j = _next_below(bits, i, 0, width, threshold)
        while j < width:
            # Given that it is below the threshold, the draw is still uniform.
            u = ((bits[i, j] & (_MUTATION_ODDS - 1)) + bits[i, width + 2] / 2**32) / threshold
            if bits[i, width + 3] / 2**32 < resets:
                place = (1 + 2 * _OVERSHOOT) * u - _OVERSHOOT
                children[i, j] = lower[j] + place * (upper[j] - lower[j])
            else:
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
