"""Training and prediction beside desdeo-brb: python benchmarks/brb.py"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from simdm.brb import BRBModel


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


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        fits()
