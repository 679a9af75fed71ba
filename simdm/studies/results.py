"""A study's results. Opening them runs no code that they name."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from hashlib import sha256
from math import isclose
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from simdm.analysis import tables, tidy
from simdm.configuration.imports import Origin
from simdm.errors import InputError, SimdmError
from simdm.files import write_atomically
from simdm.log import FORMAT, to_json
from simdm.scenarios.reading import Document
from simdm.simulation.runs import Folder, Run, perform, understood
from simdm.studies.folder import (
    ANALYSIS,
    MANIFEST,
    POOLED,
    Record,
    read_journal,
    read_json,
    task_of,
    write_json,
)
from simdm.studies.scores import scored, yardstick_notes

if TYPE_CHECKING:
    import pandas
    from plotly.graph_objects import Figure

TABLES = ("results.csv", "runs.csv", "comparison.md", "comparison.tex")


@dataclass(frozen=True)
class Study:
    manifest: dict[str, Any] = field(repr=False)
    runs: list[Record] = field(repr=False)
    """Each has `run`, `variant`, `case`, `replication`, and `measures` and `curves` or `error`."""
    folder: Path | None = None

    @classmethod
    def assembled(
        cls, manifest: dict[str, Any], records: Iterable[Record], folder: Path | None
    ) -> "Study":
        """Number the runs by their place in the plan, whatever the order in which they ended."""
        places = {(c["variant"], c["case"]): i for i, c in enumerate(manifest["cells"], 1)}
        pooled = {task_of(score): score for score in manifest.get(POOLED, ())}
        numbered = {
            (record["replication"] - 1) * len(places) + place: scored(
                record, pooled.get(task_of(record))
            )
            for record in records
            if (place := places.get((record["variant"], record["case"])))
            and record["replication"] <= manifest["replications"]
        }
        if "runs" in manifest:  # A user study's people need not meet every variant.
            numbered = dict(enumerate(map(numbered.__getitem__, sorted(numbered)), 1))
        return cls(manifest, [{"run": n, **numbered[n]} for n in sorted(numbered)], folder)

    @property
    def failed(self) -> list[Record]:
        return [run for run in self.runs if "error" in run]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Means, comparisons and curves with their intervals: the content of `analysis.json`."""
        from simdm.analysis.comparison import analyse

        if self._stored:
            return self._stored
        keys = ("name", "variants", "cases", "baseline", "replications")
        about = {"format": FORMAT, **{key: self.manifest[key] for key in keys}}
        planned = self.manifest.get("runs", len(self.manifest["cells"]) * about["replications"])
        about |= {"planned": planned, "finished": len(self.runs) - len(self.failed)}
        shown = ("run", "variant", "case", "replication", "error")
        about["failed"] = [{key: run[key] for key in shown} for run in self.failed]
        sound = [run for run in self.runs if "error" not in run]
        found = analyse(sound, self.manifest, complete=len(sound) == planned)
        found["notes"] += [*self.manifest.get("notes", []), *yardstick_notes(sound)]
        found["groups"] = self.manifest.get("groups", {})
        found["participants"] = [
            {key: run[key] for key in ("run", "participant", "variant")} | run["outcome"]
            for run in sound
            if run.get("outcome")
        ]
        return orjson.loads(to_json(about | found | {"digest": self._digest}))

    def rows(self) -> Iterator[dict[str, Any]]:
        """The tidy table: a row for each run, measure and, in a curve, point in time."""
        return tidy.tidy_rows(self.runs, self._labels)

    def frame(self) -> "pandas.DataFrame":
        """The tidy table in pandas."""
        try:
            import pandas
        except ImportError:
            raise SimdmError("frame() needs pandas: pip install pandas. Or use rows().") from None
        return pandas.DataFrame(self.rows())

    def markdown(self) -> str:
        return tables.markdown(self.summary)

    def latex(self) -> str:
        return tables.latex(self.summary)

    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name, as Plotly's objects."""
        from simdm.analysis.report.export import plotly_figures
        from simdm.analysis.report.study import study_report

        return plotly_figures(study_report(self.summary))

    def _repr_html_(self) -> str:
        from simdm.analysis.report.page import framed
        from simdm.analysis.report.study import study_report

        return framed(study_report(self.summary))

    def _repr_markdown_(self) -> str:
        return self.markdown()

    def rerun(self, number: int, out: Folder | None = None, *, allow: Collection[str] = ()) -> Run:
        """Make one run again, with its whole log. `allow` lists the modules that it may import."""
        run = next((run for run in self.runs if run["run"] == number), None)
        if run is None or "participant" in run:
            raise InputError(f"run {number}: the study has simulated no run with this number.")
        with damage_reported(self.folder):
            base, seed = self._cells[run["variant"], run["case"]]["scenario"], run["seed"]
            origin = Origin(allowed=allow)
            document = Document(base | run.get("tables", {}), f"run {number}", origin)
            if "error" in run:
                document = document.overridden(run["drawn"])
            if found := run.get("also_found"):
                document = document.overridden({"decision_maker.also_found": found})
        again = perform(document.scenario(), seed, out)
        for name, value in run.get("measures", {}).items():
            if not _agree(now := again.summary.get(name, value), value):
                release = self.manifest["versions"]["simdm"]
                note = f"The study (simdm {release}) found {name} = {value}, and this run {now}."
                return replace(again, notes=[note])
        return again

    def saved(self) -> "Study":
        """Write the tables, unless those in the folder are of these very runs."""
        from simdm.tables import write_csv

        if self.folder and not (self._stored and all((self.folder / t).exists() for t in TABLES)):
            long, wide, markdown, latex = (self.folder / name for name in TABLES)
            write_csv(long, self.rows(), tidy.tidy_columns(self.runs, self._labels))
            write_csv(wide, tidy.wide_rows(self.runs, self._labels))
            write_atomically(markdown, self.markdown().encode())
            write_atomically(latex, self.latex().encode())
            write_json(self.folder / ANALYSIS, self.summary)
        return self

    @cached_property
    def _cells(self) -> dict[tuple[str, str], dict[str, Any]]:
        return {(cell["variant"], cell["case"]): cell for cell in self.manifest["cells"]}

    def _labels(self, run: Mapping[str, Any]) -> dict[str, Any]:
        keys = ("run", "variant", "case", "replication", "participant", "seed")
        point = self._cells[run["variant"], run["case"]]["point"]
        return {key: run[key] for key in keys if key in run} | point | run.get("drawn", {})

    @cached_property
    def _digest(self) -> str:
        digest = sha256(to_json(self.manifest))
        for run in self.runs:
            digest.update(to_json(run))
        return digest.hexdigest()

    @cached_property
    def _stored(self) -> dict[str, Any] | None:
        """The folder's analysis, if it is sound and up to date."""
        try:
            stored = read_json(self.folder / ANALYSIS) if self.folder else {}
        except InputError:
            return None
        return stored if stored.get("digest") == self._digest else None


def _agree(now: float | None, then: float | None) -> bool:
    """But for rounding, as a cost may have been computed beside other solutions."""
    return now == then or (
        now is not None and then is not None and isclose(now, then, abs_tol=1e-12)
    )


def load(folder: Folder) -> Study:
    """Open a study's folder, finished or not. Nothing is run or written."""
    path = Path(folder)
    manifest, records = read_json(path / MANIFEST), read_journal(path)
    with damage_reported(path):
        found = Study.assembled(manifest, records, path)
        tables.markdown(found.summary)  # So that any damage shows now.
    return found


damage_reported = partial(understood, record="study's record")
