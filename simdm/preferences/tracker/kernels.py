"""The filter's inner loops. The last axis runs over points, so that the loops vectorise."""

import math
from typing import Any

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel

Arrays = tuple[Any, ...]

UNCHANGED, JUMPED, DRIFTING = 0, 1, 2
# A cost of 0 would make every other solution infinitely worse.
LEAST_COST = 1e-4
# The chance of "cannot tell" where one option is plainly the best.
STRAY_TIE = 0.02


@kernel
def fill_costs(costs: Vector, row: Vector, columns: Matrix, p: float) -> None:
    """The L-norm of `row` times each column, for p = 1, 2, 4 or inf, which need no `pow`.

    Either may hold the weights, and the other the scaled objectives.
    """
    for i in range(len(costs)):
        costs[i] = 0.0
    for m in range(len(row)):
        factor, column = row[m], columns[m]
        if p == math.inf:
            for i in range(len(costs)):
                costs[i] = max(costs[i], factor * column[i])
        else:
            for i in range(len(costs)):
                term = factor * column[i]
                term = term * term if p >= 2.0 else term
                costs[i] += term * term if p == 4.0 else term
    for _ in range(2 if p == 4.0 else 1 if p == 2.0 else 0):
        for i in range(len(costs)):
            costs[i] = math.sqrt(costs[i])
    for i in range(len(costs)):
        costs[i] += LEAST_COST


@kernel
def cost_table(weights: Matrix, norms: Vector, columns: Matrix) -> Matrix:
    """U of each column of scaled objectives, under each row of weights with its own norm."""
    costs = np.empty((len(weights), columns.shape[1]))
    for i in range(len(weights)):
        fill_costs(costs[i], weights[i], columns, norms[i])
    return costs


@kernel
def likelihoods(weights: Matrix, p: float, options: Matrix, choice: int, noises: Matrix) -> Matrix:
    """The chance of an answer under each kind of noise and column of weights.

    A row of `noises` is (sharpness b, slip rate e), by rising b, each a power of 2. Option j is
    meant with a chance in proportion to U_j^-b, and a slip picks another at random. A choice of
    -1, "cannot tell", is as likely as it is that the best option would not be meant.
    """
    count, size = len(options), weights.shape[1]
    odds = np.empty((count, size))
    least = np.full(size, math.inf)
    for j in range(count):
        fill_costs(odds[j], np.maximum(options[j], 0.0), weights, p)
        for i in range(size):
            least[i] = min(least[i], odds[j, i])
    for j in range(count):
        for i in range(size):
            odds[j, i] = least[i] / odds[j, i]
    chances = np.zeros((len(noises), size))
    power = 1.0
    for n in range(len(noises)):
        chance, slip = chances[n], noises[n, 1]
        while power < noises[n, 0]:
            power *= 2.0
            for j in range(count):
                for i in range(size):
                    # The floor keeps clear of subnormal numbers, which are slow.
                    odds[j, i] = max(odds[j, i] * odds[j, i], 1e-100)
        for j in range(count):
            for i in range(size):
                chance[i] += odds[j, i]
        if choice < 0:
            for i in range(size):
                chance[i] = STRAY_TIE + 1.0 - 1.0 / chance[i]
        else:
            stray = slip / (count - 1)
            for i in range(size):
                chance[i] = stray + (1.0 - slip - stray) * odds[choice, i] / chance[i]
    return chances


@kernel
def student_density(points: Matrix, centre: Vector, root: Matrix, freedom: int) -> Vector:
    """Student's t density at each column, but for a factor that the dimension fixes.

    `root` is the lower Cholesky factor of the scale, and freedom + dimension must be even.
    """
    dimension, size = points.shape
    white = np.empty((dimension, size))
    base = np.ones(size)
    height = 1.0
    for m in range(dimension):
        row, middle, inverse = white[m], centre[m], 1.0 / root[m, m]
        height *= inverse
        for i in range(size):
            row[i] = points[m, i] - middle
        for k in range(m):
            slope = root[m, k]
            for i in range(size):
                row[i] -= slope * white[k, i]
        for i in range(size):
            row[i] *= inverse
            base[i] += row[i] * row[i] * (1.0 / freedom)
    density = np.full(size, height)
    for i in range(size):
        base[i] = 1.0 / base[i]
    for _ in range((freedom + dimension) // 2):
        for i in range(size):
            density[i] *= base[i]
    return density


@kernel
def weigh_histories(
    mass: Matrix, sample: Arrays, opening: Arrays, answers: Arrays, moves: Arrays, kind: Arrays
) -> Vector:
    """Add to `mass` (state, noise, point) every way in which the weights came to each point.

    They were there at the `start` of the window, with density `first`, or they arrived just before
    some answer: by a jump from the `prior`, or by a step from near the belief of that time. Either
    way they must explain every answer since. Returns the mass whose last jump came at each answer.
    """
    points, weights, volumes, prior = sample
    start, first = opening
    options, bounds, choices, surprises = answers
    stays, arrivals, centres, roots = moves
    p, noises, freedom = kind
    onsets = np.zeros(len(choices))
    size = len(volumes)
    since = np.empty((len(noises), size))
    for n in range(len(noises)):
        for i in range(size):
            since[n, i] = volumes[i]
    stayed = np.ones(3)
    for t in range(len(choices) - 1, -1, -1):
        chances = likelihoods(weights, p, options[bounds[t] : bounds[t + 1]], choices[t], noises)
        near = student_density(points, centres[t], roots[t], freedom)
        jumped = np.zeros(size)
        for n in range(len(noises)):
            jump = stayed[JUMPED] * arrivals[t, 0, n]
            step = stayed[DRIFTING] * arrivals[t, 1, n]
            fit, chance, surprise = since[n], chances[n], surprises[t]
            after_jump, after_step = mass[JUMPED, n], mass[DRIFTING, n]
            for i in range(size):
                fit[i] *= chance[i] * surprise
            for i in range(size):
                after_jump[i] += jump * prior[i] * fit[i]
                jumped[i] += jump * prior[i] * fit[i]
            for i in range(size):
                after_step[i] += step * near[i] * fit[i]
        total = 0.0
        for i in range(size):
            total += jumped[i]
        onsets[t] = total
        for state in range(3):
            stayed[state] *= stays[t, state]
    for state in range(3):
        for n in range(len(noises)):
            share = stayed[state] * start[state, n]
            for i in range(size):
                mass[state, n, i] += share * first[i] * since[n, i]
    return onsets


@kernel
def spaced_draws(mass: Vector, count: int) -> Indices:
    """Systematic sampling: the indices at `count` evenly spaced quantiles of a mass of 1."""
    draws = np.zeros(count, np.intp)
    index, passed = 0, mass[0]
    for k in range(count):
        while passed * count < k + 0.5 and index < len(mass) - 1:
            index += 1
            passed += mass[index]
        draws[k] = index
    return draws
