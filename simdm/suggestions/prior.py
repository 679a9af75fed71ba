"""What the sorters of many users have learned in common, for a new user to start from."""

import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.errors import InputError
from simdm.suggestions.pheromone import Node, PheromoneGraph, after, mentions
from simdm.suggestions.weights import SHARED_SHAPE, Weights

FIRST_USE: Node = ("first use",)
ORDERS = 4
"""Steps are counted after each run of 0 to 3 items."""
EVAPORATION = 0.001
LEARNING_RATE = 0.04
MAX_WAITING = 100_000
"""Further steps in one instant are not counted."""


class Step(NamedTuple):
    """One user's choice, waiting for its instant to pass."""

    contexts: list[Node]
    item: str


class Crowd(NamedTuple):
    """What all users did in one user's place."""

    strangers: list[str]
    """Items that only other users know, the most widely adopted first."""
    counts: Matrix
    """A row for each order, then one of first uses. Columns: own items, then strangers."""
    totals: Matrix
    """A column with the sum of each row over all items."""

    def shares(self) -> Matrix:
        return self.counts / (self.totals + 1)


@dataclass(eq=False)
class Prior:
    """Counts of all users' steps, and the weights that their `trails` sorters have in common.

    Each sorter built with it both reads and feeds it. A step counts only once its instant has
    passed, so that users who act at the same time cannot see each other's choice.
    """

    min_users: int = 2
    """An item is offered to others only when this many have used it. Typos stay private."""

    def __post_init__(self) -> None:
        if type(self.min_users) is not int or self.min_users < 1:
            raise InputError(f"min_users should be a whole number from 1, not {self.min_users!r}.")
        self.counts = PheromoneGraph([EVAPORATION])
        self.weights = Weights.starting_at(np.zeros(SHARED_SHAPE))
        self.time = 0.0
        self.waiting: list[Step] = []
        self.lesson = np.zeros(SHARED_SHAPE)
        """The sum of the gradients of the steps that wait. Each `trails` adds its own."""
        self.revision = 0

    def feed(self, recent: Sequence[str], item: str, is_new: bool) -> None:
        """Take a step from `recent` to `item`."""
        if len(self.waiting) < MAX_WAITING:
            contexts = [after(recent[:order]) for order in range(min(len(recent) + 1, ORDERS))]
            self.waiting.append(Step([*contexts, FIRST_USE] if is_new else contexts, item))

    def advance(self, time: float) -> int:
        """Move to an instant, and count the steps of any other. The number changes if they do."""
        if time != self.time and self.waiting:
            for contexts, item in self.waiting:
                self.counts.deposit(contexts, item, row=0)
            if self.lesson.any():
                self.weights.descend(self.lesson, LEARNING_RATE)
            self.waiting, self.lesson = [], np.zeros(SHARED_SHAPE)
            self.revision += 1
        self.time = time
        return self.revision

    def crowd(self, recent: Sequence[str], rows: Mapping[str, int]) -> Crowd:
        """The counts after `recent`, for a user whose own items have these rows."""
        contexts = [
            after(recent[:order]) if order <= len(recent) else () for order in range(ORDERS)
        ]
        trails = [self.counts.trail(context) for context in (*contexts, FIRST_USE)]
        names, _, adopters = trails[-1]
        strangers = [name for name in self._common(list(names), adopters) if name not in rows]
        columns = {**rows, **{name: column for column, name in enumerate(strangers, len(rows))}}
        # The last column takes the items that this user may not be shown.
        counts, totals = np.zeros((len(trails), len(columns) + 1)), np.zeros((len(trails), 1))
        for order, (names, _, levels) in enumerate(trails):
            if names:
                places = np.fromiter(map(columns.get, names, repeat(-1)), np.intp, len(names))
                counts[order][places], totals[order] = levels, levels.sum()
        return Crowd(strangers, counts[:, :-1], totals)

    def forget(self, item: str) -> None:
        """Erase every mention of an item, for all users."""
        self.revision += 1
        self.counts.erase_item(item)
        self.waiting = [
            step._replace(contexts=[c for c in step.contexts if not mentions(c, item)])
            for step in self.waiting
            if step.item != item
        ]

    def _common(self, items: list[str], adopters: Vector) -> list[str]:
        """The items that enough users have, the most widely adopted first."""
        [places] = (adopters > self.min_users - 1).nonzero()
        return [items[at] for at in places[(-adopters[places]).argsort(kind="stable")].tolist()]


def check_prior(prior: Prior | None) -> Prior | None:
    if not isinstance(prior, Prior | None):
        raise InputError(
            f"prior should be a Prior(), or what load_prior gives, but found {reprlib.repr(prior)}."
        )
    return prior
