"""Tune each rival's main setting: python benchmarks/rivals_tuning.py [--seeds N] [METHOD]...

Every value meets the same decision makers, on seeds that no comparison uses. The scale is withheld.
"""

import argparse
from itertools import product

import numpy as np

import simdm

WINDOWS = [{"learner.window": window} for window in (1, 2, 4, 6, 12)]
GRIDS = {
    "rnsga2": [{"search.epsilon": epsilon} for epsilon in (0.001, 0.01, 0.03, 0.1)],
    "rvea": [{"search.spread": spread} for spread in (0.1, 0.2, 0.4, 0.7)],
    "nemo0": WINDOWS,
    "nemo2": WINDOWS,
    "iemod": WINDOWS,
}
PROBLEMS = [{"name": "wfg4"}, {"name": "dtlz2", "objectives": 4}, "re21", "knapsack"]
DRIFTS = {
    "steady": {"kind": "none"},
    "sudden": {"kind": "threshold", "to": "random", "at": 6},
    "gradual": {"kind": "gradual", "to": "random"},
}
NOISES = (0.0, 0.1)


def regret(method, setting, problem, drift, noise, seed):
    points = method in ("rnsga2", "rvea")
    scenario = {
        "problem": problem,
        "search": {"method": method, "generations": 100},
        "interactions": {"count": 12, "feedback": "reference_point" if points else "choice"},
        "decision_maker": {
            "weights": "random",
            "revises": False,
            "hides_scale": True,
            "drift": DRIFTS[drift],
            "aspiration_noise" if points else "noise": noise,
        },
    }
    return simdm.run(scenario, seed, overrides=setting).summary["regret"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(GRIDS))
    parser.add_argument("--seeds", type=int, default=2)
    given = parser.parse_args()
    cases = list(product(PROBLEMS, DRIFTS, NOISES, range(given.seeds)))
    steady = np.array([drift == "steady" for _, drift, _, _ in cases])
    for method in given.methods:
        for setting in GRIDS[method]:
            runs = enumerate(cases, 9_000_000)
            found = np.array([regret(method, setting, *case[:3], seed) for seed, case in runs])
            error = found.std(ddof=1) / np.sqrt(len(found))
            print(
                f"{method} {setting}: mean {found.mean():.3f} (standard error {error:.3f}), "
                f"median {np.median(found):.3f}, steady {found[steady].mean():.3f}, "
                f"drifting {found[~steady].mean():.3f}, by problem",
                found.reshape(len(PROBLEMS), -1).mean(axis=1).round(3),
                flush=True,
            )


if __name__ == "__main__":
    main()
