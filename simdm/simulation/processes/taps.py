"""Mobile users on the clock: each looks at a screen, taps, and so teaches a sorter."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simpy.events import ProcessGenerator, Timeout

from simdm.agents.mobile.protocol import SOURCE, Change, Leave, Look, MobileUser, Tap
from simdm.configuration.imports import describe_failure
from simdm.configuration.parts import Choice
from simdm.errors import SimdmError
from simdm.scenarios.usage import MobileUsers
from simdm.simulation.clock import TICKS_PER_SECOND, Clock
from simdm.streams import stream
from simdm.suggestions import Prior, Sorter, chance_of_screen, strongest_edges, teach
from simdm.suggestions.ranking import Ranking
from simdm.suggestions.screens import WHOLE_LIST, is_blank, ranking_of

GRAPHS_LOGGED = 3
EDGES_LOGGED = 60
_NOTHING = Ranking.of(())


def start_taps(
    clock: Clock,
    users: Mapping[str, MobileUser],
    settings: MobileUsers,
    sorter: Choice[Sorter],
    seed: int,
) -> None:
    """Give each user a new sorter and a process."""
    prior = Prior(offer_new=settings.offer_new) if settings.prior else None
    # In order of name, as a log cannot tell in what order its users were first given.
    for number, name in enumerate(sorted(users)):
        rng = stream(seed, f"sorter/{name}") if "rng" in sorter.needs else None
        phone = Phone(clock, name, sorter.build(rng=rng, prior=prior), settings)
        clock.process(use(clock, users[name], phone, show_graph=number < GRAPHS_LOGGED))


def use(clock: Clock, user: MobileUser, phone: "Phone", show_graph: bool) -> ProcessGenerator:
    """Follow one user. Every wait ends in an event, so a replay breaks ties in time alike."""
    while step := user.next_step():
        match step:
            case Look():
                yield _until(clock, step.time)
                if not (tap := user.choose(phone.show(step))):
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

    def __init__(self, clock: Clock, user: str, sorter: Sorter, settings: MobileUsers) -> None:
        self._clock = clock
        self._user = user
        self._sorter = sorter
        self._places, self._repeats, self._typing = (
            settings.screen,
            settings.repeats,
            settings.typing,
        )
        self._sorter_log = clock.log.source("sorter")
        self._user_log = clock.log.source(SOURCE)
        self._current: str | None = None
        self._ranking, self._screen, self._shown = _NOTHING, list[str](), 0.0
        strict = settings.recorded and not settings.offer_new and not is_blank(sorter)
        self._allowed: set[str] | None = set() if strict else None
        """On a real log, a sorter that came knowing items may still show only the user's own."""

    def show(self, look: Look) -> list[str]:
        """The screen: the head of the whole ranking, which gives the rank of a miss too."""
        self._shown = self._clock.seconds()
        self._ranking = self._rank(look, look.query)
        self._screen = self._ranking.top(self._places, self._left_out())
        fields = {"user": self._user, "items": self._screen, **_setting(look)}
        if (chance := chance_of_screen(self._sorter)) is not None:
            fields["chance"] = chance
        self._sorter_log.emit("suggestion", **fields)
        return self._screen

    def open(self, tap: Tap) -> None:
        """Log a tap, and only then let the sorter learn from it."""
        now, item = self._clock.seconds(), tap.item
        if item in self._screen and not tap.shown:
            rank: int | None = self._screen.index(item) + 1
        else:  # What another sorter had shown, the user has passed over.
            rank = self._ranking.rank(item, [self._left_out(), *(tap.shown or ())])
        position = rank - 1 if rank and rank <= self._places else None
        fields: dict[str, Any] = {"item": item, "position": position, "rank": rank, **_setting(tap)}
        if now > self._shown:
            fields["response_time"] = round(now - self._shown, 3)
        if tap.shown:
            fields["shown"] = list(tap.shown)
        if self._repeats and item == self._current:
            fields["repeat"] = True
        if self._typing:
            fields["keystrokes"] = self._keystrokes(tap)
            tap = replace(tap, query=tap.query or item[: fields["keystrokes"]])
        self._log_user("selection", {**fields, **tap.hidden} if tap.hidden else fields)
        try:
            teach(self._sorter, tap if tap.time == now else replace(tap, time=now))
        except Exception as error:
            raise self._failure("observe", error) from error
        self._current, self._ranking, self._screen = item, _NOTHING, []
        if self._allowed is not None:
            self._allowed.add(item)

    def note(self, change: Change) -> None:
        self._log_user("drift", change.state)

    def show_graph(self) -> None:
        if edges := strongest_edges(self._sorter, EDGES_LOGGED):
            self._sorter_log.emit("pheromone", user=self._user, edges=edges)

    def _left_out(self) -> str | None:
        return None if self._repeats else self._current

    def _rank(self, setting: Look | Tap, query: str | None) -> Ranking:
        now, candidates = self._clock.seconds(), setting.candidates
        try:
            ranking = ranking_of(self._sorter, now, setting.context, candidates, query)
        except Exception as error:
            raise self._failure("suggest", error) from error
        if self._allowed is None or candidates is not None:
            return ranking
        return Ranking.of([item for item in ranking.top(WHOLE_LIST) if item in self._allowed])

    def _keystrokes(self, tap: Tap) -> int:
        """The letters of its name that bring an item on the screen; all, if none do."""
        if tap.item == self._left_out():
            return 0
        for letters in range(len(tap.item)):
            ranking = self._rank(tap, tap.item[:letters])
            if tap.item in ranking.top(self._places, self._left_out()):
                return letters
            if letters and tap.item not in ranking.names:
                break
        return len(tap.item)

    def _log_user(self, event: str, fields: Mapping[str, Any]) -> None:
        # The checksum keeps six digits of a fraction, so the time goes in as whole ticks.
        self._user_log.emit_checksummed(event, user=self._user, **fields, tick=self._clock.now)

    def _failure(self, method: str, error: Exception) -> SimdmError:
        place = f"{type(self._sorter).__name__}.{method} failed for user {self._user!r}"
        return SimdmError(f"{place}: {describe_failure(error)}")


def _setting(step: Look | Tap) -> dict[str, Any]:
    """The fields for whichever of a context, a query and candidates it has."""
    fields: dict[str, Any] = {}
    if step.context:
        fields["context"] = dict(step.context)
    if step.query:
        fields["query"] = step.query
    if step.candidates is not None:
        fields["candidates"] = list(step.candidates)
    return fields
