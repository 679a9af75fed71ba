"""What artificial, recorded and live decision makers have in common."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from simdm.arrays import Matrix
from simdm.preferences.feedback import Feedback, Kind
from simdm.search.solutions import Solutions

SOURCE = "decision_maker"


class Question(NamedTuple):
    """What does the decision maker make of these solutions?"""

    interaction: int
    """The occasion on which it is asked, from 1."""
    options: Matrix
    """A row of objectives per solution, in the problem's own units and signs."""
    variables: Matrix
    feedback: Kind = "choice"
    """The kind of answer wanted. Where that is an aspiration, the recommendation comes first."""


class Answer(NamedTuple):
    feedback: Feedback
    certain: bool = False
    response_time: float | None = None
    """Seconds that a real person took."""


class Revision(NamedTuple):
    """All the answers so far, as the decision maker would give them now."""

    feedback: Sequence[Feedback]


@dataclass(frozen=True)
class Stop:
    """In place of an answer: ask nothing more."""


class Drifted(NamedTuple):
    """A new hidden state. It goes to the log, and never to an algorithm."""

    state: Mapping[str, Any]


class DecisionMaker(Protocol):
    """A live one blocks in `respond` and `review`, and has nothing to say to the other calls."""

    def profile(self) -> Mapping[str, Any] | None:
        """The hidden state at the start, for the log."""

    def reflect(self, interaction: int) -> Iterable[Drifted | Revision]:
        """What has changed, just before an interaction."""

    def respond(self, question: Question) -> Answer | Revision | Stop:
        """Answer, or first go back over earlier answers; the question is then put again."""

    def review(self) -> Revision | None:
        """After the last recommendation: a last revision, if any."""

    def assess(
        self, recommended: Solutions, primary: Solutions, supportive: Solutions
    ) -> Mapping[str, Any] | None:
        """How good the search's state truly is, for the log."""

    def hold_out(self, count: int) -> Mapping[str, Any] | None:
        """`options`, pairs from the front, and their true `choices`, to score a learner on."""


class RecordEnds(Exception):
    """A replay has used up what was recorded."""
