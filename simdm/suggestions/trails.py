"""The default sorter: pheromone trails from many contexts, and weights that learn which to trust."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.errors import InputError
from simdm.suggestions import choice_model as model
from simdm.suggestions.arguments import MAX_CONTEXT_KEYS
from simdm.suggestions.base import BaseSorter, Moment
from simdm.suggestions.items import TIME
from simdm.suggestions.pheromone import Node, PheromoneGraph, after, describe
from simdm.suggestions.weights import Weights

GAPS = [f"within {cut} s" for cut in model.GAP_CUTS] + [f"over {model.GAP_CUTS[-1]} s"]
HOURS = [(f"at {hour:02}h",) for hour in range(24)]

# Starting weights, as (fast level, fast share, slow level, slow share) for each kind of trail.
WEAK, STRONG = (0.05, 0.0, 0.05, 0.0), (0.15, 1.0, 0.15, 1.0)
TRAILS = (WEAK, STRONG, (0.1, 0.0, 0.1, 0.0), WEAK, WEAK, WEAK, WEAK)
RECENCY = (0.0, 0.6, 0.0, 0.0, 0.0, 0.0, 0.0, 0.15)
CROWD = (0.0, 0.0, 0.3, 0.0, 0.2, 0.0, 0.1, 0.0, 0.0, 0.0)

START = np.zeros((model.REPEAT + 1, model.FIRST_TRAIL + model.TRAIL_FEATURES * len(TRAILS)))
START[model.COMMON] = np.concatenate([RECENCY, CROWD, CROWD, [-1.5], *TRAILS])
START[model.REPEAT, 0] = -1.0
START[model.REPEAT, model.FIRST_TRAIL + model.TRAIL_FEATURES :][:4] = 0.0, 2.0, 0.0, 2.0
START_OF_KEY = np.zeros((len(START), 2 * model.TRAIL_FEATURES))
START_OF_KEY[model.COMMON] = STRONG + WEAK


class Workings(NamedTuple):
    contexts: list[Node | None]
    gap: int
    current: int
    items: Matrix
    edges: Matrix
    terms: Matrix


@dataclass(kw_only=True, eq=False)
class Trails(BaseSorter):
    """Each choice lays a fast and a slow trail from every context that it was made in.

    The contexts are: any time, the last one, two and three items, the hour, the gap since the last
    choice, that gap with the last item, and each of the caller's own, alone and with the last item.
    Only those trails evaporate, so a pause erases nothing. A linear model, trained on every
    choice, weighs them with recency; its scores are probabilities.
    """

    learning_rate: Annotated[float, Field(ge=0, le=1)] = 0.07
    """How quickly the weights of the trails follow the user."""

    own_columns: ClassVar[int] = 2 * model.RECENCY_FEATURES

    def __post_init__(self) -> None:
        super().__post_init__()
        self.weights = Weights.starting_at(START)
        self.context_keys: list[str] = []

    def _new_graph(self) -> PheromoneGraph:
        return PheromoneGraph(model.EVAPORATION, self.max_edges)

    def _score(self, moment: Moment) -> Vector:
        table = self.items.table
        current = self.items.rows[self.path[0]] if self.path else -1
        gap = bisect(model.GAP_CUTS, moment.time - table[current, TIME] if self.path else np.inf)
        contexts = self._contexts(moment, gap)
        shares = moment.crowd.shares() if moment.crowd else np.empty((0, moment.size))
        items = model.item_features(table, shares, moment.time)
        edges = model.edge_features(self.pheromone.packed(contexts))
        terms = model.weigh(items, edges, table, self._weights_with_prior(), gap, current)
        moment.workings = Workings(contexts, gap, current, items, edges, terms)
        return model.chances_of(terms, current)

    def _grade(self, item: str, moment: Moment) -> Matrix | None:
        if moment.labels:
            self._admit_keys(moment)
        chances = self._scores_at(moment)
        if not moment.size:
            return None
        _, gap, current, items, edges, _ = moment.workings
        chosen = self._row_of(item, moment)
        gradient = model.loss_gradient(
            items,
            edges,
            self.items.table,
            chances,
            self.weights.values.shape[1],
            gap,
            current,
            -1 if chosen is None else chosen,
            0.5 * self.learning_rate,
        )
        self.weights.descend(gradient, self.learning_rate)
        # The caller's keys are in another order for each user, so their weights are not shared.
        return gradient[:, : START.shape[1]]

    def _learn(self, row: int, moment: Moment) -> None:
        contexts = moment.workings.contexts if moment.size else self._contexts(moment, gap=-1)
        self.pheromone.deposit([c for c in contexts if c is not None], self.items.names[row], row)

    def _reasons(self, moment: Moment, row: int) -> dict[str, float]:
        """The terms of the item's log odds, largest first."""
        contexts, *_, terms = moment.workings
        causes = ["recency and habit", "other users", *(c and describe(c) for c in contexts)]
        reasons = zip(causes, terms[row].tolist(), strict=True)
        return dict(sorted((pair for pair in reasons if pair[1]), key=lambda pair: -pair[1]))

    def _contexts(self, moment: Moment, gap: int) -> list[Node | None]:
        """The context of each kind of trail, or None where it has none at this moment."""
        path, last = self.path, self.path[:1]
        contexts: list[Node | None] = [
            ("after",),
            path[0] if path else None,
            ("after", *path[:2]) if len(path) > 1 else None,
            ("after", *path[:3]) if len(path) > 2 else None,
            HOURS[int(moment.time // 3600 % 24)],
            (GAPS[gap],),
            (GAPS[gap] + " after", *last) if path else None,
        ]
        for key in self.context_keys:
            label = f"{key}={moment.labels[key]}" if key in moment.labels else None
            contexts += [label and (label,), (f"{label} after", *last) if label and path else None]
        return contexts

    def _admit_keys(self, moment: Moment) -> None:
        """Give each key of the caller's context weights of its own, the first time that it comes."""
        new = [key for key in moment.labels if key not in self.context_keys]
        if len(self.context_keys) + len(new) > MAX_CONTEXT_KEYS:
            raise InputError(
                f"context: {new[-1]!r} is one key too many, as a sorter takes {MAX_CONTEXT_KEYS} "
                "in all. Put what varies in the values, as in {'place': 'home'}."
            )
        for key in new:
            self.context_keys.append(key)
            self.weights.widen(START_OF_KEY)
            moment.scores = None

    def _weights_with_prior(self) -> Matrix:
        if self.prior is None or self.prior.weights is None:
            return self.weights.values
        weights = self.weights.values.copy()
        weights[:, : START.shape[1]] += self.prior.weights.values
        return weights
