"""Time the exact P(HVI > eps) beside Monte Carlo: python benchmarks/hvi.py"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from simdm.hvi import HVIDistribution

REF, MEAN, STD, EPS = np.array([1.1, 1.1]), np.array([0.3, 0.35]), np.array([0.15, 0.2]), 0.01
STANDARD_ERROR = 1e-3
BLOCK = 8192  # Blocks that stay in the cache make the sampler quicker.


def exact(front: np.ndarray) -> float:
    return HVIDistribution(front, REF, MEAN, STD).sf(EPS)


def monte_carlo(front: np.ndarray, draws: int) -> float:
    """Two binary searches and a prefix sum give the improvement of each draw."""
    rng = np.random.default_rng(0)
    a, b = np.r_[front[:, 0], REF[0]], np.r_[REF[1], front[:, 1]]
    drop = b[:-1] - b[1:]
    moment = np.r_[0, np.cumsum(a[:-1] * drop)]
    hits = 0
    for start in range(0, draws, BLOCK):
        z = rng.standard_normal((2, min(BLOCK, draws - start)))
        y1, y2 = MEAN[:, None] + STD[:, None] * z
        i, j = np.searchsorted(a[:-1], y1), np.searchsorted(-b[1:], -y2)
        right, top = a[j], b[i]
        gain = (right - y1) * (top - y2) - right * (top - b[j]) + moment[j] - moment[i]
        hits += np.count_nonzero((gain > EPS) & (i <= j) & (y1 < REF[0]) & (y2 < REF[1]))
    return hits / draws


def seconds(work: Callable[[], object], calls: int) -> float:
    """The least processor time per call, over several rounds."""
    rounds = []
    for _ in range(9):
        start = time.process_time()
        for _ in range(calls):
            work()
        rounds.append((time.process_time() - start) / calls)
    return min(rounds)


def main() -> None:
    print("| Front | Exact P | Sampled P | Draws | Exact, µs | Monte Carlo, µs | Ratio |")
    print("|---:|---:|---:|---:|---:|---:|---:|")
    for size in (10, 100, 1000, 10_000):
        f1 = np.linspace(0, 1, size)
        front = np.column_stack([f1, 1 - np.sqrt(f1)])
        p = exact(front)
        draws = round(p * (1 - p) / STANDARD_ERROR**2)
        ours = seconds(partial(exact, front), 20_000 // (size + 100) + 1)
        theirs = seconds(partial(monte_carlo, front, draws), 2)
        print(
            f"| {size:,} | {p:.6f} | {monte_carlo(front, draws):.4f} | {draws:,} "
            f"| {ours * 1e6:,.0f} | {theirs * 1e6:,.0f} | {theirs / ours:.0f} |"
        )


if __name__ == "__main__":
    main()
