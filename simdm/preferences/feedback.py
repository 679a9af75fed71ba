"""What a decision maker says. Only learners and pages look inside; the rest pass it on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from typing import Annotated, Any, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field, TypeAdapter

from simdm.arrays import Matrix, Vector
from simdm.configuration.settings import explained, plain
from simdm.errors import InputError
from simdm.problems.scale import Scale

Kind = Literal["choice", "ranking", "reference_point", "ranges", "classification"]
KINDS: tuple[Kind, ...] = get_args(Kind)
COMPARISONS: tuple[Kind, ...] = ("choice", "ranking")
"""The kinds that put options in order. The others state an aspiration."""

Level = Annotated[float, Field(gt=-1e150, lt=1e150, allow_inf_nan=False)]
_adapter = cache(TypeAdapter)


@dataclass(frozen=True)
class Statement(ABC):
    """Any feedback but a choice."""

    values: list[Any]
    kind: ClassVar[Kind]
    entry: ClassVar[Any]
    """The type of each of the values."""

    def __post_init__(self) -> None:
        with explained(self.kind):
            values = _adapter(list[self.entry]).validate_python(plain(self.values), strict=True)  # type: ignore[name-defined]
        object.__setattr__(self, "values", values)

    @abstractmethod
    def fault(self, options: Matrix) -> str | None:
        """Why it cannot be about these options, if so."""


class Ranking(Statement):
    """Rows of the options, the best first. Those left out come after, in no order."""

    kind, entry = "ranking", int

    def fault(self, options: Matrix) -> str | None:
        if self.values and len(set(self.values) & set(range(len(options)))) == len(self.values):
            return None
        return f"expected different rows from 0 to {len(options) - 1}, but found {self.values}."


class Aspiration(Statement):
    """Something about each objective, in the problem's own units."""

    def fault(self, options: Matrix) -> str | None:
        if len(self.values) == options.shape[1]:
            return None
        return f"found {len(self.values)} entries, but there are {options.shape[1]} objectives."

    @abstractmethod
    def point(self, options: Matrix, scale: Scale) -> Vector:
        """The nearest thing to it as a reference point."""


class ReferencePoint(Aspiration):
    """The level that they would like each objective to reach (Wierzbicki, 1980)."""

    kind, entry = "reference_point", Level

    def point(self, options: Matrix, scale: Scale) -> Vector:
        return np.array(self.values)


class Ranges(Aspiration):
    """For each objective, [low, high] of the values that they would like."""

    kind, entry = "ranges", Annotated[list[Level], Field(min_length=2, max_length=2)]

    def fault(self, options: Matrix) -> str | None:
        turned = [ends for ends in self.values if ends[0] > ends[1]]
        return f"expected [low, high], but found {turned[0]}." if turned else super().fault(options)

    def point(self, options: Matrix, scale: Scale) -> Vector:
        return np.array(self.values).sum(axis=1) / 2


class Classification(Aspiration):
    """Whether each objective of the first option should "improve", "keep" or may "worsen"."""

    CLASSES: ClassVar = ("improve", "keep", "worsen")
    TOLERANCE: ClassVar = 0.05
    """An objective is kept if the level wanted is within this share of its span."""
    kind, entry = "classification", Literal["improve", "keep", "worsen"]

    @classmethod
    def of(cls, moves: Vector) -> "Classification":
        """From how far each scaled objective should move."""
        places = 1 + np.sign(moves) * (np.abs(moves) > cls.TOLERANCE)
        return cls([cls.CLASSES[int(place)] for place in places])

    def signs(self) -> Vector:
        """The way in which each scaled objective should move: -1, 0 or 1."""
        return np.array([self.CLASSES.index(value) for value in self.values]) - 1.0

    def point(self, options: Matrix, scale: Scale) -> Vector:
        return np.add(options[0], 2 * self.TOLERANCE * self.signs() * scale.span)


Feedback = int | None | Statement
"""A choice is the number of a row, and None is "cannot tell", whatever was asked for."""

_STATEMENTS: dict[Kind, Callable[[Any], Statement]] = {
    made.kind: made for made in (Ranking, ReferencePoint, Ranges, Classification)
}


def kind_of(feedback: Feedback) -> Kind:
    return feedback.kind if isinstance(feedback, Statement) else "choice"


def spell(feedback: Feedback) -> dict[str, Any]:
    """As the log has it, such as {"choice": 1} or {"ranking": [2, 0, 1]}."""
    return {kind_of(feedback): feedback.values if isinstance(feedback, Statement) else feedback}


def read_feedback(spelled: Any) -> Feedback:
    """The reverse of `spell`. Other keys are ignored, and a choice may stand bare."""
    if not isinstance(spelled, Mapping):
        return spelled
    if len(kinds := [kind for kind in KINDS if kind in spelled]) != 1:
        raise InputError(f"an answer holds exactly one of: {', '.join(KINDS)}.")
    values = spelled[kinds[0]]
    return values if kinds == ["choice"] or values is None else _STATEMENTS[kinds[0]](values)


def checked(feedback: Feedback, options: Matrix, kinds: Collection[str] = KINDS) -> Feedback:
    """The feedback, if it is of one of these kinds and fits the options."""
    if feedback is None:
        return None
    if (kind := kind_of(feedback)) not in kinds:
        raise InputError(f"expected {' or '.join(kinds)}, but found {kind}.")
    if isinstance(feedback, Statement):
        if fault := feedback.fault(np.asarray(options)):
            raise InputError(f"{kind}: {fault}")
        return feedback
    whole = isinstance(feedback, Integral) and not isinstance(feedback, bool)
    if not whole or not 0 <= feedback < len(options):
        cause = f"a choice is a row from 0 to {len(options) - 1} or None, not {feedback!r}."
        raise InputError(
            cause + (" For an order, give a Ranking." if np.iterable(feedback) else "")
        )
    return int(feedback)


def effort(kind: Kind, options: int, objectives: int) -> int:
    """How many judgements an answer takes, by convention."""
    pairs = options * (options - 1) // 2
    return {"choice": options - 1, "ranking": pairs, "ranges": 2 * objectives}.get(kind, objectives)


def order_of(feedback: Feedback) -> list[int]:
    """The rows that were preferred, each to all but those before it."""
    if isinstance(feedback, Ranking):
        return feedback.values
    return [feedback] if isinstance(feedback, int) else []


def choices_in(options: Matrix, feedback: Feedback) -> Iterator[tuple[Matrix, int]]:
    """A ranking as one choice after another: the options that are left, and the row chosen."""
    left = list(range(len(options)))
    for row in order_of(feedback)[: len(options) - 1]:
        yield options[left], left.index(row)
        left.remove(row)


def comparisons(options: Matrix, feedback: Feedback) -> tuple[Matrix, Matrix]:
    """The winners and the losers of all the pairs that an answer implies."""
    order, rows = order_of(feedback), range(len(options))
    pairs = [
        (won, lost) for i, won in enumerate(order) for lost in rows if lost not in order[: i + 1]
    ]
    winners, losers = np.array(pairs, np.intp).reshape(-1, 2).T
    return options[winners], options[losers]
