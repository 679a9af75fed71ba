"""The default search, for problems of which nothing is known: not even the scale."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from simdm.arrays import Indices, Matrix, kernel
from simdm.preferences.learner import Goals, Learner
from simdm.search import scaling
from simdm.search.decomposition import chebyshev, nearest_goals, spread_weights
from simdm.search.evolution import REVIEW_EVERY, Evolution
from simdm.search.matching import Matching
from simdm.search.solutions import Solutions
from simdm.search.variation import Mix

_MOST_GOALS = 256  # Every child meets every goal, so a larger population only has more children.
_PRIMARY_EFFORT = 0.8
_END_EFFORT = 3  # times that of another goal
_ROAMING = 0.15  # the share of children whose second parent may be anyone
_TIE_BREAK, _END_TIE_BREAK = 1e-5, 1e-3
_TURNS = 1024


@dataclass
class Adaptive(Evolution):
    """Most children follow the learner, while the others hold the whole front and seek its ends."""

    mix: ClassVar[Mix] = Mix(differential=0.3, resets=0.2)

    def __post_init__(self) -> None:
        super().__post_init__()
        objectives, kept = self.space.objectives, min(self.population, _MOST_GOALS)
        followers = max(1, (self.primary or 1) * kept // self.population)
        self._ends = scaling.end_weights(objectives)
        self._followed = chebyshev(self.rng.dirichlet(np.ones(objectives), followers))
        self._supportive = spread_weights(max(kept - followers - len(self._ends), 0), objectives)
        self._next_review = 1
        self._assign(self._archive)

    def offer(self) -> Solutions:
        return self._best(self._matching.holders() + self._archive)

    def species(self) -> tuple[Solutions, Solutions]:
        holders = self._matching.holders()
        follows = self._follows[: len(holders)]
        return holders[follows].feasible(), holders[~follows].feasible()

    def _follow(self, learner: Learner) -> None:
        self._followed = learner.goals(len(self._followed.norms), self.offer().objectives)
        self._assign(self._matching.holders() + self._archive)

    def status(self) -> dict[str, Any]:
        return {
            "primary": len(self._followed.norms),
            "supportive": len(self._ends) + len(self._supportive),
            "archived": len(self._archive),
            "evaluations": self._evaluations,
        }

    def _mating(self) -> tuple[Matrix, Indices] | None:
        if not (matching := self._matching).held:
            return None
        draws = self.rng.random((self.population, 4))
        matings = _draw_parents(draws, self._turns, self._mates, matching.rows[: matching.held])
        return matching.store.variables, matings

    def _select(self, children: Solutions) -> None:
        self._matching.admit(children)
        if self.space.scale is None and self._generation >= self._next_review:
            holders = self._matching.holders()
            # Before the first estimate, the holders were picked on a meaningless scale.
            pool = holders if self._estimated else holders + children
            if moved := self._estimate_scale(pool):
                self._rematch(pool)
            wait = REVIEW_EVERY if moved else 2 * REVIEW_EVERY
            self._next_review = self._generation + (wait if self._estimated else 1)

    def _assign(self, pool: Solutions) -> None:
        """Rank the goals, and settle where their children come from and how many they get."""
        species = chebyshev(self._ends), self._followed, chebyshev(self._supportive)
        self._goals = Goals(*map(np.concatenate, zip(*species, strict=True)))
        kinds = np.repeat(["end", "primary", "supportive"], [len(s.norms) for s in species])
        self._follows = kinds == "primary"
        self._tie_breaks = np.where(kinds == "end", _END_TIE_BREAK, _TIE_BREAK)
        self._mates = nearest_goals(self._goals.weights, min(self.neighbours + 1, len(kinds)))
        effort = np.where(kinds == "end", float(_END_EFFORT), 1.0)
        if self._steered:
            share = np.where(self._follows, _PRIMARY_EFFORT, 1 - _PRIMARY_EFFORT)
            totals = effort[~self._follows].sum(), effort[self._follows].sum()
            effort *= share / np.take(totals, self._follows)
        turns = (np.arange(_TURNS) + 0.5) / _TURNS
        self._turns = np.searchsorted(effort.cumsum() / effort.sum(), turns)
        self._rematch(pool)

    def _rematch(self, pool: Solutions) -> None:
        self._matching = Matching(self._goals, self._tie_breaks, self._aim(), pool)


@kernel
def _draw_parents(draws: Matrix, turns: Indices, mates: Indices, rows: Indices) -> Indices:
    """For each child, the row that holds its goal and those of two goals nearby."""
    matings, others = np.empty((len(draws), 3), np.intp), mates.shape[1] - 1
    for i in range(len(draws)):
        goal = turns[int(draws[i, 0] * len(turns))]
        second = mates[goal, 1 + int(draws[i, 1] * others)]
        third = mates[goal, 1 + int(draws[i, 2] * others)]
        if draws[i, 3] < _ROAMING:
            second = int(draws[i, 1] * len(rows))
        for place, chosen in enumerate((goal, second, third)):
            matings[i, place] = rows[chosen if chosen < len(rows) else chosen % len(rows)]
    return matings
