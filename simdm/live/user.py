"""A real person as the mobile user."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from time import monotonic
from typing import NamedTuple, cast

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
    query: str | None = None
    """What the person had typed."""


class Move(NamedTuple):
    """The person is now in this place, or in none that has a name."""

    place: str | None
    age: float = 0


class LiveUser:
    """Repeats what an interrupted log holds, and then goes live.

    `ask` blocks until the person opens an item, and gives it; moves; or leaves, and gives None.
    """

    def __init__(
        self, events: Iterable[Event], ask: Callable[[], str | QueuedTap | Move | None]
    ) -> None:
        recorded = recorded_users(events).get(USER)
        steps = list(recorded.steps) if isinstance(recorded, RecordedUser) else []
        self._recorded = deque(steps)
        self._left = Leave() in steps
        self._ask = ask
        acts = [step for step in steps if isinstance(step, Look | Tap)] or [Look(wall_clock())]
        self._context, self._latest = acts[-1].context, acts[-1].time
        """The time of the last tap or move, at which the next screen is sorted."""
        self._monotonic_at_latest = monotonic()

    def next_step(self) -> Step:
        if self._recorded:
            return cast(Step, self._recorded.popleft())  # `choose` has taken any tap.
        return Leave() if self._left else Look(self._latest, self._context)

    def choose(self, screen: Sequence[str]) -> Tap | None:
        if self._recorded:
            tapped = isinstance(self._recorded[0], Tap)  # Or else they moved or left.
            return cast(Tap, self._recorded.popleft()) if tapped else None
        if self._left or (said := self._ask()) is None:
            self._left = True
            return None
        if isinstance(said, Move):
            self._context = {"place": said.place} if said.place else None
            self._advance(said.age)
            return None
        tap = QueuedTap(said) if isinstance(said, str) else said
        hidden = {"receipt": tap.receipt} if tap.receipt else None
        return Tap(self._advance(tap.age), tap.item, self._context, tap.query, hidden=hidden)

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
