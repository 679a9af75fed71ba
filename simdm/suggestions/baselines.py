"""The sorters that launchers and the literature already use, for `trails` to be measured against.

With a prior, each also offers the items that only other users know. Those that count steps add
the other users' counts, scaled so that they weigh as much as `prior_weight` steps of one's own.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from simdm.arrays import Indices, Vector
from simdm.suggestions.base import BaseSorter, Moment
from simdm.suggestions.contexts import after, describe
from simdm.suggestions.items import OWN, RANK, TIME, USES
from simdm.suggestions.pheromone import GraphSorter

HOUR, DAY = 3600, 86400


@dataclass(kw_only=True, eq=False)
class MostRecent(BaseSorter):
    """The most recently used first."""

    def _score(self, moment: Moment) -> Vector:
        return self._padded(1 / (1 + self.items.table[:, RANK]), moment)


@dataclass(kw_only=True, eq=False)
class Frecency(BaseSorter):
    """Frequency and recency in one: the sum over an item's uses of 2^(-age / half_life)."""

    half_life: Annotated[float, Field(ge=1, le=1e10)] = 86400.0
    """Seconds in which a use loses half its worth."""

    own_columns: ClassVar[int] = 1

    def _score(self, moment: Moment) -> Vector:
        # Waiting scales all sums alike, so ages run to the last use and no pause can underflow.
        table = self.items.table
        ages = table[:, TIME].max(initial=-np.inf) - table[:, TIME]
        return self._padded(table[:, OWN] * np.exp2(-ages / self.half_life), moment)

    def _learn(self, row: int, moment: Moment) -> None:
        record = self.items.table[row]
        record[OWN] = 1 + record[OWN] * 2 ** (-max(moment.time - record[TIME], 0) / self.half_life)


@dataclass(kw_only=True, eq=False)
class AdaptiveHistory(Frecency):
    """Firefox's address bar: what was picked after typing this much or more, then frecency.

    A pick multiplies the count of its query and item by 0.9 and adds 1, and counts lose 2.5% a day.
    An item ranks by its highest count, which is doubled for exactly this query.
    """

    learns_queries: ClassVar[bool] = True

    def _score_query(self, scores: Vector, grades: Indices, query: str, time: float) -> Vector:
        ranks = np.zeros(len(scores))
        for earlier, item, picks in self.queries.related(query):
            if earlier.startswith(query):
                count = picks.weight * 0.975 ** (max(time - picks.time, 0) // DAY)
                row, rank = self.items.rows[item], round(count * (1 + (earlier == query)), 1)
                ranks[row] = max(ranks[row], rank)
        usual = super()._score_query(scores, grades, query, time)
        # Ranks move in tenths, and the usual scores lie below 4.
        return usual + 40 * ranks


@dataclass(kw_only=True, eq=False)
class _Counting(GraphSorter):
    """Counts the choices that follow runs of items, on edges that never evaporate."""

    prior_weight: Annotated[float, Field(ge=0, le=1e6)] = 10.0
    """How many of the user's own steps the other users' counts are worth, in each context."""

    def _orders(self) -> range:
        """The lengths of the runs that are counted."""
        return range(1, 2)

    def _learn(self, row: int, moment: Moment) -> None:
        contexts = [after(self.path[:order]) for order in self._orders() if order <= len(self.path)]
        self.pheromone.deposit(contexts, self.items.names[row])

    def _counts(self, order: int, moment: Moment) -> Vector:
        if order == 0:
            counts = self._padded(self.items.table[:, USES], moment)
        elif order <= len(self.path):
            counts = self._levels(after(self.path[:order]), len(moment.names))
        else:
            counts = np.zeros(len(moment.names))
        if self.prior and order <= len(self.path):
            pooled, total = self.prior.counts(after(self.path[:order]), moment.names)
            counts = counts + pooled * (self.prior_weight / (total + self.prior_weight or 1.0))
        return counts

    def _reasons(self, moment: Moment, row: int) -> dict[str, float]:
        return super()._reasons(moment, row) | {
            f"steps {describe(after(self.path[:order]))}": float(self._counts(order, moment)[row])
            for order in self._orders()
            if order <= len(self.path)
        }


@dataclass(kw_only=True, eq=False)
class MostFrequent(_Counting):
    """The most often used first."""

    def _orders(self) -> range:
        return range(0)

    def _score(self, moment: Moment) -> Vector:
        return self._counts(0, moment)


@dataclass(kw_only=True, eq=False)
class Markov(_Counting):
    """What has most often followed the current item comes first."""

    def _score(self, moment: Moment) -> Vector:
        return self._counts(1, moment)


@dataclass(kw_only=True, eq=False)
class PartialMatch(_Counting):
    """Prediction by partial matching, with Witten-Bell interpolation.

    From uniform, and for ever longer runs of the latest items: p <- (n + D p) / (N + D), where n
    counts each item after that run, N is the sum of n, and D the number of items that it has had.
    """

    order: Annotated[int, Field(ge=1, le=3)] = 2
    """The longest run of items taken as a context."""

    def _orders(self) -> range:
        return range(1, self.order + 1)

    def _score(self, moment: Moment) -> Vector:
        chances = np.full(len(moment.names), 1 / len(moment.names))
        for order in range(self.order + 1):
            counts = self._counts(order, moment)
            # A prior gives fractions of a count, which are fractions of an item had.
            if distinct := np.minimum(counts, 1).sum():
                chances = (counts + distinct * chances) / (counts.sum() + distinct)
        return chances


RECENCY, HOURS, WEEKDAYS = OWN, OWN + 1, OWN + 25


@dataclass(kw_only=True, eq=False)
class AccessRank(_Counting):
    """(n + 1)^emphasis C^(1 / emphasis) clip(h d, 0.8, 1.25)^0.25 (Fitchett and Cockburn, 2012).

    n counts the steps from the current item, and C sums 2^(-0.1 events ago) over an item's uses.
    h and d say how far above its average the item is at this hour and on this weekday. The paper's
    threshold for a calm list is left out: `stability` does that job for every sorter.
    """

    emphasis: Annotated[float, Field(ge=0.1, le=10)] = 1.65
    """The weight of the steps from the current item, against recency and frequency."""

    own_columns: ClassVar[int] = 1 + 24 + 7

    def _learn(self, row: int, moment: Moment) -> None:
        super()._learn(row, moment)
        self.items.table[:, RECENCY] *= 2**-0.1
        hour, weekday = int(moment.time // HOUR % 24), int(moment.time // DAY % 7)
        self.items.table[row, [RECENCY, HOURS + hour, WEEKDAYS + weekday]] += 1

    def _score(self, moment: Moment) -> Vector:
        table = self.items.table
        hour, weekday = int(moment.time // HOUR), int(moment.time // DAY % 7)
        nearby = [HOURS + (hour + shift) % 24 for shift in (-1, 0, 1)]
        timely = self._lift(table[:, nearby].sum(axis=1), 8)
        timely *= self._lift(table[:, WEEKDAYS + weekday], 7)
        recency = self._padded(table[:, RECENCY], moment)
        if self.prior:
            pooled, total = self.prior.counts(after(()), moment.names)
            recency = recency + pooled / (total + 1)
        return (
            (self._counts(1, moment) + 1) ** self.emphasis
            * recency ** (1 / self.emphasis)
            * self._padded(timely.clip(0.8, 1.25) ** 0.25, moment, fill=1.0)
        )

    def _lift(self, uses_in_slot: Vector, slots: int) -> Vector:
        if uses_in_slot.sum() < 10:
            return np.ones(len(uses_in_slot))
        return slots * uses_in_slot / self.items.table[:, USES]
