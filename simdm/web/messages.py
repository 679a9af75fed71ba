"""What a page may say. A page sends each message until it has a reply, so each knows a repeat."""

from time import monotonic
from typing import Annotated, Any, ClassVar

from pydantic import Field, PrivateAttr

from simdm.agents.protocol import Answer, Revision, Stop
from simdm.configuration.settings import Settings
from simdm.errors import InputError
from simdm.live import DECISION_MAKER, MOBILE_USERS
from simdm.live.interview import InterviewView
from simdm.live.phone import PhoneView, known_as
from simdm.live.user import Move, QueuedTap
from simdm.suggestions.arguments import MAX_ITEM_LENGTH

Seconds = Annotated[float, Field(ge=0, le=1e9)]
Text = Annotated[str, Field(min_length=1, max_length=MAX_ITEM_LENGTH)]
Said = dict[str, Any]
"""Feedback as the log spells it."""


class Message(Settings):
    ends_session: ClassVar[bool] = False

    age: Seconds = 0
    """How long the message waited in the page."""
    receipt: Annotated[str, Field(pattern=r"^[0-9a-z]{1,32}$")] | None = None
    """An id that the page made up for it."""
    _arrived: float = PrivateAttr(default_factory=monotonic)

    def present_age(self) -> float:
        return self.age + monotonic() - self._arrived

    def is_logged(self, view: Any) -> bool:
        return False

    def reply(self, view: Any) -> Any:
        """What the live agent gets. An `InputError` says why the message cannot be taken."""


class Answering(Message):
    number: Annotated[int, Field(ge=1)]
    """Of the question that the page showed."""
    said: Said
    certain: bool = False
    response_time: Seconds

    def is_logged(self, view: InterviewView) -> bool:
        """To the millisecond, the response time tells a repeat from another tab's answer."""
        return view.first_answers[self.number - 1 : self.number] == [self._answer(view)]

    def reply(self, view: InterviewView) -> Answer:
        if self.number <= len(view.answers):
            raise InputError("that question had been answered in another tab.")
        return self._answer(view)

    def _answer(self, view: InterviewView) -> Answer:
        feedback = view.feedback(self.number, self.said)
        return Answer(feedback, self.certain and feedback is not None, round(self.response_time, 3))


class Revising(Message):
    changes: Annotated[dict[Annotated[int, Field(strict=False)], Said], Field(min_length=1)]
    """By the question's number. The other answers stay, whatever another tab has made of them."""

    def is_logged(self, view: InterviewView) -> bool:
        return view.revision(self.changes) == view.revision({})

    def reply(self, view: InterviewView) -> Revision:
        return view.revision(self.changes)


class Stopping(Message):
    """The decision maker wants no more questions."""

    def is_logged(self, view: InterviewView) -> bool:
        return view.stopped or not view.question

    def reply(self, view: InterviewView) -> Stop:
        return Stop()


class Accepting(Message):
    """The decision maker has nothing more to revise."""

    ends_session = True

    def reply(self, view: InterviewView) -> None:
        if view.question:
            raise InputError(f"question {view.question['number']} is still open.")


class Tapping(Message):
    item: Text
    query: Text | None = None

    def is_logged(self, view: PhoneView) -> bool:
        return self.receipt in view.receipts

    def reply(self, view: PhoneView) -> QueuedTap:
        return QueuedTap(
            known_as(self.item, view.items), self.present_age(), self.receipt, self.query
        )


class Moving(Message):
    place: Text | None

    def is_logged(self, view: PhoneView) -> bool:
        return self.place == view.place

    def reply(self, view: PhoneView) -> Move:
        if self.place is not None and self.place not in view.places:
            raise InputError("this session has no such place.")
        return Move(self.place, self.present_age())


class Leaving(Message):
    ends_session = True


class Searching(Settings):
    """A question to the sorter, which leaves no trace in the log."""

    query: Text


MESSAGES: dict[str, dict[str, type[Message]]] = {
    DECISION_MAKER: {
        "answer": Answering,
        "revision": Revising,
        "stop": Stopping,
        "finish": Accepting,
    },
    MOBILE_USERS: {"tap": Tapping, "move": Moving, "finish": Leaving},
}
