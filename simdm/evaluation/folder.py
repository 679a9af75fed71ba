"""The folder of an evaluation. One that was interrupted goes on from the sorters that it has."""

import re
import shutil
from collections.abc import Mapping
from datetime import date, timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson

from simdm.analysis.scores import Scores
from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.evaluation.compared import ComparedSorter
from simdm.evaluation.trial import Outcome, Trial
from simdm.files import subfolder, write_atomically
from simdm.log import to_json
from simdm.simulation.run_folder import claim
from simdm.simulation.runs import understood
from simdm.simulation.session import versions
from simdm.suggestions import SORTERS
from simdm.tables import write_csv

PROGRESS = ".progress"
"""While it is unfinished: a digest of what is evaluated, and the outcome of each sorter so far."""


class EvaluationFolder:
    def __init__(self, path: Path, trial: Trial, compared: Mapping[str, ComparedSorter]) -> None:
        self.path, self._compared = path, compared
        self.names = {label: _folder_name(n, label) for n, label in enumerate(compared, 1)}
        sorters = [(label, entry.sorter.table, entry.prior) for label, entry in compared.items()]
        digest = sha256(ascii([trial, sorters, versions()]).encode()).hexdigest().encode()
        marker = path / PROGRESS / "digest"
        if not marker.is_file():
            claim(path, private=True)
        elif marker.read_bytes() != digest:
            raise InputError(
                f"{path}: holds an unfinished evaluation of another log, or with other options. "
                "To continue it, give the command that began it. Or name a new folder."
            )
        self._progress = subfolder(path, PROGRESS)
        write_atomically(marker, digest)

    def finished(self, label: str) -> Outcome | None:
        """A sorter's outcome from before an interruption. A user's class may have been edited."""
        path = self._progress / self.names[label]
        if not path.is_file() or self._compared[label].sorter.kind not in SORTERS.members:
            return None
        with understood(path), explained(str(path)):
            summary, (metrics, day, days, by_age) = orjson.loads(path.read_bytes())
            days = {user: dict(own) for user, own in days}
            return Outcome(summary, Scores(tuple(metrics), day, days, dict(by_age)))

    def run_folder(self, label: str) -> Path:
        """An empty one."""
        shutil.rmtree(subfolder(self.path, self.names[label]))
        return self.path / self.names[label]

    def keep(self, label: str, outcome: Outcome) -> None:
        summary, scores = outcome
        days = [(user, list(own.items())) for user, own in scores.days.items()]
        state = scores.metrics, scores.day, days, list(scores.by_age.items())
        write_atomically(self._progress / self.names[label], to_json([summary, state]))

    def finish(self, evaluation: Mapping[str, Any], outcomes: Mapping[str, Outcome]) -> None:
        sorters = evaluation["sorters"].items()
        write_csv(self.path / "sorters.csv", (_row(label, result) for label, result in sorters))
        write_csv(
            self.path / "users.csv",
            (
                {"sorter": label, "user": user, **means}
                for label, result in sorters
                for user, means in result["per_user"].items()
            ),
        )
        if evaluation["timed"]:
            write_csv(
                self.path / "days.csv",
                (
                    {"sorter": label, "day": date(1970, 1, 1) + timedelta(day), **means}
                    for label, outcome in outcomes.items()
                    for day, means in outcome.scores.by_day().items()
                ),
            )
        write_atomically(self.path / "evaluation.json", to_json(evaluation, orjson.OPT_INDENT_2))
        shutil.rmtree(self._progress)


def _folder_name(number: int, label: str) -> str:
    return f"{number:02}-{re.sub(r'[^A-Za-z0-9]+', '-', label)[:60].strip('-')}"


def _row(label: str, result: Mapping[str, Any]) -> dict[str, Any]:
    row = {"sorter": label, "prior": result["prior"]}
    for metric, interval in result["intervals"].items():
        low, high = interval or (None, None)
        row |= {metric: result[metric], f"{metric}_low": low, f"{metric}_high": high}
    return row | {"stability": result["stability"]}
