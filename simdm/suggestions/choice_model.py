"""The model behind `trails`: the chance of each next choice, and the gradient of its log loss.

A softmax turns each item's log odds into its chance. There are two such models. The short memory is
linear in recency and the first kinds of trail, which hold the latest taps. The long memory reads
the other trails, lets each item correct its weights of recency, and for the latest items adds a
hidden layer of rectified units over all features.

Python makes few calls for a choice, as a call costs more than a small sum. Numba's cache sees only
this file: the constants from others are fixed by the saved format.
"""

from typing import Any

import numpy as np

from simdm.arrays import Indices, Vector, kernel
from simdm.suggestions import weights as layout
from simdm.suggestions.items import OWN, RANK, TIME
from simdm.suggestions.trail_table import EDGE, FAST, HEADER, ITEM, SIZE, VISITED
from simdm.suggestions.weights import (
    COMMON,
    FIRST_GAP,
    FIRST_HIDDEN,
    FIRST_SITUATION,
    FIRST_TRAIL,
    HIDDEN,
    LONG_RECENCY,
    NESTING,
    NEW_ITEM,
    OUTPUT,
    REPEATING,
    SHORT_RECENCY,
    TRAIL_WIDTH,
    Floats,
)

EVAPORATION = (0.2, 0.01)
"""The fast trail and the slow one."""
SHORTLIST = 200
"""An item further back than this, to which no trail leads, has a chance of 0."""
REFINED = 32
"""The hidden layer reads only this many of the latest items, which get nearly all the taps."""
NEGLIGIBLE = 1e-4
"""An item with a smaller error is left out of the gradient."""

SHORT, LONG, MIXED = range(3)
OTHER, CURRENT, NEW = range(3)
"""The roles of an item. A new one is offered by the prior."""

SHORT_KINDS, RECENCY_WIDTH, GAPS = len(layout.SHORT_TRAILS), len(layout.RECENCY), len(layout.GAPS)
FIRST_LONG_TRAIL = FIRST_TRAIL + TRAIL_WIDTH * SHORT_KINDS
CORRECTED = 7
"""The first features of recency lie between 0 and 1, and each item corrects their weights."""
AS_NEXT, AS_CURRENT, NUMBER = OWN, OWN + CORRECTED, OWN + 2 * CORRECTED
"""Columns of the item table: an item's corrections for itself, those for all others while it is
current, and its number in the trails."""

ROW, ROLE, PLACE, FEATURES = range(4)
"""An item: its row in the item table, its role, its place in the hidden layer or -1, recency."""
TARGET, WEIGHTS = range(2)
"""An edge: the index of its item, the first row of its weights, and from `FEATURES` its own."""

_unsigned: Any = np.uintp
"""An index of this type spares a kernel the check for a negative one."""

Situation = tuple[int, bool, bool]
"""The gap since the last choice, whether the context has changed, and whether it was a repeat."""


@kernel
def predict(
    table: Floats,
    own: bytes,
    crowd: bytes,
    crowd_numbers: Vector,
    trail_rows: Indices,
    weights: Floats,
    time: float,
    ticks: int,
    current: int,
    unsettled: float,
    *situation: *Situation,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The features of the items and edges, the hidden layer, and by memory each row's chance.

    `own` and `crowd` are packed trails. `crowd_numbers` are the prior's numbers for the user's
    items and then for the new ones, and are empty without a prior.
    """
    size = max(len(table), len(crowd_numbers))
    edges = np.empty(((len(own) + len(crowd)) // (8 * EDGE), FEATURES + TRAIL_WIDTH), np.float32)
    count, kinds = _read_trails(own, table[:, NUMBER].copy(), trail_rows, ticks, edges)
    if len(crowd):
        count += _read_trails(crowd, crowd_numbers, trail_rows[kinds:], -1, edges[count:])[0]
    edges = edges[:count]
    items = _shortlist(table, edges, size, time, current)
    odds, hidden = log_odds(items, edges, table, weights, current, situation)
    return items, edges, hidden, _chances(odds, items, size, weights[NESTING], unsettled)


@kernel
def _read_trails(
    packed: bytes, numbers: Vector, trail_rows: Indices, ticks: int, edges: Floats
) -> tuple[int, int]:
    """Fill `edges`, each with the row of its item as its target. Count the edges and the trails.

    A level tau on a trail whose sum is T gives ln(1 + tau / 0.5), and the share tau / (1 + T). All
    users' trails, which have `ticks` of -1, grow with the crowd, so they give ln(1 + share / 0.01).
    """
    trails, slots = np.frombuffer(packed, np.float64), _hashed(numbers)
    start = count = kind = 0
    while start < len(trails):
        first, end = start + HEADER, start + HEADER + EDGE * int(trails[start + SIZE])
        elapsed = ticks - trails[start + VISITED] if ticks >= 0 and kind < SHORT_KINDS else 0.0
        before = count
        for speed in range(2):
            kept, total, count = (
                (1 - EVAPORATION[speed]) ** elapsed if elapsed else 1.0,
                0.0,
                before,
            )
            for edge in range(first, end, EDGE):
                total += kept * trails[edge + FAST + speed]
            scale = 1 / (0.5 if ticks >= 0 else 0.01 * (1 + total))
            for edge in range(first, end, EDGE):
                row = slots[_slot(slots, numbers, trails[edge + ITEM])]
                if row >= 0:
                    level, feature = kept * trails[edge + FAST + speed], FEATURES + 2 * speed
                    edges[count, TARGET], edges[count, WEIGHTS] = row, trail_rows[kind]
                    edges[count, feature] = (
                        np.log(np.float32(1 + level * scale)) if level > 1e-4 else 0.0
                    )
                    edges[count, feature + 1] = level / (1 + total) if level > 1e-4 else 0.0
                    count += 1
        start, kind = end, kind + 1
    return count, kind


@kernel
def _hashed(numbers: Vector) -> Indices:
    """A hash table with linear probing, which holds the row of each number from 0."""
    size = 8
    while size < 2 * len(numbers):
        size *= 2
    slots = np.empty(size, np.intp)
    for slot in range(size):
        slots[slot] = -1
    for row in range(len(numbers)):
        if numbers[row] >= 0:
            slots[_slot(slots, numbers, numbers[row])] = row
    return slots


@kernel
def _slot(slots: Indices, numbers: Vector, number: float) -> int:
    slot = (int(number) * 31) & (len(slots) - 1)
    while slots[slot] >= 0 and numbers[slots[slot]] != number:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _shortlist(table: Floats, edges: Floats, size: int, time: float, current: int) -> Floats:
    """The items that are recent, new or on a trail. The edges' targets become their indices."""
    known, count, index = len(table), 0, np.zeros(size, np.intp)
    for edge in range(len(edges)):
        index[int(edges[edge, TARGET])] = 1
    for row in range(size):
        listed = index[row] or row >= known or table[row, RANK] < SHORTLIST
        index[row] = count if listed else -1
        count += index[row] >= 0
    for edge in range(len(edges)):
        edges[edge, TARGET] = index[int(edges[edge, TARGET])]
    items = np.zeros((count, FEATURES + RECENCY_WIDTH), np.float32)
    for row in range(size):
        item = index[row]
        if item < 0:
            continue
        rank = table[row, RANK] if row < known else float(known)
        age = max(time - table[row, TIME], 0.0) if row < known else 86400.0
        items[item, ROW] = row
        items[item, ROLE] = CURRENT if row == current else OTHER if row < known else NEW
        items[item, PLACE] = rank if row < known and rank < REFINED else -1
        items[item, FEATURES] = 1.0
        if row < known and 1 <= rank <= 4:
            items[item, FEATURES + int(rank)] = 1.0
        items[item, FEATURES + 5] = 1 / (1 + age / 60)
        items[item, FEATURES + 6] = 1 / (1 + age / 3600)
        items[item, FEATURES + 7] = -np.log(max(rank, 1.0))
        items[item, FEATURES + 8] = 1 - np.log(1 + age) / 3
    return items


@kernel
def _holds(role: int, situation: Situation, feature: int) -> bool:
    """Whether one of the `SITUATIONS` holds for the items in a role."""
    gap, context_changed, repeated = situation
    if feature < 2:
        return role == (CURRENT, NEW)[feature]
    return (
        gap == feature - 2
        if feature < 2 + GAPS
        else (context_changed, repeated)[feature - 2 - GAPS]
    )


@kernel
def linear_weights(weights: Floats, gap: int) -> Floats:
    """By role and feature."""
    linear = np.empty((NEW + 1, len(weights)), np.float32)
    for feature in range(len(weights)):
        linear[OTHER, feature] = weights[feature, COMMON] + weights[feature, FIRST_GAP + gap]
        linear[CURRENT, feature] = weights[feature, COMMON] + weights[feature, REPEATING]
        linear[NEW, feature] = linear[OTHER, feature] + weights[feature, NEW_ITEM]
    return linear


@kernel
def log_odds(
    items: Floats, edges: Floats, table: Floats, weights: Floats, current: int, situation: Situation
) -> tuple[Floats, Floats]:
    """By memory and item; and the output of each hidden unit, by the place of its item."""
    linear, odds = linear_weights(weights, situation[0]), np.zeros((MIXED, len(items)))
    hidden = np.zeros((REFINED, HIDDEN), np.float32)
    biases = np.zeros((NEW + 1, HIDDEN + 1), np.float32)  # The last is that of the linear unit.
    for role in range(NEW + 1):
        for feature in range(FIRST_SITUATION, FIRST_TRAIL):
            if _holds(role, situation, feature - FIRST_SITUATION):
                biases[role, HIDDEN] += linear[role, feature]
                for unit in range(HIDDEN):
                    biases[role, unit] += weights[feature, FIRST_HIDDEN + unit]
        if role != CURRENT and current >= 0:
            for feature in range(CORRECTED):
                linear[role, LONG_RECENCY + feature] += table[current, AS_CURRENT + feature]
    for edge in range(len(edges)):
        item, first = _unsigned(edges[edge, TARGET]), int(edges[edge, WEIGHTS])
        role, term = _unsigned(items[item, ROLE]), 0.0
        for feature in range(TRAIL_WIDTH):
            term += linear[role, _unsigned(first + feature)] * edges[edge, FEATURES + feature]
        odds[int(first >= FIRST_LONG_TRAIL), item] += term
        if items[item, PLACE] >= 0:
            place = _unsigned(items[item, PLACE])
            for feature in range(TRAIL_WIDTH):
                value, source = edges[edge, FEATURES + feature], _unsigned(first + feature)
                for unit in range(HIDDEN):
                    hidden[place, unit] += weights[source, FIRST_HIDDEN + unit] * value
    for item in range(len(items)):
        row, role = _unsigned(items[item, ROW]), _unsigned(items[item, ROLE])
        short, long = 0.0, float(biases[role, HIDDEN])
        for feature in range(RECENCY_WIDTH):
            value = items[item, FEATURES + feature]
            short += linear[role, SHORT_RECENCY + feature] * value
            long += linear[role, LONG_RECENCY + feature] * value
            if role == OTHER and feature < CORRECTED:
                long += table[row, AS_NEXT + feature] * value
        if items[item, PLACE] >= 0:
            place = _unsigned(items[item, PLACE])
            for unit in range(HIDDEN):
                total = hidden[place, unit] + biases[role, unit]
                for feature in range(RECENCY_WIDTH):
                    weight = weights[LONG_RECENCY + feature, FIRST_HIDDEN + unit]
                    total += weight * items[item, FEATURES + feature]
                hidden[place, unit] = max(total, 0)
                long += hidden[place, unit] * weights[OUTPUT, FIRST_HIDDEN + unit]
        odds[SHORT, item] += short
        odds[LONG, item] += long
    return odds, hidden


@kernel
def _chances(odds: Floats, items: Floats, size: int, nesting: float, unsettled: float) -> Floats:
    """The probability of each row: by the short memory, by the long, and by their mixture."""
    chances = np.zeros((MIXED + 1, size))
    for memory in (SHORT, LONG):
        highest, total, current = -np.inf, 0.0, -1
        for item in range(len(items)):
            highest = max(highest, odds[memory, item])
        for item in range(len(items)):
            odds[memory, item] = np.exp(odds[memory, item] - highest)
            if items[item, ROLE] == CURRENT:
                current = item
            else:
                total += odds[memory, item]
        if current >= 0:
            if nesting and total:
                odds[memory, current] *= np.exp(min(nesting * (highest + np.log(total)), 200.0))
            total += odds[memory, current]
        for item in range(len(items)):
            row, chance = int(items[item, ROW]), odds[memory, item] / total
            chances[memory, row] = chance
            chances[MIXED, row] += chance * (unsettled if memory == SHORT else 1 - unsettled)
    return chances


@kernel
def loss_gradient(
    items: Floats,
    edges: Floats,
    hidden: Floats,
    chances: Floats,
    weights: Floats,
    table: Floats,
    current: int,
    chosen: int,
    item_rate: float,
    *situation: *Situation,
) -> Floats:
    """The slope of a choice's log loss in each weight. The items' corrections take their step."""
    gradient = np.zeros(weights.shape, np.float32)
    linear = np.zeros((NEW + 1, len(weights)), np.float32)
    inputs = np.zeros(hidden.shape, np.float32)  # The slope in the input of each hidden unit.
    biases = np.zeros((NEW + 1, HIDDEN + 1), np.float32)
    errors = np.empty((MIXED, len(items)), np.float32)
    for item in range(len(items)):
        row, role = _unsigned(items[item, ROW]), _unsigned(items[item, ROLE])
        for memory in (SHORT, LONG):
            error = chances[memory, row] - (row == chosen)
            if weights[NESTING] and role != CURRENT and current >= 0:
                repeating = chances[memory, current]
                share = chances[memory, row] / max(1 - repeating, 1e-9)
                error += weights[NESTING] * share * (repeating - (current == chosen))
            errors[memory, item] = error if abs(error) > NEGLIGIBLE else 0.0
        short, long = errors[SHORT, item], errors[LONG, item]
        biases[role, HIDDEN] += long
        for feature in range(RECENCY_WIDTH):
            value = items[item, FEATURES + feature]
            linear[role, SHORT_RECENCY + feature] += short * value
            linear[role, LONG_RECENCY + feature] += long * value
            if role == OTHER and current >= 0 and feature < CORRECTED:
                table[row, AS_NEXT + feature] -= item_rate * long * value
                table[current, AS_CURRENT + feature] -= item_rate * long * value
        if items[item, PLACE] >= 0:
            place = _unsigned(items[item, PLACE])
            for unit in range(HIDDEN):
                if hidden[place, unit] > 0:
                    slope = inputs[place, unit] = long * weights[OUTPUT, FIRST_HIDDEN + unit]
                    gradient[OUTPUT, FIRST_HIDDEN + unit] += long * hidden[place, unit]
                    biases[role, unit] += slope
                    for feature in range(RECENCY_WIDTH):
                        value = items[item, FEATURES + feature]
                        gradient[LONG_RECENCY + feature, FIRST_HIDDEN + unit] += slope * value
    for edge in range(len(edges)):
        item, first = _unsigned(edges[edge, TARGET]), int(edges[edge, WEIGHTS])
        role, error = _unsigned(items[item, ROLE]), errors[int(first >= FIRST_LONG_TRAIL), item]
        for feature in range(TRAIL_WIDTH):
            linear[role, _unsigned(first + feature)] += error * edges[edge, FEATURES + feature]
        if items[item, PLACE] >= 0:
            place = _unsigned(items[item, PLACE])
            for feature in range(TRAIL_WIDTH):
                value, source = edges[edge, FEATURES + feature], _unsigned(first + feature)
                for unit in range(HIDDEN):
                    gradient[source, FIRST_HIDDEN + unit] += inputs[place, unit] * value
    for role in range(NEW + 1):
        for feature in range(FIRST_SITUATION, FIRST_TRAIL):
            if _holds(role, situation, feature - FIRST_SITUATION):
                linear[role, feature] += biases[role, HIDDEN]
                for unit in range(HIDDEN):
                    gradient[feature, FIRST_HIDDEN + unit] += biases[role, unit]
    for feature in range(len(weights)):
        switching = linear[OTHER, feature] + linear[NEW, feature]
        gradient[feature, COMMON] = switching + linear[CURRENT, feature]
        gradient[feature, FIRST_GAP + situation[0]] = switching
        gradient[feature, REPEATING] = linear[CURRENT, feature]
        gradient[feature, NEW_ITEM] = linear[NEW, feature]
    return gradient


@kernel
def adagrad_step(weights: Floats, squares: Floats, slopes: Floats, rate: float) -> None:
    """G += q^2, then w -= rate q / sqrt(0.1 + G) (Duchi, Hazan and Singer, 2011).

    G also fades a little at every step, so that the weights never stop following a user.
    """
    values, sums, flat = weights.ravel(), squares.ravel(), slopes.ravel()
    single = np.float32
    for place in range(len(flat)):
        slope = flat[place]
        total = single(0.9999) * sums[place] + slope * slope if slope != 0 else sums[place]
        sums[place] = total
        values[place] -= single(rate) * slope / np.sqrt(single(0.1) + total)
