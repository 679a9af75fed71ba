"""The tracker against IEMO/D, on decision makers who change without saying so.

    python benchmarks/silent_drift.py [SECTION ...] [--draws N] [--seed N] [--jobs N]

Both methods meet the same decision makers, with the same evaluations and number of questions.
Intervals are 95%, from a bootstrap of the paired draws.
"""

import argparse
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy import stats

import simdm
from simdm.preferences.tracker import Tracker

IEMOD = {"search.method": "iemod", "learner.kind": "compatible"}
TRACKER = {
    "search.method": "coevolution",
    "search.primary": 30,
    "search.reallocation": "archive",
    "learner.kind": "tracker",
}
BASE = {
    "problem": {"name": "wfg4", "objectives": 3},
    "search": {"generations": 500, "population": 96},
    "interactions": {"count": 8, "start": 120},
    "decision_maker": {"weights": "random", "revises": False},
}
ERRORS = {"decision_maker.error_rate": 0.1}
THRESHOLD = {"decision_maker.drift.kind": "threshold"}
FIVE = {
    "steady": {},
    "steady, 10% errors": ERRORS,
    "threshold": THRESHOLD,
    "threshold, 10% errors": THRESHOLD | ERRORS,
    "gradual": {"decision_maker.drift.kind": "gradual"},
}
TWENTY, FOUR = {"interactions.count": 20}, {"interactions.options": 4}
ELSEWHERE = {
    "DTLZ1": {"problem.name": "dtlz1"},
    "DTLZ7": {"problem.name": "dtlz7"},
    "WFG9": {"problem.name": "wfg9"},
    "5 objectives": {"problem.objectives": 5},
    "linear decision makers": {"decision_maker.value.norm": "linear"},
}
COMPARISON = "| | IEMO/D | tracker | ratio | 95% interval |\n|---|---|---|---|---|"


def measure(overrides: dict, seed: int) -> dict:
    run = simdm.run(BASE, seed, overrides=overrides)
    summary, belief = run.summary, run.summary["belief"]
    truth = np.array(summary["weights"])
    return {
        "regret": summary["regret"],
        "after": summary["regret_after_change"],
        "covered": np.mean((belief["low"] <= truth) & (truth <= belief["high"])),
        "alarms": [e["answers"] for e in run.events.named("belief") if e.get("changed")],
        "changed": belief.get("changed"),
        "change_at": belief.get("change_at"),
    }


class Bench:
    """Runs each setting once, however many tables use it."""

    def __init__(self, pool: Executor, draws: int, seed: int) -> None:
        self._pool, self._draws, self._seed = pool, draws, seed
        self._done: dict[str, list[dict]] = {}

    def runs(self, overrides: dict, kind: int = 0) -> list[dict]:
        """Each kind of decision maker has its own seeds."""
        if (key := repr((sorted(overrides.items()), kind))) not in self._done:
            seeds = self._seed + kind + len(FIVE) * np.arange(self._draws)
            results = self._pool.map(partial(measure, overrides), seeds.tolist(), chunksize=10)
            self._done[key] = list(results)
        return self._done[key]

    def values(self, overrides: dict, key: str = "regret", kind: int = 0) -> np.ndarray:
        return np.array([run[key] for run in self.runs(overrides, kind)])

    def five(self, overrides: dict, key: str = "regret") -> np.ndarray:
        """(decision makers, draws)"""
        kinds = enumerate(FIVE.values())
        return np.array([self.values(overrides | traits, key, kind) for kind, traits in kinds])


def ratio(ours: np.ndarray, theirs: np.ndarray) -> str:
    paired = [np.atleast_2d(values).mean(axis=0) for values in (ours, theirs)]
    low, high = stats.bootstrap(
        paired, lambda a, b, axis: a.mean(axis) / b.mean(axis), paired=True, rng=0
    ).confidence_interval
    return f"{ours.mean() / theirs.mean():.2f} | {low:.2f} to {high:.2f}"


def row(name: str, theirs: np.ndarray, ours: np.ndarray) -> str:
    return f"| {name} | {theirs.mean():#.3g} | {ours.mean():#.3g} | {ratio(ours, theirs)} |"


def by_decision_maker(bench: Bench, title: str, theirs: dict, ours: dict) -> Iterator[str]:
    yield f"\nMean final regret: {title}\n\n{COMPARISON}"
    results = bench.five(IEMOD | theirs), bench.five(TRACKER | ours)
    yield from map(row, FIVE, *results)
    yield row("**all five**", *results)


def pairs(bench: Bench) -> Iterator[str]:
    yield from by_decision_maker(bench, "8 pairs", {}, {})
    yield from by_decision_maker(bench, "20 pairs", TWENTY, TWENTY)


def four(bench: Bench) -> Iterator[str]:
    yield from by_decision_maker(bench, "8 questions; four options against pairs", {}, FOUR)
    yield from by_decision_maker(bench, "8 questions; four options for both", FOUR, FOUR)


def revising(bench: Bench) -> Iterator[str]:
    yield f"\nMean regret from the change to the end\n\n{COMPARISON}"
    traits = THRESHOLD | {"decision_maker.revises": True}
    yield row("revises", *(bench.values(method | traits, "after") for method in (IEMOD, TRACKER)))


def elsewhere(bench: Bench) -> Iterator[str]:
    yield f"\nMean final regret over all five decision makers: 8 pairs\n\n{COMPARISON}"
    for name, setting in ELSEWHERE.items():
        yield row(name, bench.five(IEMOD | setting), bench.five(TRACKER | setting))
    walk = {"decision_maker.drift.kind": "random_walk"}
    walkers = (
        np.array([bench.values(method | walk, kind=kind) for kind in range(len(FIVE))])
        for method in (IEMOD, TRACKER)
    )
    yield row("a random walk, in place of the five", *walkers)


def detection(bench: Bench) -> Iterator[str]:
    yield "\nThe tracker's verdict and 90% intervals: 20 pairs\n"
    yield "| | changed, at the end | at any time | median delay | dated within 2 | covered |"
    yield "|---|---|---|---|---|---|"
    for kind, (name, traits) in enumerate(FIVE.items()):
        runs = bench.runs(TRACKER | TWENTY | traits, kind)
        first_changed = {"threshold": 8, "gradual": 2}.get(name.split(",")[0])
        delay = dated = ""
        if first_changed:
            alarms = [[a for a in run["alarms"] if a >= first_changed] for run in runs]
            delay = f"{np.median([own[0] - first_changed + 1 for own in alarms if own]):g} answers"
        if name.startswith("threshold"):
            dated = share([abs(run["change_at"] - 8) <= 2 for run in runs if run["changed"]])
        verdicts = (share([bool(run[key]) for run in runs]) for key in ("changed", "alarms"))
        covered = np.mean([run["covered"] for run in runs])
        yield f"| {name} | {' | '.join(verdicts)} | {delay} | {dated} | {covered:.0%} |"
    yield f"| **all five** | | | | | {bench.five(TRACKER | TWENTY, 'covered').mean():.0%} |"


def share(outcomes: list[bool]) -> str:
    low, high = stats.binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{np.mean(outcomes):.0%} ({low:.0%} to {high:.0%})"


def searches(bench: Bench) -> Iterator[str]:
    yield "\nThe tracker with each search: 8 pairs\n"
    yield "| search | mean regret | median | steady | ratio to the default | 95% interval |"
    yield "|---|---|---|---|---|---|"
    settings = {"iemod": {"search.method": "iemod", "learner.kind": "tracker"}} | {
        f"primary {primary}, {way}": TRACKER
        | {"search.primary": primary, "search.reallocation": way}
        for primary, way in [
            (30, "none"),
            (30, "labels"),
            (30, "archive"),
            (15, "archive"),
            (60, "none"),
        ]
    }
    for name, setting in settings.items():
        own = bench.five(setting)
        against = "1 | " if setting == TRACKER else ratio(own, bench.five(TRACKER))
        regrets = (f"{value:.3f}" for value in (own.mean(), np.median(own), own[0].mean()))
        yield f"| {name} | {' | '.join(regrets)} | {against} |"


def cost(_bench: Bench) -> Iterator[str]:
    yield "\nMilliseconds to ask and learn, with 96 solutions on offer and random answers\n"
    yield "| objectives | answers 1 to 8 | 101 to 200 | 901 to 1,000 |\n|---|---|---|---|"
    rng = np.random.default_rng(0)
    for objectives in (3, 10):
        offer = rng.dirichlet(np.ones(objectives), 96)
        for answers in (2, 1_000):  # The first round loads the kernels.
            tracker, times = Tracker(objectives, rng), [time.process_time()]
            for _ in range(answers):
                tracker.tell(offer[tracker.ask(offer)], rng.integers(2))
                times.append(time.process_time())
        spans = (np.diff(times)[span] for span in (np.s_[:8], np.s_[100:200], np.s_[900:]))
        yield f"| {objectives} | {' | '.join(f'{1e3 * span.mean():.1f}' for span in spans)} |"


SECTIONS = {f.__name__: f for f in (pairs, detection, four, revising, elsewhere, searches, cost)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--draws", type=int, default=100, help="of each decision maker")
    parser.add_argument("--seed", type=int, default=100_000, help="the first; tuning used 0 to 999")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"unknown section {min(unknown)!r}. Choose from: {', '.join(SECTIONS)}.")
    with ProcessPoolExecutor(arguments.jobs) as pool:
        bench = Bench(pool, arguments.draws, arguments.seed)
        for name in arguments.sections or SECTIONS:
            for line in SECTIONS[name](bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
