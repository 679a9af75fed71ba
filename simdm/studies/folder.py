"""A study's folder: what was planned, and a line for each run."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson

from simdm.configuration.settings import explained
from simdm.errors import InputError, SimdmError
from simdm.files import read_text, write_atomically
from simdm.log import check_format, to_json
from simdm.simulation import run_folder

MANIFEST, JOURNAL, ANALYSIS, LOGS = "study.json", "runs.jsonl", "analysis.json", "logs"

Record = dict[str, Any]

_MAX_BYTES = 2_000_000_000
_KEY = frozenset({"variant", "case", "replication"})


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = orjson.loads(read_text(path, _MAX_BYTES))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}: line {error.lineno}: not JSON: {error.msg}.") from None
    with explained(str(path)):
        check_format(content.get("format") if isinstance(content, dict) else None)
    return content


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    write_atomically(path, to_json(content), sync=True)


@contextmanager
def owned(folder: Path) -> Iterator[None]:
    """Be the only writer of a folder that is new or holds a study."""
    from filelock import FileLock, Timeout

    if not (folder / MANIFEST).exists():
        run_folder.claim(folder)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise SimdmError(f"{folder}: another process is running this study.") from None
    with lock:
        yield


class Journal:
    """Runs in the order in which they ended. A later line replaces a failed run's."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self._whole_bytes = 0

    def read(self) -> list[Record]:
        """A last line that a kill cut short does not count."""
        if not self._path.exists():
            return []
        with self._path.open("rb") as file:
            found, self._whole_bytes = [], 0
            for number, line in enumerate(file, 1):
                if line.endswith(b"\n"):
                    self._whole_bytes += len(line)
                    found += [] if line.isspace() else [self._parse(line, number)]
        return found

    @contextmanager
    def appending(self) -> Iterator[Callable[[Record], None]]:
        """Continue after what `read` found."""
        with self._path.open("ab") as file:
            file.truncate(self._whole_bytes)

            def append(record: Record) -> None:
                file.write(to_json(record))
                file.flush()

            yield append

    def _parse(self, line: bytes, number: int) -> Record:
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if not isinstance(record, dict) or not record.keys() >= _KEY:
            cause = "not a run's record. Delete the line, and the study repeats that run."
            raise InputError(f"{self._path}: line {number}: {cause}")
        return record


def log_folder(folder: Path, variant: str, case: str, replication: int) -> Path:
    """A name that is safe on any system, and differs for any two cells."""
    words = re.sub(r"[^a-z0-9]+", "-", f"{variant} {case}".lower()).strip("-")[:60]
    digest = sha256(to_json([variant, case])).hexdigest()[:8]
    return folder / LOGS / f"{words}-{digest}" / str(replication)


def keep_log(folder: Path, log: bytes) -> None:
    """Write a run folder. The summary comes last, and shows that the folder is whole."""
    started = orjson.loads(log[: log.index(b"\n")])
    finished = orjson.loads(log[log.rindex(b"\n", 0, -1) :])
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / run_folder.EVENTS, log)
    run_folder.write_scenario(folder, started["scenario"])
    run_folder.write_summary(folder, finished["summary"])
