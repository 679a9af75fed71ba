"""What the built-in learners share: they check what they are given, and keep the answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple

import numpy as np

from simdm.arrays import Indices, Matrix, Vector
from simdm.errors import InputError
from simdm.preferences.feedback import COMPARISONS, Aspiration, Feedback, Kind, checked, order_of
from simdm.preferences.learner import LEARNERS
from simdm.problems.scale import Scale

MOST_OPTIONS = 100


class Observation(NamedTuple):
    """An answer, and the objectives that it is about in their own units."""

    options: Matrix
    feedback: Feedback
    gap: int
    """The occasions since the answer before, on each of which the person may have changed."""


@dataclass
class BaseLearner(ABC):
    """A subclass adds how it learns, and the rest of `Learner`."""

    objectives: int
    rng: np.random.Generator = field(default_factory=np.random.default_rng)

    def __post_init__(self) -> None:
        LEARNERS.check(self)
        self.scale = Scale.unit(self.objectives)
        self.history: list[Observation] = []
        self._waited = 0

    @property
    def takes(self) -> tuple[Kind, ...]:
        return COMPARISONS

    @abstractmethod
    def _question(self, offer: Matrix, count: int) -> Indices | list[int]:
        """The rows to show."""

    def _learn(self, told: Observation) -> None:  # noqa: B027
        """Take in the answer that was just added to the history."""

    def _relearn(self) -> None:  # noqa: B027
        """Start afresh from the history."""

    def rescale(self, scale: Scale) -> None:
        if scale != self.scale:
            old, self.scale = self.scale, scale
            self._rescaled(old)

    def _rescaled(self, old: Scale) -> None:
        self._relearn()

    def ask(self, offer: Matrix, count: int = 2) -> list[int]:
        if not 2 <= count <= min(len(offer), MOST_OPTIONS):
            raise InputError(f"cannot show {count} options from an offer of {len(offer)}.")
        # People favour a position on the screen, so none may stand for anything.
        return self.rng.permutation(self._question(offer, count)).tolist()

    def tell(self, options: Matrix, choice: Feedback) -> None:
        options = self._checked(options, least=2 if isinstance(choice, Integral) else 1)
        feedback = checked(choice, options, self.takes)
        self.history.append(Observation(options.copy(), feedback, self._waited + 1))
        self._waited = 0
        self._learn(self.history[-1])

    def wait(self) -> None:
        """An occasion passed without a question, so a change may have happened."""
        self._waited += 1

    def revise(self, choices: Sequence[Feedback]) -> None:
        if len(choices) != (count := len(self.history)):
            raise InputError(f"expected {count} revised answers, but found {len(choices)}.")
        revised = []
        for (options, old, _), new in zip(self.history, choices, strict=True):
            # A withdrawn aspiration does not say that all the solutions known are close.
            shown = options[:1] if new is None and isinstance(old, Aspiration) else options
            # All count as given now, so no occasion passes between them.
            revised.append(Observation(shown, checked(new, options, self.takes), 0))
        self.history = revised
        self._waited = 0
        self._relearn()

    def reference_point(self) -> Vector | None:
        """The latest answer as a point in the problem's units; for a choice, what was chosen."""
        for options, feedback, _ in reversed(self.history):
            if isinstance(feedback, Aspiration):
                return feedback.point(options, self.scale)
            if order := order_of(feedback):
                return np.array(options[order[0]])
        return None

    def _checked(self, rows: Matrix, least: int = 1) -> Matrix:
        rows = np.asarray(rows, dtype=float, order="C")
        if rows.shape[1:] != (self.objectives,) or len(rows) < least:
            wanted = f"{least} or more rows of {self.objectives} objectives"
            raise InputError(f"expected {wanted}, but found the shape {rows.shape}.")
        if not np.isfinite(rows).all():
            raise InputError("objectives must be finite, but found NaN or infinity.")
        return rows

    def _require_objectives(self, least: int, most: int = 60) -> None:
        if not least <= self.objectives <= most:
            limits = f"{least} to {most} objectives"
            raise InputError(f"this learner takes {limits}, but found {self.objectives}.")


def scale_move(old: Scale, new: Scale) -> float:
    """The most that an ideal or a nadir has moved, in old spans."""
    return float(np.abs(old(np.array([new.ideal, new.ideal + new.span])) - [[0], [1]]).max())
