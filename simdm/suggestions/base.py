"""What every built-in sorter shares. Each adds only how it scores and what it learns."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import blake2s
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from simdm.arrays import Indices, Vector
from simdm.errors import InputError
from simdm.suggestions.arguments import (
    check_count,
    check_item,
    check_items,
    check_query,
    check_time,
    labels_of,
)
from simdm.suggestions.contexts import Node, after, describe, items_in
from simdm.suggestions.items import RANK, SHOWN, TIME, USES, Items
from simdm.suggestions.prior import FIRST_USE, Prior, check_prior
from simdm.suggestions.protocol import SORTERS, Context
from simdm.suggestions.queries import Picks, QueryHistory, match_grades
from simdm.suggestions.ranking import HIDDEN, Ranking
from simdm.suggestions.saved import SavedItems, SavedPrior, SavedQuery, SavedSorter, require
from simdm.suggestions.storage import Location, encoded, write_graphml, write_state

if TYPE_CHECKING:
    import networkx as nx

PATH_LENGTH = 5
SHARED_ORDERS = 4
"""A prior counts the steps after each run of 0 to 3 items."""


@dataclass(slots=True)
class Moment:
    """A time and context. Its scores are worked out once, and serve to suggest and to learn."""

    time: float
    labels: Mapping[str, str]
    revision: int | None
    """That of the prior, if there is one."""
    names: list[str]
    """The items that can be shown: the user's own, then those that the prior offers."""
    scores: Vector | None = None
    workings: Any = None


class Explanation(NamedTuple):
    item: str
    score: float
    reasons: dict[str, float]


@dataclass(kw_only=True, eq=False)
class BaseSorter(ABC):
    """Keeps the items, ranks them by a subclass's scores, and adds what deployment needs."""

    capacity: Annotated[int, Field(ge=2, le=100_000)] = 10_000
    """The most items kept. A new one replaces the least used of the older half."""
    max_edges: Annotated[int, Field(ge=100, le=1_000_000)] = 30_000
    """The most edges kept in the graph. The contexts longest unvisited go first."""
    stability: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """Trades hits for calm: a newcomer needs 1 / (1 - stability) times the last place's score."""
    screen: Annotated[int, Field(ge=1, le=1000)] = 4
    """How many of the first places `stability` defends."""
    prior: Prior | None = field(default=None, repr=False)

    own_columns: ClassVar[int] = 0
    learns_queries: ClassVar[bool] = False

    def __post_init__(self) -> None:
        SORTERS.check(self)
        check_prior(self.prior)
        self.items = Items(self.own_columns)
        self.queries = QueryHistory()
        self.path: tuple[str, ...] = ()
        """The latest items, newest first, with each run of one item counted once."""
        self.excluded: set[str] = set()
        self.identity = ""
        """By this a prior tells its users apart. Copies of an unused sorter each get their own."""
        self.declined: set[str] = set()
        """Digests of forgotten items that other users have, so that the prior offers none."""
        self._has_evicted = False
        self._latest: Moment | None = None

    @abstractmethod
    def _score(self, moment: Moment) -> Vector:
        """A score of 0 or more for each item, or one below 0 to keep it off the screen."""

    def _score_query(self, scores: Vector, grades: Indices, query: str, time: float) -> Vector:
        """Scores given a query, of 0 for what does not match. Here better matches come first."""
        return np.where(grades, grades + scores / (2 * scores.max(initial=0) or 1), 0)

    def _grade(self, item: str, moment: Moment, shown: list[str]) -> None:  # noqa: B027
        """Compare the scores with the choice, before anything changes."""

    def _learn(self, row: int, moment: Moment) -> None:  # noqa: B027
        """Take in a choice. Its item has a row, but is not yet the current one."""

    def _shared_contexts(self, moment: Moment) -> list[Node | None]:
        """The contexts in which a prior counts a choice. The last is for first uses alone."""
        path = self.path
        runs = [after(path[:n]) if n <= len(path) else None for n in range(SHARED_ORDERS)]
        return [*runs, FIRST_USE]

    def _erase_contexts(self, unwanted: Callable[[Node], bool]) -> None:  # noqa: B027
        """Remove some contexts with their edges."""

    def _erase_edges_to(self, item: str) -> None:  # noqa: B027
        """Remove the edges that `_drop` leaves to evaporate."""

    def _edges(self) -> Iterator[tuple[Node, str, dict[str, float]]]:
        """Each edge's context, its item, and its present levels by name."""
        return iter(())

    def _own_state(self) -> dict[str, Any]:
        return {}

    def _reasons(self, moment: Moment, row: int) -> dict[str, float]:
        """The evidence for one item."""
        if self.prior and row >= len(self.items.names):
            return {"users who have it": self.prior.counts(FIRST_USE, moment.names)[0].item(row)}
        rank, last_use, uses = self.items.table[row, [RANK, TIME, USES]].tolist()
        return {"uses": uses, "items since": rank, "seconds since": moment.time - last_use}

    def observe(
        self,
        item: str,
        time: float,
        context: Context | None = None,
        query: str | None = None,
        shown: Iterable[str] = (),
    ) -> None:
        """Learn that the user chose `item`, after typing `query`.

        `shown` is what another sorter had put on the screen, which this one is not to imitate.
        """
        item, query, moment = check_item(item), check_query(query), self._moment(time, context)
        self.identity = self.identity or os.urandom(8).hex()
        row = self.items.rows.get(item)
        self._grade(item, moment, list(check_items(shown)) if shown else [])
        if self.stability:
            self._note_screen(moment)
        if self.prior is not None:
            contexts = self._shared_contexts(moment)
            if row is not None:
                contexts = [context for context in contexts if context is not FIRST_USE]
            self.prior.feed(contexts, item, self.identity)
        if row is None:
            if len(self.items.names) >= self.capacity:
                self._drop(self.items.least_needed())
                self._has_evicted = True
            row = self.items.add(item, moment.time)
        self._learn(row, moment)
        if query and self.learns_queries:
            self.queries.add(query, item, moment.time)
        self.items.use(row, moment.time)
        self.path = extended(self.path, item)
        self._latest = None

    def suggest(
        self,
        count: int,
        time: float,
        context: Context | None = None,
        candidates: Iterable[str] | None = None,
        query: str | None = None,
    ) -> list[str]:
        """At most `count` different items, best first. Unknown candidates come last.

        A query hides the items that do not match it, or puts such candidates last of all.
        """
        return self.ranking(time, context, candidates, query).top(check_count(count))

    def ranking(
        self,
        time: float,
        context: Context | None = None,
        candidates: Iterable[str] | None = None,
        query: str | None = None,
    ) -> Ranking:
        """The order of all items, whose head `suggest` gives."""
        query, moment = check_query(query), self._moment(time, context)
        names, scores = moment.names, self._steadied(moment)
        hidden = scores < 0 if query or candidates is not None or self.excluded else None
        if hidden is not None:
            if candidates is not None:
                asked = dict.fromkeys(check_items(candidates))
                hidden |= ~np.fromiter(map(asked.__contains__, names), bool, len(names))
                names = list(dict.fromkeys([*names, *asked]))
                scores, hidden = (
                    _padded(scores, names),
                    np.pad(hidden, (0, len(names) - len(hidden))),
                )
            if query:
                scores = self._score_query(scores, match_grades(query, names), query, moment.time)
                hidden |= (scores == 0) & (candidates is None)
            if self.excluded:
                hidden |= np.fromiter(map(self.excluded.__contains__, names), bool, len(names))
            scores = np.where(hidden, HIDDEN, scores)
        return self._ranked(names, scores)

    def explain(
        self,
        count: int,
        time: float,
        context: Context | None = None,
        candidates: Iterable[str] | None = None,
        query: str | None = None,
    ) -> list[Explanation]:
        """The screen that `suggest` gives, with each item's score and the reasons for it."""
        ranking, moment = (
            self.ranking(time, context, candidates, query),
            self._moment(time, context),
        )
        return [
            Explanation(
                ranking.names[row],
                ranking.scores.item(row),
                self._reasons(moment, row) if row < len(moment.names) else {},
            )
            for row in ranking.best_rows(check_count(count))
        ]

    def forget(self, item: str) -> None:
        """Erase every mention of an item. If it is chosen again, it starts from nothing.

        A prior erases it too, unless others have chosen it. Then it is not offered to this user.
        """
        item, self.identity = check_item(item), self.identity or os.urandom(8).hex()
        self._erase_contexts(lambda context: item in items_in(context))
        if item in self.items.rows:
            self._erase_edges_to(item)
            self._drop(item)
        self.excluded.discard(item)
        if self.prior and self.prior.withdraw(item, self.identity):
            self.declined.add(self._digest(item))
        self._latest = None

    def forget_context(self, context: Context) -> None:
        """Erase what was learned about these values of the context, as {"place": "clinic"}."""
        labels_of(context)

    def forget_query(self, query: str) -> None:
        """Erase what was picked after typing this, or anything that begins with it."""
        if query := check_query(query):
            self.queries.erase_beginning(query)

    def exclude(self, item: str) -> None:
        """Keep an item off the screen until `include`. What is known of it is kept."""
        self.excluded.add(check_item(item))

    def include(self, item: str) -> None:
        """Let an excluded item appear again."""
        self.excluded.discard(item)

    def graph(self) -> "nx.DiGraph":
        """A copy of the graph with present levels, as `strongest_edges` describes it."""
        import networkx as nx

        graph, prefix = nx.DiGraph(), "@"
        while any(item.startswith(prefix) for item in self.items.names):
            prefix += "@"
        graph.add_nodes_from((item, {"kind": "item", "label": item}) for item in self.items.names)
        nodes: dict[Node, str] = {item: item for item in self.items.names}
        for context, item, levels in self._edges():
            if context not in nodes:
                nodes[context] = f"{prefix}{len(nodes)}"
                graph.add_node(nodes[context], kind="context", label=describe(context))
            graph.add_edge(nodes[context], item, **levels)
        return graph

    def write_graphml(self, path: Location) -> None:
        """Write `graph()` for Gephi, yEd or NetworkX."""
        write_graphml(self.graph(), Path(path))

    def save(
        self, path: Location, *, with_prior: bool | None = None, overwrite: bool = False
    ) -> None:
        """Write what `to_bytes` gives. Only `overwrite` replaces a file that `load` refuses."""
        write_state(self._state(with_prior), Path(path), overwrite)

    def to_bytes(self, *, with_prior: bool | None = None) -> bytes:
        """The whole state as JSON, for `from_bytes`.

        Of a prior it holds the part about this user's items, or by `with_prior` all or nothing.
        """
        return encoded(self._state(with_prior))

    def restore(self, saved: SavedSorter) -> None:
        """Give a new sorter the state that `load` has read."""
        saved.items.restore(self.items)
        named = {*saved.path, *(query.item for query in saved.queries)}
        require(self.items.rows.keys() >= named, "the path or a query has an unknown item")
        self.path, self.excluded = tuple(saved.path), set(saved.excluded)
        self.identity, self.declined = saved.identity, set(saved.declined)
        for query in saved.queries:
            require(query.text, "a query is empty")
            self.queries.put(query.text, query.item, Picks(query.weight, query.time))
        self.prior = saved.prior.restored() if saved.prior else None

    def _state(self, with_prior: bool | None) -> SavedSorter:
        kind = SORTERS.choose(self).kind
        if kind not in SORTERS.members:
            raise InputError(f"only built-in sorters can be saved, not {kind}.")
        if self._has_evicted:  # Looking for its contexts at each eviction would be slow.
            self._erase_contexts(lambda context: not self.items.rows.keys() >= {*items_in(context)})
            self._has_evicted, self._latest = False, None
        prior = None if with_prior is False else self.prior
        if prior and not with_prior:
            prior = prior.part_for(self.identity, self.items.names)
        return SavedSorter(
            kind=kind,
            settings={key: getattr(self, key) for key in SORTERS.schema(kind).model_fields},
            identity=self.identity,
            items=SavedItems.of(self.items),
            path=list(self.path),
            excluded=sorted(self.excluded),
            declined=sorted(self.declined),
            queries=[SavedQuery(text=q, item=i, **picks._asdict()) for q, i, picks in self.queries],
            prior=SavedPrior.of(prior) if prior else None,
            **self._own_state(),
        )

    def _moment(self, time: float, context: Context | None) -> Moment:
        """The moment of the last suggestion if nothing has changed since, or else a new one."""
        time, labels = check_time(time), labels_of(context)
        revision = None if self.prior is None else self.prior.advance(time)
        last = self._latest
        if last is None or last.time != time or last.labels != labels or last.revision != revision:
            names = self.items.names
            if self.prior and (offers := self.prior.offers(self.identity, self.items.rows)):
                if self.declined:
                    offers = [item for item in offers if self._digest(item) not in self.declined]
                names = names + offers
            last = self._latest = Moment(time, labels, revision, names)
        return last

    def _scores_at(self, moment: Moment) -> Vector:
        if moment.scores is None:
            moment.scores = self._score(moment) if moment.names else np.zeros(0)
        return moment.scores

    def _padded(self, column: Vector, moment: Moment, fill: float = 0.0) -> Vector:
        """Numbers for the user's own items, followed by `fill` for each that the prior offers."""
        return _padded(column, moment.names, fill)

    def _steadied(self, moment: Moment) -> Vector:
        """The scores, with those of the last screen raised by `stability`."""
        scores = self._scores_at(moment)
        if not self.stability:
            return scores
        return scores / (1 - self.stability) ** self._padded(self.items.table[:, SHOWN], moment)

    def _note_screen(self, moment: Moment) -> None:
        """Mark what was shown for this choice: from 2 at the top, so that the order holds too, to
        1 at the bottom. Doing this here, not in `suggest`, keeps that free of effects.
        """
        rows = self._ranked(moment.names, self._steadied(moment)).best_rows(self.screen + 1)
        # Callers may leave the current item out, so it takes up no place.
        if not (self.path and self.items.rows[self.path[0]] in rows[: self.screen]):
            del rows[self.screen :]
        shown = np.zeros(len(moment.names))
        shown[rows] = np.linspace(1, 2, len(rows))[::-1]
        self.items.table[:, SHOWN] = shown[: len(self.items.names)]

    def _ranked(self, names: list[str], scores: Vector) -> Ranking:
        """Ties go to the more recently used."""
        recency = self.items.table[:, RANK]
        if len(names) > len(recency):
            recency = np.append(recency, np.arange(len(recency), len(names)))
        return Ranking(names, scores, recency)

    def _drop(self, item: str) -> None:
        self.items.remove(item)
        self.queries.erase(item)
        self.path = tuple(step for step in self.path if step != item)

    def _digest(self, item: str) -> str:
        return blake2s(ascii([self.identity, item]).encode(), digest_size=4).hexdigest()


def _padded(column: Vector, names: list[str], fill: float = 0.0) -> Vector:
    missing = len(names) - len(column)
    return np.concatenate([column, np.full(missing, fill)]) if missing else column


def extended(path: tuple[str, ...], item: str) -> tuple[str, ...]:
    """The path after a step to `item`."""
    return path if path and path[0] == item else (item, *path[: PATH_LENGTH - 1])
