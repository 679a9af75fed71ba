"""A real decision maker, who first repeats what an interrupted log holds, and then goes live."""

from collections.abc import Callable, Iterable

from simdm.agents.protocol import Answer, Question, RecordEnds, Revision, Stop
from simdm.agents.recorded import RecordedDecisionMaker
from simdm.log import Event
from simdm.preferences.feedback import checked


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
