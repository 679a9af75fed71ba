"""What `trails` knows of each item at one moment, as the features of a linear model."""

import numpy as np

from simdm.arrays import Matrix, Vector, kernel
from simdm.suggestions.items import RANK, TIME
from simdm.suggestions.pheromone import LEVELS, ROW, STAMP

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

_RECORD = LEVELS + len(EVAPORATION)
_KEPT = np.power(1 - np.array(EVAPORATION), np.arange(2000)[:, None])
"""The share of each level that is left after so many ticks."""


@kernel
def item_features(table: Matrix, shares: Matrix, time: float) -> Matrix:
    """For each item its recency and, if there is a prior, its shares of the crowd's choices."""
    known = len(table)
    features = np.zeros((shares.shape[1], FIRST_TRAIL if len(shares) else RECENCY_FEATURES))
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
def edge_features(packed: Vector) -> Matrix:
    """For each edge its item's row, its kind of trail, and two features of each level tau:
    ln(1 + tau / 0.5), and tau / (1 + the sum of that trail).
    """
    edges = np.empty((len(packed) // _RECORD, EDGE_FEATURES + TRAIL_FEATURES))
    place = first = kind = 0
    while place < len(packed):
        size, now = int(packed[place]), packed[place + 1]
        place += 2
        for speed in range(len(EVAPORATION)):
            column, total = EDGE_FEATURES + 2 * speed, 1.0
            for edge in range(first, first + size):
                record = place + _RECORD * (edge - first)
                elapsed = now - packed[record + STAMP]
                kept = _KEPT[int(elapsed), speed] if elapsed < len(_KEPT) else 0.0
                level = packed[record + LEVELS + speed] * kept
                edges[edge, EDGE_ROW], edges[edge, EDGE_KIND] = packed[record + ROW], kind
                edges[edge, column] = np.log(1 + level / 0.5) if level > 1e-6 else 0.0
                edges[edge, column + 1] = level
                total += level
            for edge in range(first, first + size):
                edges[edge, column + 1] /= total
        place, first, kind = place + _RECORD * size, first + size, kind + 1
    return edges[:first]
