"""What the user has typed: which items match it, and which they chose after typing it before."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simdm.arrays import Indices

NO_MATCH, SCATTERED, INSIDE, PREFIX = range(4)
"""How the letters of a query occur, in order, in a name."""

MAX_QUERIES = 8
"""The queries kept for one item and first letter. The one longest unused makes way."""
KEPT_BY_PICK = 0.9


@lru_cache(1 << 16)
def folded(text: str) -> str:
    """Without case, accents or outer spaces."""
    letters = unicodedata.normalize("NFKD", text.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def match_grades(query: str, names: Sequence[str]) -> Indices:
    """For each name, how well it matches a folded query."""
    from rapidfuzz import distance, process

    grades = np.zeros(len(names), np.intp)
    plain, common = list(map(folded, names)), distance.LCSseq.similarity
    for name, _, row in process.extract_iter(query, plain, scorer=common, score_cutoff=len(query)):
        grades[row] = PREFIX if name.startswith(query) else INSIDE if query in name else SCATTERED
    return grades


class Picks(NamedTuple):
    """The choices of one item after one query."""

    weight: float
    """1 for the latest, 0.9 for the one before, and so on, as in Firefox."""
    time: float


class QueryHistory:
    """The items chosen after each folded query."""

    def __init__(self) -> None:
        self._by_initial: dict[str, dict[str, dict[str, Picks]]] = {}

    def add(self, query: str, item: str, time: float) -> None:
        earlier = self._by_initial.get(query[0], {}).get(item, {}).pop(query, Picks(0, time))
        self.put(query, item, Picks(1 + KEPT_BY_PICK * earlier.weight, time))

    def put(self, query: str, item: str, picks: Picks) -> None:
        queries = self._by_initial.setdefault(query[0], {}).setdefault(item, {})
        queries[query] = picks
        if len(queries) > MAX_QUERIES:
            del queries[next(iter(queries))]

    def related(self, query: str) -> Iterator[tuple[str, str, Picks]]:
        """The earlier queries that begin with this one, or with which it begins."""
        for item, queries in self._by_initial.get(query[0], {}).items():
            for earlier, picks in queries.items():
                if earlier.startswith(query) or query.startswith(earlier):
                    yield earlier, item, picks

    def erase(self, item: str) -> None:
        for items in self._by_initial.values():
            items.pop(item, None)

    def erase_beginning(self, start: str) -> None:
        for query, item, _ in list(self.related(start)):
            if query.startswith(start):
                del self._by_initial[start[0]][item][query]

    def __iter__(self) -> Iterator[tuple[str, str, Picks]]:
        for initial in self._by_initial:
            yield from self.related(initial)
