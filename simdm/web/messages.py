"""What a page may say. Each message names its turn, so that a repeat of it counts for nothing."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from simdm.agents.protocol import Answer, Revision
from simdm.configuration.settings import Settings
from simdm.errors import InputError
from simdm.live import DECISION_MAKER, MOBILE_USERS
from simdm.suggestions.arguments import MAX_ITEM_LENGTH

Content = Mapping[str, Any]


class Message(Settings):
    turn: Annotated[int, Field(ge=0)]

    def reply(self, content: Content) -> Any:
        """What the live agent gets, once it is checked against what the page was shown."""
        raise NotImplementedError


class Answering(Message):
    choice: int | None
    certain: bool = False
    response_time: Annotated[float, Field(ge=0, le=1e9)]

    def reply(self, content: Content) -> Answer:
        _check_choice(self.choice, content["question"])
        certain = self.certain and self.choice is not None
        return Answer(self.choice, certain, round(self.response_time, 3))


class Revising(Message):
    choices: list[int | None]

    def reply(self, content: Content) -> Revision:
        answers = content["answers"]
        if len(self.choices) != len(answers):
            raise InputError(f"choices: expected {len(answers)}, but found {len(self.choices)}.")
        if self.choices == [answer["choice"] for answer in answers]:
            raise InputError("choices: no answer differs from before.")
        for choice, answer in zip(self.choices, answers, strict=True):
            _check_choice(choice, answer)
        return Revision(self.choices)


class Tapping(Message):
    item: Annotated[str, Field(min_length=1, max_length=MAX_ITEM_LENGTH)]

    def reply(self, content: Content) -> str:
        return self.item


class Leaving(Message):
    def reply(self, content: Content) -> None:
        return None


MESSAGES: dict[str, dict[str, type[Message]]] = {
    DECISION_MAKER: {"answer": Answering, "revision": Revising},
    MOBILE_USERS: {"tap": Tapping, "leave": Leaving},
}


def _check_choice(choice: int | None, question: Content) -> None:
    if choice is not None and not 0 <= choice < len(question["options"]):
        raise InputError(f"choice: question {question['number']} has no option {choice}.")
