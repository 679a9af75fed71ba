"""A study's folder: what was planned, and a line for each run."""

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson

from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.files import PRIVATE, locked, read_text, subfolder, write_atomically
from simdm.log import check_format, to_json
from simdm.simulation import run_folder

MANIFEST, JOURNAL, ANALYSIS, LOGS = "study.json", "runs.jsonl", "analysis.json", "logs"
POOLED = "pooled"
"""In the manifest of a finished study: its runs' scores against their groups' pooled fronts."""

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


def owned(folder: Path, private: bool) -> AbstractContextManager[None]:
    """Be the only writer of a folder that is new or holds a study."""
    if not (folder / MANIFEST).exists():
        run_folder.claim(folder)
    if private:  # Also when an old study gains a person's habits.
        folder.chmod(PRIVATE)
    return locked(folder, "another process is running this study.")


def read_journal(folder: Path) -> Iterator[Record]:
    """Runs in the order in which they ended. A later line replaces a failed run's."""
    path = folder / JOURNAL
    for number, record in run_folder.JsonLines(path).lines() if path.exists() else ():
        if not isinstance(record, dict) or not record.keys() >= _KEY:
            cause = "not a run's record. Delete the line, and the study repeats that run."
            raise InputError(f"{path}: line {number}: {cause}")
        yield record


def task_of(record: Record) -> tuple[str, str, int]:
    return record["variant"], record["case"], record["replication"]


def log_folder(folder: Path, variant: str, case: str, replication: int) -> Path:
    """A name that is safe on any system, and differs for any two cells."""
    words = re.sub(r"[^a-z0-9]+", "-", f"{variant} {case}".lower()).strip("-")[:60]
    digest = sha256(to_json([variant, case])).hexdigest()[:8]
    return folder / LOGS / f"{words}-{digest}" / str(replication)


def keep_log(study: Path, task: tuple[str, str, int], log: bytes) -> None:
    """Write a run folder. The summary comes last, and shows that the folder is whole."""
    started = orjson.loads(log[: log.index(b"\n")])
    finished = orjson.loads(log[log.rindex(b"\n", 0, -1) :])
    folder = subfolder(study, *log_folder(Path(), *task).parts)
    write_atomically(folder / run_folder.EVENTS, log)
    run_folder.write_scenario(folder, started["scenario"])
    run_folder.write_summary(folder, finished["summary"])
