"""What the clock asks of a mobile user, whether artificial, recorded or live."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from simdm.suggestions import Tap

__all__ = ["SOURCE", "Change", "Leave", "Look", "MobileUser", "Step", "Tap"]

SOURCE = "mobile_user"
"""The `source` of the events that tell what a user did or became."""


@dataclass(slots=True)
class Look:
    """The user looks at the screen at this time, in Unix seconds. It is drawn for the rest."""

    time: float
    context: Mapping[str, str] | None = None
    query: str | None = None
    candidates: Sequence[str] | None = None


@dataclass(slots=True)
class Change:
    """The user's habits change. The new state goes to the log, and never to a sorter."""

    time: float
    state: Mapping[str, Any]


@dataclass(slots=True)
class Leave:
    """The user has finished. A record that was cut short ends without this step."""


Step = Look | Change | Leave


class MobileUser(Protocol):
    """One person with a screen of suggestions. Either call may block until a live person acts."""

    def next_step(self) -> Step | None:
        """What the user does next, or None if nothing more is known. Times never go back."""

    def choose(self, screen: Sequence[str]) -> Tap | None:
        """Answer a `Look` with a tap at that time or later, or with None to go on without."""
