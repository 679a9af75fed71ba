"""What decides a run's yardstick: the scale that its decision maker judges by, and the front."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from simdm.scenarios.reading import Document
from simdm.scenarios.scenario import Scenario
from simdm.studies.fingerprints import fingerprint, objects_in

_HINTS = ("ideal", "nadir", "reference_front", "repair", "names", "units")
"""Settings of a problem that leave its objectives as they are."""
_OWN_SCALE = ("ideal", "nadir", "hidden")
"""Settings of a decision maker that ask for another yardstick."""


class Yardstick(NamedTuple):
    problem: str
    """Runs of one case that agree in this must share their yardstick."""
    front: Literal["known", "searched", "seen"]
    source: str
    """Runs that agree in this find the same scale by themselves, unless the front is "seen"."""

    @classmethod
    def of(cls, document: Document, scenario: Scenario) -> "Yardstick | None":
        if (part := scenario.search) is None:
            return None
        traits, checked = part.decision_maker, scenario.tables["problem"]
        searches = traits.reference_search
        if searches is None:
            searches = not part.expensive
        front: Any = "searched" if searches and traits.reference_evaluations else "seen"
        front = front if part.whole_problem.front is None else "known"
        objects = objects_in(_without_hints(document.tables.get("problem")))
        own = [getattr(traits, key) for key in _OWN_SCALE]
        return cls(
            fingerprint([_without_hints(checked), objects, own]),
            front,
            fingerprint([checked, front, traits.reference_evaluations]),
        )


def bears_on_yardstick(key: str) -> bool:
    table, _, name = key.partition(".")
    return table == "problem" or (table == "decision_maker" and name in _OWN_SCALE)


def _without_hints(problem: Any) -> Any:
    if not isinstance(problem, Mapping):
        return problem
    return {key: value for key, value in problem.items() if key not in _HINTS}
