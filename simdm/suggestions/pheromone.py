"""Pheromone on the edges of a NetworkX graph, from contexts to the items chosen in them."""

from collections.abc import Collection, Iterable, Sequence
from struct import Struct

import networkx as nx
import numpy as np

from simdm.arrays import Vector

Node = str | tuple[str, ...]
"""An item, which is also the context "just after it"; or a label and the items that it follows."""

ROW, STAMP, FAST, SLOW = range(4)
"""An edge's record: its item's row, the tick of the last deposit, and both levels at that tick."""
RECORD = Struct("dddd")

MAX_TRAIL = 256
"""Edges out of one context. The weakest makes way for a new one."""

_pack, _unpack = RECORD.pack, RECORD.unpack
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
    """Every edge holds a fast level and a slow one. With one rate of evaporation they are equal.

    Evaporation is lazy: a level is tau (1 - rho)^(ticks since its last deposit), so nothing ever
    sweeps the graph. A context ticks each time that it gets a deposit, unless it is on the common
    clock, `ticks`, which the graph's owner moves.

    Records are bytes, so that a kernel gets whole trails from a single join, and the garbage
    collector need not track the edges.
    """

    def __init__(self, evaporation: Sequence[float] = (0.0,), limit: int = 50_000) -> None:
        super().__init__()
        self.__networkx_cache__ = None  # `deposit` goes round `add_edge`, which would clear it.
        self.rates = len(evaporation)
        self.retention = 1.0 - evaporation[0], 1.0 - evaporation[-1]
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
        visit = self.deposits = self.deposits + 1
        trails, nodes, now = self._succ, self._node, self.ticks
        fast_kept, slow_kept = self.retention
        for context in contexts:
            if context is None:
                continue
            if (trail := trails.get(context)) is None:
                trail = self._open(context)
            node = nodes[context]
            node["visited"] = visit
            if not common_clock:
                now = node["ticks"] = node.get("ticks", 0) + 1
            if item in trail:
                edge = trail[item]
                _, stamp, fast, slow = _unpack(edge["record"])
                fast, slow = fast * fast_kept ** (now - stamp), slow * slow_kept ** (now - stamp)
                edge["record"] = _pack(row, now, fast + amount, slow + amount)
                continue
            if len(trail) >= MAX_TRAIL:
                self._drop_weakest(context)
            if item not in nodes:
                self._open(item)
            # What `add_edge` does, without its cost.
            trail[item] = self._pred[item][context] = {"record": _pack(row, now, amount, amount)}
            self.edge_count += 1
        if self.edge_count > self.limit:
            self._drop_stale_contexts()

    def trail(self, context: Node, level: int = SLOW) -> tuple[Collection[str], Vector, Vector]:
        """The items chosen in a context, their rows, and their present levels."""
        numbers = np.frombuffer(self.packed([context]))
        records, kept = numbers[2:].reshape(-1, SLOW + 1), self.retention[level - FAST]
        levels = records[:, level]
        if kept < 1:
            levels = levels * kept ** (numbers.item(1) - records[:, STAMP])
        return self._succ.get(context, ()), records[:, ROW], levels

    def levels(self, context: Node, size: int) -> Vector:
        """The level of the slow trail from a context, by the row of each item."""
        _, rows, levels = self.trail(context)
        by_row = np.zeros(size)
        by_row[rows.astype(np.intp)] = levels
        return by_row

    def packed(self, contexts: Iterable[Node | None]) -> bytes:
        """Raw trails for a kernel: for each context its edge count, its tick, then its records."""
        chunks, trails, nodes = [], self._succ, self._node
        for context in contexts:
            if edges := trails.get(context):
                chunks.append(_header(len(edges), nodes[context].get("ticks", self.ticks)))
                for edge in edges.values():
                    chunks.append(edge["record"])
            else:
                chunks.append(_NO_TRAIL)
        return b"".join(chunks)

    def connect(self, context: Node, item: str, row: int, numbers: Sequence[float]) -> None:
        """Add an edge, given the tick of its last deposit and a level for each rate."""
        self.add_edge(context, item, record=_pack(row, *numbers[:2], numbers[-1]))
        self.edge_count += 1

    def numbers(self, context: Node) -> dict[str, list[float]]:
        """For each edge from a context, what `connect` takes."""
        return {
            item: list(_unpack(edge["record"])[STAMP : FAST + self.rates])
            for item, edge in self._succ[context].items()
        }

    def move_item(self, item: str, row: int) -> None:
        for edge in self._pred.get(item, {}).values():
            edge["record"] = _pack(row, *_unpack(edge["record"])[STAMP:])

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
            targets, _, levels = self.trail(context)
            fast_levels = self.trail(context, FAST)[2].tolist()
            for item, fast, slow in zip(targets, fast_levels, levels.tolist(), strict=True):
                faster = {"faster_1": fast} if self.rates > 1 else {}
                graph.add_edge(source, item, pheromone=slow, **faster)
        return graph

    def _open(self, node: Node) -> dict[str, dict[str, bytes]]:
        """Add a node, and return its trail."""
        self._pred[node], self._node[node] = {}, {}
        return self._succ.setdefault(node, {})

    def _drop_weakest(self, context: Node) -> None:
        items, _, levels = self.trail(context)
        self._cut([(context, list(items)[levels.argmin()])])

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
