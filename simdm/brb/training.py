"""Restarts, and the promise that a fit leaves the rules valid and no worse."""

import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event
from typing import Any, NamedTuple

from simdm.brb import checks
from simdm.brb.encoding import Encoding
from simdm.brb.losses import Loss
from simdm.brb.rule_base import RuleBase
from simdm.brb.solver_run import SolverRun, constraint_on
from simdm.brb.solvers import MAX_DENSE_PARAMETERS, phases
from simdm.errors import InputError, SimdmError
from simdm.streams import stream

MAX_RESTARTS = 10_000


class Restart(NamedTuple):
    """How one start of a fit ended."""

    loss: float
    """The mean squared error, or the user's loss."""
    evaluations: int
    message: str


class Training:
    """One fit. `best` may be read however `run` ends."""

    def __init__(
        self,
        encoding: Encoding,
        method: str,
        options: Any,
        extras: Mapping[str, Any],
        constraints: Any = None,
    ) -> None:
        self._encoding, self._phases = encoding, phases(method, options, extras)
        listed = constraints if isinstance(constraints, list | tuple | None) else [constraints]
        self._constraints = [constraint_on(encoding, given) for given in listed or []]
        self._runs: list[SolverRun] = []
        self._start_allowed = True
        dense = self._phases[0][0].dense
        if self._constraints and not dense:
            raise InputError(f"constraints: {method} takes none. Use SLSQP, trust-constr or DE.")
        if dense and len(encoding.start) > MAX_DENSE_PARAMETERS:
            raise InputError(
                f"method: {method} is limited to {MAX_DENSE_PARAMETERS:,} parameters, and these "
                f"rules have {len(encoding.start):,}. Leave the method out, or use ipopt."
            )

    def run(self, loss: Loss, n_restarts: int, n_jobs: int, seed: int) -> list[Restart]:
        """Start 0 is from the rules as they are. The result does not depend on `n_jobs`."""
        count = checks.whole("n_restarts", n_restarts, 1, MAX_RESTARTS)
        threads, abandon = checks.whole("n_jobs", n_jobs, 1), Event()
        if not len(self._encoding.start):
            return []
        self._runs = [
            SolverRun(
                self._encoding, loss, self._constraints, stream(seed, f"restart {n}"), abandon
            )
            for n in range(count)
        ]
        self._start_allowed = self._runs[0].allows(self._encoding.start)
        if threads == 1:
            restarts = [self._solve(number) for number in range(count)]
        else:
            with ThreadPoolExecutor(threads) as pool:
                try:
                    futures = [pool.submit(self._solve, number) for number in range(count)]
                    for future in as_completed(futures):
                        future.result()
                finally:
                    abandon.set()
            restarts = [future.result() for future in futures]
        if all(run.best_value == math.inf for run in self._runs):
            raise SimdmError("no rule base was found that meets the constraints.")
        return restarts

    def best(self) -> RuleBase:
        initial = self._encoding.rules
        found = [run for run in self._runs if run.best_value < math.inf]
        if not found:
            return initial
        winner = min(found, key=lambda run: run.best_value)
        rules = self._encoding.decode(winner.best_point)
        if self._start_allowed and not winner.loss.improves(rules, winner.best_value):
            return initial
        return rules

    def _solve(self, number: int) -> Restart:
        encoding, run = self._encoding, self._runs[number]
        point = encoding.perturb(encoding.start, run.rng) if number else encoding.start
        run.value(point)
        for solver, options in self._phases:
            own = dict(options)
            if own.get("callback"):
                own["callback"] = run.heeding(own["callback"])
            message = solver.run(run, point, own)
            if run.best_value < math.inf:
                point = run.best_point
            if run.stopped:
                message = "stopped by the callback"
                break
        return Restart(run.loss.plain(encoding.decode(point)), run.evaluations, message)
