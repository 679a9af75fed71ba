"""Offspring for bits, choices and permutations.

A child that crossover leaves equal to a parent would waste an evaluation, so it is mutated.
"""

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel

_MUTATED = 0.5  # of the children that crossover did change


@kernel
def vary_bits(
    parents: Matrix, matings: Indices, mutation: float, rng: np.random.Generator
) -> Matrix:
    """Take half of the second parent's differing bits, or only a few; then flip or swap.

    Ones and zeros are taken in equal shares, and a swap keeps their counts, so that a child stays
    near a limit such as a knapsack's, where the good solutions are.
    """
    width = parents.shape[1]
    children = np.empty((len(matings), width))
    ones, zeros = np.empty(width, np.intp), np.empty(width, np.intp)
    for i in range(len(matings)):
        child, first, second = children[i], parents[matings[i, 0]], parents[matings[i, 1]]
        gained = lost = 0
        for j in range(width):
            child[j] = first[j]
            if second[j] != first[j]:
                ones[gained], zeros[lost] = j, j
                gained += second[j] > first[j]
                lost += second[j] < first[j]
        share = 0.5 if rng.random() < 0.3 else 1.5 / max(min(gained, lost), 3)
        taken = _flip_some(child, ones[:gained], share, rng)
        taken += _flip_some(child, zeros[:lost], share, rng)
        if rng.random() < mutation * (_MUTATED if 0 < taken < gained + lost else 1.0):
            # Flips alternate between a one and a zero, however rare either is.
            value = 1.0 if rng.random() < 0.5 else 0.0
            last = _flip_one(child, value, -1, rng)
            while rng.random() < 0.5:
                value = 1 - value if rng.random() < 0.8 else value
                last = _flip_one(child, value, last, rng)
    return children


@kernel
def _flip_one(bits: Vector, value: float, last: int, rng: np.random.Generator) -> int:
    """A random bit with this value, but not the `last` one; any bit, if none is to be found."""
    j = 0
    for _ in range(50):
        j = int(rng.random() * len(bits))
        if bits[j] == value and j != last:
            break
    bits[j] = 1 - bits[j]
    return j


@kernel
def _flip_some(bits: Vector, places: Indices, share: float, rng: np.random.Generator) -> int:
    count = int(share * len(places) + rng.random())
    for k in range(count):
        drawn = k + int(rng.random() * (len(places) - k))
        bits[places[drawn]] = 1 - bits[places[drawn]]
        places[drawn] = places[k]
    return count


def vary_choices(
    counts: Vector, parents: Matrix, matings: Indices, mutation: float, rng: np.random.Generator
) -> Matrix:
    """Uniform crossover, and a change to any other option: options have no order."""
    first, second = parents[matings[:, 0]], parents[matings[:, 1]]
    crossing, changing, shift = rng.random((3, *first.shape))
    # Some children take half of the other parent, and most far less.
    children = np.where(crossing < rng.random((len(first), 1)) ** 2 / 2, second, first)
    changed = changing < mutation * _MUTATED / len(counts)
    if len(counts) > 1:
        copies = (children == first).all(axis=1) & (rng.random(len(first)) < mutation)
        changed[copies, changing[copies].argmin(axis=1)] = True
    return (children + changed * (1 + np.floor(shift * (counts - 1)))) % counts


@kernel
def vary_order(
    parents: Matrix, matings: Indices, mutation: float, rng: np.random.Generator
) -> Matrix:
    """Cycle crossover (Oliver, Smith and Holland, 1987), then swaps, reversals or moves.

    A swap suits an assignment, a reversal a route, and a move a schedule. Most of them bring in
    what another parent has, as in Tao and Michalewicz's inver-over (1998).
    """
    children = np.empty((len(matings), parents.shape[1]))
    for i in range(len(matings)):
        child, second = children[i], parents[matings[i, 1]]
        for j in range(len(child)):
            child[j] = parents[matings[i, 0], j]
        crossed = rng.random() < 0.3 and _take_cycles(child, second, rng)
        if rng.random() < mutation * (_MUTATED if crossed else 1.0):
            change, model = int(3 * rng.random()), parents[matings[i, 2]]
            _rearrange(child, model, change, rng)
            while rng.random() < 0.45:
                _rearrange(child, model, change, rng)
    return children


@kernel
def _take_cycles(order: Vector, other: Vector, rng: np.random.Generator) -> bool:
    """Take each cycle of differing places with chance 1/2. True if the result is like neither."""
    place_of = np.empty(len(order), np.intp)
    for j in range(len(order)):
        place_of[int(order[j])] = j
    seen, cycles, taken = np.zeros(len(order), np.bool_), 0, 0
    for start in range(len(order)):
        if not seen[start] and order[start] != other[start]:
            take, j = rng.random() < 0.5, start
            cycles, taken = cycles + 1, taken + take
            while not seen[j]:
                seen[j] = True
                if take:
                    order[j] = other[j]
                j = place_of[int(other[j])]
    return 0 < taken < cycles


@kernel
def _rearrange(order: Vector, model: Vector, change: int, rng: np.random.Generator) -> None:
    """Bring another element to a random place: by a swap (0), a reversal (1) or a move (2)."""
    size = len(order)
    here = there = int(rng.random() * size)
    if rng.random() < 0.6:
        # What the model has in this place, or else after this place's predecessor.
        wanted = here if change == 0 else (_place(model, order[here - 1]) + 1) % size
        there = _place(order, model[wanted])
    if there == here:
        there = (here + 1 + int(rng.random() * (size - 1))) % size
    step = 1 if there > here else -1
    if change == 2:
        for j in range(there, here, -step):
            order[j], order[j - step] = order[j - step], order[j]
        return
    for k in range(1 if change == 0 else (abs(there - here) + 1) // 2):
        a, b = here + k * step, there - k * step
        order[a], order[b] = order[b], order[a]


@kernel
def _place(order: Vector, element: float) -> int:
    place = 0
    while order[place] != element:
        place += 1
    return place
