"""The Bayesian search on variables of every kind, beside Optuna's TPE and random points.

python benchmarks/bayes_variables.py [--seeds 10]
"""

import argparse

import moocore
import numpy as np
import optuna

from simdm import problems
from simdm.search.bayes import Bayes

METALS = {"tin": 0.6, "steel": 0.0, "lead": 1.0, "brass": 0.3, "zinc": 0.8}
KNAPSACK = problems.get("knapsack", items=20)


def rate(x):
    miss = np.log10(x["rate"] / 1e-4) ** 2
    return x["share"] + miss, 1 - x["share"] + miss


def mixed(x):
    miss = np.log10(x["rate"] / 1e-4) ** 2 / 4 + (x["layers"] - 6) ** 2 / 10
    miss += [METALS[metal] for metal in x["metal"]]
    miss += (x["switches"] != [True, False, False, True]).sum(axis=1) / 4
    return x["share"] + miss, 1 - np.sqrt(x["share"]) + miss


def subset(x):
    return x["take"] @ KNAPSACK.weights / 1000, 1 - x["take"] @ KNAPSACK.profits[:, 0] / 1000


RATE = {"share": {"real": [0, 1]}, "rate": {"real": [1e-6, 1.0], "log": True}}
OTHERS = {"layers": {"integer": [1, 8]}, "metal": {"choice": [*METALS]}, "switches": {"binary": 4}}
CASES = {
    rate: (RATE, 40),
    mixed: (RATE | OTHERS, 60),
    subset: ({"take": {"binary": 20}}, 80),
}


def by_bayes(problem, evaluations, seed):
    search = Bayes(problem.space, np.random.default_rng(seed), evaluations=evaluations)
    for _ in range(evaluations):
        solutions = search.ask()
        search.tell(solutions, *problem.measure(solutions))
    return search.history.variables


def by_optuna(problem, evaluations, seed):
    def suggest(trial, variable, column):
        name, (low, high) = str(column), variable.column_bounds
        if variable.kind in ("choice", "binary"):
            return trial.suggest_categorical(name, range(high + 1))
        return (trial.suggest_float if variable.kind == "real" else trial.suggest_int)(
            name, low, high
        )

    def objective(trial):
        columns = [(v, v.start + k) for v in problem.named for k in range(v.width)]
        tried.append([suggest(trial, *column) for column in columns])
        return problem.evaluate(np.array(tried[-1:], float))[0].tolist()

    tried, sampler = [], optuna.samplers.TPESampler(seed=seed, multivariate=True)
    optuna.create_study(directions=["minimize"] * 2, sampler=sampler).optimize(
        objective, evaluations
    )
    return np.array(tried, float)


def at_random(problem, evaluations, seed):
    shape = (evaluations, len(problem.space.lower))
    return problem.space.from_unit(np.random.default_rng(seed).random(shape))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds = range(parser.parse_args().seeds)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    for function, (variables, evaluations) in CASES.items():
        problem = problems.get("function", function=function, variables=variables, objectives=2)
        for method in (by_bayes, by_optuna, at_random):
            runs = [method(problem, evaluations, seed) for seed in seeds]
            volumes = [moocore.hypervolume(problem.evaluate(run), ref=1.1) for run in runs]
            line = f"{function.__name__} {method.__name__}: hypervolume {np.mean(volumes):.3f}"
            print(f"{line} ({min(volumes):.3f} to {max(volumes):.3f})")
            if function is rate:
                best = [run[problem.evaluate(run).sum(axis=1).argmin()] for run in runs]
                rates = [problem.design(solution)["rate"] for solution in best]
                print(f"    best rate {min(rates):.3g} to {max(rates):.3g}")


if __name__ == "__main__":
    main()
