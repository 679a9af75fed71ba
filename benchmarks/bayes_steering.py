"""Steering beside choosing afterwards: python benchmarks/bayes_steering.py [--seeds N]

Both have 100 evaluations, 8 questions, the same learner and the same decision makers.
"""

import argparse

import numpy as np

import simdm

DTLZ2 = {"name": "dtlz2", "objectives": 3, "variables": 12}
WFG4 = {"name": "wfg4", "objectives": 3, "variables": 6}
CHANGE = {"drift": {"kind": "threshold", "to": "random", "at": 4}}
MINDS = {"steady": {}, "revises": CHANGE, "silent": CHANGE | {"revises": False}}
CASES = [
    *((problem, mind, 2) for problem in (DTLZ2, WFG4) for mind in MINDS),
    *((DTLZ2 | {"variables": 6}, "steady", options) for options in (2, 4)),
]


def regret(learner: str, problem: dict, mind: str, options: int, steered: bool, seed: int) -> float:
    scenario = {
        "problem": problem,
        "search": {"method": "bayes", "evaluations": 100} | ({} if steered else {"steering": 0}),
        # A run ends with an evaluation, so "afterwards" is after the 99th.
        "interactions": {"count": 8, "options": options} | ({} if steered else {"start": 99}),
        "learner": {"kind": learner},
        "decision_maker": {"weights": "random", **MINDS[mind]},
    }
    return simdm.run(scenario, seed).summary["regret"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--learner", default="tracker")
    given = parser.parse_args()
    seeds = range(100, 100 + given.seeds)
    print("| Problem | Variables | Decision maker | Options | Steered | Afterwards | Ratio |")
    print("|---|---:|---|---:|---:|---:|---:|")
    for problem, mind, options in CASES:
        case = (given.learner, problem, mind, options)
        regrets = [[regret(*case, steered, seed) for seed in seeds] for steered in (True, False)]
        mean, median = np.mean(regrets, axis=1), np.median(regrets, axis=1)
        print(
            f"| {problem['name'].upper()} | {problem['variables']} | {mind} | {options} "
            f"| {mean[0]:.3f} ({median[0]:.3f}) | {mean[1]:.3f} ({median[1]:.3f}) "
            f"| {mean[0] / mean[1]:.2f} ({median[0] / median[1]:.2f}) |",
            flush=True,
        )


if __name__ == "__main__":
    main()
