"""Mobile users on the clock: each looks at a screen, taps, and so teaches a sorter."""

import sys
from collections.abc import Mapping
from typing import Any

from simpy.events import ProcessGenerator, Timeout

from simdm.agents.mobile.protocol import SOURCE, Change, Leave, Look, MobileUser, Tap
from simdm.configuration.imports import describe_failure
from simdm.configuration.parts import Choice
from simdm.errors import SimdmError
from simdm.scenarios.usage import MobileUsers
from simdm.simulation.clock import TICKS_PER_SECOND, Clock
from simdm.streams import stream
from simdm.suggestions import Prior, Sorter, chance_of_screen, strongest_edges, suggest_next

GRAPHS_LOGGED = 3
EDGES_LOGGED = 60
WHOLE_LIST = 1_000_000


def start_taps(
    clock: Clock,
    users: Mapping[str, MobileUser],
    settings: MobileUsers,
    sorter: Choice[Sorter],
    seed: int,
) -> None:
    """Give each user a new sorter and a process."""
    prior = _shared_prior(settings)
    # In order of name, as a log cannot tell in what order its users were first given.
    for number, name in enumerate(sorted(users)):
        rng = stream(seed, f"sorter/{name}") if "rng" in sorter.needs else None
        phone = Phone(clock, name, sorter.build(rng=rng, prior=prior), settings.screen)
        clock.process(use(clock, users[name], phone, show_graph=number < GRAPHS_LOGGED))


def _shared_prior(settings: MobileUsers) -> Prior | None:
    if not settings.prior:
        return None
    return Prior() if settings.offer_new else Prior(min_users=sys.maxsize)


def use(clock: Clock, user: MobileUser, phone: "Phone", show_graph: bool) -> ProcessGenerator:
    """Follow one user. Every wait ends in an event, so a replay breaks ties in time alike."""
    while step := user.next_step():
        match step:
            case Look():
                yield _until(clock, step.time)
                if not (tap := user.choose(phone.show())):
                    continue
                if round(tap.time * TICKS_PER_SECOND) > clock.now:
                    yield _until(clock, tap.time)
                phone.open(tap)
            case Change():
                yield _until(clock, step.time)
                phone.note(step)
            case Leave():
                if show_graph:
                    phone.show_graph()
                return


def _until(clock: Clock, time: float) -> Timeout:
    """A time that has passed, from a live user or an altered log, counts as now."""
    return clock.at(max(time, clock.seconds()))


class Phone:
    """One user's sorter and screen, and the events that they leave in the log."""

    def __init__(self, clock: Clock, user: str, sorter: Sorter, places: int) -> None:
        self._clock = clock
        self._user = user
        self._sorter = sorter
        self._places = places
        self._sorter_log = clock.log.source("sorter")
        self._user_log = clock.log.source(SOURCE)
        self._current: str | None = None
        self._ranking: list[str] = []
        self._shown = 0.0

    def show(self) -> list[str]:
        """The screen: the head of the whole ranking, which gives the rank of a miss too."""
        self._shown = self._clock.seconds()
        try:
            self._ranking = suggest_next(self._sorter, WHOLE_LIST, self._shown, self._current)
        except Exception as error:
            raise self._failure("suggest", error) from error
        screen = self._ranking[: self._places]
        if (chance := chance_of_screen(self._sorter)) is None:
            self._sorter_log.emit("suggestion", user=self._user, items=screen)
        else:
            self._sorter_log.emit("suggestion", user=self._user, items=screen, chance=chance)
        return screen

    def open(self, tap: Tap) -> None:
        """Log a tap, and only then let the sorter learn from it."""
        now, item = self._clock.seconds(), tap.item
        rank = self._ranking.index(item) + 1 if item in self._ranking else None
        position = rank - 1 if rank and rank <= self._places else None
        fields: dict[str, Any] = {"item": item, "position": position, "rank": rank}
        if now > self._shown:
            fields["response_time"] = round(now - self._shown, 3)
        self._log_user("selection", fields | dict(tap.hidden) if tap.hidden else fields)
        try:
            self._sorter.observe(item, now)
        except Exception as error:
            raise self._failure("observe", error) from error
        self._current, self._ranking = item, []

    def note(self, change: Change) -> None:
        self._log_user("drift", change.state)

    def show_graph(self) -> None:
        if edges := strongest_edges(self._sorter, EDGES_LOGGED):
            self._sorter_log.emit("pheromone", user=self._user, edges=edges)

    def _log_user(self, event: str, fields: Mapping[str, Any]) -> None:
        # The checksum keeps six digits of a fraction, so the time goes in as whole ticks.
        self._user_log.emit_checksummed(event, user=self._user, **fields, tick=self._clock.now)

    def _failure(self, method: str, error: Exception) -> SimdmError:
        place = f"{type(self._sorter).__name__}.{method} failed for user {self._user!r}"
        return SimdmError(f"{place}: {describe_failure(error)}")
