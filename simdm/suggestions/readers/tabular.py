"""Logs that are tables: any with a time and an item, and the exports of Android's apps."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from simdm.suggestions.readers.commands import command_name, host_name
from simdm.suggestions.readers.usage import MAX_ROWS, UsageLog, arrange
from simdm.tables.cells import cell_of, key
from simdm.tables.formats import Rows
from simdm.tables.numbers import is_id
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
    *("created at", "when", "when run", "visit time", "time usec", "date"),
)
ITEM = (
    *("item", "item name", "item id", "app", "app name", "application", "app id", "package"),
    *("package name", "command", "cmd", "command line", "program", "process", "action", "page"),
    *("screen", "product", "url", "event", "event name", "name"),
)

_USER_LIKE = re.compile(
    r"(user|person|participant|subject|respondent|customer|employee|student|patient|player"
    r"|login|email|owner|actor|benutzer|usuario|utilisateur)"
    r"(id|no|nr|num|number|key|code|hash|guid|uuid|email)?"
)
_COMMANDS = re.compile(r".*(command|cmd)(line|text)?")
_ADDRESSES = re.compile(r".*(url|uri|href|link)")
_SYSTEM_ROW = re.compile(
    r"screen (on|off|locked|unlocked)( \((un)?locked\))?|device (boot|shutdown)"
    r"|notification (posted \(.*\)|history enabled)"
    r"|écran (allumé|éteint)( \((dé)?verrouillé\))?|appareil (allumé|éteint)"
    r"|notifications envoyées \(.*\)|historique activé des notifications"
    r"|system ?ui|(ui|interface) (du )?système|com\.android\.systemui|\w+\.[\w.]*launcher[\w.]*"
    r"|(.* )?launcher ?\d?|lanceur( .*)?|(one ui|touchwiz|huawei|xperia) home|quickstep|trebuchet",
    re.I,
)
# An app comes to the front, or leaves it, in the words of LSApp, of Android's UsageEvents and
# of most who log such events.
_OPENS = re.compile(
    r"(activity|moveto|app|on)?(open(ed)?|resumed?|foreground|launch(ed)?|focus(ed)?)"
)
_STARTS = re.compile(r"(app|on)?(start(ed)?|begin|enter(ed)?)")
_CLOSES = re.compile(
    r"(activity|moveto|app|on)?(closed?|paused?|background|stop(ped)?|blur(red)?|end(ed)?|exit)"
)
_LSAPP_EVENTS = {"opened", "closed", "userinteraction", "broken"}


class Columns(NamedTuple):
    """The columns that the user named."""

    user: str | None
    time: str | None
    item: str | None
    context: tuple[str, ...]
    query: str | None
    candidates: str | None
    shown: str | None


def read_tabular(
    source: Source, asked: Columns, whole: bool, rows: Rows | None = None, program: str = ""
) -> UsageLog:
    wanted = [[asked.time] if asked.time else TIME, [asked.item] if asked.item else ITEM]
    table = read_table(source, wanted, MAX_ROWS, rows)
    roles = _roles(table, asked)
    item_at, time_at, user_at = roles["item"], roles["time"], roles.get("user")
    contexts = {name: table.column(name) for name in asked.context}
    taken = [f"{table.names[at]!r} as the {role}" for role, at in roles.items()]
    taken += [f"{table.names[at]!r} as context" for at in contexts.values()]
    origin, alone = program and f"{program}'s history: ", ", all for one user" * (user_at is None)
    table.notes.insert(0, f"Read {origin}{', '.join(taken)}{alone}.")

    clock_at, date_at = _clock_and_date(table, time_at)
    taken_at = {*roles.values(), *contexts.values(), clock_at, date_at}
    if unused := [at for at, name in enumerate(table.names) if name and at not in taken_at]:
        table.notes.append(f"Left out {', '.join(repr(table.names[at]) for at in unused)}.")
    if asked.user is None:
        _check_users(table, user_at, unused)

    for role in ("item", "time"):
        table.keep(table.cells[:, roles[role]], f"no {role}")
    if user_at is not None and not all(table.text(user_at)):
        _refuse_ditto(table, user_at)
        table.keep(table.cells[:, user_at], "no user")
    keys = set(map(key, table.names))
    is_app_usage = keys >= {"date", "time", "duration"} and bool(keys & {"app", "appname"})
    has_events = _drop_all_but_openings(table, [*roles.values(), *contexts.values()])
    if is_app_usage or (has_events and not keys.isdisjoint({"package", "packagename"})):
        is_app = cache(lambda item: not _SYSTEM_ROW.fullmatch(item))
        table.keep([*map(is_app, table.text(item_at))], "the screen, the system or a launcher")
    is_private, shorten = _shortening(table, item_at, whole)
    if shorten:
        table.keep([*map(bool, map(shorten, table.text(item_at)))], "no plain name")
    if not len(table.lines):
        raise source.error(f"no row is a use of an item. {' '.join(table.notes)}")

    times = read_times(
        _moments(table, clock_at, date_at), partial(table.error, time_at), source.dialect
    )
    if not asked.time and times.max() < YEAR_1971:
        _refuse_durations(table, time_at)
    if times.max() < YEAR_1971:
        table.notes.append("The times are no dates, and count as seconds from any start.")
    items = table.text(item_at)
    details = table.text(table.column("duration")) if is_app_usage else items if shorten else None
    log = arrange(
        None if user_at is None else table.text(user_at),
        times,
        [*map(shorten, items)] if shorten else items,
        table.notes,
        details=details,
        newest_first=None if program else is_app_usage,
        is_history=is_private,
        **_circumstances(table, roles, contexts, shorten),
    )
    return replace(log, private=is_private)


def _roles(table: Table, asked: Columns) -> dict[str, int]:
    roles: dict[str, int] = {}
    user_like = [name for name in table.names if _USER_LIKE.fullmatch(key(name))]
    usual = {"item": ITEM, "time": TIME, "user": [*USER, *user_like], "query": []}
    for role in (*usual, "candidates", "shown"):
        name = getattr(asked, role)
        column = table.column(name) if name else table.find(usual.get(role, [role]))
        column = None if name == "" else column
        if column is not None and (name or column not in roles.values()):
            roles[role] = column
        elif role in ("item", "time"):
            fix = f"Call it {role!r}, or name it with --{role} (`{role}` in Python)."
            raise table.source.error(f"no column holds the {role}. {fix}")
    if roles["time"] == roles["item"]:
        raise table.source.error("one column cannot be both the time and the item.")
    return roles


def _check_users(table: Table, user_at: int | None, unused: list[int]) -> None:
    """Refuse what would silently merge users: rounded ids, or ids in a column that is not read."""
    if user_at is not None:
        if re.fullmatch(r"\d[.,]\d{1,8}E\+1\d", table.cells[0, user_at]):
            raise table.error(user_at, 0, "is an id that a spreadsheet has rounded.")
        return
    for at in unused:
        name, count = table.names[at], len(set(table.text(at)))
        is_shared = is_id(name) and 1 < count <= len(table.lines) / 2
        if is_shared and not re.search("session|event|task|app|item|transition", key(name)):
            fix = "Name their column with --user, or give --user '' for one user."
            raise table.source.error(f"the column {name!r} may tell users apart. {fix}")


def _refuse_ditto(table: Table, user_at: int) -> None:
    """Merged cells, saved as text, name each user once and leave the cells below empty."""
    users = table.text(user_at)
    if users[0] and all(a != b for a, b in pairwise(filter(None, users))):
        fault = "is empty, and may stand for the user above. Fill it in, or delete the row."
        raise table.error(user_at, users.index(""), fault)


def _shortening(table: Table, item_at: int, whole: bool) -> tuple[bool, Callable | None]:
    """Whether the items are text from a history, and how each is cut down to a name."""
    name = key(table.names[item_at])
    are_addresses = _ADDRESSES.fullmatch(name) or any(
        re.match(r"https?://|www\.", cell) for cell in table.cells[:100, item_at]
    )
    shorten = command_name if _COMMANDS.fullmatch(name) else host_name if are_addresses else None
    are_typed = any(re.search(r" --?\w|[=|]", cell) for cell in set(table.text(item_at)))
    return bool(shorten) or "title" in name or are_typed, cache(
        shorten
    ) if shorten and not whole else None


def _circumstances(
    table: Table, roles: dict[str, int], contexts: dict[str, int], shorten: Callable | None
) -> dict[str, list[Any]]:
    """The optional columns of `Taps`. Equal cells share one value."""

    @cache
    def context_of(cells: tuple[str, ...]) -> dict[str, str]:
        return {name: str(cell) for name, cell in zip(contexts, cells, strict=True) if cell}

    @cache
    def items_in(cell: str) -> tuple[str, ...]:
        is_json = re.fullmatch(r'(?s)\[\s*(["\d].*)?\]', cell)
        names = filter(None, map(cell_of, table.source.json(cell) if is_json else cell.split("|")))
        return tuple(dict.fromkeys(filter(None, map(shorten or str, names))))

    found: dict[str, list[Any]] = {}
    if contexts:
        found["contexts"] = [
            *map(context_of, zip(*map(table.text, contexts.values()), strict=True))
        ]
    if "query" in roles:
        found["queries"] = [*map(str, table.text(roles["query"]))]
    if "candidates" in roles:
        found["candidates"] = [items_in(cell) or None for cell in table.text(roles["candidates"])]
    if "shown" in roles:
        found["shown"] = [*map(items_in, table.text(roles["shown"]))]
    return found


def _clock_and_date(table: Table, time_at: int) -> tuple[int, int | None]:
    """The column of times, and that of dates if they are apart."""
    date_at, first = table.find(["date", "day"]), table.cells[0]
    if time_at == date_at and not CLOCK.search(first[date_at].removesuffix("00:00:00")):
        named = table.find(["time", "time of day"])
        clocks = [at for at, cell in enumerate(first) if CLOCK.fullmatch(cell)]
        clocks = [at for at in clocks if not re.search("duration|length", key(table.names[at]))]
        if len(clocks) > 1 and named not in clocks:
            raise table.source.error("several columns hold a time of day. Name one with --time.")
        time_at = named if named in clocks else next(iter(clocks), time_at)
    is_apart = time_at != date_at and CLOCK.match(first[time_at])
    return time_at, date_at if is_apart else None


def _moments(table: Table, clock_at: int, date_at: int | None) -> list[str]:
    if date_at is None:
        return table.text(clock_at)
    pairs = zip(table.text(date_at), table.text(clock_at), strict=True)
    return [f"{date.removesuffix(' 00:00:00')} {clock}" for date, clock in pairs]


def _refuse_durations(table: Table, time_at: int) -> None:
    """Small numbers beside another column of times may say how long, and not when."""
    other = table.find(name for name in TIME if key(name) != key(table.names[time_at]))
    if other is not None:
        raise table.source.error(
            f"the column {table.names[time_at]!r} holds no dates, and may hold durations. "
            f"Say with --time which column is the time: it, or {table.names[other]!r}."
        )


def _drop_all_but_openings(table: Table, taken: list[int]) -> bool:
    """Where a column tells an app's opening from its closing, only the opening is a tap."""
    for column, name in enumerate(table.names):
        if column in taken or len(set(table.cells[:1_000, column])) > 40:
            continue
        events = table.text(column)
        kinds = {event: key(event) for event in dict.fromkeys(events)}
        words = set(kinds.values())
        opens = set(filter(_OPENS.fullmatch, words)) or set(filter(_STARTS.fullmatch, words))
        is_coded = "1" in words and words & {"2", "23"} and re.search("event|type", key(name))
        if is_coded and table.find(["package", "package name"]) is not None:
            opens = {"1"}  # Android's own number for ACTIVITY_RESUMED.
        elif not (opens and (any(map(_CLOSES.fullmatch, words)) or key(name) == "eventtype")):
            continue
        is_lsapp = "opened" in opens and table.find(["app name"]) is not None
        if is_lsapp and (unknown := [e for e, kind in kinds.items() if kind not in _LSAPP_EVENTS]):
            fault = "is not Opened, Closed, User Interaction or Broken. Correct or delete the row."
            raise table.error(column, events.index(unknown[0]), fault)
        is_opening = np.array([kinds[event] in opens for event in events])
        table.keep(is_opening, f"{name!r} shows no opening (as context, it keeps all rows)")
        return True
    return False
