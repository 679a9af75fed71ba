"""Readers of usage logs. The layout is recognised from the content.

A log may hold what somebody typed, so no note or message quotes any of its words.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simdm.suggestions.readers.activitywatch import is_activitywatch, read_activitywatch
from simdm.suggestions.readers.databases import database_rows, is_database
from simdm.suggestions.readers.shell import is_shell_history, read_shell_history
from simdm.suggestions.readers.tabular import Columns, read_tabular
from simdm.suggestions.readers.usage import Taps, UsageLog
from simdm.tables.source import Source

__all__ = ["Taps", "UsageLog", "read_log"]


def read_log(
    path: Any,
    *,
    user: str | None = None,
    time: str | None = None,
    item: str | None = None,
    context: Sequence[str] = (),
    query: str | None = None,
    candidates: str | None = None,
    shown: str | None = None,
    whole: bool = False,
    **dialect: Any,
) -> UsageLog:
    """Read a table or DataFrame, an export of app usage, or a shell's or a browser's history.

    `user` to `shown` name a table's columns. With `whole`, an item is a whole command or address,
    and not just its program or host. The other keywords are those of `simdm.tables.Dialect`.
    """
    source = replace(Source.read(path, **dialect), private=True)
    contexts = (context,) if isinstance(context, str) else tuple(context)
    asked = Columns(user, time, item, contexts, query, candidates, shown)
    if is_database(source):
        return read_tabular(source, asked, whole, *database_rows(source))
    if is_activitywatch(source):
        read = read_activitywatch(source)
    elif not (user or time or item) and is_shell_history(source):
        read = read_shell_history(source, whole)
    else:
        return read_tabular(source, asked, whole)
    if missing := next(filter(None, [*contexts, query, candidates, shown]), None):
        raise source.error(f"there is no column {missing!r}: it holds only times and items.")
    return read
