"""Pheromone on the edges of a NetworkX graph, from contexts to the items chosen in them."""

from array import array
from collections.abc import Iterable, Sequence
from operator import itemgetter
from struct import Struct

import networkx as nx
import numpy as np

from simdm.arrays import Matrix, Vector

Node = str | tuple[str, ...]
"""An item, which is also the context "just after it"; or a label and the items that it follows."""

ROW, STAMP, LEVELS = 0, 1, 2
"""An edge's record: its item's row, the tick of the last deposit, and each level at that tick."""

MAX_TRAIL = 256
"""Edges out of one context. The weakest makes way for a new one."""

_record_of = itemgetter("record")
_header = Struct("dd").pack
_NO_TRAIL = _header(0, 0)


def after(recent: Sequence[str], label: str = "after") -> Node:
    """The context of having chosen these items, newest first."""
    return recent[0] if len(recent) == 1 and label == "after" else (label, *recent)


def mentions(context: Node, item: str) -> bool:
    return context == item if isinstance(context, str) else item in context[1:]


def describe(context: Node) -> str:
    """A context in words, such as "after mail, maps"."""
    label, *recent = ("after", context) if isinstance(context, str) else context
    if label == "after" and not recent:
        return "any time"
    return f"{label} {', '.join(reversed(recent))}".strip()


class PheromoneGraph(nx.DiGraph):
    """Every edge holds one level for each rate of evaporation.

    Evaporation is lazy: a level is tau (1 - rho)^(ticks since its last deposit), so nothing ever
    sweeps the graph. A context ticks each time that it gets a deposit, unless it is on the common
    clock, `ticks`, which the graph's owner moves.

    Records are packed arrays, so that a kernel gets whole trails from a single join.
    """

    def __init__(self, evaporation: Sequence[float] = (0.0,), limit: int = 50_000) -> None:
        super().__init__()
        self.retention = [1.0 - rate for rate in evaporation]
        self._levels = list(enumerate(self.retention, LEVELS))
        self.limit = limit
        self.ticks = 0
        self.deposits = 0
        self.edge_count = 0

    def deposit(
        self,
        contexts: Iterable[Node | None],
        item: str,
        row: int,
        amount: float = 1.0,
        common_clock: bool = False,
    ) -> None:
        """Add `amount` to the edge from each context to `item`."""
        self.deposits += 1
        trails, nodes = self._succ, self._node
        for context in contexts:
            if context is None:
                continue
            trail = trails.get(context)
            edge = trail and trail.get(item)
            record = edge["record"] if edge else self._open_edge(context, item, row)
            node = nodes[context]
            node["visited"] = self.deposits
            if common_clock:
                now = self.ticks
            else:
                now = node["ticks"] = node.get("ticks", 0) + 1
            elapsed, record[STAMP] = now - record[STAMP], now
            for place, kept in self._levels:
                record[place] = record[place] * kept**elapsed + amount
        if self.edge_count > self.limit:
            self._drop_stale_contexts()

    def trail(self, context: Node) -> tuple[list[str], Matrix]:
        """The items chosen in a context, and their records with evaporation brought up to date."""
        edges = self._succ.get(context, {})
        packed = bytearray().join(map(_record_of, edges.values()))
        records = np.frombuffer(packed).reshape(-1, LEVELS + len(self.retention))
        if edges and min(self.retention) < 1:
            now = self._node[context].get("ticks", self.ticks)
            records[:, LEVELS:] *= np.power(self.retention, now - records[:, STAMP, None])
        return list(edges), records

    def levels(self, context: Node, rows: int) -> Vector:
        """The level of the slowest trail from a context, by the row of each item."""
        records = self.trail(context)[1]
        levels = np.zeros(rows)
        levels[records[:, ROW].astype(np.intp)] = records[:, -1]
        return levels

    def packed(self, contexts: Iterable[Node | None]) -> Vector:
        """Raw trails for a kernel: for each context its edge count, its tick, then its records."""
        chunks, trails, nodes = [], self._succ, self._node
        for context in contexts:
            if edges := trails.get(context):
                chunks.append(_header(len(edges), nodes[context].get("ticks", self.ticks)))
                chunks += map(_record_of, edges.values())
            else:
                chunks.append(_NO_TRAIL)
        return np.frombuffer(b"".join(chunks))

    def connect(self, context: Node, item: str, numbers: list[float]) -> "array[float]":
        """Add an edge, and return its record."""
        record = array("d", numbers)
        self.add_edge(context, item, record=record)
        self.edge_count += 1
        return record

    def move_item(self, item: str, row: int) -> None:
        for edge in self._pred.get(item, {}).values():
            edge["record"][ROW] = row

    def drop_item(self, item: str) -> None:
        """Remove an item and its edges. Longer contexts that name it stay until they are stale."""
        if item in self:
            self._cut(list({*self.in_edges(item), *self.out_edges(item)}))

    def erase_item(self, item: str) -> None:
        """Remove every mention of an item."""
        self.drop_item(item)
        self._cut(list(self.out_edges([node for node in self if mentions(node, item)])))

    def snapshot(self, items: Sequence[str]) -> nx.DiGraph:
        """A plain copy with named nodes and present levels. `pheromone` is the slowest level."""
        prefix = "@"
        while any(item.startswith(prefix) for item in items):
            prefix += "@"
        graph = nx.DiGraph()
        graph.add_nodes_from((item, {"kind": "item", "label": item}) for item in items)
        for number, context in enumerate(self):
            source = context if isinstance(context, str) else f"{prefix}{number}"
            if source not in graph:
                graph.add_node(source, kind="context", label=describe(context))
            targets, records = self.trail(context)
            for item, (*faster, slowest) in zip(targets, records[:, LEVELS:].tolist(), strict=True):
                named = {f"faster_{place}": level for place, level in enumerate(faster, 1)}
                graph.add_edge(source, item, pheromone=slowest, **named)
        return graph

    def _open_edge(self, context: Node, item: str, row: int) -> "array[float]":
        if len(self._succ.get(context, ())) >= MAX_TRAIL:
            items, records = self.trail(context)
            self._cut([(context, items[records[:, -1].argmin()])])
        return self.connect(context, item, [row, 0.0] + [0.0] * len(self.retention))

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
