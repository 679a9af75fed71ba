"""Sorting by ant colony, after Sichao Song, "An ant inspired algorithm for solving
Suggestion-sorting Problem".
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simdm.arrays import Vector, kernel
from simdm.configuration.settings import Share
from simdm.errors import InputError
from simdm.suggestions.base import PATH_LENGTH, Moment, extended
from simdm.suggestions.contexts import Node, after, describe
from simdm.suggestions.items import RANK, USES
from simdm.suggestions.pheromone import GraphSorter
from simdm.suggestions.protocol import Context
from simdm.suggestions.saved import SavedSorter, SavedWalk, require

Amount = Annotated[float, Field(ge=1e-9, le=1e9)]


def screen_of(walk: Sequence[str], count: int | None = None) -> list[str]:
    """A walk as shown: newest first, without repeats. A, B, B, D, B, B gives B, D, A."""
    return list(dict.fromkeys(reversed(walk)))[:count]


@dataclass(kw_only=True, eq=False)
class Colony(GraphSorter):
    """Ranks by where many ants, set down on the current item, would go first.

    From i, p_ij is in proportion to tau_ij^alpha eta_j^beta. Every edge between two items has
    `ant_pheromone` that never evaporates, so only deposits above that are stored. An item has an
    edge to itself once the user has repeated it.
    """

    alpha: Annotated[float, Field(ge=0, le=100)] = 1.0
    """The influence of pheromone."""
    beta: Annotated[float, Field(ge=0, le=100)] = 1.0
    """The influence of desirability."""
    desirability: Literal["recency", "frequency", "equal"] | dict[str, Amount] = "recency"
    """eta: 1 / recency rank, the number of uses, 1, or a number for each item (1 if left out)."""
    evaporation: Share = 0.01
    """rho: the share of all deposits that is lost at each of the user's steps."""
    ant_pheromone: Amount = 0.01
    """tau_0: what every edge starts with, and what an ant lays as it moves."""
    user_pheromone: Amount = 1.0
    """tau_u: what the user lays from one choice to the next."""
    window: Annotated[int, Field(ge=2, le=PATH_LENGTH + 1)] = 2
    """The Markov window n: a move depends on the n - 1 items before it."""
    threshold: Share = 0.0
    """Moves less likely than this are ruled out, except for the likeliest."""

    def _learn(self, row: int, moment: Moment) -> None:
        if self.path:
            item = self.items.names[row]
            self.pheromone.deposit([self._context(self.path)], item, self.user_pheromone)
            self.pheromone.ticks += 1

    def _score(self, moment: Moment) -> Vector:
        deposits = self._levels(self._context(self.path), len(self.items.names))
        here = self.items.rows[self.path[0]] if self.path else -1
        chances = _transition_rule(deposits, self._desirabilities(), here, *self._rule())
        scores = self._padded(chances, moment)
        return np.where(scores > 0, scores, -1.0) if self.threshold else scores

    def _reasons(self, moment: Moment, row: int) -> dict[str, float]:
        if row >= len(self.items.names):
            return super()._reasons(moment, row)
        context = self._context(self.path)
        return {
            f"pheromone {describe(context)}": float(self._levels(context, len(moment.names))[row]),
            "desirability": float(self._desirabilities()[row]),
        }

    def _context(self, path: Sequence[str]) -> Node:
        return after(path[: self.window - 1])

    def _desirabilities(self) -> Vector:
        if self.desirability == "recency":
            return 1 / np.maximum(self.items.table[:, RANK], 1)
        if self.desirability == "frequency":
            return self.items.table[:, USES].copy()
        given = self.desirability if isinstance(self.desirability, dict) else {}
        return np.array([given.get(item, 1.0) for item in self.items.names])

    def _rule(self) -> tuple[float, float, float, float]:
        return self.ant_pheromone, self.alpha, self.beta, self.threshold


@dataclass(kw_only=True, eq=False)
class Ant(Colony):
    """One ant walks the graph, and the screen is its walk, newest first and without repeats.

    It starts on the user's first item, and only pheromone leads it from there. It walks when a
    choice is observed, so asking twice gives the same screen. `chance` is the probability of the
    latest moves. Items that it has never visited follow the walk, unless there is a threshold.
    """

    moves: Annotated[int, Field(ge=1, le=100)] = 10
    """Moves of each ant after each choice. With 1, a screen gains one suggestion at a time."""
    ghosts: Annotated[int, Field(ge=0, le=100)] = 0
    """Further ants, which walk and lay pheromone but suggest nothing."""
    rng: np.random.Generator | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        # A generator of its own, of a known kind, is one that can be saved and restored.
        self.draws: Any = np.random.PCG64(self.rng.integers(2**63) if self.rng else 0)
        self.visited: list[str] = []
        self.ant_paths: list[tuple[str, ...]] = [()] * (1 + self.ghosts)
        self.chance = 1.0

    def observe(
        self,
        item: str,
        time: float,
        context: Context | None = None,
        query: str | None = None,
        shown: Iterable[str] = (),
    ) -> None:
        """Learn that the user chose `item`, and let the ants walk."""
        super().observe(item, time, context, query, shown)
        desirabilities = self._desirabilities()
        walk, self.chance = self._walk(0, desirabilities)
        self.visited = screen_of(self.visited[::-1] + walk)
        for ghost in range(1, len(self.ant_paths)):
            self._walk(ghost, desirabilities)

    def restore(self, saved: SavedSorter) -> None:
        super().restore(saved)
        if (walk := saved.walk) is None or len(walk.ant_paths) != len(self.ant_paths):
            raise InputError("an ant's walk is missing.")
        walked = set(walk.visited).union(*walk.ant_paths)
        require(self.items.rows.keys() >= walked, "the walk has an unknown item")
        self.visited, self.chance = walk.visited, walk.chance
        self.ant_paths = list(map(tuple, walk.ant_paths))
        position = {"state": {"state": walk.state, "inc": walk.increment}}
        self.draws.state = {**self.draws.state, **position}

    def _own_state(self) -> dict[str, Any]:
        position = self.draws.state["state"]
        walk = SavedWalk(
            visited=self.visited,
            ant_paths=list(map(list, self.ant_paths)),
            chance=self.chance,
            state=position["state"],
            increment=position["inc"],
        )
        return super()._own_state() | {"walk": walk}

    def _walk(self, ant: int, desirabilities: Vector) -> tuple[list[str], float]:
        path = self.ant_paths[ant] or self.path[:1]
        walk, chance = [path[0]], 1.0
        moves = self.moves if len(desirabilities) > 1 else 0
        trails: dict[Node, Vector] = {}  # A walk often comes back, and no tick passes meanwhile.
        for draw in np.random.Generator(self.draws).random(moves).tolist():
            if (context := self._context(path)) not in trails:
                trails[context] = self._levels(context, len(desirabilities))
            here = self.items.rows[path[0]]
            row, likelihood = _move(draw, trails[context], desirabilities, here, *self._rule())
            walk.append(self.items.names[row])
            chance *= likelihood
            trails[context][row] += self.ant_pheromone
            self.pheromone.deposit([context], walk[-1], self.ant_pheromone)
            path = extended(path, walk[-1])
        self.ant_paths[ant] = path
        return walk, chance

    def _score(self, moment: Moment) -> Vector:
        scores = np.full(len(moment.names), -1.0 if self.threshold else 0.0)
        rows = list(map(self.items.rows.__getitem__, self.visited))
        scores[rows] = 1 / np.arange(1, len(rows) + 1)
        return scores

    def _reasons(self, moment: Moment, row: int) -> dict[str, float]:
        score = self._scores_at(moment)[row]
        place = {"place in the walk": float(round(1 / score))} if score > 0 else {}
        return place | super()._reasons(moment, row)

    def _drop(self, item: str) -> None:
        super()._drop(item)
        self.visited = [step for step in self.visited if step != item]
        self.ant_paths = [tuple(step for step in path if step != item) for path in self.ant_paths]


@kernel
def _transition_rule(
    deposits: Vector,
    desirabilities: Vector,
    here: int,
    base: float,
    alpha: float,
    beta: float,
    threshold: float,
) -> Vector:
    """p_ij for each item j, for whoever is at i = `here`."""
    size = len(deposits)
    chances = np.empty(size)
    for row in range(size):
        chances[row] = 0.0 if row == here and deposits[row] == 0 and size > 1 else 1.0
        if alpha == beta == 1:
            chances[row] *= (base + deposits[row]) * desirabilities[row]
        else:  # In logarithms, as a large alpha would overflow.
            terms = alpha * np.log(base + deposits[row]) + beta * np.log(desirabilities[row])
            chances[row] = terms if chances[row] else -np.inf
    if size and not alpha == beta == 1:
        chances = np.exp(chances - chances.max())
    least = min(threshold * chances.sum(), chances.max()) if size else 0.0
    for row in range(size):
        chances[row] *= chances[row] >= least
    return chances / chances.sum()


@kernel
def _move(
    draw: float, deposits: Vector, desirabilities: Vector, here: int, *rule: float
) -> tuple[int, float]:
    """The item to which a uniform draw takes an ant, and the chance of that move."""
    chances = _transition_rule(deposits, desirabilities, here, *rule)
    cumulative = chances.cumsum()
    row = np.searchsorted(cumulative, draw * cumulative[-1], side="right")
    return row, chances[row]
