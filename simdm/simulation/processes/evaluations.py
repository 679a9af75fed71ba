"""Expensive evaluations on the clock: evaluators work off a search's proposals side by side."""

from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from simpy.events import ProcessGenerator, Timeout

from simdm.arrays import Vector
from simdm.errors import InputError, SimdmError
from simdm.log import Event
from simdm.problems.problem import Problem
from simdm.simulation.clock import Clock
from simdm.simulation.processes.generations import Progress

HOPELESS = 20
"""A problem that raises an error in this many first evaluations is taken to be broken."""


class Job(NamedTuple):
    number: int
    evaluator: int
    began: float
    proposal: Vector


def work_off(
    clock: Clock, problem: Problem, search: Any, progress: Progress, logged: Iterable[Event]
) -> ProcessGenerator:
    """Make the search's evaluations, taking those that are `logged` as they stand.

    Beyond `Search`, it has `evaluators`, `batch`, `initial`, `reference`, `duration(evaluator)`,
    `ask(count)` and `withdraw(variables)`. Each finished evaluation counts as one generation.
    """
    log, outcomes = clock.log.source("search"), Outcomes(problem, logged, search.generations)
    budget = search.generations
    log.emit("budget", evaluations=budget, initial=search.initial, reference=search.reference)
    idle, begun = deque(range(search.evaluators)), 0
    proposals: deque[Vector] = deque()
    running: dict[Timeout, Job] = {}
    while progress.generation < budget:
        while idle and begun < budget:
            proposals = proposals or deque(search.ask(min(search.batch, budget - begun)))
            begun += 1
            job = Job(begun, idle.popleft(), clock.seconds(), proposals.popleft())
            running[clock.after(search.duration(job.evaluator))] = job
        for done in (yield clock.any_of(list(running))):
            number, evaluator, began, proposal = running.pop(done)
            outcome = outcomes.of(number, proposal)
            log.emit_checksummed(
                "evaluation", number=number, evaluator=evaluator, began=began, **outcome
            )
            outcomes.check_hope()
            search.tell(outcome["variables"], outcome["objectives"], outcome["violation"])
            search.withdraw(proposal)  # A logged evaluation may have been made elsewhere.
            idle.append(evaluator)
            progress.advance()
            # A question that is due now is answered before the next proposal.
            yield clock.after(0)


class Outcomes:
    """What evaluations give, from an earlier log or else from the problem."""

    def __init__(self, problem: Problem, logged: Iterable[Event], budget: int) -> None:
        self._problem, self._patience = problem, min(HOPELESS, budget)
        self._logged = {event["number"]: event for event in logged}
        self._errors: list[str] = []
        self._has_worked = any("error" not in event for event in self._logged.values())

    def of(self, number: int, proposal: Vector) -> dict[str, Any]:
        if (event := self._logged.get(number)) is None:
            return self._measure(proposal)
        # Its variables too, as another machine's rounding may lead the search elsewhere.
        parts = (np.array(event[key], float) for key in ("variables", "objectives", "violation"))
        return _outcome(*parts) | ({"error": event["error"]} if "error" in event else {})

    def check_hope(self) -> None:
        if not self._has_worked and (count := len(self._errors)) >= self._patience:
            raise InputError(f"all of the first {count} evaluations failed: {self._errors[-1]}")

    def _measure(self, variables: Vector) -> dict[str, Any]:
        try:
            objectives, violations = self._problem.measure(variables[None])
        except SimdmError as error:
            if isinstance(error.__cause__, SimdmError):  # A refusal, and no fault of this point.
                raise
            self._errors.append(str(error))
            nothing = np.full(self._problem.objectives, np.nan)
            return _outcome(variables, nothing, 0.0) | {"error": str(error)}
        self._has_worked = True
        return _outcome(variables, objectives[0], violations[0])


def _outcome(variables: Vector, objectives: Vector, violation: Any) -> dict[str, Any]:
    return {
        "variables": variables.tolist(),
        "objectives": objectives.tolist(),
        "violation": float(violation),
        "failed": not np.isfinite([*objectives, violation]).all(),
    }
