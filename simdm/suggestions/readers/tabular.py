"""Logs that are tables: any with a time and an item, the App Usage export, and LSApp."""

import re
from functools import partial

from simdm.suggestions.readers.usage import MAX_ROWS, UsageLog, arrange
from simdm.tables.cells import key, quoted
from simdm.tables.source import Source
from simdm.tables.table import Table, read_table
from simdm.tables.times import CLOCK, YEAR_1971, read_times

USER = (
    *("user", "user id", "user name", "uid", "person", "person id", "participant"),
    *("participant id", "subject", "customer", "customer id", "account", "account id"),
    *("visitor", "visitor id", "member", "member id", "distinct id", "user pseudo id"),
    *("client id", "device id", "device"),
)
TIME = (
    *("timestamp", "date time", "time", "ts", "timestamp ms", "time ms", "epoch", "unix time"),
    *("event time", "event timestamp", "start time", "started at", "start", "opened at"),
    *("created at", "when", "date"),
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
    time_at, item_at = table.column_for("time", TIME, time), table.column_for("item", ITEM, item)
    user_at = table.column_called(user) if user else table.find_filled(USER)
    if not user and user_at in (time_at, item_at):
        user_at = None
    if time_at == item_at:
        raise source.error(f"the column {table.names[time_at]!r} cannot be both time and item.")
    roles = {"item": item_at, "time": time_at} | ({} if user_at is None else {"user": user_at})
    for role, column in roles.items():
        table.keep([*map(bool, map(str.strip, table.columns[column]))], f"no {role}")
    keys = set(map(key, table.names)) - {""}
    is_app_usage = keys >= {"date", "time", "duration"} and bool(keys & {"app", "appname"})
    if is_app_usage:
        _drop_system_rows(table, item_at)
    elif len(keys) > len(roles):
        chosen = ", ".join(f"{table.names[at]!r} as the {role}" for role, at in roles.items())
        table.notes.append(f"Read {chosen}{', all for one user' if user_at is None else ''}.")
    _drop_all_but_openings(table)
    if not table.lines:
        raise source.error(f"no row is a use of an item. {' '.join(table.notes)}")
    times = read_times(_moments(table, time_at), partial(table.error, time_at), day_first)
    if not time and times.max() < YEAR_1971:
        _refuse_durations(table, time_at)
    return arrange(
        None if user_at is None else table.text(user_at),
        times,
        table.text(item_at),
        table.notes,
        details=table.text(table.column_called("duration")) if is_app_usage else None,
        newest_first=is_app_usage,
    )


def _moments(table: Table, time_at: int) -> list[str]:
    """The time column, joined with that of the date where they are apart."""
    date_at = table.find(["date", "day"])
    clock_at = table.find(["time", "time of day"]) if time_at == date_at else time_at
    if (
        date_at is None
        or clock_at is None
        or not CLOCK.fullmatch(table.columns[clock_at][0].strip())
    ):
        return table.text(time_at)
    pairs = zip(table.text(date_at), table.text(clock_at), strict=True)
    return [f"{date.removesuffix(' 00:00:00')} {clock}" for date, clock in pairs]


def _refuse_durations(table: Table, time_at: int) -> None:
    """Small numbers beside another column of times may say how long, and not when."""
    other = table.find_filled(name for name in TIME if key(name) != key(table.names[time_at]))
    if other is not None:
        raise table.source.error(
            f"the column {table.names[time_at]!r} holds no dates, and may hold durations. "
            f"Say which column is the time: it, or {table.names[other]!r}."
        )


def _drop_system_rows(table: Table, item_at: int) -> None:
    """App Usage also records the screen, notifications and the home screen."""
    items = table.text(item_at)
    apps = {item for item in set(items) if not _SYSTEM_ROW.fullmatch(item)}
    table.keep([item in apps for item in items], "the screen, the system or a launcher")


def _drop_all_but_openings(table: Table) -> None:
    """In LSApp, only the event "Opened" is a selection."""
    column = table.find(["event type"])
    if column is None:
        return
    events = table.text(column)
    kinds = {event: event.casefold() for event in dict.fromkeys(events)}
    if "appname" not in map(key, table.names) or _LSAPP_EVENTS.isdisjoint(kinds.values()):
        return
    if unknown := [event for event, kind in kinds.items() if kind not in _LSAPP_EVENTS]:
        fault = f"{quoted(unknown[0])} is none of the events {', '.join(sorted(_LSAPP_EVENTS))}"
        raise table.error(column, events.index(unknown[0]), f"{fault}. Correct or delete the row.")
    table.keep([kinds[event] == "opened" for event in events], "not the event 'Opened'")
