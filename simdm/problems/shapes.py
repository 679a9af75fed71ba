"""Compiled pieces that the DTLZ and WFG suites share."""

import math

import numpy as np

from simdm.arrays import Matrix, kernel

# Taylor's series of sin(pi x), highest power first. Up to x^21 it is exact to 1e-16 for |x| <= 1/2.
_SINE = tuple(
    (-1) ** k * math.pi ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(10, -1, -1)
)


@kernel
def _cos_pi(angle: float) -> float:
    x = 0.5 - abs(angle - 2.0 * np.rint(0.5 * angle))
    total = 0.0
    for coefficient in _SINE:
        total = total * (x * x) + coefficient
    return total * x


@kernel
def cos_pi(angles: Matrix) -> Matrix:
    """cos(pi x). Unlike the C library's, it is vectorised and rounds alike everywhere."""
    flat = angles.ravel()
    cosines = np.empty(len(flat))
    for i in range(len(flat)):
        cosines[i] = _cos_pi(flat[i])
    return cosines.reshape(angles.shape)


@kernel
def ripples(y: Matrix, minima: int, hill: float, optimum: float) -> Matrix:
    """WFG's s_multi. Its cos((4A + 2) pi (1 -+ away) / 2) is simplified for a whole number A."""
    flat = y.ravel()
    shifted = np.empty(len(flat))
    below, above, height = 1 / optimum, 1 / (1 - optimum), 1 / (hill + 2)
    for i in range(len(flat)):
        away = max((optimum - flat[i]) * below, (flat[i] - optimum) * above)
        shifted[i] = (1 - _cos_pi((2 * minima + 1) * away) + hill * away * away) * height
    return shifted.reshape(y.shape)


@kernel
def nested_products(onward: Matrix, last: Matrix) -> Matrix:
    """Column M - j is onward_1 ... onward_j last_(j+1), and the first is all of `onward`.

    With x and 1 - x this is a plane; with cosines and sines, a sphere.
    """
    count, positions = onward.shape
    shape = np.empty((count, positions + 1))
    for i in range(count):
        product = 1.0
        for j in range(positions):
            shape[i, positions - j] = product * last[i, j]
            product *= onward[i, j]
        shape[i, 0] = product
    return shape


def plane(positions: Matrix) -> Matrix:
    return nested_products(np.ascontiguousarray(positions), 1 - positions)


@kernel
def sphere(positions: Matrix) -> Matrix:
    """Positions are angles in quarter turns."""
    cosines, sines = np.empty(positions.shape), np.empty(positions.shape)
    for i in range(len(positions)):
        for j in range(positions.shape[1]):
            half = 0.5 * positions[i, j]
            cosines[i, j], sines[i, j] = _cos_pi(half), _cos_pi(0.5 - half)
    return nested_products(cosines, sines)
