"""Whether a study ranks variants rightly on an unknown front, and what its yardstick costs.

python benchmarks/study_yardstick.py [--replications 20]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

import numpy as np
from pymoo.problems import get_problem

import simdm
from simdm.studies.folder import log_folder

VARIANTS = {
    "20 random points": {"search": {"method": "bayes", "evaluations": 20, "initial": 20}},
    "19,200 evaluations": {"search": {"generations": 200, "population": 96}},
}
MODULE = """
import numpy as np

def dtlz2(x):
    a, b = x[:, :2].T * np.pi / 2
    radius = 1 + ((x[:, 2:] - 0.5) ** 2).sum(axis=1)
    return (radius * [np.cos(a) * np.cos(b), np.cos(a) * np.sin(b), np.sin(a)]).T
"""
STUDY = """
import simdm
grid = {{"search.method": ["adaptive", "iemod"]}}
simdm.study({{"scenario": {{"problem": {problem}}}, "grid": grid, "replications": {count}}}, jobs=1)
"""
LOOP = """
import simdm
for seed in range(1, {count} + 1):
    for method in ("adaptive", "iemod"):
        simdm.run({{"problem": {problem}, "search": method}}, seed)
"""


def true_regret(run: simdm.Run) -> float:
    """On the decision maker's scale, against a fine grid on the exact front."""
    [profile] = run.events.named("profile")
    ideal, nadir, weights = (np.array(profile[key]) for key in ("ideal", "nadir", "weights"))
    a, b = np.meshgrid(*[np.linspace(0, np.pi / 2, 1500)] * 2)
    front = np.stack([np.cos(a) * np.cos(b), np.cos(a) * np.sin(b), np.sin(a)], axis=-1)

    def cost(objectives):
        return ((objectives - ideal) / (nadir - ideal) * weights).max(axis=-1)

    return cost(np.array(run.summary["recommendation"]["objectives"])) / cost(front).min() - 1


def rank(folder: Path, replications: int) -> None:
    design = {"scenario": {"problem": get_problem("dtlz2")}, "variants": VARIANTS}
    study = simdm.study(design | {"replications": replications}, folder, jobs=1, logs=True)
    print("| Variant | Regret reported | True regret |\n|---|--:|--:|")
    for variant in VARIANTS:
        runs = [run for run in study.runs if run["variant"] == variant]
        logs = (log_folder(folder, variant, "all", run["replication"]) for run in runs)
        truth = np.mean([true_regret(simdm.load(log)) for log in logs])
        print(
            f"| {variant} | {np.mean([r['measures']['regret'] for r in runs]):.3f} | {truth:.3f} |"
        )
    print(f"\np = {study.summary['comparisons'][0]['p']:.1g}\n")


def cost(folder: Path, script: str, cache: str) -> float:
    before = sum(getrusage(RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"SIMDM_CACHE": str(folder / cache), "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, check=True)
    return sum(getrusage(RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=20)
    count = parser.parse_args().replications
    with TemporaryDirectory() as temporary:
        rank((folder := Path(temporary)) / "study", count)
        (folder / "own.py").write_text(MODULE)
        own = {"function": "own:dtlz2", "lower": [0] * 12, "upper": [1] * 12}
        cost(folder, LOOP.format(problem=own, count=1), "warm")
        loop = cost(folder, LOOP.format(problem=own, count=count), "warm")
        study = cost(folder, STUDY.format(problem=own, count=count), "cold")
    print(f"{2 * count} runs, front cached: {loop:.1f} s. As a study, from nothing: {study:.1f} s.")
    print(f"Ratio {study / loop:.2f}")


if __name__ == "__main__":
    main()
