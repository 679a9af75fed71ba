"""Ways in which an artificial decision maker answers."""

from dataclasses import dataclass
from typing import Protocol

from simdm.agents.mind import Mind
from simdm.agents.protocol import Question
from simdm.configuration.parts import Family
from simdm.preferences.feedback import Feedback


class Respondent(Protocol):
    """Built with `objectives` and `interactions`, their numbers, and with `rng`.

    It only answers. The weights, their drift, revisions and regret are looked after.
    """

    def answer(self, question: Question, mind: Mind) -> Feedback:
        """Feedback of the kind that the question asks for, or None for "cannot tell"."""


RESPONDENTS: Family[Respondent] = Family(
    "decision maker",
    {
        "usual": "simdm.agents.respondents:UsualRespondent",
        "explorer": "simdm.agents.explorer:Explorer",
    },
    default="usual",
    methods=("answer",),
    supplies=("objectives", "interactions", "rng"),
)


@dataclass
class UsualRespondent:
    """Says what they want, with the noise, slips and fatigue of their traits."""

    def answer(self, question: Question, mind: Mind) -> Feedback:
        return mind.usual(question)
