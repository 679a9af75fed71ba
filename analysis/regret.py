"""The summary of a search: its questions, its recommendation and its regret."""

from statistics import median
from typing import Any

import numpy as np

from simdm.analysis.forecasts import marks
from simdm.log import Event, content_of
from simdm.preferences.feedback import read_feedback, spell

RECOVERED = 0.1
"""The regret at or below which a search counts as having found the decision maker again."""

_MEASURES = ("regret", "best_gap", "mean_gap")
_SOMETIMES = ("gap_to_best_evaluated", "regret_by_first_weights")


class SearchSummary:
    """A listener for the events of the search part."""

    def __init__(self) -> None:
        self._facts: dict[str, Any] = {}
        self._generation: Event | None = None
        self._story: list[dict[str, Any]] = []
        self._news: dict[str, Any] = {}
        self._curve: list[Event] = []
        self._changes: list[int] = []
        self._held_out: list[int] = []
        self._interactions = 0
        self._previous = ""
        self._response_times: list[float] = []

    def __call__(self, event: Event) -> None:
        match event["event"]:
            case "generation":
                self._generation = event
            case "problem":
                self._facts["objectives"] = event["names"]
                self._facts["notes"] = event.get("notes") or []
            case "profile":
                self._facts["first_weights"] = self._facts["weights"] = event["weights"]
                self._facts["front"] = event["front"]
            case "drift":
                self._facts["weights"] = self._news["weights"] = event["weights"]
                self._changes.append(event["generation"])
            case "revision":
                self._news["reversed"] = self._news.get("reversed", []) + event["reversed"]
            case "assessment":
                self._curve.append(event)
            case "recommendation":
                # One that follows a belief only takes in a revision.
                self._interactions += self._previous != "belief"
                self._facts["recommendation"] = content_of(event, "generation")
            case "question":
                self._news |= {"question": event["number"], "generation": event["generation"]}
                self._news["regret"] = self._curve[-1]["regret"] if self._curve else None
                self._news["effort"] = event.get("effort", len(event["options"]) - 1)
            case "answer":
                self._story.append(self._news | spell(read_feedback(event)))
                if "response_time" in event:
                    self._response_times.append(event["response_time"])
                self._news = {}
            case "held_out":
                self._held_out = event["choices"]
            case "forecast":
                accuracy, log_loss = marks(self._held_out, event["chances"]).mean(axis=0).tolist()
                self._facts |= {"held_out_accuracy": accuracy, "held_out_log_loss": log_loss}
            case "belief":
                self._facts["belief"] = content_of(event, "generation", "answers")
                if self._story:
                    self._story[-1].setdefault("learned", event.get("weights"))
        self._previous = event["event"]

    def result(self) -> dict[str, Any]:
        if self._generation is None:
            return self._facts
        counts = {
            "generations": self._generation["number"],
            "evaluations": self._generation["evaluations"],
            "questions": len(self._story),
            "unasked": max(self._interactions - 1 - len(self._story), 0),
            "answers_reversed": sum(len(row.get("reversed", ())) for row in self._story),
            "undecided": sum(row.get("choice", 0) is None for row in self._story),
            "effort": sum(row["effort"] for row in self._story),
            "changes_of_mind": self._changes,
        }
        if self._response_times:
            counts["response_time"] = median(self._response_times)
        return self._regrets() | counts | self._facts | {"story": self._story}

    def _regrets(self) -> dict[str, Any]:
        if not self._curve:
            return {}
        last = self._curve[-1]
        measures = [*_MEASURES, *(key for key in _SOMETIMES if key in last)]
        curve = {
            key: [point.get(key) for point in self._curve] for key in ("generation", *measures)
        }
        final = {key: last[key] for key in (*measures, "cost", "best", "mean", "optimum")}
        if "regret_unknown" in last:
            final["regret_unknown"] = last["regret_unknown"]
        if any("reference_beaten" in point for point in self._curve):
            final["reference_beaten"] = True
        changes = self._changes
        if changes and any(point["regret"] is None for point in self._since(changes[0])):
            return final | {"curve": curve}
        return final | {
            "regret_after_change": self._mean_regret_from(changes[0]) if changes else None,
            "generations_to_recover": self._recovery(changes[-1]) if changes else None,
            "curve": curve,
        }

    def _since(self, generation: int) -> list[Event]:
        return [point for point in self._curve if point["generation"] >= generation]

    def _mean_regret_from(self, generation: int) -> float | None:
        """Averaged over generations, by the trapezoid rule."""
        points = self._since(generation)
        times, regrets = ([point[key] for point in points] for key in ("generation", "regret"))
        if not points or times[0] == times[-1]:
            return None
        return float(np.trapezoid(regrets, times) / (times[-1] - times[0]))

    def _recovery(self, change: int) -> int | None:
        found = (point for point in self._since(change) if point["regret"] <= RECOVERED)
        return next((point["generation"] - change for point in found), None)
