"""Trails of pheromone, packed so that a kernel gets all those of a moment from a single join."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.suggestions.contexts import MAX_TRAIL, Node

# A trail is float64s: its number of edges, the tick of its last deposit, and then its edges.
SIZE, VISITED, HEADER = 0, 1, 2
ITEM, FAST, SLOW, EDGE = 0, 1, 2, 3
"""An edge: the number of its item, and two levels of pheromone."""

_EMPTY = np.zeros(HEADER).tobytes()
_TRACE = 1e-9
"""A lower level is 0, as arithmetic on subnormal numbers is slow."""


class TrailTable:
    """A trail from each context. It evaporates only when it gets a deposit.

    Items are known by numbers that are never reused. So the edges of an item that was dropped need
    not be looked for: they lead nowhere, and evaporate.
    """

    def __init__(self, evaporation: tuple[float, float], limit: int) -> None:
        self.trails: dict[Node, bytes] = {}
        self.retention = 1 - evaporation[0], 1 - evaporation[1]
        self.limit = limit
        self.ticks = 0
        self.edge_count = 0

    def packed(self, contexts: Iterable[Node | None]) -> bytes:
        return b"".join(map(self.trails.get, contexts, repeat(_EMPTY)))  # type: ignore[arg-type]

    def deposit(
        self, contexts: Sequence[Node | None], item: int, ticks: int = 1, timed: int = 0
    ) -> None:
        """Let `ticks` pass, evaporate the trails from these contexts, and add 1 to `item` on each.

        The first `timed` of them evaporate once for every tick since their last deposit.
        """
        self.ticks += ticks
        old, bounds = self.packed(contexts), np.empty(len(contexts) + 1, np.intp)
        new = _deposit(old, bounds, item, self.ticks, timed, *self.retention).tobytes()
        trails, ends = self.trails, iter(bounds.tolist())
        start = next(ends)
        for context, end in zip(contexts, ends):  # noqa: B905
            trails[context], start = new[start:end], end  # type: ignore[index]
        trails.pop(None, None)  # type: ignore[call-overload]
        self.edge_count += (len(new) - len(old)) // (8 * EDGE) - contexts.count(None)
        if self.edge_count > self.limit:
            self.drop_stale_contexts()

    @staticmethod
    def size(trail: bytes) -> int:
        return len(trail) // (8 * EDGE)

    def edges(self, context: Node) -> Matrix:
        """A row for each edge from a context, with its levels as of the last deposit."""
        return np.frombuffer(self.trails.get(context, _EMPTY))[HEADER:].reshape(-1, EDGE)

    def visited(self, context: Node) -> float:
        return np.frombuffer(self.trails[context]).item(VISITED)

    def put(self, context: Node, edges: Matrix, visited: float) -> None:
        """Replace the trail from a context. Only its strongest edges are kept."""
        if len(edges) > MAX_TRAIL:
            edges = edges[np.argsort(-edges[:, SLOW], kind="stable")[:MAX_TRAIL]]
        self.edge_count += len(edges) - len(self.edges(context))
        self.trails[context] = np.concatenate([[len(edges), visited], edges.ravel()]).tobytes()
        if not len(edges):
            del self.trails[context]

    def erase_contexts(self, unwanted: Callable[[Node], bool]) -> None:
        for context in list(filter(unwanted, self.trails)):
            self.edge_count -= self.size(self.trails.pop(context))

    def erase_item(self, item: int) -> None:
        """Remove the edges that lead to an item."""
        number = np.float64(item).tobytes()
        for context in [context for context, trail in self.trails.items() if number in trail]:
            edges = self.edges(context)
            self.put(context, edges[edges[:, ITEM] != item], self.visited(context))

    def drop_stale_contexts(self) -> None:
        """Free a quarter of the room at once, so that the sort is paid for by many deposits."""
        for context in sorted(self.trails, key=self.visited):
            if self.edge_count <= 0.75 * self.limit:
                break
            self.edge_count -= self.size(self.trails.pop(context))


@kernel
def _deposit(
    packed: bytes, bounds: Indices, item: int, now: int, timed: int, fast: float, slow: float
) -> Vector:
    """The trails after a deposit. `bounds` gets the bytes at which they begin and end."""
    old = np.frombuffer(packed, np.float64)
    new = np.empty(len(old) + EDGE * len(bounds))
    read = start = bounds[0] = 0
    for trail in range(len(bounds) - 1):
        size, elapsed = int(old[read + SIZE]), now - old[read + VISITED] if trail < timed else 1.0
        fast_kept, slow_kept = (fast, slow) if elapsed == 1 else (fast**elapsed, slow**elapsed)
        chosen = weakest = -1
        for offset in range(HEADER, HEADER + EDGE * size, EDGE):
            edge, level = start + offset, old[read + offset + FAST] * fast_kept
            new[edge + ITEM] = old[read + offset + ITEM]
            new[edge + FAST] = level if level > _TRACE else 0.0
            level = old[read + offset + SLOW] * slow_kept
            new[edge + SLOW] = level if level > _TRACE else 0.0
            if new[edge + ITEM] == item:
                chosen = edge
            if weakest < 0 or level < new[weakest + SLOW]:
                weakest = edge
        read += HEADER + EDGE * size
        if chosen < 0:
            chosen = weakest if size >= MAX_TRAIL else start + HEADER + EDGE * size
            size += size < MAX_TRAIL
            new[chosen + ITEM], new[chosen + FAST], new[chosen + SLOW] = item, 0.0, 0.0
        new[chosen + FAST] += 1
        new[chosen + SLOW] += 1
        new[start + SIZE], new[start + VISITED] = size, now
        start += HEADER + EDGE * size
        bounds[trail + 1] = 8 * start
    return new[:start]
