"""One person's session: begun in a new run folder, or continued from the log that is there."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, cast

import orjson

from simdm.agents.live import LiveDecisionMaker
from simdm.configuration.parts import Choice
from simdm.errors import InputError
from simdm.live.interview import InterviewView
from simdm.live.phone import PhoneView
from simdm.live.user import USER, LiveUser
from simdm.log import Event, Listener, to_json
from simdm.replays import resume
from simdm.scenarios.scenario import Scenario
from simdm.scenarios.search_part import SearchPart
from simdm.scenarios.usage_part import UsagePart
from simdm.simulation import run_folder
from simdm.simulation.runs import Run, load, perform, understood
from simdm.simulation.session import Agents, check_seed, versions
from simdm.suggestions import Sorter

DECISION_MAKER, MOBILE_USERS = "decision_maker", "mobile_users"


class View(Protocol):
    """A listener that gathers what the person should see."""

    turn: int
    """How many answers, revisions or taps it has heard."""

    def __call__(self, event: Event) -> None: ...

    def warm_up(self) -> None:
        """Do beforehand whatever slow first work would hold up the person's input."""

    def progress(self) -> float | None:
        """The share of the work that is done, if it has an end. Any thread may ask."""

    def content(self) -> dict[str, Any]:
        """Plain values, which later events leave as they are."""


def role_in(scenario: Scenario, wanted: str | None = None) -> str:
    """The agent whose seat the person takes: the decision maker's, if there is one."""
    parts = {DECISION_MAKER: scenario.search, MOBILE_USERS: scenario.usage}
    role = wanted or (DECISION_MAKER if scenario.search else MOBILE_USERS)
    if not parts[role]:
        raise InputError(f"--seat: the scenario has no [{role}] whose seat could be taken.")
    return role


@dataclass(frozen=True)
class Sitting:
    scenario: Scenario
    seed: int
    folder: Path
    role: str
    rival: Choice[Sorter] | None = None
    """The sorter that a mobile user sees beside the scenario's."""

    @property
    def notes(self) -> list[str]:
        """How the scenario's table was read."""
        part = self.scenario.search
        return list(part.whole_problem.notes or ()) if part else []

    def new_view(self) -> View:
        if self.role == DECISION_MAKER:
            return InterviewView(cast(SearchPart, self.scenario.search))
        return PhoneView(cast(UsagePart, self.scenario.usage), self.seed, self.rival)

    def check(self) -> None:
        """Refuse a folder that holds another session than this one."""
        check_seed(self.seed)
        if (started := self._started()) is None:
            return
        now = {"seed": self.seed, **orjson.loads(to_json(self.scenario.tables))}
        with understood(self.folder / run_folder.EVENTS):
            then = {"seed": started["seed"], **started["scenario"]}
            began_in = started.get("carried", {}).get("release", started["versions"]["simdm"])
            other = _differences(then, now, same_release=began_in == versions()["simdm"])
            if started["agents"].get(self.role) != "live":
                other = ["kind of agent"]
        if other:
            raise InputError(
                f"{self.folder}: holds a session with a different {other[0]}. "
                "Give the command that began it, or name a new folder."
            )

    def hold(self, ask: Callable[[], Any], listener: Listener, *, review: bool = False) -> Run:
        """Run to the end. The listener hears every event, those of an earlier part too.

        With `review`, a decision maker is also asked after the last recommendation, when no
        question is open, until `ask` gives None in place of a `Revision`.
        """
        self.check()
        if self._started() is None:
            self._clear_false_start()
            run_folder.claim(self.folder, private=True)
            agents = self._agents((), ask, review)
            return perform(self.scenario, self.seed, self.folder, agents, [listener])
        earlier = load(self.folder)
        if earlier.finished:
            for event in earlier.events:
                listener(event)
        agents = self._agents(earlier.events, ask, review)
        # The log's scenario is this one, whose modules are imported already.
        return resume(self.folder, allow=set(sys.modules), agents=agents, listeners=[listener])

    def _agents(self, events: Iterable[Event], ask: Callable[[], Any], review: bool) -> Agents:
        roles = {self.role: "live"}
        if self.role == DECISION_MAKER:
            return Agents(LiveDecisionMaker(events, ask, ask if review else None), roles=roles)
        return Agents(users={USER: LiveUser(events, ask)}, roles=roles)

    def _started(self) -> Event | None:
        log = self.folder / run_folder.EVENTS
        return next(run_folder.EventFile(log).events(), None) if log.exists() else None

    def _clear_false_start(self) -> None:
        """A process that was killed before its first event leaves files that hold nothing."""
        if (self.folder / run_folder.EVENTS).exists():
            (self.folder / run_folder.SCENARIO).unlink(missing_ok=True)
            (self.folder / run_folder.EVENTS).unlink()


def _differences(
    logged: Mapping[str, Any], given: Mapping[str, Any], same_release: bool
) -> list[str]:
    """The settings that differ, as dotted keys.

    Another release has other settings and defaults. Its session goes on with the logged ones, and
    need only be the same in what the person meets.
    """
    then, now = dict(_flattened(logged)), dict(_flattened(given))
    keys = [key for key in now | then if now.get(key) != then.get(key)]
    if same_release:
        return keys
    met = ("seed", "problem.", "interactions.count", "mobile_users.screen", "sorter.kind")
    return [key for key in keys if key in then and key in now and key.startswith(met)]


def _flattened(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tables.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
