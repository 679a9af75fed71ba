"""Variants compared with a baseline, within each case and over all.

The unit is the replication. Its cases share a seed and so are not independent: over all cases,
they are averaged first.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from simdm.analysis import statistics
from simdm.analysis.measures import BETTER, USUAL
from simdm.errors import near_miss
from simdm.scenarios.study import OVERALL

MAX_POINTS = 200

Record = Mapping[str, Any]


class Layout:
    """Puts a value from each run into arrays with a row for each replication."""

    def __init__(self, runs: Sequence[Record], manifest: Record) -> None:
        self._variants, self._cases = manifest["variants"], manifest["cases"]
        replications = sorted({run["replication"] for run in runs})
        self._rows = {replication: row for row, replication in enumerate(replications)}

    def by_case(
        self, values: Iterable[tuple[Record, Any]], shape: tuple[int, ...] = ()
    ) -> dict[str, dict[str, Any]]:
        """For all cases together and then each: the array of each variant that has a value."""
        cells: defaultdict[tuple[str, str], Any] = defaultdict(
            lambda: np.full((len(self._rows), *shape), np.nan)
        )
        for run, value in values:
            cells[run["case"], run["variant"]][self._rows[run["replication"]]] = value
        cases = {
            case: found
            for case in self._cases
            if (found := {v: cells[case, v] for v in self._variants if (case, v) in cells})
        }
        overall = {
            variant: np.mean([case[variant] for case in cases.values()], axis=0)
            for variant in self._variants
            if cases and all(variant in case for case in cases.values())
        }
        return {OVERALL: overall} | cases if len(self._cases) > 1 else cases


def analyse(runs: Sequence[Record], manifest: Record) -> dict[str, Any]:
    layout = Layout(runs, manifest)
    present = list(dict.fromkeys(name for run in runs for name in run["measures"]))
    wanted = manifest["measures"] or [name for name in USUAL if name in present] or present
    measures = [name for name in dict.fromkeys(wanted) if name in present]
    notes = [
        f"No run has the measure {name!r}. {near_miss(name, present)}"
        for name in wanted
        if runs and name not in present
    ]
    estimates, comparisons = [], []
    for measure in measures:
        for case, variants in layout.by_case(_values(runs, measure)).items():
            place = {"measure": measure, "case": case}
            estimates += [
                place | {"variant": variant} | statistics.describe(values)
                for variant, values in variants.items()
            ]
            comparisons += [place | row for row in _against(manifest["baseline"], variants)]
    return {
        "notes": notes,
        "measures": [{"name": name, "better": BETTER.get(name)} for name in measures],
        "estimates": estimates,
        "comparisons": comparisons,
        "curves": list(_curves(runs, layout)),
    }


def _values(runs: Sequence[Record], measure: str) -> Iterator[tuple[Record, float]]:
    for run in runs:
        if measure in run["measures"]:
            value = run["measures"][measure]
            yield run, np.inf if value is None else value


def _against(baseline: str, variants: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Holm's correction is over the variants of one measure and case."""
    known = {name: values for name, values in variants.items() if not np.isnan(values).all()}
    rows: list[dict[str, Any]] = [
        {"variant": name} | statistics.compare(values, known[baseline])
        for name, values in known.items()
        if baseline in known and name != baseline
    ]
    adjusted = statistics.holm([row["p"] for row in rows])
    return [row | {"p_holm": p} for row, p in zip(rows, adjusted, strict=True)]


def _curves(runs: Sequence[Record], layout: Layout) -> Iterator[dict[str, Any]]:
    """Runs that were looked at at different times are interpolated, and never extrapolated."""
    series = defaultdict(list)
    for run in runs:
        for curve in run["curves"]:
            for measure, values in curve["values"].items():
                if values:
                    series[measure, curve["axis"]].append((run, curve["at"], values))
    for (measure, axis), found in series.items():
        grid = np.array(sorted({point for _, at, _ in found for point in at}), float)
        if len(grid) > MAX_POINTS:
            grid = grid[np.linspace(0, len(grid) - 1, MAX_POINTS).round().astype(int)]
        on_grid = (
            (run, np.interp(grid, at, np.array(values, float), np.nan, np.nan))
            for run, at, values in found
        )
        for case, variants in layout.by_case(on_grid, grid.shape).items():
            for variant, curves in variants.items():
                points = {"at": grid} | statistics.pointwise(curves)
                place = {"measure": measure, "axis": axis, "case": case, "variant": variant}
                yield place | {key: column[points["n"] > 0] for key, column in points.items()}
