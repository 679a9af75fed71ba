"""A pymoo algorithm as a search on the clock."""

import inspect
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field
from importlib.util import find_spec
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import blamed
from simdm.configuration.settings import Imported, SettingError
from simdm.errors import InputError
from simdm.preferences.learner import Learner
from simdm.problems.scale import Scale
from simdm.problems.space import Space
from simdm.search import scaling
from simdm.search.evolution import REVIEW_EVERY
from simdm.search.protocol import SEARCHES
from simdm.search.solutions import Solutions


@dataclass
class Rival:
    """pymoo mates and selects. The scale is estimated as in our own searches."""

    space: Space
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    _: KW_ONLY
    generations: Annotated[int, Field(ge=1, le=10_000_000)] = 500
    """How many generations, the random first one included."""
    population: Annotated[int, Field(ge=4, le=5_000)] = 96
    """Evaluations in a generation, and solutions kept."""
    generation_seconds: Annotated[float, Field(ge=0.001, le=1e8)] = 3600.0
    """How long a generation takes on the simulated clock."""

    def __post_init__(self) -> None:
        SEARCHES.check(self)
        if find_spec("pymoo") is None:
            raise InputError("this method needs pymoo: pip install pymoo")
        from simdm.search.rivals.driver import Driver

        space = self.space
        self.scale = space.scale or Scale(np.zeros(space.objectives), space.signs)
        algorithm = self._algorithm()
        self._keep_to_budget(algorithm)
        self._driver = Driver(algorithm, space, self.generations, self.rng)
        self._evaluations = self._reviewed = 0
        self._steered = self._estimated = False
        self._usual_spread = np.zeros(space.objectives)

    def _algorithm(self) -> Any:
        """The pymoo algorithm, as it runs before any answer."""
        from pymoo.algorithms.moo.nsga2 import NSGA2

        return NSGA2(self.population)

    def _keep_to_budget(self, algorithm: Any) -> None:
        """Change `generations`, if the algorithm's are not of `population` evaluations."""

    def _survival(self, learner: Learner) -> Any:
        """pymoo's selection of survivors in the light of the answers, if it heeds them."""
        return None

    def ask(self) -> Matrix:
        with blamed(self._driver.title):
            return self._driver.ask()

    def tell(self, variables: Matrix, objectives: Matrix, violations: Vector) -> None:
        told = Solutions.measured(variables, objectives, violations)
        with blamed(self._driver.title):
            self._driver.tell(told)
        if not self._evaluations and (sound := told[np.isfinite(told.violations)]):
            self._usual_spread = scaling.usual_spread(sound.objectives * self.space.signs)
        self._evaluations += len(told)
        due = self._evaluations >= self._reviewed + REVIEW_EVERY * self.population
        if self.space.scale is None and (due or not self._estimated):
            self._review_scale()

    def offer(self) -> Solutions:
        return self._driver.population().best(self.space.signs)

    def steer(self, learner: Learner) -> None:
        learner.rescale(self.scale)
        if survival := self._survival(learner):
            self._steered = True
            self._driver.select_by(survival)

    def status(self) -> dict[str, Any]:
        return {"evaluations": self._evaluations}

    def _review_scale(self) -> None:
        self._reviewed = self._evaluations
        if found := self._driver.population().feasible():
            old, self._estimated = self.scale if self._estimated else None, True
            spanning, usual = self._spans_the_front(), self._usual_spread
            self.scale = scaling.revised(old, found.objectives, self.space, spanning, usual)

    def _spans_the_front(self) -> bool:
        return not self._steered


@dataclass(kw_only=True)
class PymooAlgorithm(Rival):
    """Any of pymoo's algorithms for several objectives. The questions come after the search."""

    algorithm: Imported
    """Its "module:Class", such as "pymoo.algorithms.moo.sms:SMSEMOA", or from Python an object."""
    arguments: dict[str, Any] | None = None
    """For its constructor. `pop_size` and `ref_dirs` follow from `population` unless given."""

    asks_afterwards: ClassVar = True

    def _algorithm(self) -> Any:
        from pymoo.core.algorithm import Algorithm

        from simdm.search.rivals.driver import directions

        made, arguments = self.algorithm.target, dict(self.arguments or {})
        if isinstance(made, type) and issubclass(made, Algorithm):
            parameters = inspect.signature(made).parameters
            if "ref_dirs" in parameters:
                even = directions(self.space.objectives, self.population)
                arguments["ref_dirs"] = np.array(arguments.get("ref_dirs", even))
            elif "ref_points" in arguments:
                arguments["ref_points"] = np.array(arguments["ref_points"])
            if "pop_size" in parameters or "ref_dirs" not in parameters:
                arguments.setdefault("pop_size", self.population)
            with blamed(f"building {self.algorithm.reference}"):
                made = made(**arguments)
        if not isinstance(made, Algorithm):
            cause = f"expected a pymoo algorithm, but found {self.algorithm.reference}."
            raise SettingError.at("algorithm", cause)
        return deepcopy(made)  # Even a new one shares its default operators, which hold state.

    def _keep_to_budget(self, algorithm: Any) -> None:
        """MOEA/D, for one, breeds a child at a time. A trial on made-up objectives shows it."""
        from simdm.search.rivals.driver import Driver

        with blamed(self.algorithm.reference):
            trial = Driver(deepcopy(algorithm), self.space, 2, rng := np.random.default_rng(0))
            first = trial.ask()
            made_up = rng.random((len(first), self.space.objectives))
            trial.tell(Solutions(first, made_up, np.zeros(len(first))))
            children = len(trial.ask())
        if not trial.exhausted:
            left = max(self.generations * self.population - len(first), 0)
            self.generations = 1 + left // children
            self.generation_seconds *= children / self.population
