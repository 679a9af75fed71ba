"""A replayed survey as JSON and as tidy tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson

from simdm.files import write_atomically
from simdm.tables import write_csv

SUMMARY = "answers.json"

Summary = Mapping[str, Any]
_PER_PERSON = ("answers", "accuracy", "log_loss", "norm", "noise", "error_rate", "change_chance")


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
        ({"person": name, **change} for name, own in people for change in own["changes"]),
    )
    write_atomically(folder / SUMMARY, orjson.dumps(summary, option=orjson.OPT_APPEND_NEWLINE))


def _learners(summary: Summary) -> Iterator[dict[str, Any]]:
    for name, result in summary["learners"].items():
        row = {"learner": name, "people": result["people"], "answers": result["answers"]}
        for metric in ("accuracy", "log_loss"):
            low, high = result[f"{metric}_interval"] or (None, None)
            row |= {metric: result[metric], f"{metric}_low": low, f"{metric}_high": high}
        yield row | {"tracker_log_loss": result["tracker_log_loss"]}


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
