"""The layout of a saved sorter or prior, and how each piece is taken from memory and put back.

Later releases must read this layout, so a change to it needs a new `FORMAT` and an upgrade.
"""

from base64 import b64decode, b64encode
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.configuration.settings import Settings, Share, within
from simdm.errors import InputError
from simdm.suggestions.contexts import MAX_TRAIL, Node
from simdm.suggestions.items import RANK, USES, Items
from simdm.suggestions.prior import Prior, Step
from simdm.suggestions.weights import KEY_WIDTH, START, Weights

if TYPE_CHECKING:
    from simdm.suggestions.trail_table import TrailTable

FORMAT = 2
LARGEST = 1e15

Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Level = Annotated[float, Field(ge=0, le=1e100)]
Count = Annotated[int, Field(ge=0, le=2**53)]
SavedNode = str | Annotated[list[str], Field(min_length=1)]
Word = Annotated[int, Field(ge=0, lt=2**128)]


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise InputError(f"{fault}.")


def spelled(node: Node) -> str | list[str]:
    return node if isinstance(node, str) else list(node)


def node_of(spelled: str | list[str]) -> Node:
    return spelled if isinstance(spelled, str) else tuple(spelled)


def packed(numbers: Matrix, kind: str = "<f8") -> str:
    """An array as the Base64 of its little-endian bytes, which is exact and quick to read."""
    return b64encode(numbers.astype(kind).tobytes()).decode()


def unpacked(text: str, size: int, kind: str = "<f8") -> Vector:
    try:
        numbers = np.frombuffer(b64decode(text), kind).astype(kind[1:])
    except ValueError:
        raise InputError("an array is not Base64 of whole numbers of bytes.") from None
    require(len(numbers) == size, f"expected {size} numbers")
    require((abs(numbers) <= LARGEST).all(), "a number is not finite, or too large")
    return numbers


class SavedItems(Settings):
    names: list[str]
    table: str
    """A row for each item, one after another."""

    @classmethod
    def of(cls, items: Items) -> Self:
        return cls(names=items.names, table=packed(items.table))

    def restore(self, items: Items) -> None:
        shape = len(self.names), items.table.shape[1]
        table = unpacked(self.table, shape[0] * shape[1]).reshape(shape)
        require(len(set(self.names)) == len(self.names), "an item is listed twice")
        ranks = np.sort(table[:, RANK])
        require((ranks == np.arange(len(table))).all(), "the recency ranks have gaps")
        require((table[:, USES] >= 1).all(), "an item has no uses")
        items.names, items.table = list(self.names), table
        items.rows = {name: row for row, name in enumerate(self.names)}


class SavedTrail(Settings):
    node: SavedNode
    visited: Count
    edges: dict[str, list[Level]]
    """For each item, the tick of its last deposit, and its level then."""


class SavedGraph(Settings):
    ticks: Count
    deposits: Count
    trails: list[SavedTrail]


class SavedTrails(Settings):
    ticks: Count
    contexts: list[SavedNode]
    sizes: list[Annotated[int, Field(ge=1, le=MAX_TRAIL)]]
    """The number of edges from each context."""
    numbers: str
    """For each trail its size and its last tick, then for each edge its item and two levels."""

    @classmethod
    def of(cls, table: "TrailTable") -> Self:
        return cls(
            ticks=table.ticks,
            contexts=list(map(spelled, table.trails)),
            sizes=list(map(table.size, table.trails.values())),
            numbers=packed(np.frombuffer(b"".join(table.trails.values()))),
        )

    def restore(self, table: "TrailTable") -> None:
        from simdm.suggestions.trail_table import EDGE, HEADER, SIZE, VISITED

        ends = list(accumulate((HEADER + EDGE * size for size in self.sizes), initial=0))
        numbers, starts = unpacked(self.numbers, ends[-1]), np.array(ends[:-1], np.intp)
        # The kernels trust the sizes, and read memory by them.
        sound = (numbers[starts + SIZE] == self.sizes).all() and (numbers >= 0).all()
        require(sound and (numbers[starts + VISITED] <= self.ticks).all(), "a trail is not valid")
        content = numbers.tobytes()
        trails = (content[8 * start : 8 * end] for start, end in pairwise(ends))
        table.trails = dict(zip(map(node_of, self.contexts), trails, strict=False))
        matches = len(table.trails) == len(self.contexts) == len(self.sizes)
        require(matches, "the contexts do not match the trails")
        table.ticks, table.edge_count = self.ticks, sum(self.sizes)


class SavedWeights(Settings):
    keys: list[str]
    values: str
    squares: str

    @classmethod
    def of(cls, weights: Weights) -> Self:
        values, squares = packed(weights.values, "<f4"), packed(weights.squares, "<f4")
        return cls(keys=weights.keys, values=values, squares=squares)

    def restored(self) -> Weights:
        weights = Weights(self.shaped(self.values), self.shaped(self.squares), list(self.keys))
        require(len(set(self.keys)) == len(self.keys), "a key is listed twice")
        require((weights.squares >= 0).all(), "a sum of squares is below 0")
        return weights

    def shaped(self, text: str) -> Matrix:
        rows, units = len(START) + KEY_WIDTH * len(self.keys), START.shape[1]
        return unpacked(text, rows * units, "<f4").reshape(rows, units)


class SavedStep(Settings):
    contexts: list[SavedNode]
    item: str
    user: str | None = None


class SavedPrior(Settings):
    format: Literal[2] = 2
    kind: Literal["prior"] = "prior"
    min_users: Annotated[int, Field(ge=1)]
    offer_new: bool
    frozen: bool
    items: list[str]
    numbers: list[Count]
    users: list[list[str]]
    next_number: Count
    trails: SavedTrails
    weights: SavedWeights
    time: Number
    waiting: list[SavedStep]
    gradient: str | None

    @classmethod
    def of(cls, prior: Prior) -> Self:
        return cls(
            min_users=prior.min_users,
            offer_new=prior.offer_new,
            frozen=prior.frozen,
            items=list(prior.numbers),
            numbers=list(prior.numbers.values()),
            users=[sorted(prior.users[item]) for item in prior.numbers],
            next_number=prior.next_number,
            trails=SavedTrails.of(prior.trails),
            weights=SavedWeights.of(prior.weights),
            time=prior.time,
            waiting=[
                SavedStep(contexts=list(map(spelled, contexts)), item=item, user=user)
                for contexts, item, user in prior.waiting
            ],
            gradient=None if prior.gradient is None else packed(prior.whole_gradient(), "<f4"),
        )

    def restored(self) -> Prior:
        prior = Prior(self.min_users, self.offer_new, self.frozen)
        with within("prior"):
            sizes = {len(self.items), len(set(self.items)), len(set(self.numbers)), len(self.users)}
            numbered = max(self.numbers, default=-1) < self.next_number
            require(
                numbered and sizes == {len(self.numbers)}, "the items do not match their numbers"
            )
            self.trails.restore(prior.trails)
            prior.weights = self.weights.restored()
            prior.gradient = None if self.gradient is None else self.weights.shaped(self.gradient)
        for item, number, users in zip(self.items, self.numbers, self.users, strict=True):
            prior.numbers[item], prior.names[number], prior.users[item] = number, item, set(users)
        prior.next_number, prior.time = self.next_number, self.time
        prior.waiting = [Step(list(map(node_of, s.contexts)), s.item, s.user) for s in self.waiting]
        return prior


class SavedModel(Settings):
    """What only `trails` has."""

    trails: SavedTrails
    weights: SavedWeights
    unsettled: Share
    run: Annotated[int, Field(ge=1, le=3)]
    last_context: str
    next_number: Count


class SavedWalk(Settings):
    """What only `ant` has."""

    visited: list[str]
    ant_paths: list[list[str]]
    chance: Share
    state: Word
    increment: Word
    """With `state`, the position of its PCG64 generator."""


class SavedQuery(Settings):
    text: str
    item: str
    weight: Annotated[float, Field(ge=0, le=10)]
    time: Number


class SavedSorter(Settings):
    format: Literal[2] = 2
    kind: str
    settings: dict[str, Any]
    identity: str
    items: SavedItems
    path: list[str]
    excluded: list[str]
    declined: list[str] = Field(default_factory=list)
    queries: list[SavedQuery] = Field(default_factory=list)
    graph: SavedGraph | None = None
    model: SavedModel | None = None
    walk: SavedWalk | None = None
    prior: SavedPrior | None = None
