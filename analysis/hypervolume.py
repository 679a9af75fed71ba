"""How the evaluations of an expensive search filled in the front."""

from typing import Any

import numpy as np

from simdm.log import Event

REFERENCE = 1.1
"""Objectives are scaled so that the ideal is 0 and the reference point is this."""

_LOOKS = 35
_MOST_OBJECTIVES = 6  # Beyond this, exact hypervolumes would take longer than the search.


class HypervolumeSummary:
    """A listener. It gives hypervolumes only for a problem whose ideal and nadir are known."""

    def __init__(self) -> None:
        self._facts: dict[str, Any] = {}
        self._evaluations: list[Event] = []
        self._earlier: list[Event] = []

    def __call__(self, event: Event) -> None:
        if event["event"] == "evaluation":
            self._evaluations.append(event)
        elif event["event"] == "earlier":
            rows = zip(event["objectives"], event["violations"], strict=True)
            self._earlier = [{"objectives": f, "violation": excess} for f, excess in rows]
        elif event["event"] in ("problem", "budget"):
            self._facts |= event

    def result(self) -> dict[str, Any]:
        if not self._evaluations:
            return {}
        counts = {"failed_evaluations": sum(event["failed"] for event in self._evaluations)}
        measurable = self._facts["ideal"] is not None
        if measurable and len(self._facts["names"]) <= _MOST_OBJECTIVES:
            return counts | self._hypervolumes()
        return counts

    def _hypervolumes(self) -> dict[str, Any]:
        from moocore import hypervolume

        from simdm.problems.scale import Scale

        ideal, nadir = np.array([self._facts["ideal"], self._facts["nadir"]])
        if (reference := self._facts["reference"]) is not None:
            nadir = ideal + (reference - ideal) / REFERENCE
        rows = [[*e["objectives"], e["violation"]] for e in self._earlier + self._evaluations]
        table, earlier = np.array(rows, float), len(self._earlier)
        scaled = Scale(ideal, nadir)(table[:, :-1])
        scaled[~np.isfinite(table).all(axis=1) | (table[:, -1] > 0)] = REFERENCE
        first = np.clip(self._facts["initial"] - earlier, 1, made := len(self._evaluations))
        looks = np.unique(np.linspace(first, made, _LOOKS).round().astype(int)).tolist()
        volumes = [hypervolume(scaled[: earlier + count], ref=REFERENCE) for count in looks]
        return {
            "hypervolume": volumes[-1],
            "mean_hypervolume": float(np.mean(volumes)),
            "hypervolume_curve": {"generation": looks, "hypervolume": volumes},
        }
