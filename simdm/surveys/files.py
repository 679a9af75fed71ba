"""A replayed survey as JSON and as tidy tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson
import tomli_w

from simdm.files import write_atomically
from simdm.surveys.artificial import study_of
from simdm.tables import write_csv

SUMMARY = "answers.json"

Summary = Mapping[str, Any]
_PER_PERSON = (
    "answers",
    "accuracy",
    "log_loss",
    "norm",
    "noise",
    "error_rate",
    "change_chance",
    "p",
)


def write_answers(folder: Path, summary: Summary) -> None:
    people = summary["people"].items()
    write_csv(folder / "learners.csv", _learners(summary))
    write_csv(
        folder / "people.csv",
        ({"person": name, **{key: own[key] for key in _PER_PERSON}} for name, own in people),
    )
    write_csv(folder / "weights.csv", _weights(summary))
    write_csv(
        folder / "changes.csv",
        (
            {"person": name, **{key: change[key] for key in ("answer", "day", "attribute")}}
            | _flat("weight_change", change["weight_change"])
            for name, own in people
            for change in own["changes"]
        ),
    )
    write_csv(folder / "population.csv", _tastes(summary))
    if len(summary["coefficients"]) > 1:
        study = study_of(summary, list(summary["learners"]))
        write_atomically(folder / "study.toml", tomli_w.dumps(study).encode())
    write_atomically(folder / SUMMARY, orjson.dumps(summary, option=orjson.OPT_APPEND_NEWLINE))


def _flat(name: str, estimate: Summary) -> dict[str, float]:
    low, high = estimate["interval"]
    return {name: estimate["value"], f"{name}_low": low, f"{name}_high": high}


def _tastes(summary: Summary) -> Iterator[dict[str, Any]]:
    population = summary["population"]
    periods = ["overall"] if population["p"] is None else ["before", "after"]
    for own in population["attributes"]:
        row = {"attribute": own["attribute"], "unit": population["unit"]}
        row |= {"coefficient": summary["coefficients"][own["attribute"]]}
        for measure in ("weight", "worth"):
            for period, estimate in zip(periods, own[measure] or (), strict=False):
                row |= _flat(f"{measure}_{period}", estimate)
            if own[measure] and len(periods) > 1:
                row |= _flat(f"{measure}_change", own[f"{measure}_change"])
        yield row | {key: own.get(key) for key in ("detectable", "people_needed")}


def _learners(summary: Summary) -> Iterator[dict[str, Any]]:
    for name, result in summary["learners"].items():
        row = {"learner": name, "people": result["people"], "answers": result["answers"]}
        for metric in ("accuracy", "log_loss"):
            low, high = result[f"{metric}_interval"] or (None, None)
            row |= {metric: result[metric], f"{metric}_low": low, f"{metric}_high": high}
        alone = (result["alone"] or {}).get("log_loss")
        yield row | {"tracker_log_loss": result["tracker_log_loss"], "log_loss_alone": alone}


def _weights(summary: Summary) -> Iterator[dict[str, Any]]:
    for name, own in summary["people"].items():
        for moment in own["over_time"]:
            for column, attribute in enumerate(summary["attributes"]):
                yield {
                    "person": name,
                    "answer": moment["answer"],
                    "day": moment["day"],
                    "attribute": attribute,
                    "weight": moment["weights"][column],
                    **{key: moment[key][column] for key in ("low", "high", "better")},
                }
