"""The default sorter: pheromone trails from many contexts, weighed by a model that learns."""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, ClassVar
from zlib import crc32

import numpy as np
from pydantic import Field

from simdm.arrays import Indices, Matrix, Vector
from simdm.errors import InputError
from simdm.suggestions import choice_model as model
from simdm.suggestions import weights as layout
from simdm.suggestions.arguments import MAX_CONTEXT_KEYS, labels_of
from simdm.suggestions.base import BaseSorter, Moment
from simdm.suggestions.choice_model import LONG, MIXED, NUMBER, SHORT, SHORT_KINDS, Situation
from simdm.suggestions.contexts import Node, describe
from simdm.suggestions.items import TIME, USES
from simdm.suggestions.protocol import Context
from simdm.suggestions.saved import SavedModel, SavedSorter, SavedTrails, SavedWeights, require
from simdm.suggestions.trail_table import TrailTable
from simdm.suggestions.weights import GAP_CUTS, GAPS, Weights

GAP_CONTEXTS = [(gap,) for gap in GAPS]
GAPS_AFTER = [f"{gap} after" for gap in GAPS]
HOURS = [(f"at {hour:02}h",) for hour in range(24)]
RUNS = ["", "after one", "after two", "after three or more"]

CHANGE_RATE = 0.003
"""The chance, at each choice, that the better of the two memories becomes the worse."""
ITEM_RATE = 0.3
"""How quickly each item's corrections learn, as a share of the learning rate."""
FROZEN_RATE = 0.1
"""The same for the weights, when they start from those of a frozen prior."""

MATCH_ODDS = np.array([0, 0.002, 0.05, 1])
"""How likely a query is for an item that it matches not at all, scattered, inside, or as prefix."""
PICK_ODDS, MOST_PICK_ODDS = 30.0, 300.0
"""n earlier picks after a related query add 30 n^2 to that, but at most 300."""
LEAST_CHANCE = 1e-9

_NO_NUMBERS = np.empty(0)


@dataclass(slots=True)
class Workings:
    """What was worked out for a moment, from which the choice is then learned."""

    situation: Situation
    contexts: list[Node | None]
    current: int
    shared_contexts: list[Node | None] | None = None
    prediction: tuple[Matrix, Matrix, Matrix, Matrix, Matrix] | None = None
    """The features of the items and edges, the hidden layer, the chances, and the weights."""


@dataclass(kw_only=True, eq=False)
class Trails(BaseSorter):
    """Each choice lays a fast and a slow trail from every context that it was made in.

    The contexts are: any time; the last one, two and three items; the hour; the gap since the last
    choice; the last item with that gap, and with its repeats; and each of the caller's own, alone
    and with the last item. Only those trails evaporate, so a pause erases nothing. A small neural
    network, trained on every choice, weighs them with recency; its scores are probabilities.

    A second model reads only what was chosen lately. The two are mixed by how well each has been
    predicting (fixed share, Herbster and Warmuth, 1998), so it takes over when habits change.
    """

    learning_rate: Annotated[float, Field(ge=0, le=1)] = 0.05
    """How quickly the weights follow the user. A prior learns most of them, unless frozen."""

    own_columns: ClassVar[int] = 2 * model.CORRECTED + 1
    learns_queries: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.trails = TrailTable(model.EVAPORATION, self.max_edges)
        self.weights = Weights.starting_at(layout.START)
        self.unsettled = CHANGE_RATE
        """The share of the short memory in the mixture."""
        self.run = 1
        """How many times running the current item was chosen, up to 3."""
        self.last_context = ""
        """The digest of the context of the last choice."""
        self.next_number = 0

    def forget_context(self, context: Context) -> None:
        labels = {f"{key}={value}" for key, value in labels_of(context).items()}
        labels |= {f"{label} after" for label in labels}
        self.trails.erase_contexts(lambda node: isinstance(node, tuple) and node[0] in labels)
        self.last_context, self._latest = "", None

    def restore(self, saved: SavedSorter) -> None:
        super().restore(saved)
        if (state := saved.model) is None or len(state.weights.keys) > MAX_CONTEXT_KEYS:
            raise InputError("the model is missing, or has too many keys.")
        numbers = set(self.items.table[:, NUMBER].tolist())
        distinct = len(numbers) == len(self.items.names)
        require(distinct and all(0 <= n < state.next_number for n in numbers), "an item's number")
        state.trails.restore(self.trails)
        self.weights = state.weights.restored()
        self.unsettled, self.run = state.unsettled, state.run
        self.last_context, self.next_number = state.last_context, state.next_number

    def _own_state(self) -> dict[str, Any]:
        state = SavedModel(
            trails=SavedTrails.of(self.trails),
            weights=SavedWeights.of(self.weights),
            unsettled=self.unsettled,
            run=self.run,
            last_context=self.last_context,
            next_number=self.next_number,
        )
        return {"model": state}

    def _score(self, moment: Moment) -> Vector:
        seen, prior, weights = self._workings(moment), self.prior, self.weights.values
        if prior:
            rows = prior.weights.rows_for(self.weights.keys)
            weights = weights + prior.weights.values[rows]
        items, edges, hidden, chances = model.predict(
            self.items.table,
            self.trails.packed(seen.contexts),
            prior.trails.packed(self._shared_contexts(moment)) if prior else b"",
            prior.numbers_of(moment.names) if prior else _NO_NUMBERS,
            layout.trail_rows(len(self.weights.keys)),
            weights,
            moment.time,
            self.trails.ticks,
            seen.current,
            self.unsettled,
            *seen.situation,
        )
        seen.prediction = items, edges, hidden, chances, weights
        return chances[MIXED]

    def _score_query(self, scores: Vector, grades: Indices, query: str, time: float) -> Vector:
        """Bayes' rule: the chance of an item, times the odds of typing this query for it."""
        picked = np.zeros(len(scores))
        for earlier, item, picks in self.queries.related(query):
            row = self.items.rows[item]
            # What was typed since must still fit the name: "al" for Alpine says nothing of "alarm".
            if len(earlier) >= len(query) or grades.item(row):
                picked[row] += picks.weight
        odds = MATCH_ODDS[grades] + np.minimum(PICK_ODDS * picked**2, MOST_PICK_ODDS)
        chances = odds * np.maximum(scores, LEAST_CHANCE)
        return chances / (chances.sum() or 1)

    def _grade(self, item: str, moment: Moment, shown: list[str]) -> None:
        if moment.labels:
            self._admit_keys(moment)
        names, chosen = moment.names, self.items.rows.get(item)
        if chosen is None and item in names[len(self.items.names) :]:
            chosen = names.index(item)
        # The chances are those among the items that can be shown, so no other choice teaches.
        if (
            chosen is None
            or len(names) < 2
            or item in shown
            or not self._scores_at(moment).item(chosen)
        ):
            return
        seen, rate = moment.workings, self.learning_rate
        items, edges, hidden, chances, weights = seen.prediction
        if shown:  # A search tells only that the item beat the others that were not shown.
            chances[:, [row for row, name in enumerate(names) if name in shown]] = 0
            chances /= chances.sum(axis=1, keepdims=True).clip(1e-300)
        gradient = model.loss_gradient(
            items,
            edges,
            hidden,
            chances,
            weights,
            self.items.table,
            seen.current,
            chosen,
            ITEM_RATE * rate,
            *seen.situation,
        )
        if self.prior and not self.prior.frozen:
            self.prior.add_gradient(gradient, self.weights.keys)
        else:
            rate *= FROZEN_RATE if self.prior else 1
            model.adagrad_step(self.weights.values, self.weights.squares, gradient, rate)
        posterior = self.unsettled * chances.item(SHORT, chosen) / chances.item(MIXED, chosen)
        self.unsettled = CHANGE_RATE + (1 - 2 * CHANGE_RATE) * posterior

    def _learn(self, row: int, moment: Moment) -> None:
        table, item = self.items.table, self.items.names[row]
        if not table.item(row, USES):
            table[row, NUMBER], self.next_number = self.next_number, self.next_number + 1
        # The short memory is kept nearly empty until a change, and then holds what comes after.
        ticks = round(3 - 2 * self.unsettled)
        contexts = self._workings(moment).contexts
        self.trails.deposit(contexts, int(table.item(row, NUMBER)), ticks, SHORT_KINDS)
        self.run = min(self.run + 1, 3) if self.path and self.path[0] == item else 1
        self.last_context = _context_digest(moment)

    def _erase_contexts(self, unwanted: Callable[[Node], bool]) -> None:
        self.trails.erase_contexts(unwanted)

    def _erase_edges_to(self, item: str) -> None:
        self.trails.erase_item(int(self.items.table[self.items.rows[item], NUMBER]))

    def _edges(self) -> Iterator[tuple[Node, str, dict[str, float]]]:
        names = dict(zip(self.items.table[:, NUMBER].tolist(), self.items.names, strict=True))
        for context in self.trails.trails:
            timed = isinstance(context, tuple) and context[0] in ("lately", "lately after")
            elapsed = self.trails.ticks - self.trails.visited(context) if timed else 0
            fast_kept, slow_kept = (kept**elapsed for kept in self.trails.retention)
            for number, fast, slow in self.trails.edges(context).tolist():
                if number in names:
                    levels = {"pheromone": slow * slow_kept, "faster_1": fast * fast_kept}
                    yield context, names[number], levels

    def _reasons(self, moment: Moment, row: int) -> dict[str, float]:
        """The terms of the item's log odds, largest first, in the memory that weighs more."""
        seen, memory = moment.workings, SHORT if self.unsettled > 0.5 else LONG
        items, edges, *_, weights = seen.prediction
        if not len(found := np.flatnonzero(items[:, model.ROW] == row)):
            return super()._reasons(moment, row)
        item, table = items[found], self.items.table
        edges = edges[edges[:, model.TARGET] == found[0]]
        edges[:, model.TARGET] = 0
        linear = weights.copy()
        linear[layout.OUTPUT] = 0

        def log_odds(edges: Matrix, weights: Matrix) -> float:
            odds, _ = model.log_odds(item, edges, table, weights, seen.current, seen.situation)
            return odds.item(memory, 0)

        firsts = layout.trail_rows(len(self.weights.keys)).tolist()
        causes = {first: describe(c) for first, c in zip(firsts, seen.contexts, strict=False) if c}
        reasons = {"recency and habit": (base := log_odds(edges[:0], linear))}
        for edge in edges:
            cause = causes.get(edge[model.WEIGHTS].item(), "other users")
            reasons[cause] = reasons.get(cause, 0) + log_odds(edge[None], linear) - base
        reasons["these together"] = log_odds(edges, weights) - log_odds(edges, linear)
        return dict(sorted((pair for pair in reasons.items() if pair[1]), key=lambda p: -p[1]))

    def _workings(self, moment: Moment) -> Workings:
        """The context of each kind of trail is None where it has none at this moment."""
        if moment.workings is not None:
            return moment.workings
        path, last = self.path, self.path[0] if self.path else None
        current = -1 if last is None else self.items.rows[last]
        since = np.inf if last is None else moment.time - self.items.table.item(current, TIME)
        gap = bisect(GAP_CUTS, since)
        # A run of three gets a trail only once its last two have come before. Most never do.
        pair = ("after", *path[:2]) if len(path) > 1 else None
        contexts: list[Node | None] = [
            ("lately",),
            ("lately after", path[0]) if path else None,
            ("after",),
            last,
            pair,
            ("after", *path[:3]) if len(path) > 2 and pair in self.trails.trails else None,
            HOURS[int(moment.time // 3600 % 24)],
            GAP_CONTEXTS[gap],
            (GAPS_AFTER[gap], path[0]) if path else None,
            (RUNS[self.run], path[0]) if path else None,
        ]
        if self.weights.keys:
            contexts += self._callers_contexts(moment, str)
        situation = gap, _context_digest(moment) != self.last_context, self.run > 1
        moment.workings = Workings(situation, contexts, current)
        return moment.workings

    def _shared_contexts(self, moment: Moment) -> list[Node | None]:
        """A prior has digests of the values of a context, and never their text."""
        seen = self._workings(moment)
        if seen.shared_contexts is None:
            with_last = seen.contexts[len(layout.SHORT_TRAILS | layout.LONG_TRAILS) - 2 :][:2]
            step = (f"{self.last_context} to {_context_digest(moment)}",) if moment.labels else None
            by_key = self._callers_contexts(moment, _digest)
            seen.shared_contexts = [*super()._shared_contexts(moment), *with_last, step, *by_key]
        return seen.shared_contexts

    def _callers_contexts(self, moment: Moment, spell: Callable[[str], str]) -> list[Node | None]:
        contexts: list[Node | None] = []
        for key in self.weights.keys:
            label = spell(f"{key}={moment.labels[key]}") if key in moment.labels else None
            contexts.append((label,) if label else None)
            contexts.append((f"{label} after", self.path[0]) if label and self.path else None)
        return contexts

    def _admit_keys(self, moment: Moment) -> None:
        """Give each key of the caller's context weights of its own, when it first comes."""
        new = [key for key in moment.labels if key not in self.weights.keys]
        if len(self.weights.keys) + len(new) > MAX_CONTEXT_KEYS:
            raise InputError(
                f"context: {new[-1]!r} is one key too many, as a sorter takes {MAX_CONTEXT_KEYS} "
                "in all. Put what varies in the values, as in {'place': 'home'}."
            )
        for key in new:
            self.weights.add_key(key, layout.START_OF_KEY)
            moment.scores = moment.workings = None


@lru_cache(1024)
def _digest(text: str) -> str:
    return f"#{crc32(text.encode(errors='surrogatepass')):08x}"


def _context_digest(moment: Moment) -> str:
    return _digest(repr(moment.labels)) if moment.labels else ""
