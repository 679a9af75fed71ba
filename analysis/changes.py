"""Each change of mind, and what the learner made of it."""

from typing import Any

from simdm.log import Event


class ChangeSummary:
    """A listener. An alarm is the learner's verdict, after an answer, that there was a change."""

    def __init__(self) -> None:
        self._changes: list[dict[str, Any]] = []
        self._alarms: list[dict[str, Any]] | None = None
        """None while the learner has given no verdict of either kind."""
        self._answers = 0
        self._previous = ""
        self._accounted_for: int | None = None
        """A change that the learner dates up to this answer is one that it knew of."""

    def __call__(self, event: Event) -> None:
        match kind := event["event"]:
            case "answer":
                self._answers += 1
            case "drift":
                when = {"generation": event["generation"], "answers_before": self._answers}
                self._changes.append(when | {"reversed": None, "detected_after": None})
            case "revision" if self._previous == "drift":
                self._changes[-1]["reversed"] = len(event["reversed"])
            case "belief" if "changed" in event:
                self._alarms = self._alarms or []
                if event["changed"]:
                    self._judge(event, self._alarms)
        self._previous = kind

    def result(self) -> dict[str, Any]:
        return {"weight_changes": self._changes, "alarms": self._alarms}

    def _judge(self, belief: Event, alarms: list[dict[str, Any]]) -> None:
        if self._previous == "revision":  # It was told.
            self._accounted_for = self._answers + 1
        elif self._accounted_for is None or (belief.get("change_at") or 0) > self._accounted_for:
            self._accounted_for = self._answers
            latest = self._changes[-1] if self._changes else {}
            due = latest.get("answers_before") and not (
                latest["reversed"] or latest["detected_after"]
            )
            if due:
                latest["detected_after"] = self._answers
            when = {"answer": self._answers, "generation": belief["generation"]}
            alarms.append(when | {"follows_change": bool(due)})
