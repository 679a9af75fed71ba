"""Many users' sorters in one SQLite file: a snapshot of each, and the taps since."""

import json
import sqlite3
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simdm.configuration.parts import Choice
from simdm.configuration.settings import explained
from simdm.errors import InputError, SimdmError
from simdm.files import open_own
from simdm.suggestions import SORTERS, Context, Prior, Sorter, from_bytes

FORMAT = 1
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL; -- A commit outlives the process, without waiting for the disk.
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS settings (format INTEGER NOT NULL, sorter TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS snapshots (user TEXT PRIMARY KEY, sorter BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS taps (id INTEGER PRIMARY KEY, user TEXT NOT NULL, tap TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS taps_of_user ON taps (user);
"""

MOST_TAPS, MOST_TAPS_ASLEEP = 500, 20
"""The taps after which a sorter gets a new snapshot: while in memory, and as it leaves it."""
CACHE_BYTES = 200_000_000
_BYTES_PER_STORED_BYTE, _BYTES_PER_TAP, _BYTES_WHEN_NEW = 2, 1200, 30_000


@dataclass
class _Cached:
    sorter: Any
    size: int
    """Roughly, in bytes."""
    taps: int = 0
    """Since its snapshot."""


class SorterStore:
    """Each call is one transaction. Use it from one thread, and one process for a file."""

    def __init__(
        self,
        path: Path,
        sorter: Choice[Sorter] | None = None,
        prior: Prior | None = None,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        """The prior is frozen, so that learning a tap again after a crash counts it once."""
        open_own(path, "ab", 0o600).close()
        self._path, self._prior, self._room = path, prior, cache_bytes
        self._cache: OrderedDict[str, _Cached] = OrderedDict()
        self._database = sqlite3.connect(path, check_same_thread=False)
        if prior:
            prior.advance(prior.time + 1)
            prior.frozen = True
        with self._transaction(None), explained(str(path)):
            self._database.executescript(_SCHEMA)
            self.choice = self._settle(sorter)

    def sorter(self, user: str) -> Any:
        """A user's sorter, only to be asked. An unknown user's is new, and is not stored."""
        with self._transaction(user):
            return self._load(user).sorter

    def observe(
        self, user: str, item: str, time: float, context: Context | None, query: str | None
    ) -> None:
        """When this returns, the tap is in the file."""
        with self._transaction(user):
            cached, tap = self._load(user), [item, time, context, query]
            cached.sorter.observe(*tap)  # First, as it checks the tap.
            self._database.execute("INSERT INTO taps VALUES (NULL, ?, ?)", (user, json.dumps(tap)))
            cached.taps += 1
            self._resize(cached, cached.size + _BYTES_PER_TAP)
            if cached.taps >= MOST_TAPS:
                self._snapshot(user, cached)

    def forget(
        self, user: str, item: str | None, context: Context | None = None, query: str | None = None
    ) -> None:
        with self._erasing(user):
            cached = self._load(user)
            if context is not None:
                cached.sorter.forget_context(context)
            if query is not None:
                cached.sorter.forget_query(query)
            if item is not None:
                cached.sorter.forget(item)
            self._snapshot(user, cached)

    def delete(self, user: str) -> None:
        with self._erasing(user):
            self._database.execute("DELETE FROM snapshots WHERE user = ?", (user,))
            self._database.execute("DELETE FROM taps WHERE user = ?", (user,))
            self._drop(user)

    def close(self) -> None:
        self._database.close()

    def _settle(self, given: Choice[Sorter] | None) -> Choice[Sorter]:
        """The file keeps the sorter that it began with, as its taps belong to that one."""
        row = self._database.execute("SELECT format, sorter FROM settings").fetchone()
        if row and row[0] != FORMAT:
            raise InputError(f"format {row[0]} needs a newer release of simdm.")
        table = json.loads(row[1]) if row else dict((given or SORTERS.choose({})).table)
        if table["kind"] not in SORTERS.members:
            raise InputError(f"only built-in sorters can be stored, not {table['kind']}.")
        stored = SORTERS.choose(table)
        if given and given.table != stored.table:
            raise InputError(f"it was begun with {table}. Leave out --sorter, or use a new folder.")
        if not row:
            self._database.execute(
                "INSERT INTO settings VALUES (?, ?)", (FORMAT, json.dumps(table))
            )
        return stored

    def _load(self, user: str) -> _Cached:
        if user in self._cache:
            self._cache.move_to_end(user)
        else:
            query = self._database.execute
            if row := query("SELECT sorter FROM snapshots WHERE user = ?", (user,)).fetchone():
                sorter, size = from_bytes(row[0], self._prior), _BYTES_PER_STORED_BYTE * len(row[0])
            else:
                sorter, size = self.choice.build(prior=self._prior), _BYTES_WHEN_NEW
            taps = query("SELECT tap FROM taps WHERE user = ? ORDER BY id", (user,)).fetchall()
            for (tap,) in taps:
                sorter.observe(*json.loads(tap))
            self._cache[user] = _Cached(sorter, 0, len(taps))
            self._resize(self._cache[user], size + _BYTES_PER_TAP * len(taps))
        while self._room < 0 and len(self._cache) > 1:
            idle, cached = next(iter(self._cache.items()))
            if cached.taps > MOST_TAPS_ASLEEP:
                self._snapshot(idle, cached)
            self._drop(idle)
        return self._cache[user]

    def _snapshot(self, user: str, cached: _Cached) -> None:
        content = cached.sorter.to_bytes(with_prior=False)
        self._database.execute("REPLACE INTO snapshots VALUES (?, ?)", (user, content))
        self._database.execute("DELETE FROM taps WHERE user = ?", (user,))
        self._resize(cached, _BYTES_PER_STORED_BYTE * len(content))
        cached.taps = 0

    def _resize(self, cached: _Cached, size: int) -> None:
        self._room -= size - cached.size
        cached.size = size

    def _drop(self, user: str | None) -> None:
        if user is not None and user in self._cache:
            self._room += self._cache.pop(user).size

    @contextmanager
    def _transaction(self, user: str | None) -> Iterator[None]:
        """If it fails, the sorter in memory may be ahead of the file, and is read again."""
        try:
            with self._database:
                yield
        except sqlite3.Error as error:
            self._drop(user)
            raise SimdmError(f"{self._path}: {error}. Nothing was changed.") from None

    @contextmanager
    def _erasing(self, user: str) -> Iterator[None]:
        with self._transaction(user):
            yield
        # The write-ahead log still has the pages as they were.
        with self._transaction(user):
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
