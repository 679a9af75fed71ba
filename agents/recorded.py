"""A decision maker who says what a log says."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from simdm.agents.artificial import BY_FIRST_WEIGHTS, assessed
from simdm.agents.judge import Judge
from simdm.agents.protocol import SOURCE, Answer, Drifted, Question, RecordEnds, Revision, Stop
from simdm.log import Event, content_of
from simdm.preferences.feedback import read_feedback
from simdm.search.solutions import Solutions


class RecordedDecisionMaker:
    """With a judge, assessments are made anew from the recorded weights, as a "what if" needs."""

    def __init__(self, events: Iterable[Event], judge: Judge | None = None) -> None:
        self.questions: dict[int, Question] = {}
        self._judge = judge
        self._once: dict[str, Mapping[str, Any]] = {}
        self._statements: deque[Event] = deque()
        self._assessments: deque[Mapping[str, Any] | None] = deque()
        for event in events:
            self._sort(event)
        self._weights = first = np.array(
            self._once["profile"]["weights"] if "profile" in self._once else ()
        )
        suggestible = any(BY_FIRST_WEIGHTS in (logged or ()) for logged in self._assessments)
        self._first = first if suggestible else None

    def _sort(self, event: Event) -> None:
        if event["event"] == "question":
            options, variables = (np.array(event[key], float) for key in ("options", "variables"))
            self.questions[event["interaction"]] = Question(
                event["interaction"], options, variables, event.get("feedback", "choice")
            )
            self._statements.append(event)
        elif event["event"] == "population":  # An assessment may follow, or may not.
            self._assessments.append(None)
        elif event["source"] != SOURCE:
            return
        elif event["event"] in ("profile", "held_out"):
            self._once[event["event"]] = content_of(event)
        elif event["event"] == "assessment":
            self._assessments[-1] = content_of(event, "generation")
        else:
            self._statements.append(event)

    def profile(self) -> Mapping[str, Any] | None:
        return self._once.get("profile")

    def hold_out(self, count: int) -> Mapping[str, Any] | None:
        return self._once.get("held_out")

    def reflect(self, interaction: int) -> Iterator[Drifted | Revision]:
        if self._judge is not None:
            self._judge.met = True
        while self._next_is("drift", "revision") and self._next_at(interaction):
            event = self._statements.popleft()
            if event["event"] == "revision":
                yield _revision(event)
            else:
                self._weights = np.array(event["weights"])
                yield Drifted(content_of(event, "interaction", "generation"))

    def respond(self, question: Question) -> Answer | Revision | Stop:
        if self._next_is("question"):
            self._statements.popleft()
        if not self._next_is("answer", "revision", "stop"):
            raise RecordEnds
        event = self._statements.popleft()
        if event["event"] == "answer":
            return Answer(read_feedback(event), event["certain"], event.get("response_time"))
        return Stop() if event["event"] == "stop" else _revision(event)

    def review(self) -> Revision | None:
        return _revision(self._statements.popleft()) if self._next_is("revision") else None

    def assess(
        self, recommended: Solutions, primary: Solutions, supportive: Solutions
    ) -> Mapping[str, Any] | None:
        if self._judge is not None:
            return assessed(
                self._judge, self._weights, self._first, recommended, primary, supportive
            )
        return self._assessments.popleft() if self._assessments else None

    def _next_is(self, *kinds: str) -> bool:
        return bool(self._statements) and self._statements[0]["event"] in kinds

    def _next_at(self, interaction: int) -> bool:
        return self._statements[0]["interaction"] == interaction


def _revision(event: Event) -> Revision:
    return Revision([read_feedback(entry) for entry in event["choices"]])
