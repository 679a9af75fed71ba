"""Mobile users, artificial and recorded, behind the one protocol that live users share."""

from simdm.agents.mobile.drift import HABIT_DRIFTS, HabitDrift
from simdm.agents.mobile.habits import Habits
from simdm.agents.mobile.population import artificial_users
from simdm.agents.mobile.protocol import Change, Leave, Look, MobileUser, Step, Tap
from simdm.agents.mobile.recorded import RecordedUser, recorded_users

__all__ = [
    "HABIT_DRIFTS",
    "Change",
    "HabitDrift",
    "Habits",
    "Leave",
    "Look",
    "MobileUser",
    "RecordedUser",
    "Step",
    "Tap",
    "artificial_users",
    "recorded_users",
]
