"""Where a run's events are kept: in memory, or in a run folder."""

import os
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import orjson
import tomli_w

from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.files import PRIVATE, locked, open_own, write_atomically
from simdm.log import Event, Sink, check_format, to_json

EVENTS, SCENARIO, SUMMARY = "events.jsonl", "scenario.toml", "summary.json"

MAX_LINE = 64_000_000
_PRELUDE = ("started", "problem", "profile")
_STAMP = frozenset({"seq", "time", "event", "source"})


class EventList(list[bytes]):
    """Lines of JSON in memory."""

    def events(self) -> Iterator[Event]:
        return map(orjson.loads, self)


class JsonLines:
    """A file that grows by lines of JSON. A last line that a kill cut short does not count."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.whole_bytes = 0
        """After a pass: how much of the file holds whole lines."""
        self.cut_line: int | None = None
        """After a pass: the number of a last line that was cut short."""

    def lines(self) -> Iterator[tuple[int, Any]]:
        """Each line's number and content, read afresh, so that the file's size does not matter."""
        try:
            with self.path.open("rb") as file:
                yield from self._parse(file)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be read: {error.strerror}.") from None

    @contextmanager
    def appending(self) -> Iterator[BinaryIO]:
        """The file, made to end with a whole line."""
        with open_own(self.path, "a+b") as file:
            deque(self.lines(), maxlen=0)
            file.truncate(self.whole_bytes)
            file.seek(max(self.whole_bytes - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.write(b"\n")
                file.flush()
            yield file

    def _parse(self, file: BinaryIO) -> Iterator[tuple[int, Any]]:
        self.cut_line = None
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), b""), 1):
            try:
                content = orjson.loads(line.removeprefix(BOM_UTF8) if number == 1 else line)
            except orjson.JSONDecodeError as error:
                if line.isspace():
                    continue
                if line.endswith(b"\n") or file.read(1):
                    cause = f"line {number}: not JSON: {error.msg}."
                    raise InputError(f"{self.path}: {cause}") from None
                self.cut_line, self.whole_bytes = number, file.tell() - len(line)
                return
            yield number, content
        self.whole_bytes = file.tell()


class EventFile(JsonLines):
    """A log on disk."""

    def events(self) -> Iterator[Event]:
        for number, event in self.lines():
            if number == 1 and isinstance(event, dict) and "format" in event:
                with explained(str(self.path)):
                    check_format(event["format"])
            if not isinstance(event, dict) or not event.keys() >= _STAMP:
                cause = "not an event, which has seq, time, event and source."
                raise InputError(f"{self.path}: line {number}: {cause}")
            yield event


def claim(folder: Path, *, private: bool = False) -> None:
    """Make a folder for new results. One that holds anything is refused.

    A `private` one is for a person's taps or answers: only its owner can read what it will hold.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = any(not entry.name.startswith(".") for entry in folder.iterdir())
        if private and not taken:
            folder.chmod(PRIVATE)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made a folder: {error.strerror}.") from None
    if taken:
        raise InputError(f"{folder}: is not empty, and simdm never overwrites. Name a new folder.")


@contextmanager
def cleared_after_false_start(folder: Path) -> Iterator[None]:
    """A run that fails before anything happens leaves its folder empty, for the next try."""
    try:
        yield
    except (InputError, OSError) as error:
        # If the log was there already, it is another run's.
        if not isinstance(error, FileExistsError):
            with suppress(InputError, OSError):
                if all(event["event"] in _PRELUDE for event in EventFile(folder / EVENTS).events()):
                    (folder / EVENTS).unlink()
                    (folder / SCENARIO).unlink()
        if isinstance(error, OSError):
            error.filename = error.filename or str(folder)
        raise


@contextmanager
def writing(folder: Path, mode: str, durable: bool) -> Iterator[Sink]:
    """A sink into the folder's log: mode "xb" starts it and "ab" mends and continues it.

    A durable sink writes each event before it returns. It also waits for the disk if the event is
    one with a checksum, which cannot be computed again. The other sink is buffered.
    """
    log = folder / EVENTS
    with (
        locked(folder, "another process is still writing this run."),
        JsonLines(log).appending() if mode == "ab" else open_own(log, mode) as file,
    ):

        def write(line: bytes) -> None:
            file.write(line)
            # The first event holds the scenario, from which a killed run is continued.
            if durable or line.startswith(b'{"seq":0,'):
                file.flush()
            if durable and b',"check":' in line:
                os.fsync(file.fileno())

        yield write


def write_scenario(folder: Path, tables: Mapping[str, Any]) -> None:
    write_atomically(folder / SCENARIO, tomli_w.dumps(tables).encode())


def write_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    write_atomically(folder / SUMMARY, to_json(summary, orjson.OPT_INDENT_2) + b"\n")
