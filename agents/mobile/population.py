"""The settings of a crowd of artificial users, and the crowd itself."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from simdm.agents.mobile.artificial import ArtificialUser, ReactingUser
from simdm.agents.mobile.drift import HABIT_DRIFTS, Changes, HabitDrift
from simdm.agents.mobile.habits import Habits, RandomHabits
from simdm.agents.mobile.protocol import MobileUser
from simdm.agents.mobile.reaction import Reaction
from simdm.configuration.imports import blamed
from simdm.configuration.parts import Choice
from simdm.configuration.settings import Settings
from simdm.errors import InputError
from simdm.streams import stream


class Population(Settings):
    """Artificial users, each with habits and a sorter of their own."""

    count: Annotated[int, Field(ge=1, le=100_000)] = 1
    """How many users there are."""
    days: Annotated[float, Field(gt=0, le=100_000)] = 28.0
    """How many days they are followed."""
    screen: Annotated[int, Field(ge=1, le=100)] = 4
    """How many suggestions fit on the screen."""
    habits: RandomHabits | Habits = Field(default_factory=RandomHabits)
    """What they open, and when: drawn at random, given in full, or fitted to a real log."""
    reaction: Reaction = Field(default_factory=Reaction)
    """How the screen sways them."""
    drift: Annotated[Choice[HabitDrift], HABIT_DRIFTS] = Field(default={}, validate_default=True)
    """How their habits change."""
    recorded: bool = False
    """Marks the run of a real log, as `simdm evaluate` writes it. It can only be replayed."""


def artificial_users(settings: Population, seed: int) -> Mapping[str, MobileUser]:
    """Users "u1", "u2"..., each drawing from streams of their own."""
    if settings.recorded:
        raise InputError(
            "mobile_users.recorded: these taps came from a real log, and cannot be simulated. "
            "Replay the run, or fit users to the log with mobile_users.habits.log."
        )
    names = (f"u{number}" for number in range(1, settings.count + 1))
    return {name: _user(settings, seed, f"mobile_user/{name}") for name in names}


def _user(settings: Population, seed: int, name: str) -> MobileUser:
    habits = settings.habits.draw(stream(seed, f"{name}/habits"))
    changes = _checked_changes(settings, habits, seed, name)
    user = ArtificialUser(habits, changes, settings.days, stream(seed, f"{name}/taps"))
    if not settings.reaction.matters:
        return user
    return ReactingUser(user, settings.reaction, settings.screen, stream(seed, f"{name}/reaction"))


def _checked_changes(settings: Population, habits: Habits, seed: int, name: str) -> Changes:
    """The drift's changes. It may be a user's own class, so it is held to its contract."""
    drift, latest = settings.drift, 0.0
    with blamed(f"mobile_users.drift: {drift.kind}"):
        for day, changed in drift.build().changes(
            habits, settings.days, stream(seed, f"{name}/drift")
        ):
            if not isinstance(changed, Habits) or not day >= latest:
                raise InputError(
                    f"mobile_users.drift: {drift.kind} must yield (day, Habits) in order of day, "
                    f"but gave ({day}, {type(changed).__name__}) after day {latest:g}."
                )
            latest = day
            yield float(day), changed
