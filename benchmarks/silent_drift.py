"""The default method against its rivals, on decision makers who change without saying so.

    python benchmarks/silent_drift.py [SECTION ...] [--draws N] [--seed N] [--jobs N] [--hide-scale]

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
TRACKER = {"learner.kind": "tracker"}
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
TWELVE = {"interactions.count": 12}
NOISY = {
    "Chebyshev, noise 0.1": {"decision_maker.noise": 0.1},
    "Euclidean, noise 0.05": {"decision_maker.noise": 0.05, "decision_maker.value.norm": 2},
    "linear, noise 0.1": {"decision_maker.noise": 0.1, "decision_maker.value.norm": 1},
    "fatigue 0.03": {"decision_maker.fatigue": 0.03},
}
DRIFTS = {"steady": {}, "threshold": THRESHOLD, "gradual": FIVE["gradual"]}


def heading(title: str, theirs: str = "IEMO/D", ours: str = "tracker") -> str:
    return f"\n{title}\n\n| | {theirs} | {ours} | ratio | 95% interval |\n|---|---|---|---|---|"


def measure(overrides: dict, seed: int) -> dict:
    run = simdm.run(BASE, seed, overrides=overrides)
    summary, belief = run.summary, {"low": 0, "high": 1} | run.summary["belief"]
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

    def __init__(self, pool: Executor, draws: int, seed: int, common: dict) -> None:
        self._pool, self._draws, self._seed, self._common = pool, draws, seed, common
        self._done: dict[str, list[dict]] = {}

    def runs(self, overrides: dict, kind: int = 0) -> list[dict]:
        """Each kind of decision maker has its own seeds."""
        if (key := repr((sorted(overrides.items()), kind))) not in self._done:
            seeds = self._seed + kind + len(FIVE) * np.arange(self._draws)
            run = partial(measure, self._common | overrides)
            results = self._pool.map(run, seeds.tolist(), chunksize=10)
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
    yield heading(f"Mean final regret: {title}")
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
    yield heading("Mean regret from the change to the end")
    traits = THRESHOLD | {"decision_maker.revises": True}
    yield row("revises", *(bench.values(method | traits, "after") for method in (IEMOD, TRACKER)))


def elsewhere(bench: Bench) -> Iterator[str]:
    yield heading("Mean final regret over all five decision makers: 8 pairs")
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


def noisy(bench: Bench) -> Iterator[str]:
    yield heading("Mean final regret: 12 pairs and one silent change", "brb")
    for name, traits in NOISY.items():
        case = TWELVE | THRESHOLD | traits
        yield row(name, *(bench.values(case | {"learner.kind": k}) for k in ("brb", "tracker")))


def by_drift(bench: Bench, theirs: dict, ours: dict) -> Iterator[str]:
    results = [
        np.array([bench.values(TWELVE | method | d, kind=k) for k, d in enumerate(DRIFTS.values())])
        for method in (theirs, ours)
    ]
    yield from map(row, DRIFTS, *results)
    yield row("**all three**", *results)


def rankings(bench: Bench) -> Iterator[str]:
    for noise in (0, 0.1):
        yield heading(
            f"Mean final regret: 12 times four options, noise {noise}", "choice", "ranking"
        )
        choosing = FOUR | {"decision_maker.noise": noise}
        yield from by_drift(bench, choosing, choosing | {"interactions.feedback": "ranking"})


def aspirations(bench: Bench) -> Iterator[str]:
    for kind in ("reference_point", "classification"):
        yield heading(f"Mean final regret: 12 answers of {kind}, noise 0.1", "achievement")
        case = {"interactions.feedback": kind, "decision_maker.aspiration_noise": 0.1}
        yield from by_drift(bench, case | {"learner.kind": "achievement"}, case)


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


SECTIONS = {
    f.__name__: f
    for f in (pairs, detection, four, revising, elsewhere, noisy, rankings, aspirations, cost)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--draws", type=int, default=100, help="of each decision maker")
    parser.add_argument(
        "--seed", type=int, default=100_000, help="the first; tuning used 0 to 1999"
    )
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--hide-scale", action="store_true", help="from every search")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"unknown section {min(unknown)!r}. Choose from: {', '.join(SECTIONS)}.")
    with ProcessPoolExecutor(arguments.jobs) as pool:
        common = {"decision_maker.hides_scale": arguments.hide_scale}
        bench = Bench(pool, arguments.draws, arguments.seed, common)
        for name in arguments.sections or SECTIONS:
            for line in SECTIONS[name](bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
