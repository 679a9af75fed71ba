"""Each feature through each interface, small and ten times larger, and then start-up.

    python benchmarks/everything.py [FEATURE | start-up]...

Times are of the processor. The command line is a whole process, with its peak memory. Python is a
warm call. A study is the cost per run of three replications, with its tables, in a warm process.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import median

import numpy as np
import tomli_w
from threadpoolctl import threadpool_limits

import simdm
from simdm.tables import write_csv

SIMDM = [sys.executable, "-m", "simdm"]
MODEL = """
import numpy as np
def evaluate(x):
    return np.column_stack([(x**2).sum(axis=1), ((x - 1) ** 2).sum(axis=1), np.abs(x).max(axis=1)])
"""
PYMOO = """
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions
directions = get_reference_directions("das-dennis", 3, n_partitions=12)
minimize(get_problem("wfg4", n_var=24, n_obj=3), NSGA3(directions, 96), ("n_gen", 500), seed=0)
"""


def search(size, learner="tracker", **problem):
    return {
        "problem": problem or {"name": "wfg7", "objectives": 4},
        "search": {"generations": 200 * size, "population": 70},
        "learner": {"kind": learner},
        "interactions": {"count": 6 * size},
        "decision_maker": {"revises": False, "drift": {"kind": "random_walk"}},
    }


def own_function(size):
    Path("bench_model.py").write_text(MODEL)
    return search(size, function="bench_model:evaluate", lower=[-2] * 8, upper=[2] * 8)


def alternatives(size):
    values = np.random.default_rng(0).random((2000 * size, 4))
    write_csv(Path("rows.csv"), (dict(zip("abcd", row, strict=True)) for row in values.tolist()))
    return search(1, table="rows.csv")


def taps(size):
    return {"mobile_users": {"count": 2, "days": 5 * size, "drift": {"kind": "gradual"}}}


SCENARIOS = {
    "tracker": search,
    "compatible": lambda size: search(size, "compatible"),
    "brb": lambda size: search(size, "brb"),
    "function": own_function,
    "table": alternatives,
    "bayes": lambda size: {
        "problem": {"name": "re34"},
        "search": {"method": "bayes", "evaluations": 15 * size},
    },
    "taps": taps,
}


def recorded_run(size):
    return str(simdm.run(search(size) | taps(size), out="recorded").folder)


def usage_log(size):
    selections = simdm.run(taps(size)).events.named("selection")
    rows = ({**e, "time": 1.7e9 + e["time"]} for e in selections)
    write_csv(Path("taps.csv"), ({k: row[k] for k in ("user", "time", "item")} for row in rows))
    return "taps.csv"


def survey(size):
    rng, rows = np.random.default_rng(0), []
    for person in range(4 * size):
        weights = rng.dirichlet(np.ones(3))
        for question, options in enumerate(rng.random((15, 2, 3))):
            best = (options @ weights + rng.normal(0, 0.05, 2)).argmin()
            rows += [
                {"person": person, "question": question, "chosen": int(k == best)}
                | dict(zip("abc", option, strict=True))
                for k, option in enumerate(options.tolist())
            ]
    write_csv(Path("answers.csv"), rows)
    return "answers.csv"


# Each makes an input, for a command and the function of the same name.
COMMANDS = {
    "replay": ("replay", recorded_run),
    "report": ("report", recorded_run),
    "evaluate": ("evaluate", usage_log),
    "survey": ("replay", survey),
}


def whole_process(command, **environment):
    """Seconds and peak megabytes. A small launcher keeps this process's size out of the peak."""
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment
    printed = subprocess.check_output([sys.executable, "-c", launcher, *command], env=environment)
    return tuple(map(float, printed.split()))


def warm(call):
    start = sum(os.times()[:4])
    call()
    return sum(os.times()[:4]) - start


def measure(feature, size):
    if feature in SCENARIOS:
        Path("s.toml").write_text(tomli_w.dumps(SCENARIOS[feature](size)))
        name, given = "run", "s.toml"
    else:
        name, given = COMMANDS[feature][0], COMMANDS[feature][1](size)
    if size == 1:
        getattr(simdm, name)(given)
    python = warm(lambda: getattr(simdm, name)(given))
    seconds, peak = whole_process([*SIMDM, name, given])
    study = {"scenario": given, "replications": 3}
    per_run = f"{warm(lambda: simdm.study(study, jobs=1)) / 3:.2f}" if name == "run" else ""
    return [f"{seconds:.2f}", f"{peak:.0f}", f"{python:.2f}", per_run]


def features(names):
    columns = "command, s | MB | Python, s | study, s"
    print(f"| Feature | Small: {columns} | Large: {columns} |\n|---|{'--:|' * 8}")
    for feature in names:
        cells = []
        for size in (1, 10):
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                cells += measure(feature, size)
        print(f"| {feature} | {' | '.join(cells)} |", flush=True)


def start_up():
    def seconds(command, repeats):
        return median(whole_process(command)[0] for _ in range(repeats))

    run = [*SIMDM, "run", "drift"]
    print("\n| Whole process | s | Beside | s | Ratio |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, command, other, program in (
            ("simdm --help", [*SIMDM, "--help"], "importing NumPy", "import numpy"),
            ("simdm run drift", run, "the search as a pymoo script", PYMOO),
        ):
            ours, theirs = seconds(command, 7), seconds([sys.executable, "-c", program], 3)
            print(f"| `{name}` | {ours:.2f} | {other} | {theirs:.2f} | {ours / theirs:.2f} |")
        first, _ = whole_process(run, NUMBA_CACHE_DIR=folder)
        print(f"| its first run, which compiles | {first:.1f} | | | |")


if __name__ == "__main__":
    wanted = sys.argv[1:] or [*SCENARIOS, *COMMANDS, "start-up"]
    with threadpool_limits(1):
        if chosen := [name for name in wanted if name != "start-up"]:
            features(chosen)
        if "start-up" in wanted:
            start_up()
