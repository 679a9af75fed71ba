"""Real people as agents. Each first repeats what an interrupted log holds, and then goes live."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

from simdm.agents.mobile.protocol import Leave, Look, Step, Tap
from simdm.agents.mobile.recorded import RecordedUser, recorded_users
from simdm.agents.protocol import Answer, Question, RecordEnds, Revision, Stop
from simdm.agents.recorded import RecordedDecisionMaker
from simdm.log import Event
from simdm.preferences.feedback import checked

USER = "u1"
"""What the log calls a live mobile user."""


class LiveDecisionMaker(RecordedDecisionMaker):
    """`ask` blocks until the person answers the open question, revises earlier answers, or stops.

    `review` blocks at the end, until they revise or are done.
    """

    def __init__(
        self,
        events: Iterable[Event],
        ask: Callable[[], Answer | Revision | Stop],
        review: Callable[[], Revision | None] | None = None,
    ) -> None:
        super().__init__(events := list(events))
        self._ask = ask
        self._review = None if any(event["event"] == "finished" for event in events) else review

    def review(self) -> Revision | None:
        return super().review() or (self._review() if self._review else None)

    def respond(self, question: Question) -> Answer | Revision | Stop:
        try:
            return super().respond(question)
        except RecordEnds:
            reply = self._ask()
        if isinstance(reply, Answer):  # Refuse it before it is logged, or the log could not resume.
            return reply._replace(
                feedback=checked(reply.feedback, question.options, [question.feedback])
            )
        return reply


class LiveUser:
    """`ask` blocks until the person opens an item, and gives it; or leaves, and gives None."""

    def __init__(self, events: Iterable[Event], ask: Callable[[], str | None]) -> None:
        recorded = recorded_users(events).get(USER)
        self._recorded = recorded if isinstance(recorded, RecordedUser) else RecordedUser()
        self._recalling = True
        self._left = self._recorded.complete
        self._ask = ask

    def next_step(self) -> Step:
        if step := self._recorded.next_step():
            return step
        self._recalling = False
        return Leave() if self._left else Look(wall_clock())

    def choose(self, screen: Sequence[str]) -> Tap | None:
        if self._recalling and (tap := self._recorded.choose(screen)):
            return tap
        if self._left or (item := self._ask()) is None:
            self._left = True
            return None
        return Tap(wall_clock(), item)


def wall_clock() -> float:
    """Unix seconds as the clock on the wall reads them, since sorters learn the hour of the day."""
    return datetime.now().replace(tzinfo=UTC).timestamp()
