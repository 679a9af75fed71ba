"""Readers of usage logs. The layout is recognised from the content, not from the file's name."""

from pathlib import Path

from simdm.suggestions.readers.activitywatch import is_activitywatch, read_activitywatch
from simdm.suggestions.readers.shell import is_shell_history, read_shell_history
from simdm.suggestions.readers.tabular import read_tabular
from simdm.suggestions.readers.usage import Taps, UsageLog
from simdm.tables.source import Source

__all__ = ["Taps", "UsageLog", "read_log"]


def read_log(
    path: str | Path,
    *,
    user: str | None = None,
    time: str | None = None,
    item: str | None = None,
    day_first: bool | None = None,
) -> UsageLog:
    """Read a table, an App Usage, LSApp or ActivityWatch export, or a bash or zsh history.

    `user`, `time` and `item` name a table's columns, where their names are not the usual ones.
    `day_first` settles dates such as 01/02/2024, where no other date in the file does.
    """
    source = Source.read(path)
    if is_activitywatch(source):
        return read_activitywatch(source)
    if not (user or time or item) and is_shell_history(source):
        return read_shell_history(source)
    return read_tabular(source, user, time, item, day_first)
