"""What expensive evaluations give: from an earlier log, from this process, or from workers."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simdm.arrays import Vector
from simdm.errors import InputError, SimdmError
from simdm.log import Event
from simdm.problems.problem import Problem
from simdm.simulation.code_version import CodeVersion

HOPELESS = 20
"""A problem that raises an error in this many first evaluations is taken to be broken."""
_NUMBERS = ("variables", "objectives", "violation")

Outcome = dict[str, Any]
"""The fields of an `evaluation` event that come from the problem."""


class Job(NamedTuple):
    number: int
    evaluator: int
    began: float
    proposal: Vector


class Outcomes:
    """Gives each job's outcome when the simulated clock says that the job is done.

    So the order in which real workers finish changes nothing, and a run repeats exactly.
    """

    def __init__(
        self, problem: Problem, logged: Iterable[Event], budget: int, pool: ExitStack | None
    ) -> None:
        """With a `pool`, which ends them, each evaluator is a worker process."""
        self._evaluate = Evaluate(problem, CodeVersion.of(problem))
        self._workers = pool and Workers(self._evaluate, pool)
        self._patience = min(HOPELESS, budget)
        self._logged = {event["number"]: event for event in logged}
        self._errors: list[str] = []
        self._has_worked = any("error" not in event for event in self._logged.values())
        self._code: str | None = None

    def of(self, job: Job, running: Iterable[Job]) -> Outcome:
        """Workers also start on the other jobs that are `running`."""
        if (event := self._logged.get(job.number)) is not None:
            # Its variables too, as another machine's rounding may lead the search elsewhere.
            x, f, excess = (np.array(event[key], float) for key in _NUMBERS)
            outcome = self._evaluate.outcome(x, f, excess, event.get("error"), event.get("code"))
        else:
            self._refuse_other_code(self._evaluate.code)
            outcome = self._new(
                job, [other for other in running if other.number not in self._logged]
            )
        self._refuse_other_code(outcome.get("code"))
        return outcome

    def check_hope(self) -> None:
        if not self._has_worked and (count := len(self._errors)) >= self._patience:
            raise InputError(f"all of the first {count} evaluations failed: {self._errors[-1]}")

    def _new(self, job: Job, others: list[Job]) -> Outcome:
        outcome = self._workers and self._workers.outcome(job, others)
        if not outcome:
            self._workers, outcome = None, self._evaluate(job.proposal)
        if "error" in outcome:
            self._errors.append(outcome["error"])
        else:
            self._has_worked = True
        return outcome

    def _refuse_other_code(self, code: str | None) -> None:
        """Logs from release 0.1 have no fingerprint, and go on unchecked."""
        self._code = self._code or code
        if code not in (None, self._code):
            files = ", ".join(file.name for file in self._evaluate.version.files[:5])
            raise InputError(
                f"{files or self._evaluate.problem.title}: changed since the run's earlier "
                "evaluations were made, and two versions cannot be mixed. Restore it to resume. "
                "If those evaluations still hold, start a new run with this run's folder as "
                "problem.earlier."
            )


@dataclass
class Evaluate:
    """Evaluates one solution, in whichever process it is sent to."""

    problem: Problem
    version: CodeVersion

    @cached_property
    def code(self) -> str | None:
        """Read once in each process, as the code is imported once."""
        return self.version.fingerprint()

    def __call__(self, variables: Vector) -> Outcome:
        code = self.code
        try:
            objectives, violations = self.problem.measure(variables[None])
        except SimdmError as error:
            if isinstance(error.__cause__, SimdmError):  # A refusal, and no fault of this point.
                raise
            return self.failure(variables, str(error))
        return self.outcome(variables, objectives[0], violations[0], None, code)

    def failure(self, variables: Vector, error: str) -> Outcome:
        nothing = np.full(self.problem.objectives, np.nan)
        return self.outcome(variables, nothing, 0.0, error, self.code)

    def outcome(
        self, variables: Vector, objectives: Vector, violation: Any, error: Any, code: Any
    ) -> Outcome:
        return {
            "variables": variables.tolist(),
            **self.problem.identify(variables),
            "objectives": objectives.tolist(),
            "violation": float(violation),
            "failed": not np.isfinite([*objectives, violation]).all(),
            **{key: text for key, text in (("error", error), ("code", code)) if text},
        }


class Workers:
    """A process for each evaluator, so that even a function with a state repeats."""

    def __init__(self, evaluate: Evaluate, cleanup: ExitStack) -> None:
        self._evaluate, self._cleanup = evaluate, cleanup
        self._submit: dict[int, Callable[[Vector], Future[Outcome]]] = {}
        self._under_way: dict[int, Future[Outcome]] = {}

    def outcome(self, job: Job, others: list[Job]) -> Outcome | None:
        """None if the problem cannot be sent to another process, or cannot be imported there."""
        from simdm.simulation.workers import WorkerDied, workers

        fresh = Evaluate(self._evaluate.problem, version := self._evaluate.version)
        for number, evaluator, _, proposal in (job, *others):
            if evaluator not in self._submit:
                try:
                    started = workers(fresh, 1, folders=version.folders)
                    self._submit[evaluator] = self._cleanup.enter_context(started)
                except InputError:
                    return None
            if number not in self._under_way:
                self._under_way[number] = self._submit[evaluator](proposal)
        try:
            return self._under_way.pop(job.number).result()
        except WorkerDied as error:
            return self._evaluate.failure(job.proposal, str(error))
        except (ImportError, AttributeError):  # From unpickling: `measure` lets none through.
            return None
