"""What every built-in sorter shares. Each adds only how it scores and what it learns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple

import networkx as nx
import numpy as np
from pydantic import Field

from simdm.arrays import Vector
from simdm.errors import InputError
from simdm.suggestions.arguments import check_count, check_item, check_items, check_time, labels_of
from simdm.suggestions.items import RANK, SHOWN, TIME, USES, Items
from simdm.suggestions.pheromone import PheromoneGraph
from simdm.suggestions.prior import Crowd, Prior, check_prior
from simdm.suggestions.protocol import SORTERS, Context
from simdm.suggestions.saved import SavedGraph, SavedItems, SavedPrior, SavedSorter, require
from simdm.suggestions.storage import Location, write_graphml, write_state

PATH_LENGTH = 5


@dataclass(slots=True)
class Moment:
    """One occasion to suggest. Its scores are worked out once, and also serve to learn."""

    time: float
    labels: Mapping[str, str]
    revision: int | None
    """That of the prior, if there is one."""
    crowd: Crowd | None = None
    size: int = 0
    """How many items can be shown: the user's own, then the prior's strangers."""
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

    def __post_init__(self) -> None:
        check_prior(self.prior)
        self.items = Items(self.own_columns)
        self.pheromone = self._new_graph()
        self.path: tuple[str, ...] = ()
        """The latest items, newest first, with each run of one item counted once."""
        self.excluded: set[str] = set()
        self._latest: Moment | None = None

    @abstractmethod
    def _score(self, moment: Moment) -> Vector:
        """A score of 0 or more for each item, or one below 0 to keep it off the screen."""

    def _new_graph(self) -> PheromoneGraph:
        return PheromoneGraph(limit=self.max_edges)

    def _grade(self, item: str, moment: Moment) -> None:  # noqa: B027
        """Compare the scores with the choice, before anything changes."""

    def _learn(self, row: int, moment: Moment) -> None:  # noqa: B027
        """Take in a choice. Its item has a row, but is not yet the current one."""

    def _reasons(self, moment: Moment, row: int) -> dict[str, float]:
        """The evidence for one item."""
        if row >= len(self.items.names):
            assert moment.crowd is not None
            return {"users who have it": float(moment.crowd.counts[-1, row])}
        rank, last_use, uses = self.items.table[row, [RANK, TIME, USES]].tolist()
        return {"uses": uses, "items since": rank, "seconds since": moment.time - last_use}

    def observe(self, item: str, time: float, context: Context | None = None) -> None:
        """Learn that the user chose `item`."""
        item, moment = check_item(item), self._moment(time, context)
        row = self.items.rows.get(item)
        self._grade(item, moment)
        if self.stability:
            self._note_screen(moment)
        if self.prior is not None:
            self.prior.feed(self.path, item, row is None)
        if row is None:
            if len(self.items.names) >= self.capacity:
                self._drop(self.items.least_needed())
            row = self.items.add(item, moment.time)
        self._learn(row, moment)
        self.items.use(row, moment.time)
        self.path = extended(self.path, item)
        self._latest = None

    def suggest(
        self,
        count: int,
        time: float,
        context: Context | None = None,
        candidates: Iterable[str] | None = None,
    ) -> list[str]:
        """At most `count` different items, best first. Unknown candidates come last."""
        count = check_count(count)
        moment = self._moment(time, context)
        scores = self._steadied(moment)
        names = self.items.names + moment.crowd.strangers if moment.crowd else self.items.names
        if candidates is None:
            wanted = count + len(self.excluded)
            ranked = [names[row] for row in self._best_rows(scores, wanted)]
        else:
            asked = {item: self._row_of(item, moment) for item in check_items(candidates)}
            known = [row for row in asked.values() if row is not None]
            allowed = np.full(len(scores), -1.0)
            allowed[known] = scores[known]
            ranked = [names[row] for row in self._best_rows(allowed, len(known))]
            ranked += [item for item, row in asked.items() if row is None]
        if self.excluded:
            ranked = [item for item in ranked if item not in self.excluded]
        return ranked[:count]

    def explain(
        self,
        count: int,
        time: float,
        context: Context | None = None,
        candidates: Iterable[str] | None = None,
    ) -> list[Explanation]:
        """The screen that `suggest` gives, with each item's score and the reasons for it."""
        screen = self.suggest(count, time, context, candidates)
        moment = self._moment(time, context)
        scores = self._steadied(moment)
        return [
            Explanation(item, 0.0, {})
            if (row := self._row_of(item, moment)) is None
            else Explanation(item, float(scores[row]), self._reasons(moment, row))
            for item in screen
        ]

    def forget(self, item: str) -> None:
        """Erase every mention of an item. If it is chosen again, it starts from nothing."""
        if check_item(item) in self.items.rows:
            self._drop(item)
        self.pheromone.erase_item(item)
        self._latest = None

    def exclude(self, item: str) -> None:
        """Keep an item off the screen until `include`. What is known of it is kept."""
        self.excluded.add(check_item(item))

    def include(self, item: str) -> None:
        """Let an excluded item appear again."""
        self.excluded.discard(item)

    def graph(self) -> nx.DiGraph:
        """A copy of the graph with present levels, as `strongest_edges` describes it."""
        return self.pheromone.snapshot(self.items.names)

    def write_graphml(self, path: Location) -> None:
        """Write `graph()` for Gephi, yEd or NetworkX."""
        write_graphml(self.graph(), Path(path))

    def save(self, path: Location, *, with_prior: bool = True, overwrite: bool = False) -> None:
        """Write the whole state as JSON. Only `overwrite` replaces a file that `load` refuses."""
        choice = SORTERS.choose(self)
        if choice.kind not in SORTERS.members:
            raise InputError(f"{path}: only built-in sorters can be saved, not {choice.kind}.")
        state = SavedSorter(
            kind=choice.kind,
            settings={key: getattr(self, key) for key in SORTERS.schema(choice.kind).model_fields},
            items=SavedItems.of(self.items),
            path=list(self.path),
            excluded=sorted(self.excluded),
            graph=SavedGraph.of(self.pheromone),
            prior=SavedPrior.of(self.prior) if self.prior and with_prior else None,
            **self._own_state(),
        )
        write_state(state, Path(path), overwrite)

    def restore(self, saved: SavedSorter) -> None:
        """Give a new sorter the state that `load` has read."""
        saved.items.restore(self.items)
        saved.graph.restore(self.pheromone, self.items.rows)
        require(self.items.rows.keys() >= set(saved.path), "the path has an unknown item")
        self.path, self.excluded = tuple(saved.path), set(saved.excluded)
        self.prior = saved.prior.restored() if saved.prior else None

    def _own_state(self) -> dict[str, Any]:
        return {}

    def _moment(self, time: float, context: Context | None) -> Moment:
        """The moment of the last suggestion if nothing has changed since, or else a new one."""
        time, labels = check_time(time), labels_of(context)
        revision = None if self.prior is None else self.prior.advance(time)
        last = self._latest
        if last is None or last.time != time or last.labels != labels or last.revision != revision:
            last = self._latest = Moment(time, labels, revision)
        return last

    def _scores_at(self, moment: Moment) -> Vector:
        if moment.scores is None:
            moment.size = len(self.items.names)
            if self.prior is not None:
                moment.crowd = self.prior.crowd(self.path, self.items.rows)
                moment.size += len(moment.crowd.strangers)
            moment.scores = self._score(moment) if moment.size else np.zeros(0)
        return moment.scores

    def _padded(self, column: Vector, moment: Moment, fill: float = 0.0) -> Vector:
        """Numbers for the user's own items, followed by `fill` for each stranger."""
        return np.concatenate([column, np.full(moment.size - len(column), fill)])

    def _row_of(self, item: str, moment: Moment) -> int | None:
        if moment.crowd and item not in self.items.rows and item in moment.crowd.strangers:
            return len(self.items.names) + moment.crowd.strangers.index(item)
        return self.items.rows.get(item)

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
        rows = self._best_rows(self._steadied(moment), self.screen + 1)
        # Callers may leave the current item out, so it takes up no place.
        if not (self.path and self.items.rows[self.path[0]] in rows[: self.screen]):
            del rows[self.screen :]
        shown = np.zeros(moment.size)
        shown[rows] = np.linspace(1, 2, len(rows))[::-1]
        self.items.table[:, SHOWN] = shown[: len(self.items.names)]

    def _best_rows(self, scores: Vector, count: int) -> list[int]:
        """The rows that score highest, and at least 0. Ties go to the more recently used."""
        recency = self.items.table[:, RANK]
        if len(scores) > len(recency):
            recency = np.append(recency, np.arange(len(recency), len(scores)))
        if len(scores) < count + 200:
            best = np.lexsort((recency, -scores))[:count]
        else:  # Sort only the contenders.
            best = np.flatnonzero(scores >= np.partition(scores, -count - 1)[-count - 1])
            best = best[np.lexsort((recency[best], -scores[best]))[:count]]
        rows = best.tolist()
        while rows and scores.item(rows[-1]) < 0:
            rows.pop()
        return rows

    def _drop(self, item: str) -> None:
        row = self.items.rows[item]
        self.pheromone.drop_item(item)
        self.pheromone.move_item(self.items.remove(item), row)
        self.path = tuple(step for step in self.path if step != item)


def extended(path: tuple[str, ...], item: str) -> tuple[str, ...]:
    """The path after a step to `item`."""
    return path if path and path[0] == item else (item, *path[: PATH_LENGTH - 1])
