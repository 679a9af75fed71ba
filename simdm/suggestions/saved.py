"""The layout of a saved sorter or prior, and how each piece is taken from memory and put back.

Later releases must read this layout, so a change to it needs a new `FORMAT`.
"""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix
from simdm.configuration.settings import Settings, Share, within
from simdm.errors import InputError
from simdm.suggestions.items import RANK, USES, Items
from simdm.suggestions.pheromone import Node, PheromoneGraph
from simdm.suggestions.prior import Prior, Step
from simdm.suggestions.weights import Weights

FORMAT = 1

Number = Annotated[float, Field(ge=-1e100, le=1e100)]
Level = Annotated[float, Field(ge=0, le=1e100)]
Count = Annotated[int, Field(ge=0, le=2**53)]
SavedNode = str | Annotated[list[str], Field(min_length=1)]
Word = Annotated[int, Field(ge=0, lt=2**128)]


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise InputError(f"{fault}.")


def shaped(numbers: list[float], shape: tuple[int, ...]) -> Matrix:
    require(len(numbers) == np.prod(shape), f"expected {np.prod(shape)} numbers")
    return np.array(numbers, dtype=float).reshape(shape)


def _spelled(node: Node) -> str | list[str]:
    return node if isinstance(node, str) else list(node)


def _node(spelled: str | list[str]) -> Node:
    return spelled if isinstance(spelled, str) else tuple(spelled)


class SavedItems(Settings):
    names: list[str]
    table: list[Number]
    """A row for each item, one after another."""

    @classmethod
    def of(cls, items: Items) -> Self:
        return cls(names=items.names, table=items.table.ravel().tolist())

    def restore(self, items: Items) -> None:
        table = shaped(self.table, (len(self.names), items.table.shape[1]))
        require(len(set(self.names)) == len(self.names), "an item is listed twice")
        require(sorted(table[:, RANK]) == list(range(len(table))), "the recency ranks have gaps")
        require((table[:, USES] >= 1).all(), "an item has no uses")
        for name in self.names:
            items.add(name, time=0.0)
        items.table[:] = table


class SavedTrail(Settings):
    node: SavedNode
    ticks: Count | None
    """The context's own clock, or null for the common one."""
    visited: Count
    edges: dict[str, list[Level]]
    """For each item, the tick of its last deposit, and its levels then."""


class SavedGraph(Settings):
    ticks: Count
    deposits: Count
    trails: list[SavedTrail]

    @classmethod
    def of(cls, graph: PheromoneGraph) -> Self:
        trails = [
            SavedTrail(
                node=_spelled(node),
                ticks=about.get("ticks"),
                visited=about.get("visited", 0),
                edges=graph.numbers(node),
            )
            for node, about in graph.nodes(data=True)
        ]
        return cls(ticks=graph.ticks, deposits=graph.deposits, trails=trails)

    def restore(self, graph: PheromoneGraph, rows: dict[str, int] | None) -> None:
        """Keep the order of nodes and edges, which decides ties and the rounding of sums."""
        graph.ticks, graph.deposits = self.ticks, self.deposits
        for trail in self.trails:
            require(_node(trail.node) not in graph, f"{trail.node!r} is listed twice")
            clock = {} if trail.ticks is None else {"ticks": trail.ticks}
            graph.add_node(_node(trail.node), visited=trail.visited, **clock)
        for trail in self.trails:
            now = self.ticks if trail.ticks is None else trail.ticks
            for item, numbers in trail.edges.items():
                fits = len(numbers) == 1 + graph.rates and numbers[0] <= now
                known = rows is None or item in rows
                require(fits and known, f"the edge from {trail.node!r} to {item!r} is not valid")
                graph.connect(_node(trail.node), item, rows[item] if rows else 0, numbers)


class SavedWeights(Settings):
    values: list[Number]
    squares: list[Level]

    @classmethod
    def of(cls, weights: Weights) -> Self:
        return cls(values=weights.values.ravel().tolist(), squares=weights.squares.ravel().tolist())

    def restored(self, shape: tuple[int, ...]) -> Weights:
        return Weights(shaped(self.values, shape), shaped(self.squares, shape))


class SavedStep(Settings):
    contexts: list[SavedNode]
    item: str


class SavedPrior(Settings):
    format: Literal[1] = 1
    kind: Literal["prior"] = "prior"
    min_users: Annotated[int, Field(ge=1)]
    counts: SavedGraph
    weights: SavedWeights
    time: Number
    waiting: list[SavedStep]
    lesson: list[Number]

    @classmethod
    def of(cls, prior: Prior) -> Self:
        return cls(
            min_users=prior.min_users,
            counts=SavedGraph.of(prior.counts),
            weights=SavedWeights.of(prior.weights),
            time=prior.time,
            waiting=[
                SavedStep(contexts=[_spelled(node) for node in contexts], item=item)
                for contexts, item in prior.waiting
            ],
            lesson=prior.lesson.ravel().tolist(),
        )

    def restored(self) -> Prior:
        prior = Prior(self.min_users)
        with within("prior"):
            self.counts.restore(prior.counts, rows=None)
            prior.weights = self.weights.restored(prior.lesson.shape)
            prior.lesson = shaped(self.lesson, prior.lesson.shape)
        prior.time = self.time
        prior.waiting = [Step(list(map(_node, s.contexts)), s.item) for s in self.waiting]
        return prior


class SavedModel(Settings):
    """What only `trails` has."""

    weights: SavedWeights
    context_keys: list[str]
    unsettled: Share


class SavedWalk(Settings):
    """What only `ant` has."""

    visited: list[str]
    ant_paths: list[list[str]]
    chance: Share
    state: Word
    increment: Word
    """With `state`, the position of its PCG64 generator."""


class SavedSorter(Settings):
    format: Literal[1] = 1
    kind: str
    settings: dict[str, Any]
    items: SavedItems
    path: list[str]
    excluded: list[str]
    graph: SavedGraph
    model: SavedModel | None = None
    walk: SavedWalk | None = None
    prior: SavedPrior | None = None
