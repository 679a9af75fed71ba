"""Logs that are tables: any with a time and an item, the App Usage export, and LSApp."""

import re
from functools import partial

from simdm.suggestions.readers.usage import MAX_ROWS, UsageLog, arrange
from simdm.tables.cells import key
from simdm.tables.source import Source
from simdm.tables.table import Table, read_table
from simdm.tables.times import CLOCK, read_times

USER = (
    *("user", "user id", "user name", "uid", "person", "person id", "participant"),
    *("participant id", "subject", "customer", "customer id", "device id", "device"),
)
TIME = (
    *("time", "timestamp", "date time", "ts", "timestamp ms", "time ms", "epoch", "unix time"),
    *("event time", "start time", "started at", "start", "opened at", "created at", "when", "date"),
)
ITEM = (
    *("item", "item name", "item id", "app", "app name", "application", "app id", "package"),
    *("package name", "command", "program", "process", "action", "page", "screen", "product"),
    *("event", "event name", "name"),
)

_SYSTEM_ROW = re.compile(
    r"screen (on|off|locked|unlocked)( \((un)?locked\))?|device (boot|shutdown)"
    r"|notification (posted \(.*\)|history enabled)"
    r"|écran (allumé|éteint)( \((dé)?verrouillé\))?|appareil (allumé|éteint)"
    r"|notifications envoyées \(.*\)|historique activé des notifications"
    r"|system ui|(ui|interface) (du )?système"
    r"|(.* )?launcher ?\d?|lanceur( .*)?|(one ui|touchwiz|huawei|xperia) home|quickstep|trebuchet",
    re.I,
)
_LSAPP_EVENTS = {"opened", "closed", "user interaction", "broken"}


def read_tabular(
    source: Source, user: str | None, time: str | None, item: str | None, day_first: bool | None
) -> UsageLog:
    table = read_table(source, [[time] if time else TIME, [item] if item else ITEM], MAX_ROWS)
    time_at = table.column_called(time) if time else table.column_for("time", TIME)
    item_at = table.column_called(item) if item else table.column_for("item", ITEM)
    user_at = table.column_called(user) if user else table.find(USER)
    if not user and user_at in (time_at, item_at):
        user_at = None
    if time_at == item_at:
        raise source.error(f"the column {table.names[time_at]!r} cannot be both time and item.")
    for role, column in (("item", item_at), ("time", time_at), ("user", user_at)):
        if column is not None:
            table.keep([*map(bool, map(str.strip, table.columns[column]))], f"no {role}")
    is_app_usage = _drop_system_rows(table, item_at)
    _drop_all_but_openings(table)
    if not table.lines:
        raise source.error(f"no row is a use of an item. {' '.join(table.notes)}")
    times = read_times(_moments(table, time_at), partial(table.error, time_at), day_first)
    users = None if user_at is None else table.text(user_at)
    return arrange(users, times, table.text(item_at), table.notes, newest_first=is_app_usage)


def _moments(table: Table, time_at: int) -> list[str]:
    """The time column, joined with that of the date where they are apart."""
    cells = [*map(str.strip, table.columns[time_at])]
    is_clock = bool(CLOCK.fullmatch(cells[0]))
    other = table.find(["date", "day"] if is_clock else ["time", "time of day"])
    if other is None or other == time_at or not (is_clock or not CLOCK.search(cells[0])):
        return cells
    others = table.text(other)
    if not is_clock and not (key(table.names[time_at]) == "date" and CLOCK.fullmatch(others[0])):
        return cells
    dates, clocks = (others, cells) if is_clock else (cells, others)
    return [*map(" ".join, zip(dates, clocks, strict=True))]


def _drop_system_rows(table: Table, item_at: int) -> bool:
    """Whether this is an App Usage export. If so, leave only its apps."""
    keys = set(map(key, table.names))
    if not (keys >= {"date", "time", "duration"} and keys & {"app", "appname"}):
        return False
    items = table.text(item_at)
    apps = {item for item in set(items) if not _SYSTEM_ROW.fullmatch(item)}
    table.keep([item in apps for item in items], "the screen, the system or a launcher")
    return True


def _drop_all_but_openings(table: Table) -> None:
    """In LSApp, only the event "Opened" is a selection."""
    column = table.find(["event type"])
    if column is None:
        return
    events = table.text(column)
    kinds = {event: event.casefold() for event in set(events)}
    if "appname" in map(key, table.names) and _LSAPP_EVENTS & set(kinds.values()):
        table.keep([kinds[event] == "opened" for event in events], "not the event 'Opened'")
