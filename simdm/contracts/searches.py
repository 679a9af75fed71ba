"""Laws of searches and variation operators. Each check takes what a scenario would."""

from typing import Any

import numpy as np
from moocore import is_nondominated
from pydantic import TypeAdapter

from simdm.arrays import Matrix
from simdm.contracts.laws import require
from simdm.errors import InputError
from simdm.log import to_json
from simdm.preferences.learner import LEARNERS
from simdm.problems import Problem, ProblemChoice
from simdm.search.protocol import SEARCHES, species_of
from simdm.search.variation.own import OPERATORS, offspring_of

_ROUNDS = 12


def _cost_and_value(x: Matrix) -> Matrix:
    """The second is maximised, in other units, and fails in one corner."""
    value = 1000 * np.sqrt(x[:, 0]) - 500 * x[:, 1]
    return np.column_stack([x[:, 0] + x[:, 1], np.where(x.min(axis=1) > 0.9, np.nan, value)])


_AWKWARD = {
    "function": _cost_and_value,
    "constraints": lambda x: x[:, 0] - 0.95,
    "lower": [0, 0],
    "upper": [1, 1],
    "maximize": [False, True],
}


def _problem(given: Any) -> Problem:
    return TypeAdapter(ProblemChoice).validate_python(given or _AWKWARD).build()


def check_search(given: Any, problem: Any = None) -> None:
    """By default on a problem with a constraint, failures and an objective to maximise."""
    choice, task = SEARCHES.choose(given), _problem(problem)
    space = task.space

    def path(peeking: bool) -> list[list[list[float]]]:
        search, asked = choice.build(space=space, rng=np.random.default_rng(0)), []
        kind = getattr(search, "default_learner", LEARNERS.default)
        learner = LEARNERS.build(kind, objectives=space.objectives, rng=np.random.default_rng(1))
        for round_ in range(1, min(_ROUNDS, search.generations) + 1):
            variables = search.ask()
            try:
                space.checked(variables)
            except InputError as error:
                require(f"it asks only for solutions of the space ({error})", False)
            asked.append(variables.tolist())
            search.tell(variables, *task.measure(variables))
            if peeking:
                species_of(search, search.offer()), search.status()
            if round_ % 4 == 0 and len(options := search.offer().objectives[:2]) == 2:
                learner.rescale(search.scale)
                learner.tell(options, 0)
                search.steer(learner)
        offer = search.offer()
        objectives, violations = task.measure(offer.variables)
        require("it offers something", len(offer))
        require("it offers true objectives", np.allclose(objectives, offer.objectives))
        require("all that it offers is feasible", (violations <= 0).all())
        require(
            "no offer dominates or equals another", is_nondominated(objectives * space.signs).all()
        )
        require("its scale runs from better to worse", (search.scale.span * space.signs > 0).all())
        require("it counts its evaluations", search.status()["evaluations"] == sum(map(len, asked)))
        require("its status can be logged", to_json(search.status()).startswith(b"{"))
        return asked

    require("the same stream gives the same search, looked at or not", path(False) == path(True))


def check_operator(given: Any, problem: Any = None) -> None:
    """`problem` is one with the variables that the operator is for."""
    choice, space = OPERATORS.choose(given), _problem(problem).space
    rng = np.random.default_rng(0)
    parents, matings = (
        space.from_unit(rng.random((20, len(space.lower)))),
        rng.integers(20, size=(50, 3)),
    )

    def children() -> Matrix:
        operator = choice.build(space=space, rng=np.random.default_rng(1))
        try:
            return offspring_of(operator, space, parents, matings)
        except InputError as error:
            raise AssertionError(
                f"broken law: each pair has one child in the space ({error})"
            ) from None

    made = children()
    require("the same stream gives the same children", np.array_equal(made, children()))
    require("some children are new", not (made[:, None] == parents).all(axis=2).any(axis=1).all())
