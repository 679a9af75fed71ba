"""The SQLite databases of atuin, McFly, Chrome and Firefox, as tables."""

import shutil
import sqlite3
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from simdm.tables.formats import Rows, rows_of
from simdm.tables.source import Source

# For each program: a table that only it has, and the query. A browser's visit counts where the
# user ended up, so frames, reloads, downloads and the pages that only redirect are left out.
_PROGRAMS = {
    "atuin": (
        "history",
        """SELECT timestamp, command, cwd AS directory, hostname AS host, session, exit
        FROM history WHERE deleted_at IS NULL ORDER BY timestamp""",
    ),
    "McFly": (
        "selected_commands",
        """SELECT when_run AS timestamp, cmd AS command, dir AS directory, session_id AS session,
        exit_code AS exit FROM commands ORDER BY id""",
    ),
    # Chrome counts microseconds from 1601. The low byte of a transition is its kind, and the bit
    # 0x20000000 marks the end of a chain of redirects (ui/base/page_transition_types.h).
    "Chrome": (
        "visits",
        """SELECT visit_time - 11644473600000000 AS timestamp, urls.url
        FROM visits JOIN urls ON urls.id = visits.url
        WHERE transition & 0xFF NOT IN (3, 4, 8) AND transition & 0x20000000 ORDER BY visits.id""",
    ),
    # The kinds of visit are those of nsINavHistoryService.idl, where 5 and 6 end a redirect.
    "Firefox": (
        "moz_historyvisits",
        """SELECT visit_date AS timestamp, url
        FROM moz_historyvisits AS visit JOIN moz_places ON moz_places.id = place_id
        WHERE visit_type IN (1, 2, 3, 5, 6) AND visit.id NOT IN
        (SELECT from_visit FROM moz_historyvisits WHERE visit_type IN (5, 6) AND from_visit)
        ORDER BY visit.id""",
    ),
}


def is_database(source: Source) -> bool:
    return source.data.startswith(b"SQLite format 3\0")


def database_rows(source: Source) -> tuple[Rows, str]:
    """The rows, and the program that wrote them.

    A running browser locks its database, and even a reader may change a database's side files.
    So this opens a private copy, with the latest changes, which are in those side files.
    """
    try:
        with TemporaryDirectory() as folder:
            copy = Path(folder, "copy")
            copy.write_bytes(source.data)
            for side in ("-wal", "-journal"):
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{Path(source.name).resolve()}{side}", f"{copy}{side}")
            with closing(sqlite3.connect(copy)) as database:
                database.text_factory = lambda text: text.decode(errors="replace")
                listed = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
                tables = {name for (name,) in listed}
                for program, (table, query) in _PROGRAMS.items():
                    if table in tables:
                        found = database.execute(query)
                        return rows_of(chain([[c[0] for c in found.description]], found)), program
    except (sqlite3.Error, OSError, UnicodeError) as error:
        raise source.error(f"the database cannot be read: {error}.") from None
    raise source.error(f"a database, but not the history of {', '.join(_PROGRAMS)}.")
