"""Pheromone on the edges of a NetworkX graph, and the sorters that keep their state in one."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import networkx as nx
import numpy as np

from simdm.arrays import Vector
from simdm.suggestions.base import BaseSorter
from simdm.suggestions.contexts import MAX_TRAIL, Node
from simdm.suggestions.saved import SavedGraph, SavedSorter, SavedTrail, node_of, require, spelled

_LEVEL, _STAMP = itemgetter("level"), itemgetter("stamp")


class PheromoneGraph(nx.DiGraph):
    """An edge has the `level` that it had at the tick of its last deposit, its `stamp`.

    Evaporation is lazy: a level is tau (1 - rho)^(ticks since), so nothing ever sweeps the graph.
    """

    def __init__(self, evaporation: float = 0.0, limit: int = 50_000) -> None:
        super().__init__()
        self.retention = 1.0 - evaporation
        self.limit = limit
        self.ticks = self.deposits = self.edge_count = 0

    def deposit(self, contexts: Iterable[Node], item: str, amount: float = 1.0) -> None:
        """Add `amount` to the edge from each context to `item`."""
        self.deposits += 1
        for context in contexts:
            trail = self._succ.get(context, {})
            if edge := trail.get(item):
                kept = edge["level"] * self.retention ** (self.ticks - edge["stamp"])
                edge["level"], edge["stamp"] = kept + amount, self.ticks
            else:
                if len(trail) >= MAX_TRAIL:
                    self._cut([(context, list(trail)[self.trail(context)[1].argmin()])])
                self.add_edge(context, item, level=amount, stamp=self.ticks)
                self.edge_count += 1
            self._node[context]["visited"] = self.deposits
        if self.edge_count > self.limit:
            self._drop_stale_contexts()

    def trail(self, context: Node) -> tuple[Collection[str], Vector]:
        """The items chosen in a context, and the present level of the edge to each."""
        edges = self._succ.get(context, {})
        levels = np.fromiter(map(_LEVEL, edges.values()), float, len(edges))
        if self.retention < 1:
            stamps = np.fromiter(map(_STAMP, edges.values()), float, len(edges))
            levels *= self.retention ** (self.ticks - stamps)
        return edges, levels

    def drop_item(self, item: str) -> None:
        """Remove an item and its edges. Longer contexts that name it stay."""
        if item in self:
            self._cut(list({*self.in_edges(item), *self.out_edges(item)}))

    def erase_contexts(self, unwanted: Callable[[Node], bool]) -> None:
        self._cut(list(self.out_edges(list(filter(unwanted, self)))))

    def _cut(self, edges: list[tuple[Node, str]]) -> None:
        """Remove edges, and the nodes that this leaves alone."""
        self.remove_edges_from(edges)
        self.edge_count -= len(edges)
        ends = {node for edge in edges for node in edge}
        self.remove_nodes_from([n for n in ends if not (self._succ[n] or self._pred[n])])

    def _drop_stale_contexts(self) -> None:
        """Free a quarter of the room at once, so that the sort is paid for by many deposits."""
        contexts = [node for node, edges in self._succ.items() if edges]
        for context in sorted(contexts, key=lambda node: self._node[node]["visited"]):
            if self.edge_count <= 0.75 * self.limit:
                break
            self._cut([(context, item) for item in self._succ[context]])


@dataclass(kw_only=True, eq=False)
class GraphSorter(BaseSorter):
    """A sorter that learns by laying pheromone on a graph."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.pheromone = PheromoneGraph(getattr(self, "evaporation", 0.0), self.max_edges)

    def restore(self, saved: SavedSorter) -> None:
        """Keep the order of nodes and edges, which decides ties and the rounding of sums."""
        super().restore(saved)
        graph, state = self.pheromone, saved.graph or SavedGraph(ticks=0, deposits=0, trails=[])
        graph.ticks, graph.deposits = state.ticks, state.deposits
        for trail in state.trails:
            require(node_of(trail.node) not in graph, f"{trail.node!r} is listed twice")
            graph.add_node(node_of(trail.node), visited=trail.visited)
        for trail in state.trails:
            for item, numbers in trail.edges.items():
                fits = len(numbers) == 2 and numbers[0] <= graph.ticks and item in self.items.rows
                require(fits, f"the edge from {trail.node!r} to {item!r} is not valid")
                graph.add_edge(node_of(trail.node), item, stamp=numbers[0], level=numbers[1])
                graph.edge_count += 1

    def _own_state(self) -> dict[str, Any]:
        graph = self.pheromone
        trails = [
            SavedTrail(
                node=spelled(node),
                visited=visited,
                edges={item: [edge["stamp"], edge["level"]] for item, edge in graph[node].items()},
            )
            for node, visited in graph.nodes(data="visited", default=0)
        ]
        return {"graph": SavedGraph(ticks=graph.ticks, deposits=graph.deposits, trails=trails)}

    def _levels(self, context: Node, size: int) -> Vector:
        """The level of the edge from a context to each item, by its row."""
        (items, levels), by_row = self.pheromone.trail(context), np.zeros(size)
        by_row[np.fromiter(map(self.items.rows.__getitem__, items), np.intp, len(items))] = levels
        return by_row

    def _edges(self) -> Iterator[tuple[Node, str, dict[str, float]]]:
        for context in self.pheromone:
            items, levels = self.pheromone.trail(context)
            for item, level in zip(items, levels.tolist(), strict=True):
                yield context, item, {"pheromone": level}

    def _erase_contexts(self, unwanted: Callable[[Node], bool]) -> None:
        self.pheromone.erase_contexts(unwanted)

    def _drop(self, item: str) -> None:
        super()._drop(item)
        self.pheromone.drop_item(item)
