"""The kernels of `trails`: a linear model of the next choice, and the gradient of its log loss.

A logistic unit gives the chance that the current item is repeated, and a softmax shares the rest
among the other items. So a habit of repeating, or a log without repeats, leaves their order alone.

Weights have a common row, one correction for each gap, and a row for repeating. Their columns are
the features of recency, those of the crowd, and then those of each kind of trail.
"""

import numpy as np

from simdm.arrays import Matrix, Vector, kernel
from simdm.suggestions.items import OWN, RANK, TIME
from simdm.suggestions.pheromone import LEVELS, ROW, STAMP

GAP_CUTS = (3, 15, 60, 300, 1800, 14400)
"""Seconds since the last choice that part one gap from the next."""
EVAPORATION = (0.2, 0.01)
"""The fast trail and the slow one."""

COMMON, FIRST_GAP, REPEAT = 0, 1, len(GAP_CUTS) + 2
RECENCY_FEATURES, CROWD_ROWS, TRAIL_FEATURES = 8, 5, 4
FIRST_CROWD = RECENCY_FEATURES
FIRST_STRANGER = FIRST_CROWD + 2 * CROWD_ROWS
FIRST_TRAIL = FIRST_STRANGER + 2 * CROWD_ROWS + 1

AS_NEXT, AS_CURRENT = OWN, OWN + RECENCY_FEATURES
"""Each item corrects the weights of recency: for itself, and for all others while it is current."""

RECORD = LEVELS + len(EVAPORATION)
KEPT = np.power(1 - np.array(EVAPORATION), np.arange(2000)[:, None])
KEPT[-1] = 0
"""The share of each level that is left after so many ticks."""


@kernel
def item_features(table: Matrix, shares: Matrix, time: float) -> Matrix:
    """For each item its recency and, if there is a prior, its shares of the crowd's choices."""
    known = len(table)
    features = np.zeros((shares.shape[1], FIRST_TRAIL if len(shares) else FIRST_CROWD))
    for row in range(len(features)):
        rank = table[row, RANK] if row < known else float(known)
        age = max(time - table[row, TIME], 0.0) if row < known else 86400.0
        features[row, 0] = 1.0
        features[row, 1] = -np.log(max(rank, 1.0))
        if row < known and 1 <= rank <= 3:
            features[row, 1 + int(rank)] = 1.0
        features[row, 5] = 1 / (1 + age / 60)
        features[row, 6] = 1 / (1 + age / 3600)
        features[row, 7] = 2 - np.log(1 + age) / 3
        first = FIRST_CROWD if row < known else FIRST_STRANGER
        for order in range(len(shares)):
            features[row, first + 2 * order] = np.log(1 + shares[order, row] / 0.01)
            features[row, first + 2 * order + 1] = shares[order, row]
        if row >= known:
            features[row, FIRST_TRAIL - 1] = 1.0
    return features


@kernel
def edge_features(packed: Vector) -> Matrix:
    """For each edge its item's row, its kind of trail, and for each of its levels tau the pair
    ln(1 + tau / 0.5) and tau / (1 + the sum of that trail).
    """
    edges = np.empty((len(packed) // RECORD, 2 + TRAIL_FEATURES))
    place = first = kind = 0
    while place < len(packed):
        size, now = int(packed[place]), packed[place + 1]
        place += 2
        for speed in range(len(EVAPORATION)):
            total = 1.0
            for edge in range(size):
                record = place + RECORD * edge
                elapsed = min(int(now - packed[record + STAMP]), len(KEPT) - 1)
                level = packed[record + LEVELS + speed] * KEPT[elapsed, speed]
                edges[first + edge, 0] = packed[record + ROW]
                edges[first + edge, 1] = kind
                edges[first + edge, 2 + 2 * speed] = np.log(1 + level / 0.5)
                edges[first + edge, 3 + 2 * speed] = level
                total += level
            for edge in range(first, first + size):
                edges[edge, 3 + 2 * speed] /= total
        place, first, kind = place + RECORD * size, first + size, kind + 1
    return edges[:first]


@kernel
def weigh(
    items: Matrix, edges: Matrix, table: Matrix, weights: Matrix, gap: int, current: int
) -> Matrix:
    """The terms of each item's log odds: recency, the crowd, then each kind of trail."""
    combined = np.empty((2, weights.shape[1]))
    for column in range(weights.shape[1]):
        combined[0, column] = weights[COMMON, column] + weights[FIRST_GAP + gap, column]
        combined[1, column] = weights[REPEAT, column]
        if current >= 0 and column < RECENCY_FEATURES:
            combined[0, column] += table[current, AS_CURRENT + column]
    terms = np.zeros((len(items), 2 + (weights.shape[1] - FIRST_TRAIL) // TRAIL_FEATURES))
    for row in range(len(items)):
        unit = int(row == current)
        for column in range(RECENCY_FEATURES):
            own = table[row, AS_NEXT + column] if row < len(table) and not unit else 0.0
            terms[row, 0] += (combined[unit, column] + own) * items[row, column]
        for column in range(FIRST_CROWD, items.shape[1]):
            terms[row, 1] += combined[unit, column] * items[row, column]
    for edge in range(len(edges)):
        row, kind = int(edges[edge, 0]), int(edges[edge, 1])
        for feature in range(TRAIL_FEATURES):
            weight = combined[int(row == current), FIRST_TRAIL + TRAIL_FEATURES * kind + feature]
            terms[row, 2 + kind] += weight * edges[edge, 2 + feature]
    return terms


@kernel
def chances_of(terms: Matrix, current: int) -> Vector:
    """The probability that each item is chosen next."""
    chances = np.zeros(len(terms))
    highest, total, leaving = -np.inf, 0.0, 1.0
    for row in range(len(terms)):
        for term in range(terms.shape[1]):
            chances[row] += terms[row, term]
        if row != current:
            highest = max(highest, chances[row])
    if current >= 0:
        leaving = 1 / (1 + np.exp(min(chances[current], 20.0)))
    for row in range(len(terms)):
        chances[row] = np.exp(chances[row] - highest) if row != current else 0.0
        total += chances[row]
    for row in range(len(terms)):
        chances[row] = chances[row] * leaving / total if row != current else 1 - leaving
    return chances


@kernel
def loss_gradient(
    items: Matrix,
    edges: Matrix,
    table: Matrix,
    chances: Vector,
    columns: int,
    gap: int,
    current: int,
    chosen: int,
    item_rate: float,
) -> Matrix:
    """The gradient for the weights. Each item's corrections take their step in `table` at once.

    `chosen` is -1 for an item never met, which teaches only that the user did not repeat.
    """
    errors = np.zeros(len(chances))
    if chosen >= 0 and chosen != current:
        leaving = 1 - chances[current] if current >= 0 else 1.0
        for row in range(len(chances)):
            errors[row] = chances[row] / leaving - (row == chosen)
    if current >= 0:
        errors[current] = chances[current] - (chosen == current)

    gradient = np.zeros((REPEAT + 1, columns))
    for row in range(len(items)):
        unit = REPEAT if row == current else COMMON
        for column in range(items.shape[1]):
            gradient[unit, column] += errors[row] * items[row, column]
        if row < len(table) and row != current:
            for column in range(RECENCY_FEATURES):
                table[row, AS_NEXT + column] -= item_rate * errors[row] * items[row, column]
    for edge in range(len(edges)):
        row, first = int(edges[edge, 0]), FIRST_TRAIL + TRAIL_FEATURES * int(edges[edge, 1])
        unit = REPEAT if row == current else COMMON
        for feature in range(TRAIL_FEATURES):
            gradient[unit, first + feature] += errors[row] * edges[edge, 2 + feature]
    for column in range(columns):
        gradient[FIRST_GAP + gap, column] = gradient[COMMON, column]
        if current >= 0 and column < RECENCY_FEATURES:
            table[current, AS_CURRENT + column] -= item_rate * gradient[COMMON, column]
    return gradient
