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

    def __call__(self, event: Event) -> None:
        if event["event"] == "evaluation":
            self._evaluations.append(event)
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
        scaled = Scale(ideal, nadir)(np.array([e["objectives"] for e in self._evaluations], float))
        scaled[[bool(e["failed"] or e["violation"] > 0) for e in self._evaluations]] = REFERENCE
        first = min(self._facts["initial"], len(scaled))
        looks = np.unique(np.linspace(first, len(scaled), _LOOKS).round().astype(int)).tolist()
        volumes = [hypervolume(scaled[:count], ref=REFERENCE) for count in looks]
        return {
            "hypervolume": volumes[-1],
            "mean_hypervolume": float(np.mean(volumes)),
            "hypervolume_curve": {"generation": looks, "hypervolume": volumes},
        }
