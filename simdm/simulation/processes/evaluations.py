"""Expensive evaluations on the clock: evaluators work off a search's proposals side by side."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from simpy.events import ProcessGenerator, Timeout

from simdm.arrays import Vector
from simdm.log import Event
from simdm.problems.problem import Problem
from simdm.simulation.clock import Clock
from simdm.simulation.outcomes import Job, Outcomes
from simdm.simulation.processes.generations import Progress


def work_off(
    clock: Clock, problem: Problem, search: Any, progress: Progress, logged: Iterable[Event]
) -> ProcessGenerator:
    """Make an `Expensive` search's evaluations, taking those that are `logged` as they stand."""
    log, budget = clock.log.source("search"), search.generations
    pool = clock.cleanup if problem.parallel and search.evaluators > 1 else None
    outcomes = Outcomes(problem, logged, budget, pool)
    log.emit("budget", evaluations=budget, initial=search.initial, reference=search.reference)
    if earlier := problem.space.earlier:
        log.emit("earlier", objectives=earlier.objectives, violations=earlier.violations)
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
            number, evaluator, began, proposal = job = running.pop(done)
            outcome = outcomes.of(job, running.values())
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
