"""The weights of `trails`: a row for each feature, a column for each unit, and where they start."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simdm.arrays import Indices

Floats = NDArray[Any]
"""Weights and features are single precision, which halves the memory of a sorter."""

GAP_CUTS = (3, 15, 60, 300, 1800, 14400)
"""Seconds since the last choice that part one gap from the next."""
GAPS = [f"within {cut} s" for cut in GAP_CUTS] + [f"over {GAP_CUTS[-1]} s"]

# The units. The linear ones are: the common weights, a correction for switching items after each
# gap, one for repeating the current item, and one for items new to the user. Hidden units follow.
COMMON, FIRST_GAP = 0, 1
REPEATING, NEW_ITEM, FIRST_HIDDEN = range(FIRST_GAP + len(GAPS), FIRST_GAP + len(GAPS) + 3)
HIDDEN = 16


def _trail(level: float = 0, share: float = 0, fast: bool = True) -> list[float]:
    """A trail has four features: the level and share of its fast pheromone, then of its slow."""
    return [level * fast, share * fast, level, share]


# The features, each with the common weight that it starts from.
RECENCY = {
    "constant": 0,
    "1 item ago": 0.3,
    **{f"{rank} items ago": 0 for rank in (2, 3, 4)},
    "1 / (1 + minutes ago)": 0,
    "1 / (1 + hours ago)": 0,
    "-ln(items ago)": 0.45,
    "1 - ln(1 + seconds ago) / 3": 0.15,
}
SITUATIONS = ["is current", "is new", *GAPS, "context has changed", "last was a repeat"]
"""Features that are 1 or 0 for all the items in one role."""
SHORT_TRAILS = {"lately": _trail(0.05), "lately after the last item": _trail(0.15, 1)}
LONG_TRAILS = {
    "any time": _trail(0.05),
    "last item": _trail(0.3, 1),
    "last two items": _trail(0.05),
    "last three items": _trail(0.05),
    "hour": _trail(0.05),
    "gap": _trail(0.05),
    "gap and last item": _trail(0.05),
    "run of the last item": _trail(0.05),
}
CROWD_TRAILS = {
    "all users: any time": _trail(),
    "all users: last item": _trail(0.3, fast=False),
    "all users: last two items": _trail(0.2, fast=False),
    "all users: last three items": _trail(0.1, fast=False),
    "all users: first use": _trail(),
    "all users: gap and last item": _trail(),
    "all users: run of the last item": _trail(),
    "all users: last context and this": _trail(),
}
KEY_TRAILS = {
    "value": [0.1, 0, 0.4, 0],
    "value and last item": _trail(0.1),
    "all users: value": _trail(),
    "all users: value and last item": _trail(),
}
"""Those of each key of the caller's context."""
TRAILS = SHORT_TRAILS | LONG_TRAILS | CROWD_TRAILS
TRAIL_WIDTH = 4

# The rows. The first holds the weights of the hidden units' outputs.
OUTPUT, SHORT_RECENCY = 0, 1
NESTING = OUTPUT, COMMON
"""As in a nested logit, the log odds of a repeat gain this times those of all other items together.
It is not learned: it is 0, or 1 in a sorter that was saved in format 1."""
LONG_RECENCY = SHORT_RECENCY + len(RECENCY)
FIRST_SITUATION = LONG_RECENCY + len(RECENCY)
FIRST_TRAIL = FIRST_SITUATION + len(SITUATIONS)
FIRST_KEY = FIRST_TRAIL + TRAIL_WIDTH * len(TRAILS)
KEY_WIDTH = TRAIL_WIDTH * len(KEY_TRAILS)

LINEAR_SQUARES = 30.0
"""AdaGrad's sums start here, so that a few taps cannot undo the starting weights."""


def _starting(*features: list[float]) -> Floats:
    common = np.hstack(features)
    weights = np.zeros((len(common), FIRST_HIDDEN + HIDDEN), np.float32)
    weights[:, COMMON] = common
    return weights


START = _starting([0], [*RECENCY.values()] * 2, [0] * len(SITUATIONS), *TRAILS.values())
START[OUTPUT, FIRST_HIDDEN:] = 0.1 * (-1) ** np.arange(HIDDEN)
START[[SHORT_RECENCY, LONG_RECENCY], NEW_ITEM] = -1.5
START[[SHORT_RECENCY, LONG_RECENCY], REPEATING] = 0.3
# Hidden units must differ from the start. A formula does that alike on every machine.
_SCATTER = np.sin(np.arange(HIDDEN * (FIRST_KEY - LONG_RECENCY)) ** 2.0).reshape(-1, HIDDEN)
START[LONG_RECENCY:, FIRST_HIDDEN:] = 0.3 * _SCATTER
START_OF_KEY = _starting(*KEY_TRAILS.values())


@dataclass(eq=False)
class Weights:
    """A user's own weights, or the corrections to them that the users of a prior share."""

    values: Floats
    squares: Floats
    """The sums of the squared slopes, which AdaGrad keeps."""
    keys: list[str] = field(default_factory=list)
    """The keys of the caller's context that have rows, in their order."""

    @classmethod
    def starting_at(cls, values: Floats) -> "Weights":
        squares = np.zeros_like(values)
        squares[:, :FIRST_HIDDEN] = squares[OUTPUT] = LINEAR_SQUARES
        return cls(values.copy(), squares)

    def add_key(self, key: str, values: Floats) -> None:
        self.keys.append(key)
        self.values = np.vstack([self.values, values])
        self.squares = np.vstack([self.squares, np.full_like(values, LINEAR_SQUARES)])

    def rows_for(self, keys: list[str]) -> Indices | slice:
        """The rows here that match those of weights with these keys. New keys start at 0."""
        for key in keys:
            if key not in self.keys:
                self.add_key(key, np.zeros_like(START_OF_KEY))
        if keys == self.keys[: len(keys)]:
            return slice(FIRST_KEY + KEY_WIDTH * len(keys))
        firsts = (FIRST_KEY + KEY_WIDTH * self.keys.index(key) for key in keys)
        return np.hstack([range(FIRST_KEY), *(range(row, row + KEY_WIDTH) for row in firsts)])


@cache
def trail_rows(keys: int) -> Indices:
    """The first row of each trail: the user's own, fixed and then by key; then all users' alike."""
    fixed = FIRST_TRAIL + TRAIL_WIDTH * np.arange(len(TRAILS))
    by_key = (FIRST_KEY + TRAIL_WIDTH * np.arange(keys * len(KEY_TRAILS))).reshape(-1, 2, 2)
    own, crowd = np.split(fixed, [len(SHORT_TRAILS | LONG_TRAILS)])
    return np.concatenate([own, by_key[:, 0].ravel(), crowd, by_key[:, 1].ravel()])
