"""Adding up the ways in which weights can have come to each point, from the last answer back.

`mass` is (norm, state, noise, point). `since` is (norm, noise, point): a point's volume, times how
much likelier than was expected it makes the answers taken in so far.
"""

import numpy as np

from simdm.arrays import Matrix, kernel

UNCHANGED, JUMPED, DRIFTING = 0, 1, 2
"""The states of a decision maker."""


@kernel
def add_arrivals(
    mass: Matrix,
    since: Matrix,
    chances: Matrix,
    surprise: float,
    arrived: Matrix,
    prior: Matrix,
    near: Matrix,
) -> float:
    """Take one earlier answer into `since`, and add who arrived just before it, by a jump from
    the `prior` or a step from `near`. Returns the mass that jumped."""
    norms, noises, size = since.shape
    jumped = np.zeros(size)
    for k in range(norms):
        for n in range(noises):
            fit, after_jump, after_step = since[k, n], mass[k, JUMPED, n], mass[k, DRIFTING, n]
            jump, step = arrived[k, 0, n], arrived[k, 1, n]
            for i in range(size):
                # The floor keeps clear of subnormal numbers, which are slow.
                fit[i] = max(fit[i] * chances[k, n, i] * surprise, 1e-200)
            for i in range(size):
                after_jump[i] += jump * prior[k, i] * fit[i]
                jumped[i] += jump * prior[k, i] * fit[i]
            for i in range(size):
                after_step[i] += step * near[k, i] * fit[i]
    return float(jumped.sum())


@kernel
def add_first(mass: Matrix, since: Matrix, start: Matrix, density: Matrix) -> Matrix:
    """Add who has stayed since the start of the window. Returns the totals over the points."""
    totals = np.zeros_like(start)
    for k, state, n in np.ndindex(start.shape):
        row, total = mass[k, state, n], 0.0
        for i in range(len(row)):
            row[i] += start[k, state, n] * density[k, i] * since[k, n, i]
            total += row[i]
        totals[k, state, n] = total
    return totals
