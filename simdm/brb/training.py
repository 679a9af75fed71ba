"""Restarts, and the promise that a fit leaves the rules valid and no worse."""

import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event
from typing import Any, NamedTuple

from simdm.brb import checks
from simdm.brb.descent import Descent, constraint_on
from simdm.brb.losses import Loss
from simdm.brb.rule_base import RuleBase
from simdm.brb.solvers import MAX_DENSE_PARAMETERS, phases
from simdm.brb.space import Space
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
        space: Space,
        method: str,
        options: Any,
        extras: Mapping[str, Any],
        constraints: Any = None,
    ) -> None:
        self._space, self._phases = space, phases(method, options, extras)
        listed = constraints if isinstance(constraints, list | tuple | None) else [constraints]
        self._constraints = [constraint_on(space, given) for given in listed or []]
        self._descents: list[Descent] = []
        self._start_allowed = True
        dense = self._phases[0][0].dense
        if self._constraints and not dense:
            raise InputError(f"constraints: {method} takes none. Use SLSQP, trust-constr or DE.")
        if dense and len(space.start) > MAX_DENSE_PARAMETERS:
            raise InputError(
                f"method: {method} is limited to {MAX_DENSE_PARAMETERS:,} parameters, and these "
                f"rules have {len(space.start):,}. Leave the method out, or use ipopt."
            )

    def run(self, loss: Loss, n_restarts: int, n_jobs: int, seed: int) -> list[Restart]:
        """Start 0 is from the rules as they are. The result does not depend on `n_jobs`."""
        count = checks.whole("n_restarts", n_restarts, 1, MAX_RESTARTS)
        threads, abandon = checks.whole("n_jobs", n_jobs, 1), Event()
        if not len(self._space.start):
            return []
        self._descents = [
            Descent(self._space, loss, self._constraints, stream(seed, f"restart {n}"), abandon)
            for n in range(count)
        ]
        self._start_allowed = self._descents[0].allows(self._space.start)
        if threads == 1:
            restarts = [self._descend(number) for number in range(count)]
        else:
            with ThreadPoolExecutor(threads) as pool:
                try:
                    runs = [pool.submit(self._descend, number) for number in range(count)]
                    for run in as_completed(runs):
                        run.result()
                finally:
                    abandon.set()
            restarts = [run.result() for run in runs]
        if all(descent.best_value == math.inf for descent in self._descents):
            raise SimdmError("no rule base was found that meets the constraints.")
        return restarts

    def best(self) -> RuleBase:
        initial = self._space.rules
        found = [descent for descent in self._descents if descent.best_value < math.inf]
        if not found:
            return initial
        winner = min(found, key=lambda descent: descent.best_value)
        rules = self._space.decode(winner.best_point)
        if self._start_allowed and not winner.loss.improves(rules, winner.best_value):
            return initial
        return rules

    def _descend(self, number: int) -> Restart:
        space, descent = self._space, self._descents[number]
        point = space.shake(space.start, descent.rng) if number else space.start
        descent.value(point)
        for solver, options in self._phases:
            own = dict(options)
            if own.get("callback"):
                own["callback"] = descent.heeding(own["callback"])
            message = solver.run(descent, point, own)
            if descent.best_value < math.inf:
                point = descent.best_point
            if descent.stopped:
                message = "stopped by the callback"
                break
        return Restart(descent.loss.plain(space.decode(point)), descent.evaluations, message)
