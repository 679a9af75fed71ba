"""What a study costs beside bare runs, on one core and on two, and what resuming it costs.

python benchmarks/studies.py [--runs 1000] [--resumed 10000]
"""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

STUDY = """
scenario = "drift"
grid.search.method = ["iemod", "coevolution"]
"""
BARE = """
import os, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import simdm
for seed in range(1, int(sys.argv[1]) // 2 + 1):
    for method in ("iemod", "coevolution"):
        simdm.run("drift", seed, overrides={"search.method": method})
"""


def timed(*arguments: object) -> tuple[float, float]:
    """The wall and CPU seconds of a new Python process, with its imports and its workers."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def study(folder: Path, runs: int, jobs: int) -> tuple[float, float]:
    (source := folder / "methods.toml").write_text(STUDY)
    options = ("--set", f"replications={runs // 2}", "--out", folder / f"{runs}-{jobs}")
    return timed("-m", "simdm", "study", source, *options, "--jobs", jobs)


def show(name: str, times: tuple[float, float], remark: str = "") -> None:
    print(f"| {name} | {times[0]:.1f} | {times[1]:.1f} | {remark} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--resumed", type=int, default=10_000, help="0 leaves this part out")
    given = parser.parse_args()
    timed("-c", BARE, 2)  # Fills the cache of compiled kernels.
    print("| | Wall, s | CPU, s | |\n|---|--:|--:|---|")
    with TemporaryDirectory() as temporary:
        folder, runs = Path(temporary), given.runs
        bare = timed("-c", BARE, runs)
        show(f"{runs:,} bare runs in a loop", bare)
        one = study(folder, runs, 1)
        added = [f"{one[i] / bare[i] - 1:+.1%}" for i in (0, 1)]
        show("As a study, 1 worker", one, f"{added[0]} wall and {added[1]} CPU")
        two = study(folder, runs, 2)
        show("As a study, 2 workers", two, f"{one[0] / two[0]:.2f} times as fast as 1")
        if given.resumed:
            first = two
            if given.resumed != runs:
                first = study(folder, given.resumed, 2)
                show(f"{given.resumed:,} runs, 2 workers", first)
            again = study(folder, given.resumed, 2)
            shares = [f"{again[i] / first[i]:.1%}" for i in (0, 1)]
            show("Resuming them", again, f"{shares[0]} of the wall time, {shares[1]} of the CPU")


if __name__ == "__main__":
    main()
