"""Expensive evaluations on the clock: evaluators work off a search's proposals side by side."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from simpy.events import Process, ProcessGenerator

from simdm.arrays import Matrix, Vector
from simdm.clock.clock import Clock
from simdm.clock.generations import Progress
from simdm.errors import InputError, SimdmError
from simdm.log import Event
from simdm.problems.problem import Problem
from simdm.search.protocol import Search

HOPELESS = 20
"""A problem that raises an error in this many first evaluations is taken to be broken."""


def work_off(
    clock: Clock, problem: Problem, search: Search, progress: Progress, logged: Iterable[Event]
) -> ProcessGenerator:
    """Make the search's evaluations, taking those that are `logged` as they stand.

    Beyond `Search`, it has `evaluators`, `batch`, `initial`, `reference`, `duration(evaluator)`,
    `ask(count)` and `withdraw(variables)`. Each finished evaluation counts as one generation.
    """
    workshop = Workshop(clock, problem, search, progress, {e["number"]: e for e in logged})
    yield clock.all_of(workshop.open())


@dataclass
class Workshop:
    clock: Clock
    problem: Problem
    search: Any
    progress: Progress
    logged: dict[int, Event]

    def __post_init__(self) -> None:
        self._log = self.clock.log.source("search")
        self._proposals: deque[Vector] = deque()
        self._begun = self._errors = 0

    def open(self) -> list[Process]:
        search = self.search
        budget = {"evaluations": search.generations, "initial": search.initial}
        self._log.emit("budget", **budget, reference=search.reference)
        return [self.clock.process(self._evaluator(k)) for k in range(search.evaluators)]

    def _evaluator(self, index: int) -> ProcessGenerator:
        while (left := self.search.generations - self._begun) > 0:
            if not self._proposals:
                self._proposals.extend(self.search.ask(min(self.search.batch, left)))
            self._begun += 1
            number, proposal, began = self._begun, self._proposals.popleft(), self.clock.seconds()
            yield self.clock.after(self.search.duration(index))
            outcome = self._recall(number) if number in self.logged else self._measure(proposal)
            self._log.testify("evaluation", number=number, evaluator=index, began=began, **outcome)
            self._notice_errors(outcome, fresh=number not in self.logged)
            self.search.withdraw(proposal)
            self.search.tell(outcome["variables"], outcome["objectives"], outcome["violation"])
            self.progress.advance()
            # Whatever else is due now, an answer or another result, informs the next proposal.
            yield self.clock.after(0)

    def _measure(self, variables: Vector) -> dict[str, Any]:
        try:
            objectives, violations = self.problem.measure(variables[None])
        except SimdmError as error:
            nothing: Matrix = np.full(self.problem.objectives, np.nan)
            return _outcome(variables, nothing, 0.0) | {"error": str(error)}
        return _outcome(variables, objectives[0], violations[0])

    def _recall(self, number: int) -> dict[str, Any]:
        """Its variables too, as another machine's rounding may lead the search elsewhere."""
        event = self.logged[number]
        parts = (np.array(event[key], float) for key in ("variables", "objectives", "violation"))
        return _outcome(*parts) | ({"error": event["error"]} if "error" in event else {})

    def _notice_errors(self, outcome: dict[str, Any], fresh: bool) -> None:
        self._errors += "error" in outcome
        never_worked = self._errors > self.progress.generation
        if fresh and never_worked and self._errors >= min(HOPELESS, self.search.generations):
            raise InputError(
                f"all of the first {self._errors} evaluations failed: {outcome['error']}"
            )


def _outcome(variables: Vector, objectives: Vector, violation: Any) -> dict[str, Any]:
    return {
        "variables": variables.tolist(),
        "objectives": objectives.tolist(),
        "violation": float(violation),
        "failed": not np.isfinite([*objectives, violation]).all(),
    }
