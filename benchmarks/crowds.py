"""Time and memory as the users on one clock grow tenfold: python benchmarks/crowds.py

Each case is a whole run in a new process, written to a folder, after a short one to warm up.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

CASES = ((1, 1000), (100, 1), (1000, 1), (10_000, 1))
"""Users and days. The first case shows what a tap costs with no crowd."""
HABITS = {"taps_per_day": 50}  # A tap is two events, so the largest case logs a million.


def measure(users: int, days: int, sorter: str) -> tuple[int, float, float, float]:
    """The taps, the processor seconds, and the peak megabytes before and after the run."""
    import simdm

    def scenario(users: int, days: int) -> dict:
        crowd = {"count": users, "days": days, "habits": HABITS, "drift": {"kind": "abrupt"}}
        return {"format": 1, "mobile_users": crowd, "sorter": {"kind": sorter}}

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in KiB.

    simdm.run(scenario(1, 2))
    with tempfile.TemporaryDirectory() as folder:
        warm, start = peak(), time.process_time()
        taps = simdm.run(scenario(users, days), out=Path(folder) / "run").summary["taps"]
        return taps, time.process_time() - start, warm, peak()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sorter", default="trails")
    sorter = parser.parse_args().sorter

    print("| users | days | taps | seconds | µs a tap | peak MB | MB added by the run |")
    print("|---:|---:|---:|---:|---:|---:|---:|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for users, days in CASES:
            taps, seconds, warm, peak = pool.submit(measure, users, days, sorter).result()
            print(
                f"| {users:,} | {days:,} | {taps:,} | {seconds:.2f} | {1e6 * seconds / taps:.0f} "
                f"| {peak:.0f} | {peak - warm:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
