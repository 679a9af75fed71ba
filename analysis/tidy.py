"""A study's runs as the rows of data tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import Any

Record = Mapping[str, Any]
Labels = Callable[[Record], dict[str, Any]]


def tidy_rows(runs: Sequence[Record], labels: Labels) -> Iterator[dict[str, Any]]:
    """A failed run has one row, whose measure is `failed`. "Never" is infinity."""
    axes = _axes(runs)
    for run in runs:
        row = labels(run) | {"measure": None} | axes
        for measure, value in _measures(run).items():
            yield {**row, "measure": measure, "value": value}
        for curve in run.get("curves", ()):
            for name, values in curve["values"].items():
                measure = f"{name}_over_time"
                for at, value in zip(curve["at"], values, strict=True):
                    yield {**row, "measure": measure, curve["axis"]: at, "value": value}


def tidy_columns(runs: Sequence[Record], labels: Labels) -> list[str]:
    names = dict.fromkeys(name for run in runs for name in labels(run))
    return [*names, "measure", *_axes(runs), "value"]


def wide_rows(runs: Iterable[Record], labels: Labels) -> Iterator[dict[str, Any]]:
    """A row for each run, without the curves."""
    for run in runs:
        found = {"error": run["error"]} if "error" in run else _measures(run)
        yield labels(run) | run.get("outcome", {}) | found


def _axes(runs: Sequence[Record]) -> dict[str, None]:
    return dict.fromkeys(curve["axis"] for run in runs for curve in run.get("curves", ()))


def _measures(run: Record) -> dict[str, float]:
    measures = run.get("measures", {"failed": 1})
    return {name: inf if value is None else value for name, value in measures.items()}
