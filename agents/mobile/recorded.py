"""Users who repeat what a run's log or a real usage log says they did."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
from operator import ne
from typing import Any

from simdm.agents.mobile.protocol import SOURCE, Change, Leave, Look, MobileUser, Step, Tap
from simdm.errors import InputError
from simdm.log import Event

HIDDEN = ("wanted", "noticed", "receipt")
_ENVELOPE = frozenset({"seq", "time", "event", "source", "user", "tick", "check"})
_LATEST = 1e12


class RecordedUser:
    """Taps that no screen can sway, kept in columns so that millions fit in memory."""

    def __init__(self) -> None:
        self.looks = array("d")
        self.times = array("d")
        self.items: list[str] = []
        self.hidden: dict[int, Mapping[str, Any]] = {}
        self.changes: defaultdict[int, list[Change]] = defaultdict(list)
        """The changes that come before each look, by its number."""
        self.complete = False
        self._tap = 0
        self._steps = self._recall()

    @classmethod
    def tapping(cls, times: Iterable[float], items: Iterable[str]) -> "RecordedUser":
        """A user who looks and taps in the same instant, at times that are in order."""
        user = cls()
        user.looks = user.times = array("d", times)
        user.items = list(items)
        user.complete = True
        return user

    def next_step(self) -> Step | None:
        return next(self._steps, None)

    def choose(self, screen: Sequence[str]) -> Tap | None:
        if (tap := self._tap) >= len(self.items):
            return None
        return Tap(self.times[tap], self.items[tap], self.hidden.get(tap))

    def _recall(self) -> Iterator[Step]:
        for tap, time in enumerate(self.looks):
            yield from self.changes.get(tap, ())
            self._tap = tap
            yield Look(time)
        yield from self.changes.get(len(self.looks), ())
        if self.complete:
            yield Leave()


def switches(times: Sequence[float], items: Sequence[str]) -> tuple[list[float], list[str]]:
    """Only the first tap of each run on one item: nobody needs the open item suggested."""
    first = list(map(ne, items, chain([None], items)))
    return list(map(float, compress(times, first))), list(compress(items, first))


def recorded_users(events: Iterable[Event]) -> Mapping[str, MobileUser]:
    """The users of a run, from its events alone. With the same sorter they repeat every event."""
    users: defaultdict[str, RecordedUser] = defaultdict(RecordedUser)
    for event in events:
        if event["event"] == "finished":
            for user in users.values():
                user.complete = True
        elif event["event"] in ("suggestion", "pheromone") or event.get("source") == SOURCE:
            _record(event, users[_text(event, "user")])
    return dict(users)


def _record(event: Event, user: RecordedUser) -> None:
    match event["event"]:
        case "suggestion":
            user.looks.append(_time(event))
        case "selection":
            if hidden := {key: event[key] for key in HIDDEN if key in event}:
                user.hidden[len(user.items)] = hidden
            user.times.append(_time(event))
            user.items.append(_text(event, "item"))
        case "drift":
            state = {key: value for key, value in event.items() if key not in _ENVELOPE}
            user.changes[len(user.looks)].append(Change(_time(event), state))
        case "pheromone":
            user.complete = True


def _text(event: Event, key: str) -> str:
    if not isinstance(text := event.get(key), str):
        raise InputError(f"event {event.get('seq')}: {key} should be text, but is {text!r}.")
    return sys.intern(text)


def _time(event: Event) -> float:
    time = event.get("time")
    if not isinstance(time, int | float) or not abs(time) < _LATEST:
        raise InputError(f"event {event.get('seq')}: time should be in seconds, but is {time!r}.")
    return time
