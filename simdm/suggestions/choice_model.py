"""The model behind `trails`: the chance of each next choice, and the gradient of its log loss.

A logistic unit gives the chance that the current item is repeated, and a softmax shares the rest
among the other items. So a habit of repeating, or a log without repeats, leaves their order alone.

There are two such models. The short memory reads only the first kinds of trail, which hold the
latest taps. The long memory reads the rest, and each item corrects its weights of recency.
Weights are indexed by memory, row (common, a correction for each gap, repeating) and feature.
"""

import numpy as np

from simdm.arrays import Matrix, kernel
from simdm.suggestions.features import (
    BOUNDED_FEATURES,
    EDGE_FEATURES,
    EDGE_KIND,
    EDGE_ROW,
    FIRST_TRAIL,
    RECENCY_FEATURES,
    TRAIL_FEATURES,
)
from simdm.suggestions.items import OWN

GAP_CUTS = (3, 15, 60, 300, 1800, 14400)
"""Seconds since the last choice that part one gap from the next."""

SHORT, LONG = 0, 1
SHORT_KINDS = 2
COMMON, FIRST_GAP, REPEAT = 0, 1, len(GAP_CUTS) + 2
AS_NEXT, AS_CURRENT = OWN, OWN + BOUNDED_FEATURES
"""Where an item keeps its corrections: for itself, and for all others while it is current."""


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
    items: Matrix, edges: Matrix, errors: Matrix, columns: int, gap: int, current: int
) -> Matrix:
    gradient = np.zeros((2, REPEAT + 1, columns))
    for edge in range(len(edges)):
        row, kind = int(edges[edge, EDGE_ROW]), int(edges[edge, EDGE_KIND])
        memory, unit = int(kind >= SHORT_KINDS), REPEAT if row == current else COMMON
        for feature in range(TRAIL_FEATURES):
            slope = errors[memory, row] * edges[edge, EDGE_FEATURES + feature]
            gradient[memory, unit, FIRST_TRAIL + TRAIL_FEATURES * kind + feature] += slope
    for memory in (SHORT, LONG):
        for row in range(len(items)):
            unit = REPEAT if row == current else COMMON
            for column in range(items.shape[1]):
                gradient[memory, unit, column] += errors[memory, row] * items[row, column]
        for column in range(columns):
            gradient[memory, FIRST_GAP + gap, column] = gradient[memory, COMMON, column]
    return gradient


@kernel
def correct_items(table: Matrix, items: Matrix, errors: Matrix, current: int, rate: float) -> None:
    """One step of plain gradient descent on each item's own corrections."""
    for row in range(len(table)):
        if row != current and current >= 0:
            for column in range(BOUNDED_FEATURES):
                step = rate * errors[LONG, row] * items[row, column]
                table[row, AS_NEXT + column] -= step
                table[current, AS_CURRENT + column] -= step
