"""What the evolutionary searches share: settings, the first generation, and the scale."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from simdm.arrays import Indices, Matrix, Vector
from simdm.configuration.parts import Choice
from simdm.configuration.settings import SettingError
from simdm.errors import InputError
from simdm.preferences.learner import Learner
from simdm.problems.scale import Scale
from simdm.problems.space import Space
from simdm.search import scaling
from simdm.search.checks import check_cells
from simdm.search.protocol import SEARCHES
from simdm.search.solutions import Solutions
from simdm.search.variation import OPERATORS, Mix, Operator, Variation

REVIEW_EVERY = 10
"""Generations between looks at the scale."""


@dataclass
class Evolution(ABC):
    space: Space
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    _: KW_ONLY
    generations: Annotated[int, Field(ge=1, le=10_000_000)] = 500
    """How many generations, the random first one included."""
    population: Annotated[int, Field(ge=2, le=5_000)] = 96
    """Evaluations in a generation, and solutions in both species together."""
    primary: Annotated[int, Field(ge=1)] | None = None
    """How many solutions follow the learner; by default 30 in 96."""
    neighbours: Annotated[int, Field(ge=2, le=100)] = 10
    """How many goals near its own a child comes from."""
    crossover_index: Annotated[float, Field(ge=0, le=1_000)] = 20.0
    """SBX's distribution index. A higher one keeps children nearer their parents."""
    mutation_index: Annotated[float, Field(ge=0, le=1_000)] = 20.0
    """Polynomial mutation's distribution index."""
    operator: Annotated[Choice[Operator], OPERATORS] | None = None
    """The "module:Name" of a variation operator of your own."""
    generation_seconds: Annotated[float, Field(ge=0.001, le=1e8)] = 3600.0
    """How long a generation takes on the simulated clock."""

    mix: ClassVar[Mix] = Mix()

    def __post_init__(self) -> None:
        space = self.space
        SEARCHES.check(self)
        check_cells(self.population, space)
        self.primary = self.primary or max(1, round(self.population * 30 / 96))
        if self.primary > self.population:
            raise SettingError.at("primary", f"is more than the population, {self.population}.")
        self.scale = space.scale or Scale(np.zeros(space.objectives), space.signs)
        mix = Mix(self.crossover_index, self.mutation_index, self.mix.differential, self.mix.resets)
        own = None if self.operator is None else self.operator.build(space=space, rng=self.rng)
        self._vary = Variation(space, self.rng, mix, own)
        self.usual_spread = np.zeros(space.objectives)
        self._archive = Solutions.none(space)
        self._generation = self._evaluations = 0
        self._steered = self._estimated = False

    def ask(self) -> Matrix:
        space = self.space
        if (mating := self._mating()) is not None:
            variables = self._vary(*mating)
        elif space.alternatives is not None:
            variables = space.alternatives
        else:
            variables = space.from_unit(self.rng.random((self.population, len(space.lower))))
        return variables if space.repair is None else space.repair(variables)

    def tell(self, variables: Matrix, objectives: Matrix, violations: Vector) -> None:
        shapes, count = (variables.shape, objectives.shape), len(violations)
        # The kernels check no bounds.
        if shapes != ((count, len(self.space.lower)), (count, self.space.objectives)):
            raise InputError(f"expected a row of variables and of objectives each, not {shapes}.")
        children = Solutions.measured(variables, objectives, violations)
        self._generation += 1
        self._evaluations += count
        if self._generation == 1:
            self._take_stock(children)
        self._select(children)

    def steer(self, learner: Learner) -> None:
        learner.rescale(self.scale)
        self._steered = True
        self._follow(learner)

    @abstractmethod
    def _follow(self, learner: Learner) -> None:
        """Take the primary species' goals from the learner."""

    @abstractmethod
    def _mating(self) -> tuple[Matrix, Indices] | None:
        """The parents, and three rows of them for each child; None while there are no parents."""

    @abstractmethod
    def _select(self, children: Solutions) -> None:
        """Keep the children that serve some goal better."""

    def _take_stock(self, first: Solutions) -> None:
        if self.space.alternatives is not None:
            self._archive = first.best(self.space.signs)
        if sound := first[np.isfinite(first.violations)]:
            self.usual_spread = scaling.usual_spread(sound.objectives * self.space.signs)

    def _best(self, pool: Solutions) -> Solutions:
        """What to offer of a pool. A penalty such as 1e10 is no solution."""
        if self.space.scale is None and (pool := pool.feasible()):
            pool = pool[~scaling.plain_penalties(pool.objectives * self.space.signs)]
        return pool.best(self.space.signs)

    def _estimate_scale(self, found: Solutions, spanning: bool = True) -> bool:
        """Follow the front's ends, where they are not given. True if the scale moved."""
        if self.space.scale is not None or not (found := found.feasible()):
            return False
        old = self.scale if self._estimated else None
        objectives, usual = found.objectives, self.usual_spread
        self.scale = scaling.revised(old, objectives, self.space, spanning, usual)
        self._estimated = True
        return self.scale is not old

    def _aim(self) -> Scale:
        """The goals' scale. Until it is steered, a search aims to pass its estimated ideal."""
        exploring = self.space.scale is None and not self._steered
        return scaling.aimed_beyond(self.scale) if exploring else self.scale
