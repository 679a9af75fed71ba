"""Test problems, and users' own."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from simdm.configuration.parts import Choice, Family
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.problems.space import Space
from simdm.problems.variables import Variable

__all__ = ["PROBLEMS", "Problem", "Scale", "Space", "Variable", "get"]

_SUITES = {
    "zdt": [f"ZDT{number}" for number in (1, 2, 3, 4, 6)],
    "dtlz": [f"DTLZ{number}" for number in range(1, 8)],
    "wfg": [f"WFG{number}" for number in range(1, 10)],
    "wosgz": [f"WOSGZ{number}" for number in range(1, 9)],
    "engineering": [f"RE{number}" for number in (21, 22, 23, 24, 25, 31, 32, 33, 34, 37, 41, 61)],
}
_FILES = ("reference_front", "earlier")

PROBLEMS: Family[Problem] = Family(
    "problem",
    {
        "function": "simdm.problems.function:Function",
        "pymoo": "simdm.problems.from_pymoo:Pymoo",
        "table": "simdm.problems.table:TableProblem",
        "knapsack": "simdm.problems.combinatorial:Knapsack",
        "assignment": "simdm.problems.combinatorial:Assignment",
        "sorter-tuning": "simdm.tuning:SorterTuning",
        **{
            name.lower(): f"simdm.problems.{suite}:{name}"
            for suite, names in _SUITES.items()
            for name in names
        },
    },
    default="wfg4",
    methods=("evaluate", "measure"),
    key="name",
)


def _name_own_problem(given: Any) -> Any:
    """A table with `function`, `pymoo` or `table` needs no `name`."""
    if hasattr(given, "n_obj"):
        given = {"pymoo": given}
    if not isinstance(given, dict):
        return given
    if any(not isinstance(given.get(key), list | None) for key in _FILES) or "table" in given:
        from simdm.problems.files import with_contents

        given = with_contents(given)
    kind = next((kind for kind in ("function", "pymoo") if kind in given), None)
    return {"name": kind, **given} if kind and "name" not in given else given


ProblemChoice = Annotated[Choice[Problem], PROBLEMS, BeforeValidator(_name_own_problem)]


def get(name: str, **settings: Any) -> Problem:
    """A built-in problem, such as `get("wfg4", objectives=3, variables=24)`."""
    return PROBLEMS.build(name, **settings)
