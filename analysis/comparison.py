"""Variants compared with a baseline, within each case and over all.

The unit is the replication. Its cases share a seed and so are not independent: over all cases,
they are averaged first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from simdm.analysis import statistics
from simdm.analysis.measures import BETTER, USUAL
from simdm.analysis.ranking import ranking
from simdm.errors import near_miss
from simdm.scenarios.study import OVERALL

MAX_POINTS = 200

Record = Mapping[str, Any]


class Layout:
    """Puts a value from each run into arrays with a row for each replication."""

    def __init__(self, runs: Sequence[Record], manifest: Record) -> None:
        self._variants, self.cases = manifest["variants"], manifest["cases"]
        self.groups: dict[str, list[str]] = {OVERALL: self.cases} if len(self.cases) > 1 else {}
        self.groups |= manifest.get("groups", {})
        replications = sorted({run["replication"] for run in runs})
        self._rows = {replication: row for row, replication in enumerate(replications)}

    def by_case(
        self, values: Iterable[tuple[Record, Any]], shape: tuple[int, ...] = ()
    ) -> dict[str, dict[str, Any]]:
        """For each group of cases and each case: the array of each variant that has a value."""
        cells: defaultdict[tuple[str, str], Any] = defaultdict(
            lambda: np.full((len(self._rows), *shape), np.nan)
        )
        for run, value in values:
            cells[run["case"], run["variant"]][self._rows[run["replication"]]] = value
        cases = {
            case: found
            for case in self.cases
            if (found := {v: cells[case, v] for v in self._variants if (case, v) in cells})
        }
        pooled = {
            name: self._mean(members)
            for name, group in self.groups.items()
            if (members := [cases[case] for case in group if case in cases])
        }
        return pooled | cases

    def _mean(self, cases: Sequence[Record]) -> dict[str, Any]:
        everywhere = [v for v in self._variants if all(v in case for case in cases)]
        return {v: np.mean([case[v] for case in cases], axis=0) for v in everywhere}


def analyse(runs: Sequence[Record], manifest: Record, complete: bool = True) -> dict[str, Any]:
    """Unless the runs are `complete`, a measure that none has may be still to come."""
    layout = Layout(runs, manifest)
    present = list(dict.fromkeys(name for run in runs for name in run["measures"]))
    wanted = manifest["measures"] or [name for name in USUAL if name in present] or present
    measures = [name for name in dict.fromkeys(wanted) if name in present]
    notes = [
        f"No run has the measure {name!r}. {near_miss(name, present)}"
        for name in wanted
        if complete and name not in present
    ]
    estimates, comparisons, rankings = [], [], []
    for measure in measures:
        cases = layout.by_case(_values(runs, measure))
        for case, variants in cases.items():
            place = {"measure": measure, "case": case}
            estimates += [
                place | {"variant": variant} | statistics.describe(values)
                for variant, values in variants.items()
            ]
            comparisons += [place | row for row in _against(manifest["baseline"], variants)]
        single = {case: cases[case] for case in layout.cases if case in cases}
        if measure in BETTER and (found := ranking(single, BETTER[measure])):
            rankings.append({"measure": measure} | found)
    return {
        "notes": notes + _unequal_questions(runs, layout),
        "measures": [{"name": name, "better": BETTER.get(name)} for name in measures],
        "estimates": estimates,
        "comparisons": comparisons,
        "rankings": rankings,
        "curves": list(_curves(runs, layout)),
    }


def _unequal_questions(runs: Sequence[Record], layout: Layout) -> list[str]:
    for case, variants in layout.by_case(_values(runs, "questions")).items():
        known = {name: counts[~np.isnan(counts)] for name, counts in variants.items()}
        means = sorted((counts.mean(), name) for name, counts in known.items() if len(counts))
        if means and not np.isclose(means[0][0], means[-1][0]):
            where = "" if case == OVERALL else f" in {case}"
            return [
                f"The variants asked different numbers of questions{where}: on average from "
                f"{means[0][0]:.4g} ({means[0][1]}) to {means[-1][0]:.4g} ({means[-1][1]})."
            ]
    return []


def _values(runs: Sequence[Record], measure: str) -> Iterator[tuple[Record, float]]:
    for run in runs:
        own = run["measures"]
        # Users who do not react want what they tap.
        name = "hit_rate" if measure == "wanted_hit_rate" and measure not in own else measure
        if name in own:
            value = own[name]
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
    series, changes = defaultdict(list), defaultdict(list)
    for run in runs:
        for axis, at in {c["axis"]: c.get("changes", []) for c in run["curves"]}.items():
            changes[axis, run["case"], run["variant"]].append(at)
        for curve in run["curves"]:
            for measure, values in curve["values"].items():
                if values:
                    series[measure, curve["axis"]].append((run, *_held(curve, values)))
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
                own = (changes[axis, one, variant] for one in layout.groups.get(case, [case]))
                known = {key: column[points["n"] > 0] for key, column in points.items()}
                yield place | known | {"changes": _shared(list(chain(*own)))}


def _held(curve: Record, values: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """A value stays until the generation before a change, or regret would rise ahead of it."""
    at, values = list(curve["at"]), list(values)
    for change in curve.get("changes", ()) if curve["axis"] == "generation" else ():
        if change in at and (place := at.index(change)) and at[place - 1] < change - 1:
            at.insert(place, change - 1)
            values.insert(place, values[place - 1])
    return at, values


def _shared(changes: Sequence[Sequence[float]]) -> list[float]:
    """The times at which at least half of these runs changed."""
    counts = Counter(time for own in changes for time in set(own))
    return sorted(time for time, count in counts.items() if 2 * count >= len(changes))
