"""Holding the events of a replay against those of a log."""

import math
from collections.abc import Iterable
from typing import Any

import orjson

from simdm.agents.protocol import RecordEnds
from simdm.log import Event, Sink, is_intact
from simdm.replays.result import Difference

# Wide enough for another machine's rounding, and far too narrow for an edit.
_RELATIVE, _ABSOLUTE = 1e-9, 1e-12


class Differs(Exception):
    """Stops a replay. Its one argument is the `Difference`."""


class Verifier:
    """A sink that checks each event. Past the log's end it stops the run, or passes them on."""

    def __init__(self, recorded: Iterable[Event], beyond: Sink | None = None) -> None:
        self.confirmed = 0
        self._recorded, self._beyond = iter(recorded), beyond
        self._next = next(self._recorded, None)

    def __call__(self, line: bytes) -> None:
        recorded = self._next
        if recorded is None:
            if self._beyond is None:
                raise RecordEnds
            self._beyond(line)
            return
        replayed = orjson.loads(line)
        if replayed != recorded and (found := _compare(recorded, replayed)):
            raise Differs(Difference(self.confirmed, recorded["event"], *found))
        self.confirmed += 1
        self._next = next(self._recorded, None)
        # At once, as the way to the next event may lead through an expensive evaluation.
        if self._next is None and self._beyond is None:
            raise RecordEnds

    def left_over(self) -> Difference | None:
        """A recorded event that the replay did not come to."""
        if (event := self._next) is None:
            return None
        return Difference(self.confirmed, event["event"], "event", event["event"], None)


def _compare(recorded: Event, replayed: Event) -> tuple[str, Any, Any] | None:
    if recorded["event"] == replayed["event"] == "started":
        # The replay was made from it.
        return None if is_intact(recorded) else ("check", recorded["check"], None)
    if recorded["event"] == replayed["event"] == "finished":
        # A later release may summarise more.
        known = {key: replayed["summary"].get(key) for key in recorded["summary"]}
        replayed = replayed | {"summary": known}
    return _first_difference(recorded, replayed, "")


def _first_difference(
    old: Any, new: Any, place: str, size: float = 1.0
) -> tuple[str, Any, Any] | None:
    """`size` is the largest number in the same list. Beside it, a tiny one is as good as 0."""
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(old.get(key), new.get(key), f"{place}.{key}", 1.0) for key in new | old]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        size = max((abs(part) for part in new if isinstance(part, float)), default=1.0)
        parts = [(old[i], new[i], f"{place}[{i}]", size) for i in range(len(new))]
    else:
        return None if _same(old, new, place, size) else (place.lstrip("."), old, new)
    return next(filter(None, (_first_difference(*part) for part in parts)), None)


def _same(old: Any, new: Any, place: str, size: float) -> bool:
    if isinstance(new, float) and isinstance(old, int | float):
        # Unix times are large, so a relative tolerance would let whole seconds pass.
        relative = 1e-13 if place == ".time" else _RELATIVE
        return math.isclose(old, new, rel_tol=relative, abs_tol=_ABSOLUTE * size)
    return bool(old == new)
