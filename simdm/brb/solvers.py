"""The training methods and their options. Each searches the same box for the same loss."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from simdm.arrays import Vector
from simdm.brb.ipopt import solve_with_ipopt
from simdm.brb.solver_run import SolverRun
from simdm.errors import InputError, near_miss

MAX_DENSE_PARAMETERS = 3000
"""For the solvers whose memory grows with the square of the number of parameters."""
PATIENCE = 3
"""L-BFGS-B gives up after this many perturbations in a row that gain nothing."""
POPULATION = 200


def _quasi_newton(run: SolverRun, start: Vector, options: dict[str, Any]) -> str:
    """L-BFGS-B, perturbed whenever it stalls.

    The loss has a kink wherever a referential value passes a sample, and a line search often
    ends on one, far from a minimum.
    """
    budget = run.evaluations + options.pop("maxfun")
    iterations, fruitless = options.pop("maxiter"), 0
    while run.evaluations < budget and iterations > 0 and not run.stopped:
        record = run.best_value
        limits = {"maxfun": budget - run.evaluations, "maxiter": iterations}
        iterations -= max(_minimize("L-BFGS-B", run, start, options | limits).nit, 1)
        fruitless = 0 if run.best_value < record - 1e-4 else fruitless + 1
        if fruitless == PATIENCE:
            return "converged"
        start = run.encoding.perturb(run.best_point, run.rng, strength=0.5)
    return "reached maxfun or maxiter"


def _slsqp(run: SolverRun, start: Vector, options: dict[str, Any]) -> str:
    return str(_minimize("SLSQP", run, start, options).message)


def _trust_region(run: SolverRun, start: Vector, options: dict[str, Any]) -> str:
    # An interior-point method cannot leave a bound that it starts on.
    inside = np.clip(start, run.encoding.lower + 0.01, run.encoding.upper - 0.01)
    with warnings.catch_warnings():
        # SciPy remarks on every step that leaves a gradient unchanged.
        warnings.filterwarnings("ignore", "delta_grad == 0.0")
        return str(_minimize("trust-constr", run, inside, options).message)


def _minimize(method: str, run: SolverRun, start: Vector, options: dict[str, Any]) -> Any:
    return scipy.optimize.minimize(
        run.value_and_gradient,
        start,
        method=method,
        jac=True,
        bounds=run.bounds,
        constraints=run.constraints,
        callback=options.get("callback"),
        options={key: value for key, value in options.items() if key != "callback"},
    )


def _evolve(run: SolverRun, start: Vector, options: dict[str, Any]) -> str:
    """Differential evolution, from a population spread round the start."""
    size = options.pop("popsize", 0) * len(start) or POPULATION
    if "seed" in options:
        # Each restart still needs draws of its own.
        run.rng = np.random.default_rng([options.pop("seed"), run.rng.integers(2**32)])
    strengths = np.linspace(0, 5, max(size, 5))
    population = np.array([run.encoding.perturb(start, run.rng, each) for each in strengths])
    settings = {"init": population, "constraints": run.constraints, "rng": run.rng}
    evolve = scipy.optimize.differential_evolution
    evaluations = run.evaluations
    try:
        return str(evolve(run.value, run.bounds, **settings | options).message)
    except (TypeError, ValueError) as error:
        if run.evaluations > evaluations:
            raise
        raise InputError(f"optimizer_options: DE refused them: {error}") from error


@dataclass(frozen=True)
class Solver:
    run: Callable[[SolverRun, Vector, dict[str, Any]], str]
    defaults: Mapping[str, Any]
    """The first is the tolerance that `tol` sets."""
    others: str | None
    """The names of its other options. None if it checks them itself."""
    dense: bool = True
    """Only these take constraints."""


SOLVERS = {
    "l-bfgs-b": Solver(
        _quasi_newton,
        {"ftol": 1e-7, "maxfun": 600, "maxiter": 15000},
        "gtol maxcor maxls callback",
        dense=False,
    ),
    "slsqp": Solver(_slsqp, {"ftol": 1e-9, "maxiter": 1000}, "eps disp iprint callback"),
    "trust-constr": Solver(
        _trust_region,
        {"gtol": 1e-9, "maxiter": 2000, "initial_barrier_parameter": 1e-4},
        "xtol barrier_tol initial_tr_radius initial_constr_penalty initial_barrier_tolerance "
        "verbose disp callback",
    ),
    "de": Solver(
        _evolve,
        {"tol": 1e-8, "maxiter": 200, "polish": False},
        "popsize seed strategy mutation recombination atol init updating disp callback",
    ),
    "ipopt": Solver(solve_with_ipopt, {"tol": 1e-8, "max_iter": 1000}, None, dense=False),
}
METHODS = ("L-BFGS-B", "SLSQP", "trust-constr", "DE", "DE+SLSQP", "ipopt")

Phase = tuple[Solver, dict[str, Any]]


def phases(method: str, options: Any, extras: Mapping[str, Any]) -> list[Phase]:
    """The solvers that a method runs in turn, with their checked options.

    `extras` are the keywords that users pass on to SciPy's `minimize`.
    """
    if str(method).lower() not in map(str.lower, METHODS):
        raise InputError(f"method: unknown method {method!r}. Choose from: {', '.join(METHODS)}.")
    _refuse_unknown("fit", extras, ["tol", "callback", "options"])
    names, place = method.lower().split("+"), "optimizer_options"
    options = {**_table("options", extras.get("options")), **_table(place, options)}
    if len(names) == 1:
        return [_phase(SOLVERS[names[0]], options, extras, place)]
    _refuse_unknown(place, options, names)
    return [_phase(SOLVERS[n], options.get(n), extras, f"{place}[{n!r}]") for n in names]


def _phase(solver: Solver, given: Any, extras: Mapping[str, Any], place: str) -> Phase:
    renamed = {"tol": next(iter(solver.defaults)), "callback": "callback"}
    options = {name: extras[key] for key, name in renamed.items() if key in extras}
    options.update(_table(place, given))
    if solver.others is not None:
        _refuse_unknown(place, options, [*solver.defaults, *solver.others.split()])
    for key, value in options.items():
        if key.endswith(("tol", "iter", "fun", "size", "seed", "cor")):
            wanted = float if key.endswith("tol") else int
            if not (isinstance(value, int | float | np.number) and 0 <= value < 1e18):
                raise InputError(f"{place}: {key}: expected a number of 0 or more, not {value!r}.")
            options[key] = wanted(value)
    return solver, {**solver.defaults, **options}


def _table(place: str, given: Any) -> Mapping[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{place}: expected a dict, but found {given!r}.")
    return given or {}


def _refuse_unknown(place: str, given: Mapping[str, Any], known: list[str]) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"{place}: unknown option {key!r}. {near_miss(str(key), known)}")
