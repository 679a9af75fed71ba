"""The speed and size of `trails`: python benchmarks/sorters.py LOG...

Each log is ranked by `trails` and by river's online softmax regression. The other tables use
invented taps. An event is a suggestion of four items, then learning from the choice.
"""

import argparse
import heapq
import resource
import time
import tracemalloc
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from river import linear_model, optim

from simdm.agents.mobile.recorded import switches
from simdm.evaluation.scoring import evaluate
from simdm.suggestions import Sorter, sorter
from simdm.suggestions.readers import read_log
from simdm.suggestions.weights import GAP_CUTS

Tap = tuple[float, str]
METRICS = ("hit@1", "hit@4", "mrr")


class RiverSoftmax:
    """A softmax regression on the contexts that `trails` has, one-hot."""

    def __init__(self, rate: float) -> None:
        self.model = linear_model.SoftmaxRegression(optimizer=optim.SGD(rate))
        self.path: tuple[str, ...] = ()
        self.time = -np.inf

    def features(self, time: float) -> dict:
        gap = bisect(GAP_CUTS, time - self.time)
        runs = [self.path[:length] for length in range(4)]
        return dict.fromkeys([*runs, ("hour", time // 3600 % 24), gap, (gap, *self.path[:1])], 1)

    def observe(self, item, time, context=None):
        self.model.learn_one(self.features(time), item)
        self.path, self.time = (item, *self.path[:2]), time

    def suggest(self, count, time, context=None, candidates=None):
        chances = self.model.predict_proba_one(self.features(time))
        return heapq.nlargest(count, chances, key=chances.get)


def seconds_for(under_test: Sorter, taps: Iterable[Tap]) -> float:
    start = time.process_time()
    for now, item in taps:
        under_test.suggest(4, now)
        under_test.observe(item, now)
    return time.process_time() - start


def events_a_second(make: Callable[[], Sorter], users: list[list[Tap]]) -> float:
    return sum(map(len, users)) / sum(seconds_for(make(), taps) for taps in users)


def invented_taps(count: int, items: int, seed: int = 0, start: float = 0.0) -> Iterator[Tap]:
    """Items by Zipf's law, at gaps of every size."""
    rng = np.random.default_rng(seed)
    for _ in range(0, count, 1000):
        times = start + rng.lognormal(3, 2, min(count, 1000)).cumsum()
        start = times[-1]
        names = [f"item{int(rank)}" for rank in (items + 1) ** rng.random(len(times))]
        yield from zip(times.tolist(), names, strict=True)


def beside_river(logs: list[Path], rate: float) -> None:
    print("| log | sorter | events a second | hit@1 | hit@4 | MRR |\n|---|---|---:|---:|---:|---:|")
    for path in logs:
        log = read_log(path)
        users = [list(zip(*switches(u.times, u.items), strict=True)) for u in log.users.values()]
        ours = events_a_second(sorter, users)
        theirs = events_a_second(lambda: RiverSoftmax(rate), users)
        compared = {"trails": "trails,prior=false", "river": RiverSoftmax(rate)}
        results = evaluate(log, compared)["sorters"]
        speeds = {"trails": f"{ours:,.0f} ({ours / theirs:.1f} times)", "river": f"{theirs:,.0f}"}
        for label, speed in speeds.items():
            scores = " | ".join(f"{results[label][metric]:.4f}" for metric in METRICS)
            print(f"| {path.stem} | {label} | {speed} | {scores} |", flush=True)


def latency() -> None:
    print("\n| items | median suggestion | 99th percentile |\n|---:|---:|---:|")
    for items in (100, 10_000):
        under_test, waits = sorter(), []
        for number in range(1, items + 1):
            under_test.observe(f"item{number}", number)
        for now, item in invented_taps(3000, items, start=items):
            start = time.thread_time()
            under_test.suggest(4, now)
            waits.append(1e6 * (time.thread_time() - start))
            under_test.observe(item, now)
        print(f"| {items:,} | {np.median(waits):.0f} µs | {np.percentile(waits, 99):.0f} µs |")


def growth(events: int) -> None:
    """More items than the sorter has room for, so that both of its bounds are at work."""
    print("\n| events | seconds | items | edges | peak memory of the process |")
    print("|---:|---:|---:|---:|---:|")
    under_test, seconds = sorter(capacity=30), 0.0
    for tenth in range(1, 11):
        taps = invented_taps(events // 10, items=40, seed=tenth, start=tenth * events * 20.0)
        seconds += seconds_for(under_test, taps)
        if tenth in (1, 5, 10):
            sizes = f"{len(under_test.items.names):,} | {under_test.pheromone.edge_count:,}"
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"| {events * tenth // 10:,} | {seconds:.1f} | {sizes} | {peak:.0f} MB |")


def footprint() -> None:
    start = time.process_time()
    for _ in range(2000):
        sorter()
    print(f"\nA new sorter takes {(time.process_time() - start) / 2000 * 1e6:.0f} µs to make.")
    print("\n| taps among 40 items | memory of a sorter |\n|---:|---:|")
    for count in (0, 100, 1000):
        tracemalloc.start()
        seconds_for(kept := sorter(), invented_taps(count, items=40))
        print(f"| {count:,} | {tracemalloc.get_traced_memory()[0] / 1000:.0f} kB |")
        tracemalloc.stop()
        del kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path)
    parser.add_argument("--events", type=int, default=1_000_000, help="for the table of growth")
    parser.add_argument("--rate", type=float, default=0.3, help="river's learning rate")
    options = parser.parse_args()
    seconds_for(sorter(), invented_taps(10, items=4))  # Loads the kernels.
    growth(options.events)  # First, as the peak is that of the whole process.
    latency()
    footprint()
    print()
    beside_river(options.logs, options.rate)


if __name__ == "__main__":
    main()
