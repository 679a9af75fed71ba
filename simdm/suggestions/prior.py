"""What the sorters of many users have learned in common, for a new user to start from."""

import reprlib
from collections.abc import Collection, Container, Iterable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.errors import InputError
from simdm.suggestions.contexts import Node, items_in
from simdm.suggestions.weights import START, Weights

FIRST_USE: Node = ("first use",)
EVAPORATION = (0.05, 0.001)
MAX_EDGES = 200_000
MAX_ITEMS = 100_000
LEARNING_RATE = 0.04
MAX_WAITING = 100_000
"""Further steps in one instant are not counted."""


class Step(NamedTuple):
    """One user's choice, which is counted once its instant has passed."""

    contexts: list[Node]
    item: str
    user: str | None


@dataclass(eq=False)
class Prior:
    """Trails of all users' steps, and the weights that their `trails` sorters have in common.

    Each sorter built with it both reads and feeds it. A step is counted only once the time has
    moved on, so that users who act at the same time cannot see each other's choice.
    """

    min_users: int = 2
    """An item is offered to a user only when this many others have chosen it."""
    offer_new: bool = True
    """Whether to offer items that a user has never chosen. Otherwise it only orders their own."""
    frozen: bool = False
    """Whether it has stopped learning. Each sorter then adapts its weights for itself."""

    def __post_init__(self) -> None:
        # Sorters without a prior import this module too, and most can do without Numba.
        from simdm.suggestions.trail_table import TrailTable

        if type(self.min_users) is not int or self.min_users < 1:
            raise InputError(f"min_users should be a whole number from 1, not {self.min_users!r}.")
        self.trails = TrailTable(EVAPORATION, MAX_EDGES)
        self.numbers: dict[str, int] = {}
        self.names: dict[float, str] = {}
        self.next_number = 0
        self.users: dict[str, set[str]] = {}
        """Who has chosen each item, and has not forgotten it."""
        self.weights = Weights.starting_at(np.zeros_like(START))
        self.time = 0.0
        self.waiting: list[Step] = []
        self.gradient: Matrix | None = None
        """The sum of the gradients of the steps that wait."""
        self.revision = 0

    def feed(self, contexts: Iterable[Node | None], item: str, user: str) -> None:
        if len(self.waiting) < MAX_WAITING and not self.frozen:
            self.waiting.append(Step([c for c in contexts if c is not None], item, user))

    def add_gradient(self, gradient: Matrix, keys: list[str]) -> None:
        rows = self.weights.rows_for(keys)
        self.gradient = self.whole_gradient()
        self.gradient[rows] += gradient

    def advance(self, time: float) -> int:
        """Move to an instant, and count the steps of any other. The number changes if they do."""
        if time != self.time:
            self._count_waiting()
        self.time = time
        return self.revision

    def offers(self, user: str, known: Container[str]) -> list[str]:
        """The items that enough other users have chosen, the most widely adopted first."""
        if not self.offer_new:
            return []
        numbers, _, levels = self.trails.edges(FIRST_USE).T
        return [
            item
            for item in map(self.names.get, numbers[(-levels).argsort(kind="stable")].tolist())
            if item is not None and item not in known
            if len(users := self.users[item]) - (user in users) >= self.min_users
        ]

    def numbers_of(self, items: Collection[str]) -> Vector:
        """-1 for an item that has none."""
        return np.fromiter(map(self.numbers.get, items, repeat(-1)), float, len(items))

    def counts(self, context: Node, items: Collection[str]) -> tuple[Vector, float]:
        """How often each of these items was chosen in a context, and how often any was."""
        numbers, _, levels = self.trails.edges(context).T.tolist()
        level_of = dict(zip(map(self.names.get, numbers), levels, strict=True))
        return np.fromiter(map(level_of.get, items, repeat(0)), float, len(items)), sum(levels)

    def forget(self, item: str) -> None:
        """Erase every mention of an item, for all users."""
        self.revision += 1
        if item in self.numbers:
            self.trails.erase_item(self.numbers[item])
            self._drop(item)
        self.trails.erase_contexts(lambda context: item in items_in(context))
        self.waiting = [
            step._replace(contexts=[c for c in step.contexts if item not in items_in(c)])
            for step in self.waiting
            if step.item != item
        ]

    def withdraw(self, item: str, user: str) -> bool:
        """One user forgets an item. Returns whether it stays, as others have chosen it too."""
        if self.frozen:
            return item in self.numbers
        self.waiting = [step for step in self.waiting if (step.item, step.user) != (item, user)]
        self.revision += 1
        users = self.users.get(item, set())
        users.discard(user)
        if users or any(step.item == item for step in self.waiting):
            return True
        self.forget(item)
        return False

    def merge(self, other: "Prior") -> None:
        """Add what another prior has learned from other taps, as from another server's users.

        Levels add. Weights are averaged, by how many steps each prior has counted.
        """
        other = deepcopy(check_prior(other) or Prior())
        for prior in (self, other):
            prior._count_waiting()
        self.min_users = max(self.min_users, other.min_users)
        self.offer_new &= other.offer_new
        steps = self.trails.ticks = self.trails.ticks + other.trails.ticks
        ours = {float(n): self.number(item) for item, n in other.numbers.items()}
        for item, users in other.users.items():
            self.users[item] |= users
        for context in other.trails.trails:
            levels = {number: np.array(both) for number, *both in self.trails.edges(context)}
            for number, *both in other.trails.edges(context).tolist():
                if number in ours:
                    levels[ours[number]] = levels.get(ours[number], 0) + np.array(both)
            edges = np.array([[number, *both] for number, both in levels.items()])
            self.trails.put(context, edges, self.trails.ticks)
        if self.trails.edge_count > MAX_EDGES:
            self.trails.drop_stale_contexts()
        own, theirs = self.weights, other.weights
        share = np.ones((len(own.values), 1)) * other.trails.ticks / (steps or 1)
        rows = own.rows_for(theirs.keys)
        share = np.pad(share, ((0, len(own.values) - len(share)), (0, 0)), constant_values=1)
        own.values[rows] += share[rows] * (theirs.values - own.values[rows])
        own.squares[rows] = np.maximum(own.squares[rows], theirs.squares)
        self.revision += 1

    def part_for(self, user: str, items: Sequence[str]) -> "Prior":
        """A view for saving that names only one user's items, and ranks those as the whole does."""
        part, own = copy(self), set(items)
        part.numbers = {item: self.numbers[item] for item in items if item in self.numbers}
        part.users = {item: self.users[item] & {user} for item in part.numbers}
        part.waiting = [
            step._replace(contexts=[c for c in step.contexts if own.issuperset(items_in(c))])
            for step in self.waiting
            if step.user == user and step.item in own
        ]
        part.trails = copy(self.trails)
        part.trails.trails = dict(self.trails.trails)
        part.trails.erase_contexts(lambda context: not own.issuperset(items_in(context)))
        return part

    def _count_waiting(self) -> None:
        if not self.waiting:
            return
        for contexts, item, user in self.waiting:
            self.trails.deposit(contexts, self.number(item))
            if user is not None:
                self.users[item].add(user)
        if self.gradient is not None:
            from simdm.suggestions.choice_model import adagrad_step

            weights = self.weights
            adagrad_step(weights.values, weights.squares, self.whole_gradient(), LEARNING_RATE)
        self.waiting, self.gradient = [], None
        self.revision += 1

    def whole_gradient(self) -> Matrix:
        """With rows for the keys that have come since it was begun."""
        whole = np.zeros_like(self.weights.values)
        if self.gradient is not None:
            whole[: len(self.gradient)] = self.gradient
        return whole

    def number(self, item: str) -> int:
        """An item's number in the trails. When they run out of room, the rarest items go."""
        if item not in self.numbers:
            if len(self.numbers) >= MAX_ITEMS:
                for rare in sorted(self.users, key=lambda i: len(self.users[i]))[: MAX_ITEMS // 4]:
                    self._drop(rare)
            self.numbers[item], self.names[self.next_number] = self.next_number, item
            self.users[item] = set()
            self.next_number += 1
        return self.numbers[item]

    def _drop(self, item: str) -> None:
        del self.names[self.numbers.pop(item)], self.users[item]


def check_prior(prior: Prior | None) -> Prior | None:
    if not isinstance(prior, Prior | None):
        raise InputError(
            f"prior should be a Prior(), or what load_prior gives, but found {reprlib.repr(prior)}."
        )
    return prior
