"""The time, memory and size of a report as its log grows.

python benchmarks/reports.py
"""

import time
import tracemalloc
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

import simdm
from simdm.reports import report


def write_log(path: Path, events: list[dict], count: int) -> None:
    """A real run's events, repeated."""
    started, *middle, finished = (orjson.dumps(event) + b"\n" for event in events)
    with path.open("wb") as file:
        file.write(started)
        file.writelines(islice(cycle(middle), count - 2))
        file.write(finished)


def seconds(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def parse(path: Path) -> None:
    with path.open("rb") as file:
        for line in file:
            orjson.loads(line)


def measure(log: Path) -> str:
    parsing, reporting = seconds(lambda: parse(log)), seconds(lambda: report(log))
    tracemalloc.start()
    page = report(log)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    cells = (log.stat().st_size / 1e6, parsing, reporting, peak / 1e6, page.stat().st_size / 1e6)
    return " | ".join(f"{cell:.3g}" for cell in cells)


def main() -> None:
    events = list(simdm.run("combined").events)
    print("| Events | Log, MB | Parsing alone, s | Report, s | Peak memory, MB | Page, MB |")
    print("|--:|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        log = Path(folder, "events.jsonl")
        for count in (10_000, 100_000, 1_000_000):
            write_log(log, events, count)
            print(f"| {count:,} | {measure(log)} |", flush=True)


if __name__ == "__main__":
    main()
