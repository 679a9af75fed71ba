"""Users who repeat what a run's log or a real usage log says they did."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, compress, count
from operator import ne

from simdm.agents.mobile.protocol import SOURCE, Change, Leave, Look, MobileUser, Step, Tap
from simdm.errors import InputError
from simdm.log import Event, content_of

HIDDEN = ("wanted", "noticed", "receipt", "unscored")
_LATEST = 1e12


class RecordedUser:
    """Steps that no screen can sway. A tap follows its look, and a whole record ends by leaving."""

    def __init__(self, steps: Iterable[Step | Tap] = ()) -> None:
        self.steps = steps
        self._coming = iter(steps)
        self._next = next(self._coming, None)

    @classmethod
    def tapping(cls, times: Iterable[float], items: Iterable[str]) -> "RecordedUser":
        """A user who looks and taps in the same instant, at times that are in order."""
        pairs = ((Look(time), Tap(time, item)) for time, item in zip(times, items, strict=True))
        return cls(chain(chain.from_iterable(pairs), [Leave()]))

    def next_step(self) -> Step | None:
        step, self._next = self._next, next(self._coming, None)
        return Look(step.time) if isinstance(step, Tap) else step

    def choose(self, screen: Sequence[str]) -> Tap | None:
        if not isinstance(tap := self._next, Tap):
            return None
        self._next = next(self._coming, None)
        return tap


def switches(times: Sequence[float], items: Sequence[str]) -> tuple[list[float], list[str]]:
    """Only the first tap of each run on one item: nobody needs the open item suggested."""
    first = list(map(ne, items, chain([None], items)))
    return list(map(float, compress(times, first))), list(compress(items, first))


def aliases(noun: str) -> Callable[[str], str]:
    """Names each text "noun 1", "noun 2"... in order of first use, to keep it out of a run."""
    return defaultdict[str, str](map(f"{noun} {{}}".format, count(1)).__next__).__getitem__


def recorded_users(events: Iterable[Event]) -> Mapping[str, MobileUser]:
    """The users of a run, from its events alone. With the same sorter they repeat every event."""
    records: defaultdict[str, list[Step | Tap]] = defaultdict(list)
    for event in events:
        if event["event"] == "finished":
            for steps in records.values():
                steps += [] if steps[-1] == Leave() else [Leave()]
        elif event["event"] in ("suggestion", "pheromone") or event.get("source") == SOURCE:
            records[_text(event, "user")].append(_step(event))
    return {name: RecordedUser(steps) for name, steps in records.items()}


def _step(event: Event) -> Step | Tap:
    setting = event.get("context"), event.get("query"), event.get("candidates")
    match event["event"]:
        case "suggestion":
            return Look(_time(event), *setting)
        case "selection":
            hidden = {key: event[key] for key in HIDDEN if key in event}
            return Tap(
                _time(event), _text(event, "item"), *setting, event.get("shown"), hidden or None
            )
        case "drift":
            return Change(_time(event), content_of(event, "user", "tick"))
    return Leave()


def _text(event: Event, key: str) -> str:
    if not isinstance(text := event.get(key), str):
        raise InputError(f"event {event.get('seq')}: {key} should be text, but is {text!r}.")
    return sys.intern(text)


def _time(event: Event) -> float:
    time = event.get("time")
    if not isinstance(time, int | float) or not abs(time) < _LATEST:
        raise InputError(f"event {event.get('seq')}: time should be in seconds, but is {time!r}.")
    return time
