"""The WFG toolkit's biases (b), shifts (s) and reductions (r), on matrices of values in [0, 1]."""

import numpy as np

from simdm.arrays import Indices, Matrix, kernel


def b_flat(y: Matrix, level: float, start: float, end: float) -> Matrix:
    return np.interp(y, [0, start, end, 1], [0, level, level, 1])


def b_param(y: Matrix, control: Matrix) -> Matrix:
    return y ** np.interp(control, [0, 0.5, 1], [0.02, 1, 50])


def s_linear(y: Matrix, optimum: float) -> Matrix:
    return np.maximum((optimum - y) / optimum, (y - optimum) / (1 - optimum))


def s_decept(y: Matrix, optimum: float, aperture: float, lure: float) -> Matrix:
    corners = [0, optimum - aperture, optimum, optimum + aperture, 1]
    return np.interp(y, corners, [lure, 1, 0, 1, lure])


def means_after(y: Matrix) -> Matrix:
    """For each column but the last, the mean of those after it."""
    return means_before(y[:, ::-1])[:, ::-1]


def means_before(y: Matrix) -> Matrix:
    """For each column but the first, the mean of those before it."""
    return np.cumsum(y[:, :-1], axis=1) / np.arange(1, y.shape[1])


@kernel
def r_sum(y: Matrix, starts: Indices) -> Matrix:
    """The mean of each group of columns. A group runs from its start to the next one."""
    means = np.empty((len(y), len(starts)))
    for i in range(len(y)):
        for group, start in enumerate(starts):
            end = starts[group + 1] if group + 1 < len(starts) else y.shape[1]
            total = 0.0
            for j in range(start, end):
                total += y[i, j]
            means[i, group] = total / (end - start)
    return means


@kernel
def r_nonsep(y: Matrix, starts: Indices) -> Matrix:
    """Each group of columns as one value, in which every pair of them interacts."""
    reduced = np.empty((len(y), len(starts)))
    for i in range(len(y)):
        for group, start in enumerate(starts):
            end = starts[group + 1] if group + 1 < len(starts) else y.shape[1]
            total = 0.0
            for j in range(start, end):
                total += y[i, j]
                for other in range(start, j):
                    total += 2 * abs(y[i, j] - y[i, other])
            half = (end - start + 1) // 2
            reduced[i, group] = total / (half * (1 + 2 * (end - start - half)))
    return reduced


@kernel
def normalised(variables: Matrix) -> Matrix:
    """The first step: variable j, from 1, is divided by its upper bound 2j."""
    y = np.empty(variables.shape)
    for i in range(len(y)):
        for j in range(variables.shape[1]):
            y[i, j] = variables[i, j] / (2.0 * j + 2.0)
    return y


@kernel
def stretched(shape: Matrix, y: Matrix) -> Matrix:
    """The last step: objective m, from 1, is 2m times the shape, plus the distance."""
    objectives = np.empty(shape.shape)
    for i in range(len(y)):
        for m in range(shape.shape[1]):
            objectives[i, m] = y[i, -1] + (2.0 * m + 2.0) * shape[i, m]
    return objectives
