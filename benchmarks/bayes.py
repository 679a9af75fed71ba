"""Bayesian search beside BoTorch and Optuna: python benchmarks/bayes.py [--seeds N] [METHOD]...

Every method starts from the same 20 points and proposes 30 more. The peers need `botorch` and
`optuna` with PyTorch. BoTorch builds a quicker kernel if it finds `ninja` and a compiler.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import moocore
import numpy as np

from simdm import problems
from simdm.problems import Problem
from simdm.search.bayes import Bayes

START, STEPS, REF = 20, 30, 1.1
PROBLEMS = {"zdt1": {"variables": 6}, "re21": {}, "dtlz2": {"variables": 6, "objectives": 3}}

Step = Callable[[], np.ndarray]
"""Proposes a point, evaluates it, and returns its objectives."""


def ours(problem: Problem, x: np.ndarray, seed: int, knows_scale: bool = True) -> Step:
    space = problem.space if knows_scale else replace(problem.space, scale=None)
    search = Bayes(space, np.random.default_rng(seed), initial=START)
    search.tell(x, problem.evaluate(x))

    def step() -> np.ndarray:
        point = search.ask()
        search.tell(point, objectives := problem.evaluate(point))
        return objectives

    return step


def with_botorch(problem: Problem, x: np.ndarray, seed: int) -> Step:
    """qLogNEHVI, with the settings of BoTorch's multi-objective tutorial."""
    import torch
    from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.manual_seed(seed)
    space, seen = problem.space, list((x - problem.lower) / (problem.upper - problem.lower))
    gains = list(-space.scale(problem.evaluate(x)))
    cube = torch.tensor([[0.0], [1.0]], dtype=torch.double).repeat(1, x.shape[1])

    def step() -> np.ndarray:
        inputs = torch.tensor(np.array(seen))
        model = SingleTaskGP(inputs, torch.tensor(np.array(gains)))
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        acquisition = qLogNoisyExpectedHypervolumeImprovement(
            model, [-REF] * problem.objectives, inputs, prune_baseline=True
        )
        point = optimize_acqf(acquisition, cube, q=1, num_restarts=10, raw_samples=512)[0].numpy()
        objectives = problem.evaluate(space.from_unit(point))
        seen.append(point[0])
        gains.append(-space.scale(objectives)[0])
        return objectives

    return step


def with_optuna(problem: Problem, x: np.ndarray, seed: int) -> Step:
    """GPSampler, told that the problem has no noise. It infers its own reference point."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.GPSampler(seed=seed, deterministic_objective=True)
    study = optuna.create_study(directions=["minimize"] * problem.objectives, sampler=sampler)
    bounds = {
        f"x{k}": ends for k, ends in enumerate(zip(problem.lower, problem.upper, strict=True))
    }

    def step() -> np.ndarray:
        trial = study.ask()
        objectives = problem.evaluate([[trial.suggest_float(k, *v) for k, v in bounds.items()]])
        study.tell(trial, objectives[0].tolist())
        return objectives

    for row in x:
        study.enqueue_trial(dict(zip(bounds, row.tolist(), strict=True)))
        step()
    return step


METHODS = {
    "simdm": ours,
    "simdm-inferring": partial(ours, knows_scale=False),
    "optuna": with_optuna,
    "botorch": with_botorch,
}


def contest(method: str, problem: Problem, seed: int) -> tuple[float, float]:
    """The scaled hypervolume, and the processor time of a step. The first one may compile."""
    x = Bayes(problem.space, np.random.default_rng(seed), initial=START).ask(START)
    step = METHODS[method](problem, x, seed)
    found = [problem.evaluate(x), step()]
    start = time.process_time()
    found += [step() for _ in range(STEPS - 1)]
    seconds = (time.process_time() - start) / (STEPS - 1)
    return moocore.hypervolume(problem.space.scale(np.vstack(found)), ref=REF), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(METHODS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Problem | Method | Median hypervolume | Range | Step, ms |\n|---|---|---:|---:|---:|")
    for name in given.problems:
        problem = problems.get(name, **PROBLEMS[name])
        for method in given.methods:
            runs = [contest(method, problem, seed) for seed in range(given.seeds)]
            volumes, seconds = np.transpose(runs)
            print(
                f"| {name.upper()} | {method} | {np.median(volumes):.4f} "
                f"| {volumes.min():.4f} to {volumes.max():.4f} | {1e3 * np.median(seconds):,.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
