"""The model behind `trails`: the chance of each next choice, and the gradient of its log loss.

A logistic unit gives the chance that the current item is repeated, and a softmax shares the rest
among the other items. So a habit of repeating, or a log without repeats, leaves their order alone.

There are two such models. The short memory reads only the first kinds of trail, which hold the
latest taps. The long memory reads the rest, and each item corrects its weights of recency.
Weights are indexed by memory, row (common, a correction for each gap, repeating) and feature.

Python calls `predict` and `learn` once each for a choice, as a call costs more than a small sum.
Numba's cache sees only this file, so all that they use is here, except the columns of the item
table, which the saved format fixes.
"""

import numpy as np

from simdm.arrays import Matrix, Vector, kernel
from simdm.suggestions.items import OWN, RANK, TIME

EVAPORATION = (0.2, 0.01)
"""The fast trail and the slow one."""

# Features come in this order: recency; the crowd's view of a known item, and of a stranger;
# whether it is a stranger; then each kind of trail.
RECENCY_FEATURES, CROWD_FEATURES, TRAIL_FEATURES = 9, 10, 4
BOUNDED_FEATURES = 7
"""The first features of recency lie between 0 and 1."""
FIRST_STRANGER = RECENCY_FEATURES + CROWD_FEATURES
FIRST_TRAIL = FIRST_STRANGER + CROWD_FEATURES + 1

EDGE_ROW, EDGE_KIND, EDGE_FEATURES = range(3)
"""The columns of `edge_features`."""

_KEPT = np.power(1 - np.array(EVAPORATION), np.arange(2000)[:, None])
"""The share of each level that is left after so many ticks."""

GAP_CUTS = (3, 15, 60, 300, 1800, 14400)
"""Seconds since the last choice that part one gap from the next."""

SHORT, LONG = 0, 1
SHORT_KINDS = 2
COMMON, FIRST_GAP, REPEAT = 0, 1, len(GAP_CUTS) + 2
AS_NEXT, AS_CURRENT = OWN, OWN + BOUNDED_FEATURES
"""Where an item keeps its corrections: for itself, and for all others while it is current."""


@kernel
def predict(
    trails: bytes,
    table: Matrix,
    shares: Matrix,
    weights: Matrix,
    time: float,
    gap: int,
    current: int,
    unsettled: float,
) -> tuple[Matrix, Matrix, Matrix]:
    """The features of the items, those of the edges, and the chances that they give."""
    items = item_features(table, shares, time)
    edges = edge_features(np.frombuffer(trails, np.float64))
    terms = log_odds(items, edges, table, weights, gap, current)
    return items, edges, chances_of(terms, current, unsettled)


@kernel
def learn(
    items: Matrix,
    edges: Matrix,
    chances: Matrix,
    table: Matrix,
    weights: Matrix,
    squares: Matrix,
    lesson: Matrix,
    gap: int,
    current: int,
    chosen: int,
    rate: float,
) -> None:
    """One step down the log loss of a choice. `lesson` gains the first columns of the gradient."""
    errors = errors_of(chances, current, chosen)
    gradient = loss_gradient(items, edges, errors, weights.shape[2], current)
    for memory in (SHORT, LONG):
        for row in (COMMON, FIRST_GAP + gap, REPEAT):
            slopes = gradient[memory, int(row == REPEAT)]
            descend(weights[memory, row], squares[memory, row], slopes, rate)
            for column in range(lesson.shape[2]):
                lesson[memory, row, column] += slopes[column]
    correct_items(table, items, errors, current, 0.5 * rate)


@kernel
def item_features(table: Matrix, shares: Matrix, time: float) -> Matrix:
    """For each item its recency and, if there is a prior, its shares of the crowd's choices."""
    known = len(table)
    features = np.zeros(
        (shares.shape[1], FIRST_TRAIL) if len(shares) else (known, RECENCY_FEATURES)
    )
    for row in range(len(features)):
        rank = table[row, RANK] if row < known else float(known)
        age = max(time - table[row, TIME], 0.0) if row < known else 86400.0
        features[row, 0] = 1.0
        if row < known and 1 <= rank <= 4:
            features[row, int(rank)] = 1.0
        features[row, 5] = 1 / (1 + age / 60)
        features[row, 6] = 1 / (1 + age / 3600)
        features[row, 7] = -np.log(max(rank, 1.0))
        features[row, 8] = 1 - np.log(1 + age) / 3
        first = RECENCY_FEATURES if row < known else FIRST_STRANGER
        for order in range(len(shares)):
            features[row, first + 2 * order] = np.log(1 + shares[order, row] / 0.01)
            features[row, first + 2 * order + 1] = shares[order, row]
        if row >= known:
            features[row, FIRST_TRAIL - 1] = 1.0
    return features


@kernel
def edge_features(trails: Vector) -> Matrix:
    """For each edge of `PheromoneGraph.packed` its item's row, its kind of trail, and two features
    of each level tau: ln(1 + tau / 0.5), and tau / (1 + the sum of that trail).
    """
    edges = np.empty((len(trails) // 4, EDGE_FEATURES + TRAIL_FEATURES))
    place = first = kind = 0
    while place < len(trails):
        size, now = int(trails[place]), trails[place + 1]
        place += 2
        for speed in range(len(EVAPORATION)):
            column, total = EDGE_FEATURES + 2 * speed, 1.0
            for edge in range(first, first + size):
                record = place + 4 * (edge - first)
                row, elapsed = trails[record], now - trails[record + 1]
                kept = _KEPT[int(elapsed), speed] if elapsed < len(_KEPT) else 0.0
                level = trails[record + 2 + speed] * kept
                edges[edge, EDGE_ROW], edges[edge, EDGE_KIND] = row, kind
                edges[edge, column] = np.log(1 + level / 0.5) if level > 1e-6 else 0.0
                edges[edge, column + 1] = level
                total += level
            for edge in range(first, first + size):
                edges[edge, column + 1] /= total
        place, first, kind = place + 4 * size, first + size, kind + 1
    return edges[:first]


@kernel
def log_odds(
    items: Matrix, edges: Matrix, table: Matrix, weights: Matrix, gap: int, current: int
) -> Matrix:
    """By memory and item, the terms of recency, of the crowd, and of each kind of trail."""
    columns = weights.shape[2]
    terms = np.zeros((2, len(items), 2 + (columns - FIRST_TRAIL) // TRAIL_FEATURES))
    combined = np.empty((2, 2, columns))  # By memory, then by whether the item is the current one.
    for memory in (SHORT, LONG):
        for column in range(columns):
            weight = weights[memory, COMMON, column] + weights[memory, FIRST_GAP + gap, column]
            if memory == LONG and current >= 0 and column < BOUNDED_FEATURES:
                weight += table[current, AS_CURRENT + column]
            combined[memory, 0, column] = weight
            combined[memory, 1, column] = weights[memory, REPEAT, column]
        for row in range(len(items)):
            unit, recency, crowd = int(row == current), 0.0, 0.0
            for column in range(RECENCY_FEATURES):
                recency += combined[memory, unit, column] * items[row, column]
            if memory == LONG and row < len(table) and row != current:
                for column in range(BOUNDED_FEATURES):
                    recency += table[row, AS_NEXT + column] * items[row, column]
            for column in range(RECENCY_FEATURES, items.shape[1]):
                crowd += combined[memory, unit, column] * items[row, column]
            terms[memory, row, 0], terms[memory, row, 1] = recency, crowd
    for edge in range(len(edges)):
        row, kind = int(edges[edge, EDGE_ROW]), int(edges[edge, EDGE_KIND])
        memory, unit, term = int(kind >= SHORT_KINDS), int(row == current), 0.0
        for feature in range(TRAIL_FEATURES):
            weight = combined[memory, unit, FIRST_TRAIL + TRAIL_FEATURES * kind + feature]
            term += weight * edges[edge, EDGE_FEATURES + feature]
        terms[memory, row, 2 + kind] = term
    return terms


@kernel
def chances_of(terms: Matrix, current: int, unsettled: float) -> Matrix:
    """The probability of each item: by the short memory, by the long, and by their mixture."""
    size = terms.shape[1]
    chances = np.zeros((3, size))
    for memory in (SHORT, LONG):
        odds, highest, total = chances[memory], -np.inf, 0.0
        for row in range(size):
            for term in range(terms.shape[2]):
                odds[row] += terms[memory, row, term]
            if row != current:
                highest = max(highest, odds[row])
        leaving = 1 / (1 + np.exp(min(odds[current], 20.0))) if current >= 0 else 1.0
        for row in range(size):
            odds[row] = np.exp(odds[row] - highest) if row != current else 0.0
            total += odds[row]
        for row in range(size):
            odds[row] = odds[row] * leaving / total if row != current else 1 - leaving
            chances[2, row] += odds[row] * (unsettled if memory == SHORT else 1 - unsettled)
    return chances


@kernel
def errors_of(chances: Matrix, current: int, chosen: int) -> Matrix:
    """The slope of the log loss in each item's log odds, by memory.

    `chosen` is -1 for an item never met, which teaches only that the user did not repeat.
    """
    errors = np.zeros((2, chances.shape[1]))
    for memory in (SHORT, LONG):
        repeating = chances[memory, current] if current >= 0 else 0.0
        if chosen >= 0 and chosen != current:
            for row in range(chances.shape[1]):
                errors[memory, row] = chances[memory, row] / (1 - repeating) - (row == chosen)
        if current >= 0:
            errors[memory, current] = repeating - (chosen == current)
    return errors


@kernel
def loss_gradient(
    items: Matrix, edges: Matrix, errors: Matrix, columns: int, current: int
) -> Matrix:
    """By memory, then by whether the item is the current one, then by feature."""
    gradient = np.zeros((2, 2, columns))
    for edge in range(len(edges)):
        row, kind = int(edges[edge, EDGE_ROW]), int(edges[edge, EDGE_KIND])
        memory, unit = int(kind >= SHORT_KINDS), int(row == current)
        for feature in range(TRAIL_FEATURES):
            slope = errors[memory, row] * edges[edge, EDGE_FEATURES + feature]
            gradient[memory, unit, FIRST_TRAIL + TRAIL_FEATURES * kind + feature] += slope
    for memory in (SHORT, LONG):
        for row in range(len(items)):
            unit = int(row == current)
            for column in range(items.shape[1]):
                gradient[memory, unit, column] += errors[memory, row] * items[row, column]
    return gradient


@kernel
def descend(weights: Vector, squares: Vector, slopes: Vector, rate: float) -> None:
    """AdaGrad (Duchi, Hazan and Singer, 2011): G += q^2, then w -= rate q / sqrt(10 + G).

    G also fades a little at every step, so that the weights never stop following a user.
    """
    for place, slope in enumerate(slopes):
        if slope != 0:
            squares[place] = 0.9999 * squares[place] + slope * slope
            weights[place] -= rate * slope / np.sqrt(10 + squares[place])


@kernel
def correct_items(table: Matrix, items: Matrix, errors: Matrix, current: int, rate: float) -> None:
    """One step of plain gradient descent on each item's own corrections."""
    for row in range(len(table)):
        if row != current and current >= 0:
            for column in range(BOUNDED_FEATURES):
                step = rate * errors[LONG, row] * items[row, column]
                table[row, AS_NEXT + column] -= step
                table[current, AS_CURRENT + column] -= step
