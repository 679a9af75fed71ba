"""A real person as the mobile user."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from time import monotonic
from typing import NamedTuple

from simdm.agents.mobile.protocol import Leave, Look, Step, Tap
from simdm.agents.mobile.recorded import RecordedUser, recorded_users
from simdm.log import Event
from simdm.simulation.clock import TICKS_PER_SECOND

USER = "u1"
"""What the log calls a live mobile user."""


class QueuedTap(NamedTuple):
    """A tap that may have waited on its way here."""

    item: str
    age: float = 0
    """The seconds since it was made."""
    receipt: str | None = None
    """An id for the log, by which a tap that is sent twice can be known."""


class LiveUser:
    """Repeats what an interrupted log holds, and then goes live.

    `ask` blocks until the person opens an item, and gives it; or leaves, and gives None.
    """

    def __init__(self, events: Iterable[Event], ask: Callable[[], str | QueuedTap | None]) -> None:
        recorded = recorded_users(events).get(USER)
        self._recorded = recorded if isinstance(recorded, RecordedUser) else RecordedUser()
        self._recalling = True
        steps = list(self._recorded.steps)
        self._left = Leave() in steps
        self._ask = ask
        self._latest = max(
            (s.time for s in steps if not isinstance(s, Leave)), default=wall_clock()
        )
        """The time of the last tap, at which the next screen is sorted."""
        self._monotonic_at_latest = monotonic()

    def next_step(self) -> Step:
        if step := self._recorded.next_step():
            return step
        self._recalling = False
        return Leave() if self._left else Look(self._latest)

    def choose(self, screen: Sequence[str]) -> Tap | None:
        if self._recalling and (recalled := self._recorded.choose(screen)):
            return recalled
        if self._left or (said := self._ask()) is None:
            self._left = True
            return None
        tap = QueuedTap(said) if isinstance(said, str) else said
        hidden = {"receipt": tap.receipt} if tap.receipt else None
        return Tap(self._advance(tap.age), tap.item, hidden=hidden)

    def _advance(self, age: float) -> float:
        """The time of a new tap. While the wall clock is set back, elapsed time stands in."""
        now, steady = wall_clock(), monotonic()
        if now < self._latest:
            now = self._latest + steady - self._monotonic_at_latest
        self._latest = max(now - age, self._latest + 1 / TICKS_PER_SECOND)
        self._monotonic_at_latest = steady - (now - self._latest)
        return self._latest


def wall_clock() -> float:
    """Unix seconds as the clock on the wall reads them, since sorters learn the hour of the day."""
    return datetime.now().replace(tzinfo=UTC).timestamp()
