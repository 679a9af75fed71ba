"""IPOPT (Wächter and Biegler, 2006), as bundled with CasADi, on our own gradients."""

import math
import re
from collections.abc import Callable
from threading import Lock
from typing import Any

import numpy as np

from simdm.arrays import Vector
from simdm.brb import extras
from simdm.brb.solver_run import SolverRun
from simdm.errors import InputError

SETTINGS = {
    "hessian_approximation": "limited-memory",
    "limited_memory_max_history": 20,
    # Many beliefs start at 0, and the default would push them well away from it.
    "bound_push": 1e-4,
    "bound_frac": 1e-4,
    # The loss has kinks, at which its gradient never vanishes: also stop once it no longer falls.
    "acceptable_tol": 1e10,
    "acceptable_obj_change_tol": 1e-5,
    "mu_strategy": "monotone",
    "mu_init": 1e-3,
    "print_level": 0,
    "sb": "yes",
}

_one_at_a_time = Lock()  # Its linear solver, MUMPS, is not safe in threads.


def solve_with_ipopt(run: SolverRun, start: Vector, options: dict[str, Any]) -> str:
    casadi = extras.load("casadi", "ipopt")
    failures: list[BaseException] = []

    def evaluate(point: Any) -> tuple[float, Vector]:
        # CasADi swallows exceptions. NaN makes IPOPT stop, and then ours is raised again.
        if not failures:
            try:
                return run.value_and_gradient(point.full().ravel())
            except BaseException as failure:
                failures.append(failure)
        return math.nan, np.full(len(start), math.nan)

    with _one_at_a_time:
        oracle = _as_function(casadi, evaluate, len(start))
        solver = _solver(casadi, oracle, len(start), SETTINGS | options)
        solver(x0=start, lbx=run.encoding.lower, ubx=run.encoding.upper)
    if failures:
        raise failures[0]
    return str(solver.stats()["return_status"])


def _as_function(casadi: Any, evaluate: Callable[[Any], tuple[float, Vector]], size: int) -> Any:
    class Oracle(casadi.Callback):
        def get_n_out(self) -> int:
            return 2

        def get_sparsity_in(self, _index: int) -> Any:
            return casadi.Sparsity.dense(size)

        def get_sparsity_out(self, index: int) -> Any:
            return casadi.Sparsity.dense(size if index else 1)

        def eval(self, arguments: list[Any]) -> list[Any]:
            return list(evaluate(arguments[0]))

    oracle = Oracle()
    oracle.construct("loss", {})
    return oracle


def _solver(casadi: Any, oracle: Any, size: int, options: dict[str, Any]) -> Any:
    point, nothing = casadi.MX.sym("z", size), casadi.MX.sym("p", 0)
    value, gradient = oracle(point)
    settings = {
        "grad_f": casadi.Function("gradient", [point, nothing], [value, gradient]),
        "ipopt": options,
        **dict.fromkeys(["print_time", "show_eval_warnings", "calc_lam_p"], False),
        "no_nlp_grad": True,
    }
    try:
        return casadi.nlpsol("training", "ipopt", {"x": point, "f": value}, settings)
    except (RuntimeError, NotImplementedError) as error:
        cause = re.split(r"\.[ch]pp:\d+: ", str(error))[-1].strip()
        raise InputError(f"optimizer_options: IPOPT refused them: {cause}") from None
