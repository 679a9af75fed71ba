"""Scoring the runs of a group against the best that any of them found.

Where a front is not known exactly, each run is first scored alone. When all have ended, their
non-dominated solutions are pooled, U* is lowered to the least cost among them, and each run's
measures and curves are taken again. The result is stored, as the costs may need a user's code.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from moocore import is_nondominated

from simdm.agents.artificial import BY_FIRST_WEIGHTS
from simdm.agents.judge import gaps, regret
from simdm.agents.values import VALUES
from simdm.analysis.measures import GAP, measured
from simdm.analysis.regret import SearchSummary
from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import blamed, reading_from
from simdm.log import Event
from simdm.problems.scale import Scale
from simdm.scenarios.reading import Document
from simdm.studies.folder import Record
from simdm.studies.manifest import as_stored
from simdm.studies.plan import Plan, Task

MOST_POOLED = 20_000
"""Solutions from other replications. Without a limit, the time would grow as the runs squared."""
_STAMP = ("seq", "time", "source", "check")

Best = Callable[[tuple[float, ...]], tuple[float, list[float]]]
"""For some weights: the least cost in a pool, and the objectives that have it."""


class Findings:
    """A listener that keeps what pooling needs of a run."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self._is_sampled = bool(tables.get("problem", {}).get("reference_front"))
        self._yardstick: dict[str, Any] = {}
        self._events: list[Event] = []
        self._found: list[Any] = []
        self._signs = np.ones(0)

    @property
    def _is_exact(self) -> bool:
        """A user's reference front may be a mere sample, which a run can beat."""
        return self._yardstick.get("front", "known") == "known" and not self._is_sampled

    def __call__(self, event: Event) -> None:
        kind = event["event"]
        if kind == "problem":
            self._signs = np.where(event["maximize"], -1.0, 1.0)
        elif kind == "population" and not self._is_exact:
            self._found += [event[key] for key in ("primary", "supportive", "recommended")]
        elif kind in ("profile", "drift", "assessment") and event["source"] == "decision_maker":
            self._yardstick |= {
                key: event[key] for key in ("front", "ideal", "nadir") if key in event
            }
            self._events.append({k: v for k, v in event.items() if k not in _STAMP})
            self._found += [event["reference_beaten"]] if "reference_beaten" in event else []

    def result(self) -> Record:
        scale = self._yardstick.get("ideal") or []
        # With hidden objectives, the search's solutions lack some.
        if self._is_exact or len(scale) != len(self._signs):
            return {"yardstick": self._yardstick}
        found = _front(
            np.vstack([np.reshape(f, (-1, len(scale))) for f in self._found]), self._signs
        )
        return {"yardstick": self._yardstick, "findings": {"front": found, "events": self._events}}


def pooled_scores(plan: Plan, known: Mapping[Task, Record]) -> list[Record]:
    """For each run that could be pooled: the measures and curves that replace its own."""
    groups = defaultdict(list)
    for task in plan.tasks() if any("findings" in record for record in known.values()) else ():
        if "findings" in known[task]:
            groups[plan.group(task)].append(task)
    return as_stored([score for tasks in groups.values() for score in _scores(plan, tasks, known)])


def _scores(plan: Plan, tasks: Sequence[Task], known: Mapping[Task, Record]) -> Iterator[Record]:
    first = known[tasks[0]]["yardstick"]
    signs = np.sign(np.subtract(first["nadir"], first["ideal"]))
    replications = defaultdict(list)
    for task in tasks:
        replications[task.replication].append(task)
    everyone = _front(_found_by(tasks, known), signs)
    shared = everyone[:: -(-len(everyone) // MOST_POOLED)]
    for own in replications.values():
        pool = (
            shared if len(shared) == len(everyone) else np.vstack([shared, _found_by(own, known)])
        )
        for task in own:
            record = known[task]
            best = _best_in(pool, plan.document(task), record["yardstick"])
            yield task._asdict() | _rescored(record, best)


def _found_by(tasks: Iterable[Task], known: Mapping[Task, Record]) -> Matrix:
    return np.vstack([known[task]["findings"]["front"] for task in tasks])


def _front(objectives: Matrix, signs: Vector) -> Matrix:
    return objectives[is_nondominated(objectives * signs)]


def _best_in(pool: Matrix, document: Document, yardstick: Record) -> Best:
    scaled = Scale(np.array(yardstick["ideal"]), np.array(yardstick["nadir"]))(pool)
    with reading_from(document.origin):  # Not the whole scenario, which may evaluate the problem.
        choice = VALUES.choose(document.tables.get("decision_maker", {}).get("value", {}))
    value = choice.build(objectives=pool.shape[1])

    @cache
    def best(weights: tuple[float, ...]) -> tuple[float, list[float]]:
        with blamed(f"the value function {choice.kind}"):
            costs = np.asarray(value.cost(scaled, np.array(weights)), dtype=float)
        return float(costs.min()), pool[costs.argmin()].tolist()

    return best


def _rescored(record: Record, best: Best) -> Record:
    events, lowered, used = record["findings"]["events"], [], {}

    def lower(weights: tuple[float, ...], optimum: float) -> float:
        least, objectives = best(weights)
        if least < optimum:
            used[weights] = objectives
        return min(least, optimum)

    first = weights = tuple(events[0]["weights"])
    for event in map(dict, events):
        weights = tuple(event.get("weights", weights))
        if GAP in event:
            event[GAP] = event["cost"] - lower(weights, event["cost"] - event[GAP])
        if event.get("optimum") is not None:
            optimum = lower(weights, event["optimum"])
            event |= gaps(event["cost"], event["best"], event["mean"], optimum)
        if event.get("first_optimum") is not None:
            optimum = lower(first, event["first_optimum"])
            event[BY_FIRST_WEIGHTS] = regret(event["first_cost"], optimum)
        lowered.append(event)
    # What the events cannot give, such as the number of questions, comes out the same twice.
    before, after = _measured(events)["measures"] | {GAP: None}, _measured(lowered)
    return {
        "measures": {k: v for k, v in after["measures"].items() if before.get(k) != v},
        "curves": {k: v for curve in after["curves"] for k, v in curve["values"].items()},
        "also_found": list(used.values()),
    }


def _measured(events: Iterable[Event]) -> Record:
    summary = SearchSummary()
    for event in [{"event": "generation", "number": 0, "evaluations": 0}, *events]:
        summary(event)
    return measured(summary.result())
