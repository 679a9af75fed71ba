"""The ways in which a mobile user's habits change. Days count from 0, at the start of the run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Annotated, Protocol

import numpy as np
from pydantic import Field

from simdm.agents.mobile.habits import Habits
from simdm.configuration.parts import Family
from simdm.configuration.settings import SettingError, Share

Changes = Iterator[tuple[float, Habits]]
Day = Annotated[float, Field(ge=0, le=1e6)]
Days = Annotated[float, Field(ge=0.04, le=1e6)]


class HabitDrift(Protocol):
    """A story of changing habits. Each user gets their own copy."""

    def changes(self, habits: Habits, days: float, rng: np.random.Generator) -> Changes:
        """The day of each change, in order, with the habits from then on.

        `habits` are those of day 0, and the run lasts `days`. The changes may go on for ever.
        """


@dataclass(frozen=True)
class Steady:
    """Habits never change."""

    def changes(self, habits: Habits, days: float, rng: np.random.Generator) -> Changes:
        return iter(())


@dataclass(frozen=True)
class Abrupt:
    """On one day, items trade places in the user's habits, as with a new job."""

    day: Day | None = None
    """The day of the change. Midway through the run, if left out."""
    share: Share = 1.0
    """The share of the items that trade places."""

    def changes(self, habits: Habits, days: float, rng: np.random.Generator) -> Changes:
        yield days / 2 if self.day is None else self.day, habits.shuffled(self.share, rng)


@dataclass(frozen=True)
class Gradual:
    """New habits take over from the old ones in equal steps, one a day and at least ten."""

    day: Day | None = None
    """The day on which the change begins. A quarter through the run, if left out."""
    length: Days | None = None
    """The days that it takes. Half of the run, if left out."""
    share: Share = 1.0
    """The share of the items that trade places."""

    def changes(self, habits: Habits, days: float, rng: np.random.Generator) -> Changes:
        start = days / 4 if self.day is None else self.day
        length = self.length or days / 2
        steps = max(10, math.ceil(length))
        new = habits.shuffled(self.share, rng)
        for step in range(1, steps + 1):
            yield start + length * step / steps, habits.blended(new, step / steps)


@dataclass(frozen=True)
class Recurring:
    """Other habits come back again and again. The defaults make a weekend of every week."""

    day: Day = 2.0
    """The day on which they first begin. Day 0 is a Thursday, as in Unix time."""
    length: Days = 2.0
    """The days that they last each time."""
    period: Days = 7.0
    """The days from one beginning to the next."""
    share: Share = 0.5
    """The share of the items that trade places."""

    def __post_init__(self) -> None:
        if self.length >= self.period:
            raise SettingError.at("length", f"must be less than the period, {self.period:g}.")

    def changes(self, habits: Habits, days: float, rng: np.random.Generator) -> Changes:
        other = habits.shuffled(self.share, rng)
        for start in count(self.day, self.period):
            yield start, other
            yield start + self.length, habits


@dataclass(frozen=True)
class Turnover:
    """At random times the user abandons an item, and a new one takes its place."""

    every: Days = 3.0
    """The mean number of days between two replacements."""

    def changes(self, habits: Habits, days: float, rng: np.random.Generator) -> Changes:
        day = 0.0
        for name in (f"new{number}" for number in count(1)):
            if name not in habits.popularity:
                day += rng.exponential(self.every)
                items = list(habits.popularity)
                habits = habits.renamed({items[rng.integers(len(items))]: name})
                yield day, habits


@dataclass(frozen=True)
class Holiday:
    """The user goes away once, with other habits or no taps at all, and comes back as before."""

    day: Day | None = None
    """The day of leaving. Midway through the run, if left out."""
    length: Days = 7.0
    """The days away."""
    activity: Annotated[float, Field(ge=0, le=2)] = 0.5
    """The sessions while away, as a multiple of the usual number. With 0 there are none."""
    share: Share = 1.0
    """The share of the items that trade places while away."""

    def changes(self, habits: Habits, days: float, rng: np.random.Generator) -> Changes:
        start = days / 2 if self.day is None else self.day
        yield start, habits.shuffled(self.share, rng).paced(self.activity)
        yield start + self.length, habits


HABIT_DRIFTS: Family[HabitDrift] = Family(
    noun="drift of habits",
    members={
        drift.__name__.lower(): f"{__name__}:{drift.__name__}"
        for drift in (Steady, Abrupt, Gradual, Recurring, Turnover, Holiday)
    },
    default="steady",
    methods=("changes",),
)
