"""Belief rules: python benchmarks/brb.py [fits | learners] [--replications N]

`fits` trains and predicts beside desdeo-brb, and needs the `peers` group and scikit-learn.
`learners` runs the study `belief-rules`, and tests each learner on questions it has not seen.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import simdm
from simdm.agents.values import VALUES
from simdm.brb import BRBModel
from simdm.preferences.learner import LEARNERS
from simdm.preferences.scale import Scale

KINDS = ("compatible", "tracker", "brb")
HELD_OUT_PAIRS = 40


class Case(NamedTuple):
    name: str
    values: list[np.ndarray]
    grades: np.ndarray
    guess: Callable[[np.ndarray], Any] | None
    training: tuple[np.ndarray, np.ndarray]
    held_out: tuple[np.ndarray, np.ndarray]


def chirp(x: np.ndarray) -> np.ndarray:
    return x[0] * np.sin(x[0] ** 2)


def himmelblau(x: np.ndarray) -> np.ndarray:
    return (x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2


def formula(name: str, f: Callable[..., Any], X: np.ndarray, grades: list[float]) -> Case:
    low, high, attributes = X.min(), X.max(), X.shape[1]
    unseen = np.random.default_rng(0).uniform(low, high, (10_000, attributes))
    values = [np.linspace(low, high, 7)] * attributes
    return Case(name, values, np.array(grades, float), f, (X, f(X.T)), (unseen, f(unseen.T)))


def measured(name: str, X: np.ndarray, y: np.ndarray) -> Case:
    seen, unseen = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) * 3 // 4])
    values = [np.linspace(column.min(), column.max(), 3) for column in X.T]
    grades = np.linspace(y.min(), y.max(), 5)
    return Case(name, values, grades, None, (X[seen], y[seen]), (X[unseen], y[unseen]))


def cases() -> Iterator[Case]:
    from sklearn.datasets import load_breast_cancer, load_diabetes

    yield formula("x sin(x²)", chirp, np.linspace(0, 3, 1000)[:, None], [-2.5, -1, 1, 2, 3])
    grid = np.mgrid[-6:6:15j, -6:6:15j].reshape(2, -1).T
    yield formula("Himmelblau", himmelblau, grid, [0, 200, 500, 1000, 2200])
    nuclei = load_breast_cancer().data
    yield measured("Breast cancer", nuclei[:, [0, 7]], nuclei[:, 6])
    patients, progression = load_diabetes(return_X_y=True, scaled=False)
    yield measured("Diabetes", patients[:, [2, 8]], progression)


def seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def fits() -> None:
    import desdeo_brb

    rivals = {
        "desdeo-brb": desdeo_brb.BRBModel,
        "desdeo-brb, JAX": partial(desdeo_brb.BRBModel, backend="jax"),
        "simdm": BRBModel,
    }
    BRBModel([[0, 1]], [0, 1]).fit([[0.2], [0.6]], [0, 1])  # Loads the kernels and SciPy.
    print("| Case | Library | Fit, s | Training MSE | Held-out MSE | Predict 100,000, ms |")
    print("|---|---|--:|--:|--:|--:|")
    for case in cases():
        rows = np.random.default_rng(0).choice(case.held_out[0], 100_000)
        for name, build in rivals.items():
            model = build(case.values, case.grades, initial_rule_fn=case.guess)
            fit = seconds(partial(model.fit, *case.training))
            errors = [f"{-model.score(*data):.4g}" for data in (case.training, case.held_out)]
            predict = min(seconds(partial(model.predict_values, rows)) for _ in range(3))
            print_row(case.name, name, f"{fit:.2f}", *errors, f"{1000 * predict:.1f}")


def held_out_marks(run: Any, events: list[Any], kind: str) -> tuple[float, float]:
    """Accuracy and log loss, on random pairs of the front, of a learner told a run's answers."""
    rng, (profile, *exchanges) = np.random.default_rng(run.seed), events
    shares = rng.dirichlet(np.ones(3), (HELD_OUT_PAIRS, 2))
    pairs = shares / np.linalg.norm(shares, axis=2, keepdims=True)  # WFG4's front is a sphere.
    value = VALUES.choose(run.scenario["decision_maker"]["value"]).build(objectives=3)
    costs = value.cost(pairs.reshape(-1, 3), np.array(run.summary["weights"])).reshape(-1, 2)

    scale = Scale(np.array(profile["ideal"]), np.array(profile["nadir"]))
    learner = LEARNERS.build(kind, objectives=3, rng=rng)
    for question, answer in zip(exchanges[::2], exchanges[1::2], strict=True):
        learner.tell(scale(question["options"]), answer["choice"])
    forecasts = np.array([learner.predict(pair) for pair in pairs])
    chances = forecasts[np.arange(len(pairs)), costs.argmin(axis=1)].clip(0.001, 0.999)
    return float(np.mean(np.sign(chances - 0.5) + 1) / 2), float(-np.log(chances).mean())


def learners(replications: int, folder: Path) -> None:
    simdm.study("belief-rules", folder, 1, overrides={"replications": replications}, logs=True)
    regrets, marks = defaultdict(list), defaultdict(list)
    for log in sorted(folder.rglob("events.jsonl")):
        run = simdm.load(log)
        events = run.events.named("profile", "question", "answer")
        asker, drifts = run.scenario["learner"]["kind"], bool(run.summary["changes_of_mind"])
        regrets[drifts, asker].append(run.summary["regret"])
        for kind in KINDS:
            marks[drifts, asker, kind].append(held_out_marks(run, events, kind))

    headings = [f"on the questions of {asker}" for asker in KINDS]
    print_row("Decision makers", "Learner", "Regret", "Held-out, on its own questions", *headings)
    print("|---|---|" + "--:|" * 5)
    for drifts, label in enumerate(("steady", "drifting")):
        for kind in KINDS:
            means = [np.mean(marks[drifts, asker, kind], axis=0) for asker in (kind, *KINDS)]
            cells = [f"{accuracy:.3f} / {log_loss:.3f}" for accuracy, log_loss in means]
            print_row(label, kind, f"{np.mean(regrets[drifts, kind]):.3f}", *cells)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["fits", "learners"], default="fits")
    parser.add_argument("--replications", type=int, default=20)
    parser.add_argument("--out", type=Path, help="keep the study here, and resume it from here")
    arguments = parser.parse_args()
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        if arguments.part == "fits":
            fits()
        else:
            learners(arguments.replications, arguments.out or Path(scratch) / "study")
