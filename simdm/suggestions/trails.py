"""The default sorter: pheromone trails from many contexts, weighed by a model that learns."""

from bisect import bisect
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.errors import InputError
from simdm.suggestions import choice_model as model
from simdm.suggestions.arguments import MAX_CONTEXT_KEYS
from simdm.suggestions.base import BaseSorter, Moment
from simdm.suggestions.choice_model import COMMON, LONG, REPEAT, SHORT, SHORT_KINDS
from simdm.suggestions.items import TIME
from simdm.suggestions.pheromone import Node, PheromoneGraph, describe
from simdm.suggestions.saved import SavedModel, SavedSorter, SavedWeights
from simdm.suggestions.weights import SHARED_SHAPE, Weights

GAPS = [f"within {cut} s" for cut in model.GAP_CUTS] + [f"over {model.GAP_CUTS[-1]} s"]
GAPS_AFTER = [f"{gap} after" for gap in GAPS]
HOURS = [(f"at {hour:02}h",) for hour in range(24)]

CHANGE_RATE = 0.003
"""The chance, at each choice, that the better of the two memories becomes the worse."""

# Starting weights, feature by feature. A trail has a fast level and share, then slow ones.
NONE, WEAK, STRONG = [0.0] * 4, [0.05, 0.0, 0.05, 0.0], [0.15, 1.0, 0.15, 1.0]
RECENCY = [0.0, 0.3, 0.0, 0.0, 0.0, 0.0, 0.0, 0.45, 0.15]
CROWD = [0.0, 0.0, 0.3, 0.0, 0.2, 0.0, 0.1, 0.0, 0.0, 0.0] * 2 + [-1.5]
CHOOSING = RECENCY + CROWD + WEAK + STRONG + WEAK + STRONG + WEAK * 5
REPEATING = [-1.0] + [0.0] * (len(RECENCY + CROWD) - 1) + (NONE + [0.0, 2.0] * 2) * 2 + NONE * 5

START = np.zeros(SHARED_SHAPE)
START[:, COMMON], START[:, REPEAT] = CHOOSING, REPEATING
START_OF_KEY = np.zeros((2, REPEAT + 1, len(STRONG + WEAK)))
START_OF_KEY[LONG, COMMON] = STRONG + WEAK

NO_CROWD, NO_LESSON = np.empty((0, 0)), np.empty((0, 0, 0))


@dataclass(slots=True)
class Workings:
    contexts: list[Node | None]
    gap: int
    current: int
    items: Matrix
    edges: Matrix
    chances: Matrix


@dataclass(kw_only=True, eq=False)
class Trails(BaseSorter):
    """Each choice lays a fast and a slow trail from every context that it was made in.

    The contexts are: any time, the last one, two and three items, the hour, the gap since the last
    choice, that gap with the last item, and each of the caller's own, alone and with the last item.
    Only those trails evaporate, so a pause erases nothing. A linear model, trained on every
    choice, weighs them with recency; its scores are probabilities.

    A second model reads only what was chosen lately. The two are mixed by how well each has been
    predicting (fixed share, Herbster and Warmuth, 1998), so it takes over when habits change.
    """

    learning_rate: Annotated[float, Field(ge=0, le=1)] = 0.07
    """How quickly the weights of the trails follow the user."""

    own_columns: ClassVar[int] = 2 * model.BOUNDED_FEATURES

    def __post_init__(self) -> None:
        super().__post_init__()
        self.weights = Weights.starting_at(START)
        self.context_keys: list[str] = []
        self.unsettled = CHANGE_RATE
        """The share of the short memory in the mixture."""

    def restore(self, saved: SavedSorter) -> None:
        super().restore(saved)
        if saved.model is None or len(saved.model.context_keys) > MAX_CONTEXT_KEYS:
            raise InputError("the model is missing, or has too many keys.")
        for key in saved.model.context_keys:
            self._add_key(key)
        self.weights = saved.model.weights.restored(self.weights.values.shape)
        self.unsettled = saved.model.unsettled

    def _own_state(self) -> dict[str, Any]:
        weights, keys = SavedWeights.of(self.weights), self.context_keys
        return {"model": SavedModel(weights=weights, context_keys=keys, unsettled=self.unsettled)}

    def _new_graph(self) -> PheromoneGraph:
        return PheromoneGraph(model.EVAPORATION, self.max_edges)

    def _score(self, moment: Moment) -> Vector:
        table = self.items.table
        current = self.items.rows[self.path[0]] if self.path else -1
        gap = bisect(
            model.GAP_CUTS, moment.time - table.item(current, TIME) if self.path else np.inf
        )
        contexts = self._contexts(moment, gap)
        items, edges, chances = model.predict(
            self.pheromone.packed(contexts),
            table,
            moment.crowd.shares() if moment.crowd else NO_CROWD,
            self._weights_with_prior(),
            moment.time,
            gap,
            current,
            self.unsettled,
        )
        moment.workings = Workings(contexts, gap, current, items, edges, chances)
        return chances[-1]

    def _grade(self, item: str, moment: Moment) -> None:
        if moment.labels:
            self._admit_keys(moment)
        if not len(self._scores_at(moment)):
            return
        seen, chosen = moment.workings, self._row_of(item, moment)
        model.learn(
            seen.items,
            seen.edges,
            seen.chances,
            self.items.table,
            self.weights.values,
            self.weights.squares,
            # It has no columns for the caller's keys, which come in another order for each user.
            self.prior.lesson if self.prior else NO_LESSON,
            seen.gap,
            seen.current,
            -1 if chosen is None else chosen,
            self.learning_rate,
        )
        if chosen is not None and (mixed := seen.chances.item(-1, chosen)):
            posterior = self.unsettled * seen.chances.item(SHORT, chosen) / mixed
            self.unsettled = CHANGE_RATE + (1 - 2 * CHANGE_RATE) * posterior

    def _learn(self, row: int, moment: Moment) -> None:
        contexts = moment.workings.contexts if moment.size else self._contexts(moment, gap=-1)
        item = self.items.names[row]
        # The short memory is kept nearly empty until a change, and then holds what comes after.
        self.pheromone.ticks += round(3 - 2 * self.unsettled)
        self.pheromone.deposit(contexts[:SHORT_KINDS], item, row, common_clock=True)
        self.pheromone.deposit(contexts[SHORT_KINDS:], item, row)

    def _reasons(self, moment: Moment, row: int) -> dict[str, float]:
        """The terms of the item's log odds, largest first, in the memory that weighs more."""
        seen, table, weights = moment.workings, self.items.table, self._weights_with_prior()
        terms = model.log_odds(seen.items, seen.edges, table, weights, seen.gap, seen.current)
        memory = SHORT if self.unsettled > 0.5 else LONG
        causes = ["recency and habit", "other users", *(c and describe(c) for c in seen.contexts)]
        reasons = zip(causes, terms[memory, row].tolist(), strict=True)
        return dict(sorted((pair for pair in reasons if pair[1]), key=lambda pair: -pair[1]))

    def _contexts(self, moment: Moment, gap: int) -> list[Node | None]:
        """The context of each kind of trail, or None where it has none at this moment."""
        path = self.path
        # A run of three gets a trail only once its last two have come before. Most never do.
        pair = ("after", path[0], path[1]) if len(path) > 1 else None
        contexts: list[Node | None] = [
            ("lately",),
            ("lately after", path[0]) if path else None,
            ("after",),
            path[0] if path else None,
            pair,
            ("after", *path[:3]) if len(path) > 2 and self.pheromone.has_node(pair) else None,
            HOURS[int(moment.time // 3600 % 24)],
            (GAPS[gap],),
            (GAPS_AFTER[gap], path[0]) if path else None,
        ]
        for key in self.context_keys:
            label = f"{key}={moment.labels[key]}" if key in moment.labels else None
            contexts.append((label,) if label else None)
            contexts.append((f"{label} after", path[0]) if label and path else None)
        return contexts

    def _admit_keys(self, moment: Moment) -> None:
        """Give each key of the caller's context weights of its own, when it first comes."""
        new = [key for key in moment.labels if key not in self.context_keys]
        if len(self.context_keys) + len(new) > MAX_CONTEXT_KEYS:
            raise InputError(
                f"context: {new[-1]!r} is one key too many, as a sorter takes {MAX_CONTEXT_KEYS} "
                "in all. Put what varies in the values, as in {'place': 'home'}."
            )
        for key in new:
            self._add_key(key)
            moment.scores = None

    def _add_key(self, key: str) -> None:
        self.context_keys.append(key)
        self.weights.widen(START_OF_KEY)

    def _weights_with_prior(self) -> Matrix:
        if self.prior is None:
            return self.weights.values
        weights = self.weights.values.copy()
        weights[..., : len(CHOOSING)] += self.prior.weights.values
        return weights
