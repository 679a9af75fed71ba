"""The event log: structlog stamps each event, shows it to listeners and writes a line of JSON."""

from collections.abc import Callable, Sequence
from itertools import count
from math import isfinite
from typing import Any
from zlib import crc32

import numpy as np
import orjson
import structlog
from structlog.typing import EventDict

from simdm.errors import InputError

FORMAT = 1

Event = dict[str, Any]
Listener = Callable[[Event], None]
Sink = Callable[[bytes], object]

_LINE = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE


def check_format(found: Any) -> None:
    """Refuse a scenario, log or study that this release cannot read."""
    if type(found) is not int or found < 1:
        raise InputError(f"format: expected {FORMAT}, but found {found!r}.")
    if found > FORMAT:
        raise InputError(
            f"format: {found} is newer than {FORMAT}, the newest that this release reads. "
            "Upgrade simdm."
        )


def to_json(content: Any, option: int = _LINE) -> bytes:
    """JSON in which arrays are lists, and NaN and infinity are null."""
    return orjson.dumps(content, default=_as_list, option=option)


def _as_list(array: Any) -> Any:
    if isinstance(array, np.ndarray):  # orjson itself takes only contiguous arrays.
        return array.tolist()
    raise TypeError(f"a {type(array).__name__} cannot be logged")


def content_of(event: Event, *also_without: str) -> dict[str, Any]:
    """An event without the fields that the log adds."""
    added = {"seq", "time", "event", "source", "check", *also_without}
    return {key: value for key, value in event.items() if key not in added}


class Source(structlog.BoundLoggerBase):
    """The log, as one part of the simulation writes to it."""

    def emit(self, event: str, /, **fields: Any) -> None:
        self._proxy_to_logger("write", event, **fields)

    def emit_checksummed(self, event: str, /, **fields: Any) -> None:
        """Log what an agent says or is, with a checksum.

        Replay takes such events from the log instead of computing them, so only the checksum
        can show that one was altered.
        """
        self._proxy_to_logger("write", event, **fields, check=checksum(fields))


def checksum(fields: dict[str, Any]) -> int:
    return crc32(to_json(_coarse(fields)))


def is_intact(event: Event) -> bool:
    """Whether an event fits its checksum, if it has one. That of `started` covers what was run."""
    fields = content_of(event)
    if event["event"] == "started":
        fields = {key: fields.get(key) for key in ("scenario", "seed")}
    return "check" not in event or event["check"] == checksum(fields)


def _coarse(content: Any) -> Any:
    """The content with its fractions cut to six digits, so that rounding changes no checksum."""
    if content is None or isinstance(content, int | str):
        return content
    if isinstance(content, float):
        return f"{content:.6g}" if isfinite(content) else None
    if isinstance(content, dict):
        return [_coarse(content[key]) for key in sorted(content)]
    if isinstance(content, np.ndarray | np.generic):
        return _coarse(content.tolist())
    return [_coarse(part) for part in content]


class EventLog:
    """Numbers the events of one run and sends them on. It touches no global configuration."""

    def __init__(self, now: Callable[[], float], sink: Sink, listeners: Sequence[Listener]) -> None:
        self.write = sink
        self._now = now
        self._listeners = listeners
        self._numbers = count()

    def source(self, name: str) -> Source:
        return Source(self, [self._stamp, self._announce, self._render], {"source": name})

    def _stamp(self, _log: Any, _method: str, event: EventDict) -> EventDict:
        return {"seq": next(self._numbers), "time": self._now(), "event": event["event"], **event}

    def _announce(self, _log: Any, _method: str, event: Any) -> EventDict:
        for listener in self._listeners:
            listener(event)
        return event

    def _render(self, _log: Any, _method: str, event: EventDict) -> bytes:
        return to_json(event)
