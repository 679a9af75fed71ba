"""Driving a pymoo algorithm by ask and tell, in a space of any kinds of variables."""

from math import comb
from typing import Any

import numpy as np
from pymoo.core.crossover import Crossover
from pymoo.core.individual import Individual
from pymoo.core.mating import Mating
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.operators.mutation.nom import NoMutation
from pymoo.util.ref_dirs import get_reference_directions

from simdm.arrays import Matrix
from simdm.problems.space import Space
from simdm.search.solutions import Solutions
from simdm.search.variation import Mix, Variation

_FAILED = 1e30  # pymoo's arithmetic takes no infinity.
_MATINGS = 20  # tries at a generation without duplicates; a small space may hold none


class Driver:
    def __init__(
        self, algorithm: Any, space: Space, generations: int, rng: np.random.Generator
    ) -> None:
        self.title = f"pymoo's {type(algorithm).__name__}"
        self._algorithm, self._space = algorithm, space
        self._repair, self._asked, self.exhausted = _IntoSpace(space), None, False
        self._problem = Problem(len(space.lower), space.objectives, xl=space.lower, xu=space.upper)
        self._problem.n_ieq_constr = int(space.constrained)
        if hasattr(algorithm, "initialization"):
            first = space.from_unit(rng.random((algorithm.pop_size, len(space.lower))))
            algorithm.initialization.sampling = first
            algorithm.initialization.repair = self._repair
        if isinstance(mating := getattr(algorithm, "mating", None), Mating):
            mating.repair, mating.n_max_iterations = self._repair, _MATINGS
            if space.integer.any():
                mating.crossover, mating.mutation = _ByKind(space, rng), NoMutation()
        seed = int(rng.integers(2**32))
        algorithm.setup(self._problem, termination=("n_gen", generations), seed=seed)

    def ask(self) -> Matrix:
        """Once no new solution can be bred, it asks for one that it has, and learns nothing."""
        self._asked = None if self.exhausted else self._algorithm.ask()
        if self._asked is None:
            self.exhausted = True
            return self._algorithm.pop[:1].get("X")
        asked = self._asked_for()
        if not isinstance(getattr(self._algorithm, "mating", None), Mating):
            self._repair.do(self._problem, asked)
        return asked.get("X").astype(float)

    def tell(self, told: Solutions) -> None:
        if self._asked is None:
            return
        if told.violations.any():  # A failed evaluation needs a constraint too.
            self._problem.n_ieq_constr = 1
        failed = np.isinf(told.violations)[:, None]
        minimised = np.where(failed, _FAILED, told.objectives * self._space.signs)
        excess = np.minimum(told.violations, _FAILED)[:, None]
        for one, x, f, g in zip(self._asked_for(), told.variables, minimised, excess, strict=True):
            one.X, one.F, one.G, one.CV = x, f, g, g
        self._algorithm.evaluator.n_eval += len(told)
        with np.errstate(all="ignore"):  # pymoo divides by spans that may be 0.
            self._algorithm.tell(infills=self._asked)

    def select_by(self, survival: Any) -> None:
        self._algorithm.survival, self.exhausted = survival, False

    def population(self) -> Solutions:
        if not self._algorithm.is_initialized:
            return Solutions.none(self._space)
        x, f, excess = Population.merge(self._algorithm.pop, self._algorithm.opt).get(
            "X", "F", "CV"
        )
        rows = np.sort(np.unique(x, axis=0, return_index=True)[1])
        return Solutions(x, f * self._space.signs, excess[:, 0])[rows]

    def _asked_for(self) -> Any:
        return (
            Population.create(self._asked) if isinstance(self._asked, Individual) else self._asked
        )


def directions(objectives: int, most: int) -> Matrix:
    """The finest simplex lattice of at most this many points (Das and Dennis, 1998)."""
    steps = 1
    while comb(steps + objectives, objectives - 1) <= most:
        steps += 1
    return get_reference_directions("das-dennis", objectives, n_partitions=steps)


class _IntoSpace(Repair):
    """Rounds what an algorithm for reals has made, then applies the user's repair."""

    def __init__(self, space: Space) -> None:
        super().__init__()
        self._space = space

    def _do(self, _problem: Any, solutions: Matrix, **_: Any) -> Matrix:
        space = self._space
        if space.integer.any():
            width = np.maximum(space.upper - space.lower + space.integer, 1e-300)
            whole = space.from_unit(((solutions - space.lower + 0.5) / width).clip(0, 1))
            solutions = np.where(space.integer, whole, solutions)
        return space.repair(solutions) if space.repair else solutions


class _ByKind(Crossover):
    """Our own searches' crossover and mutation for each kind of variable."""

    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        super().__init__(n_parents=2, n_offsprings=2, prob=1.0)
        self._vary = Variation(space, rng, Mix())

    def _do(self, _problem: Any, parents: Matrix, **_: Any) -> Matrix:
        rows = np.arange(2 * parents.shape[1])
        mates = np.roll(rows, len(rows) // 2)
        families = np.column_stack([rows, mates, np.roll(mates, 1)])
        return self._vary(parents.reshape(len(rows), -1), families).reshape(parents.shape)
