"""A run's summary, gathered from its events as they pass."""

from collections.abc import Iterable
from typing import Any

import orjson

from simdm.analysis.changes import ChangeSummary
from simdm.analysis.hypervolume import HypervolumeSummary
from simdm.analysis.regret import SearchSummary
from simdm.analysis.usage import UsageSummary
from simdm.log import Event, to_json

_SEARCH_SOURCES = frozenset({"search", "learner", "decision_maker"})


class Summary:
    """A listener. It takes events live or from a file, and gives the same result."""

    def __init__(self) -> None:
        self._about: dict[str, Any] = {}
        self._search, self._changes = SearchSummary(), ChangeSummary()
        self._volumes, self._usage = HypervolumeSummary(), UsageSummary()

    def __call__(self, event: Event) -> None:
        if event["source"] in _SEARCH_SOURCES:
            self._search(event)
            self._changes(event)
            self._volumes(event)
            if event["event"] == "problem":
                self._about |= {"units": event["units"], "step": "generation"}
            elif event["event"] == "budget":
                self._about["step"] = "evaluation"
            return
        if event["event"] == "started":
            self._about = {key: event[key] for key in ("format", "seed", "agents")}
        self._usage(event)

    def result(self) -> dict[str, Any]:
        parts = self._search.result() | self._volumes.result() | self._usage.result()
        if "story" in parts:
            parts |= self._changes.result()
        return orjson.loads(to_json(self._about | parts))


def summarise(events: Iterable[Event]) -> dict[str, Any]:
    summary = Summary()
    for event in events:
        summary(event)
    return summary.result()
