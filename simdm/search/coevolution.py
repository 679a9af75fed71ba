"""IEMO/D and its co-evolution (Tomczyk and Kadziński, IEEE TEVC 2020 and GECCO 2023)."""

from collections import deque
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simdm.arrays import Mask, Matrix, Vector
from simdm.configuration.settings import SettingError
from simdm.errors import InputError
from simdm.preferences.learner import Goals, Learner
from simdm.preferences.norms import l_norms
from simdm.problems.problem import Space
from simdm.problems.scale import Scale
from simdm.search import scaling
from simdm.search.decomposition import Decomposition, spread_weights
from simdm.search.solutions import Solutions
from simdm.search.variation import Variation

_REVIEW_EVERY = 10  # generations between looks at the scale and at the supportive goals' progress
_STALLED = 0.002  # of a goal's cost


@dataclass
class Coevolution:
    """A primary species follows the learner, while a supportive one holds the whole front."""

    space: Space
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    _: KW_ONLY
    generations: Annotated[int, Field(ge=1, le=10_000_000)] = 500
    """How many generations, the random first one included."""
    population: Annotated[int, Field(ge=2, le=5_000)] = 96
    """Solutions in both species together, and evaluations in a generation."""
    primary: Annotated[int, Field(ge=1)] | None = None
    """How many of them start in the primary species; by default 30 in 96."""
    reallocation: Literal["none", "labels", "archive"] = "archive"
    """What moves a place to the primary species: a certain answer, or a goal that has stalled."""
    patience: Annotated[int, Field(ge=_REVIEW_EVERY, le=1_000)] = 40
    """Generations without a gain of 0.2% after which "archive" takes a goal as stalled."""
    neighbours: Annotated[int, Field(ge=2, le=100)] = 10
    """How many goals near its own a child comes from, and competes for, in each species."""
    crossover_index: Annotated[float, Field(ge=0, le=1_000)] = 20.0
    """SBX's distribution index. A higher one keeps children nearer their parents."""
    mutation_index: Annotated[float, Field(ge=0, le=1_000)] = 20.0
    """Polynomial mutation's distribution index."""
    generation_seconds: Annotated[float, Field(ge=0.001, le=1e8)] = 3600.0
    """How long a generation takes on the simulated clock."""

    def __post_init__(self) -> None:
        self.primary = self.primary or max(1, round(self.population * 30 / 96))
        objectives, followers = self.space.objectives, self._first_primary(self.primary)
        self.scale = self.space.scale or Scale(np.zeros(objectives), self.space.signs)
        self._vary = Variation(self.space, self.crossover_index, self.mutation_index)
        self._followed = _chebyshev(self.rng.dirichlet(np.ones(objectives), followers))
        self._supportive = spread_weights(self.population - followers, objectives)
        if self.space.scale is None:
            self._seek_corners()
        self._archive = self._nobody = Solutions(
            np.empty((0, len(self.space.lower))), np.empty((0, objectives)), np.empty(0)
        )
        self._goals: Decomposition | None = None
        self._history: deque[Matrix] = deque(maxlen=self.patience // _REVIEW_EVERY + 1)
        self._generation = self._evaluations = 0
        self._steered = self._estimated = False

    def _first_primary(self, primary: int) -> int:
        if primary > self.population:
            raise SettingError.at("primary", f"is more than the population, {self.population}.")
        return primary

    def _seek_corners(self) -> None:
        """A large enough supportive species does that; or else the primary one, until steered."""
        corners = scaling.corner_weights(self.space.objectives)
        if len(self._supportive) >= 2 * len(corners):
            rest = spread_weights(len(self._supportive) - len(corners), self.space.objectives)
            self._supportive = np.vstack([corners, rest])
        elif len(self._followed.weights) >= 2 * len(corners):
            self._followed.weights[: len(corners)] = corners

    def ask(self) -> Matrix:
        if self._goals is not None:
            return self._vary(self._goals.holders.variables, self._goals.mates, self.rng)
        if self.space.alternatives is not None:
            return self.space.alternatives
        return self.space.from_unit(self.rng.random((self.population, len(self.space.lower))))

    def tell(self, variables: Matrix, objectives: Matrix, violations: Vector) -> None:
        shapes = variables.shape, objectives.shape
        # The kernels check no bounds.
        if shapes != (
            (len(violations), len(self.space.lower)),
            (len(violations), self.space.objectives),
        ):
            raise InputError(f"expected a row of variables and of objectives each, not {shapes}.")
        children = Solutions.measured(variables, objectives, violations)
        self._generation += 1
        self._evaluations += len(children)
        if self._goals is None:
            if self.space.alternatives is not None:
                self._archive = children.best(self.space.signs)
            self._estimate_scale(children)
            self._assign(children)
            return
        self._goals.admit(children)
        if self._generation % _REVIEW_EVERY == 0:
            if self.reallocation == "archive":
                self._history.append(self._goals.holders.objectives[self._goals.primary :].copy())
            if self.space.scale is None and self._estimate_scale(
                pool := self._everyone() + children
            ):
                self._assign(pool)

    def offer(self) -> Solutions:
        return self._everyone().best(self.space.signs)

    def species(self) -> tuple[Solutions, Solutions]:
        everyone, split = self._everyone(), self.population - len(self._supportive)
        # The archive holds the front too, unless it is a whole table.
        end = len(everyone) if self.space.alternatives is None else self.population
        return everyone[:split].feasible(), everyone[split:end].feasible()

    def rule_out(self, options: Matrix, choice: int) -> None:
        if self.reallocation == "labels":
            costs = l_norms(self._supportive, self.scale(options), np.inf)
            self._supportive = self._supportive[costs[:, choice] <= costs.min(axis=1)]

    def steer(self, learner: Learner) -> None:
        pool = self._everyone()
        if len(self._history) == self._history.maxlen:
            self._archive_stalled(pool[self.population - len(self._supportive) : self.population])
        count = self.population - len(self._supportive)
        goals = learner.goals(count, pool.best(self.space.signs).objectives)
        self._followed, self._steered = goals, True
        self._assign(pool)

    def status(self) -> dict[str, Any]:
        return {
            "primary": self.population - len(self._supportive),
            "supportive": len(self._supportive),
            "archived": len(self._archive),
            "evaluations": self._evaluations,
        }

    def _everyone(self) -> Solutions:
        """A copy of the primary species, the supportive one and the archive, in that order."""
        return self._nobody if self._goals is None else self._goals.holders + self._archive

    def _assign(self, pool: Solutions) -> None:
        both = zip(self._followed, _chebyshev(self._supportive), strict=True)
        goals = Goals(*(np.concatenate(parts) for parts in both))
        primary = len(self._followed.norms)
        exploring = self.space.scale is None and not self._steered
        scale = scaling.aimed_beyond(self.scale) if exploring else self.scale
        self._goals = Decomposition(goals, primary, self.neighbours, pool, scale)

    def _archive_stalled(self, supportive: Solutions) -> None:
        then, now = (
            (self._supportive * self.scale(objectives)).max(axis=1)
            for objectives in (self._history[0], supportive.objectives)
        )
        stalled: Mask = (then - now <= _STALLED * np.abs(then)) & (supportive.violations <= 0)
        self._archive = (self._archive + supportive[stalled]).best(self.space.signs)
        self._supportive = self._supportive[~stalled]
        self._history = deque((past[~stalled] for past in self._history), self._history.maxlen)

    def _estimate_scale(self, found: Solutions) -> bool:
        """Follow the front's ends, where they are not given. True if the scale moved."""
        if self.space.scale is not None or not (found := found.feasible()):
            return False
        old, signs = self.scale, self.space.signs
        if self._estimated:
            # A steered population no longer spans the front, unless the others do.
            others = len(self._supportive) + len(self._archive)
            spanning = not self._steered or others >= self.population / 4
            self.scale = scaling.revised(old, found.objectives, signs, spanning)
        else:
            self.scale, self._estimated = Scale.spanning(found.objectives, signs), True
        return self.scale is not old


class IEMOD(Coevolution):
    """The whole population follows the learner, so `primary` and `reallocation` have no effect."""

    def _first_primary(self, primary: int) -> int:
        return self.population


def _chebyshev(weights: Matrix) -> Goals:
    return Goals(weights, np.full(len(weights), np.inf))
