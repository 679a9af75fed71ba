"""What the tracker needs of a model of the decision maker."""

from typing import Any, NamedTuple, Protocol

from simdm.arrays import Matrix, Vector
from simdm.preferences.feedback import Feedback
from simdm.preferences.tracker.panel import Panel

# A slip in the last answer or two looks just like a change, so the verdict asks for a lot.
_CONVINCED = 0.9


class Change(NamedTuple):
    chance: float
    """That the weights have changed since the first answer."""
    at: int | None
    """The number, from 1, of the first answer after the likeliest latest change."""

    @property
    def happened(self) -> bool:
        return self.chance >= _CONVINCED


class Sample(NamedTuple):
    """Equally likely decision makers, one to a row."""

    weights: Matrix
    norms: Vector
    noises: Matrix
    """Sharpness and slip rate, and then whatever else the model knows."""


class Model(Protocol):
    """Takes scaled objectives. A `gap` counts the occasions since the last answer."""

    memory: int
    """How many of the latest answers can be learned again."""

    def learn(self, options: Matrix, feedback: Feedback, gap: int) -> object:
        """Take in an answer."""

    def rewind(self) -> None:
        """Go back to just before the answers in memory."""

    def predict(self, options: Matrix, gap: int) -> Vector:
        """The chance that each option is chosen."""

    def sample(self, gap: int, count: int) -> Sample:
        """Decision makers spread evenly over the belief."""

    def panel(self, offer: Matrix, gap: int) -> Panel:
        """What such decision makers think of an offer."""

    def change(self) -> Change:
        """Whether and when the weights changed."""

    def belief(self) -> dict[str, Any]:
        """The weights with their interval, the norm and the noise."""
