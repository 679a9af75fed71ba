"""Regret on problems given as bare functions, against their exact fronts and beside NSGA-II.

    python benchmarks/own_problems.py KNAPSACKS [--only NAME ...] [--draws N] [--seed N]

KNAPSACKS is a folder of Lopes's instances (doi:10.5281/zenodo.15038574). No search is told an
ideal or a nadir. Every figure is on the scale that the decision maker used.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling, PermutationRandomSampling
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from scipy.optimize import LinearConstraint, milp

import simdm
from simdm.problems.scale import Scale

POPULATION, GENERATIONS = 96, 500


class Case(NamedTuple):
    problem: dict
    """As a user would give it."""
    scale: Scale
    """The true ideal and nadir."""
    optimum: Callable[[Scale, np.ndarray], float]
    operators: Callable[[], dict] = dict


def costs(scale, weights, objectives):
    return (weights * np.maximum(scale(objectives), 0)).max(axis=1)


def listed(problem, front, operators=dict):
    def optimum(scale, weights):
        return costs(scale, weights, front).min()

    signs = np.where(problem.get("maximize", False), -1.0, 1.0)
    return Case(problem, Scale.spanning(front, signs), optimum, operators)


def for_bits():
    return {
        "sampling": BinaryRandomSampling(),
        "crossover": UniformCrossover(),
        "mutation": BitflipMutation(),
    }


def exact_optimum(prices, rows, low, high, scale, weights):
    """The least t with w s <= t over bits with low <= rows x <= high: a mixed-integer programme."""
    # In thousandths, as the solver fails on small coefficients.
    slopes, goal = 1000 * weights / scale.span, np.eye(prices.shape[1] + 1)[-1]
    terms = np.column_stack([slopes[:, None] * prices, -np.ones(len(prices))])
    limits = [
        LinearConstraint(np.pad(rows, ((0, 0), (0, 1))), low, high),
        LinearConstraint(terms, ub=slopes * scale.ideal),
    ]
    return (
        milp(goal, constraints=limits, integrality=1 - goal, bounds=(0, 1 + 1e4 * goal)).fun / 1000
    )


def linear(problem, prices, rows, low, high, operators):
    limits = LinearConstraint(rows, low, high)
    ends = [
        prices @ milp(1e4 * own + other, constraints=limits, integrality=1, bounds=(0, 1)).x
        for own, other in (prices, prices[::-1])
    ]
    optimum = partial(exact_optimum, prices, rows, low, high)
    return Case(problem, Scale.spanning(np.array(ends), np.ones(2)), optimum, operators)


def set_cover(seed, elements=80, sets=150):
    rng = np.random.default_rng(seed)
    covers, prices = rng.random((elements, sets)) < 0.05, rng.integers(1, 100, (2, sets)) * 1.0
    covers[np.arange(elements), rng.integers(sets, size=elements)] = True
    covers = covers * 1.0
    problem = {
        "function": lambda x: x["take"] @ prices.T,
        "constraints": lambda x: 1 - x["take"] @ covers.T,
        "variables": {"take": {"binary": sets}},
    }
    return linear(problem, prices, covers, 1, np.inf, for_bits)


def knapsack(path):
    lines = [line.split() for line in path.read_text().splitlines()]
    (items, objectives), capacity = map(int, lines[0]), float(lines[1][0])
    table = np.array(lines[2 : 2 + items], float)
    problem = {
        "function": lambda x: x @ table[:, 1:],
        "constraints": lambda x: x @ table[:, 0] - capacity,
        "lower": [0] * items,
        "upper": [1] * items,
        "integer": True,
        "maximize": [True] * objectives,
    }

    return listed(problem, np.array(lines[3 + items :], float), for_bits)


def built_in(name):
    known = simdm.problems.get(name)

    def optimum(scale, weights):
        def cost(scaled):
            return (weights * np.maximum(scaled, 0)).max(axis=1)

        return cost(replace(known.front, scale=scale).favourite(cost)[None])[0]

    bounds = {"lower": known.space.lower, "upper": known.space.upper}
    return Case({"function": known.evaluate, **bounds}, known.front.scale, optimum)


def constrained(name):
    """The front is the feasible part of a dense sample of the published Pareto set."""
    t = np.linspace(0, 1, 100_000)
    if name == "tnk":
        given, angle = get_problem(name), np.pi / 2 * t.clip(1e-9, 1 - 1e-9)
        radius = np.sqrt(1 + 0.1 * np.cos(16 * angle)) + 1e-12
        x = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    elif name == "osy":
        given = get_problem(name)
        pieces = [(5, 1, 1 + 4 * t, 5), (5, 1, 1 + 4 * t, 1), (4 + t, (2 + t) / 3, 1, 1)]
        pieces += [(0, 2, 1 + 4 * t, 1), (t, 2 - t, 1, 1)]
        x = np.vstack([np.transpose(np.broadcast_arrays(*p[:3], 0, p[3], 0)) for p in pieces])
    else:
        given, grid = get_problem(name, n_var=12, n_obj=3), np.mgrid[0:1:800j, 0:1:800j]
        x = np.hstack([grid.reshape(2, -1).T, np.full((800**2, 10), 0.5)])

    def part(key, variables):
        return given.evaluate(variables, return_values_of=[key])

    problem = {"function": partial(part, "F"), "constraints": partial(part, "G")}
    feasible = x[(part("G", x) <= 1e-9).all(axis=1)]
    return listed(problem | {"lower": given.xl, "upper": given.xu}, part("F", feasible))


def assignment(seed, size=20):
    prices = np.random.default_rng(seed).integers(1, 101, (2, size, size)).astype(float)

    def total(orders):
        return prices[:, np.arange(size), orders].sum(axis=2).T

    def operators():
        return {
            "sampling": PermutationRandomSampling(),
            "crossover": OrderCrossover(),
            "mutation": InversionMutation(),
        }

    once = np.vstack([np.repeat(np.eye(size), size, axis=1), np.tile(np.eye(size), size)])
    problem = {"function": lambda x: total(x["job"]), "variables": {"job": {"permutation": size}}}
    return linear(problem, prices.reshape(2, -1), once, 1, 1, operators)


class ForPymoo(Problem):
    def __init__(self, settings):
        self.own = own = simdm.problems.get("function", **settings)
        bounds = {"xl": own.space.lower, "xu": own.space.upper}
        super().__init__(n_var=len(own.space.lower), n_obj=own.objectives, n_ieq_constr=1, **bounds)

    def _evaluate(self, x, out, *args, **kwargs):
        objectives, out["G"] = self.own.measure(x.astype(float))
        out["F"] = objectives * self.own.space.signs


def nsga2_front(case, seed):
    problem, algorithm = ForPymoo(case.problem), NSGA2(POPULATION, **case.operators())
    found = minimize(problem, algorithm, ("n_gen", GENERATIONS), seed=seed)
    return np.atleast_2d(found.F) * problem.own.space.signs


def measure(case, seed, rivals):
    run = simdm.run({"problem": case.problem, "interactions": {"count": 12, "options": 4}}, seed)
    profile, pick = run.events.named("profile")[0], run.summary["recommendation"]["objectives"]
    scale, weights = Scale(*np.array([profile["ideal"], profile["nadir"]])), profile["weights"]
    optimum = case.optimum(scale, np.array(weights))
    return {
        "reported": run.summary["regret"],
        "true": costs(scale, weights, [pick])[0] / optimum - 1,
        "NSGA-II": np.mean([costs(scale, weights, own).min() / optimum - 1 for own in rivals]),
        "ideal": np.abs(case.scale(scale.ideal)).max(),
        "nadir": np.abs(case.scale(scale.nadir) - 1).max(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knapsacks", type=Path)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--draws", type=int, default=20, help="decision makers")
    parser.add_argument("--rivals", type=int, default=3, help="runs of NSGA-II")
    parser.add_argument("--seed", type=int, default=100_000)
    options = parser.parse_args()
    names = ("zdt4", "dtlz1", "dtlz4", "dtlz7", "wfg2", "wfg1", "wosgz4", "dtlz3", "wfg9")
    cases = {path.stem: partial(knapsack, path) for path in sorted(options.knapsacks.glob("*.txt"))}
    cases |= {name: partial(built_in, name) for name in names}
    cases |= {name: partial(constrained, name) for name in ("tnk", "osy", "c2dtlz2")}
    cases |= {f"assignment{seed}": partial(assignment, seed) for seed in (21, 22)}
    cases |= {f"cover{seed}": partial(set_cover, seed) for seed in (21, 22)}
    print("| Problem | Reported | True | Worst | NSGA-II's best | Ratio | Ideal | Nadir |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name in options.only or cases:
        case, seeds = cases[name](), options.seed + np.arange(options.draws)
        rivals = [nsga2_front(case, int(seed)) for seed in seeds[: options.rivals]]
        rows = [measure(case, seed, rivals) for seed in seeds]
        mean = {key: np.mean(np.array([row[key] for row in rows], float)) for key in rows[0]}
        print(
            f"| {name} | {mean['reported']:.4f} | {mean['true']:.4f} "
            f"| {max(row['true'] for row in rows):.3f} | {mean['NSGA-II']:.4f} "
            f"| {mean['true'] / mean['NSGA-II']:.2f} | {mean['ideal']:.1%} | {mean['nadir']:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
