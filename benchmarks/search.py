"""A whole run, with its questions and log, beside the fastest peers at the same evaluations.

    python benchmarks/search.py [--repeats N]

Times are of the processor, warm, in this one process on one core; the runs take turns.
"""

import argparse
import tempfile
import time
from statistics import median

import numpy as np
import pygmo
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions
from threadpoolctl import threadpool_limits

import simdm

EVALUATIONS = 48_000
GRID = 91  # pygmo's grid of weights allows no population of 96; 527 generations make up for it.


def sphere(x):
    """DTLZ2 with three objectives, as a user would write it. It takes a row or a matrix."""
    radius = 1 + ((x[..., 2:] - 0.5) ** 2).sum(axis=-1)
    a, b = x[..., 0] * np.pi / 2, x[..., 1] * np.pi / 2
    directions = np.cos(a) * np.cos(b), np.cos(a) * np.sin(b), np.sin(a)
    return np.stack([radius * direction for direction in directions], axis=-1)


class PygmoSphere:
    def fitness(self, x):
        return sphere(x)

    def batch_fitness(self, flat):
        return sphere(flat.reshape(-1, 12)).ravel()

    def get_bounds(self):
        return [0] * 12, [1] * 12

    def get_nobj(self):
        return 3


class PymooSphere(Problem):
    def __init__(self):
        super().__init__(n_var=12, n_obj=3, xl=0.0, xu=1.0)

    def _evaluate(self, x, out, *args, **kwargs):
        out["F"] = sphere(x)


def simdm_run(overrides):
    def run(seed):
        with tempfile.TemporaryDirectory() as folder:
            summary = simdm.run("drift", seed, folder, overrides=overrides).summary
        assert summary["evaluations"] == EVALUATIONS

    return run


def pygmo_run(problem):
    def run(seed):
        generations = EVALUATIONS // GRID - 1
        if pygmo.problem(problem).has_batch_fitness():  # Its quickest way with NumPy.
            algorithm = pygmo.moead_gen(gen=generations, seed=seed)
            algorithm.set_bfe(pygmo.bfe(pygmo.member_bfe()))
        else:
            algorithm = pygmo.moead(gen=generations, seed=seed)
        pygmo.algorithm(algorithm).evolve(pygmo.population(problem, GRID, seed=seed))

    return run


def pymoo_run(problem):
    directions = get_reference_directions("das-dennis", 3, n_partitions=12)
    return lambda seed: minimize(problem, NSGA3(directions, 96), ("n_gen", 500), seed=seed)


def cases():
    wfg4 = pygmo_run(pygmo.wfg(4, 24, 3, 4)), pymoo_run(get_problem("wfg4", n_var=24, n_obj=3))
    dtlz2 = pygmo_run(pygmo.dtlz(2, 12, 3)), pymoo_run(get_problem("dtlz2", n_var=12, n_obj=3))
    dtlz3 = pygmo_run(pygmo.dtlz(3, 12, 3)), pymoo_run(get_problem("dtlz3", n_var=12, n_obj=3))
    own = pygmo_run(PygmoSphere()), pymoo_run(PymooSphere())
    function = {"function": sphere, "lower": [0] * 12, "upper": [1] * 12}
    return {
        "`drift` (WFG4)": ({}, *wfg4),
        "`drift`, learner `compatible`": ({"learner.kind": "compatible"}, *wfg4),
        "DTLZ2": ({"problem.name": "dtlz2"}, *dtlz2),
        "DTLZ3": ({"problem.name": "dtlz3"}, *dtlz3),
        "a NumPy function, its front cached": ({"problem": function}, *own),
    }


def seconds(run, seed):
    start = time.process_time()
    run(seed)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    repeats = parser.parse_args().repeats
    print("| Case | simdm | pygmo MOEA/D | ratio | pymoo NSGA-III | ratio |")
    print("|---|---|---|---|---|---|")
    for name, (overrides, with_pygmo, with_pymoo) in cases().items():
        ours = simdm_run(overrides)
        ours(0), with_pygmo(0)
        pairs = [(seconds(ours, seed), seconds(with_pygmo, seed)) for seed in range(repeats)]
        own, quick = (median(times) for times in zip(*pairs, strict=True))
        slow = min(seconds(with_pymoo, seed) for seed in range(2))
        print(
            f"| {name} | {own * 1e3:.0f} ms | {quick * 1e3:.0f} ms | {own / quick:.2f} "
            f"| {slow * 1e3:,.0f} ms | 1/{slow / own:.0f} |"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
