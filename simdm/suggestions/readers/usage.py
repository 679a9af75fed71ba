"""What every layout becomes: each user's taps, oldest first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from simdm.arrays import Indices, Mask, Vector
from simdm.tables.cells import quoted

MAX_ROWS = 10_000_000
SOLE_USER = "user"
"""The name of the user in a log that names none."""


@dataclass(frozen=True)
class Taps:
    times: list[float]
    """Unix seconds, oldest first."""
    items: list[str]


@dataclass(frozen=True)
class UsageLog:
    users: dict[str, Taps]
    """In the order of their names."""
    notes: list[str]
    """What was skipped, in sentences for the user."""


def arrange(
    users: Sequence[str] | None,
    times: Vector,
    items: Sequence[str],
    notes: list[str],
    *,
    details: Sequence[str] | Sequence[bytes] | None = None,
    newest_first: bool = False,
) -> UsageLog:
    """Group rows by user, put them in order and drop the repeated ones.

    `details` tell apart two uses of an item at one time.
    `newest_first` is the layout's usual order, and counts only where the times show none.
    """
    user_names, user = _numbered(users or [SOLE_USER] * len(items))
    item_names, item = _numbered(items)
    rows = _oldest_first(user, times, newest_first)
    use = item if details is None else _numbered([*zip(items, details, strict=True)])[1]
    rows = rows[_first_mentions(user[rows], times[rows], use[rows])]
    rows = rows[np.lexsort((times[rows], user[rows]))]
    if repeats := len(items) - len(rows):
        notes = [*notes, f"Skipped {repeats:,} of {len(items):,} rows: repeated."]
    all_times, all_items = times[rows].tolist(), np.array(item_names, object)[item[rows]].tolist()
    spans = pairwise(np.searchsorted(user[rows], range(len(user_names) + 1)).tolist())
    taps = [Taps(all_times[start:end], all_items[start:end]) for start, end in spans]
    return UsageLog(dict(zip(user_names, taps, strict=True)), notes + _case_notes(item_names))


def _numbered(texts: Sequence[Any]) -> tuple[list[Any], Indices]:
    number = {text: index for index, text in enumerate(sorted(set(texts)))}
    return list(number), np.fromiter(map(number.__getitem__, texts), np.intp, len(texts))


def _oldest_first(user: Indices, times: Vector, newest_first: bool) -> Indices:
    """Rows by user, reversed where time mostly runs backwards, so that ties come out right."""
    rows = np.argsort(user, kind="stable")
    steps = np.sign(np.diff(times[rows])) * (np.diff(user[rows]) == 0)
    trend = np.bincount(user[rows[1:]], steps, minlength=user.max() + 1)
    usual = np.sign(trend.sum()) or (-1 if newest_first else 1)
    direction = np.where(trend, np.sign(trend), usual)
    return np.lexsort((direction[user] * np.arange(len(user)), user))


def _first_mentions(user: Indices, times: Vector, item: Indices) -> Mask:
    """False for a row that copies the one before, or one from an earlier stretch of the file.

    A, B, A within one tick of the clock is three taps: real logs hold such bursts.
    """
    is_new_tick = (np.diff(user, prepend=-1) != 0) | (np.diff(times, prepend=-1) != 0)
    keep = is_new_tick | (np.diff(item, prepend=-1) != 0)
    alike = np.lexsort((item, times, user))
    is_first = np.zeros(len(user), bool)
    for values in (user, times, item):
        is_first |= np.diff(values[alike], prepend=-1) != 0
    tick = np.cumsum(is_new_tick)[alike]
    keep[alike] &= tick == tick[is_first][np.cumsum(is_first) - 1]
    return keep


def _case_notes(items: list[str]) -> list[str]:
    spelling: dict[str, str] = {}
    for item in items:
        if (other := spelling.setdefault(item.casefold(), item)) != item:
            return [f"Items that differ in case stay apart, as {quoted(other)} and {quoted(item)}."]
    return []
