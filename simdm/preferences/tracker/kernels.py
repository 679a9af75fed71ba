"""Costs, and the chance of each kind of answer. The last axis runs over points, to vectorise.

`weights` is (norms, objectives, points), and a likelihood is (norms, kinds of noise, points). A
row of `noises` is (sharpness, slip rate, aspiration noise, misfit).
"""

import math

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel

# A cost of 0 would make every other solution infinitely worse.
LEAST_COST = 1e-4
# The chance of "cannot tell" where one option is plainly the best.
STRAY_TIE = 0.02
# How far the solutions found may lie from an optimum on the true front.
COARSENESS = 0.025
# How far aspirations may lie beyond the optimum, and the chance of each.
OPTIMISM = np.array([[0.0, 0.7], [0.1, 0.15], [0.2, 0.15]])


@kernel
def fill_costs(costs: Vector, row: Vector, columns: Matrix, p: float) -> None:
    """The L-norm of `row` times each column, for p = 1, 2, 4 or inf, which need no `pow`.

    Either may hold the weights, and the other the scaled objectives.
    """
    for i in range(len(costs)):
        costs[i] = 0.0
    for m in range(len(row)):
        factor, column = max(row[m], 0.0), columns[m]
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
def choice_chances(
    weights: Matrix,
    norms: Vector,
    noises: Matrix,
    sharpness: Vector,
    order: Indices,
    options: Matrix,
    choice: int,
) -> Matrix:
    """Option j is meant with a chance in proportion to U_j^-b, and a slip picks another at random.

    Each noise's sharpness b is rounded to a power of 2, and `order` sorts them by it. A choice of
    -1, "cannot tell", is as likely as it is that the best option would not be meant.
    """
    count, size = len(options), weights.shape[2]
    chances = np.zeros((len(norms), len(noises), size))
    odds, least = np.empty((count, size)), np.empty(size)
    for k in range(len(norms)):
        for j in range(count):
            fill_costs(odds[j], options[j], weights[k], norms[k])
            for i in range(size):
                least[i] = min(least[i], odds[j, i]) if j else odds[j, i]
        for j in range(count):
            for i in range(size):
                odds[j, i] = least[i] / odds[j, i]
        power = 1.0
        for n in order:
            chance, slip = chances[k, n], noises[n, 1]
            while power * math.sqrt(2.0) < sharpness[n]:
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
def optima(weights: Matrix, norms: Vector, front: Matrix) -> Matrix:
    """Where each column of weights would have its optimum, shaped as `weights`.

    That is its favourite row of the front. For Chebyshev it is the point on the ray 1 / w with the
    same sum, which moves with the weights however coarse the front is.
    """
    size = weights.shape[2]
    found, costs, least = np.empty_like(weights), np.empty(size), np.empty(size)
    for k in range(len(norms)):
        rows = np.zeros(size, np.intp)
        for j in range(len(front)):
            fill_costs(costs, front[j], weights[k], norms[k])
            for i in range(size):
                better = j == 0 or costs[i] < least[i]
                rows[i] = j if better else rows[i]
                least[i] = costs[i] if better else least[i]
        for i in range(size):
            level = reach = 0.0
            for m in range(front.shape[1]):
                level, reach = level + front[rows[i], m], reach + 1.0 / weights[k, m, i]
            for m in range(front.shape[1]):
                on_ray = level / (reach * weights[k, m, i])
                found[k, m, i] = on_ray if norms[k] == math.inf else front[rows[i], m]
    return found


@kernel
def point_densities(optimum: Matrix, norms: Vector, noises: Matrix, point: Vector) -> Matrix:
    """Student's t of a reference point's distance from the diagonal through the optimum.

    Optimism moves a point along that diagonal, and so counts for nothing. The densities are
    relative to a noise of 0.1, which keeps them finite with many objectives.
    """
    _, objectives, size = optimum.shape
    freedom = 9 + objectives % 2
    densities = np.empty((len(norms), len(noises), size))
    for k in range(len(norms)):
        total, squares, base = np.zeros(size), np.zeros(size), np.empty(size)
        for m in range(objectives):
            for i in range(size):
                miss = point[m] - optimum[k, m, i]
                total[i] += miss
                squares[i] += miss * miss
        for n in range(len(noises)):
            spread = noises[n, 2] if norms[k] == math.inf else max(noises[n, 2], COARSENESS)
            density, width = densities[k, n], freedom * spread**2
            height = (0.1 / spread) ** (objectives - 1)
            for i in range(size):
                base[i] = width / (width + max(squares[i] - total[i] * total[i] / objectives, 0.0))
                density[i] = height
            for _ in range((freedom + objectives - 1) // 2):
                for i in range(size):
                    density[i] = max(density[i] * base[i], 1e-30)
    return densities


@kernel
def class_chances(optimum: Matrix, noises: Matrix, low: Vector, high: Vector) -> Matrix:
    """The chance that the optimum, less some optimism and plus noise, lies in a box."""
    norms, objectives, size = optimum.shape
    chances, inside = np.full((norms, len(noises), size), 1e-3 / 3.0**objectives), np.empty(size)
    for k in range(norms):
        for n in range(len(noises)):
            # z / sqrt(z^2 + width) is close to a normal distribution function, with heavier tails.
            width = noises[n, 2] ** 2
            for o in range(len(OPTIMISM)):
                for i in range(size):
                    inside[i] = OPTIMISM[o, 1]
                for m in range(objectives):
                    for i in range(size):
                        level = optimum[k, m, i] - OPTIMISM[o, 0]
                        a, b = low[m] - level, high[m] - level
                        inside[i] *= (
                            b / math.sqrt(b * b + width) - a / math.sqrt(a * a + width)
                        ) / 2
                for i in range(size):
                    chances[k, n, i] += max(inside[i], 0.0)
    return chances
