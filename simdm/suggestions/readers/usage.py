"""What every layout becomes: each user's taps, oldest first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from simdm.arrays import Indices, Mask, Vector
from simdm.tables.cells import near_twins

MAX_ROWS = 10_000_000
SOLE_USER = "user"
"""The name of the user in a log that names none."""


@dataclass(frozen=True)
class Taps:
    """Each list has an entry for each tap, and is None if the log has no such column."""

    times: list[float]
    """Unix seconds, oldest first."""
    items: list[str]
    contexts: list[dict[str, str]] | None = None
    queries: list[str] | None = None
    candidates: list[tuple[str, ...] | None] | None = None
    """What could be chosen, or None for anything."""
    shown: list[tuple[str, ...]] | None = None
    """What was on the screen, from the top."""


@dataclass(frozen=True)
class UsageLog:
    users: dict[str, Taps]
    """In the order of their names."""
    notes: list[str]
    """What was taken and what was skipped, in sentences for the user."""
    private: bool = False
    """Whether the items are text from a shell's or a browser's history."""
    timed: bool = True
    """False where the log has only an order, and the times count 0, 1, 2..."""


def arrange(
    users: Sequence[str] | None,
    times: Vector,
    items: Sequence[str],
    notes: list[str],
    *,
    details: Sequence[str] | None = None,
    newest_first: bool | None = None,
    is_history: bool = False,
    **columns: Any,
) -> UsageLog:
    """Group rows by user, put them in order and drop the repeated ones.

    `details` tell apart two uses of an item at one time. `newest_first` is the layout's usual
    order, which counts only where the times show none, or None if it is always oldest first.
    In a history, many like commands may share a time. `columns` are the other fields of `Taps`.
    """
    user_names, user = _numbered(users) if users else ([SOLE_USER], np.zeros(len(items), np.intp))
    item_names, item = _numbered(items)
    rows = _oldest_first(user, times, newest_first)
    ranks = np.arange(len(rows))
    if ((np.diff(times[rows]) < 0) & (np.diff(user[rows]) == 0)).any():
        ranks = np.lexsort((times[rows], user[rows]))
    rows = rows[ranks]
    # Only rows that share their user and time with a neighbour can be copies.
    is_tied = (np.diff(times[rows], prepend=-1) == 0) & (np.diff(user[rows], prepend=-1) == 0)
    tied = np.flatnonzero(is_tied | np.append(is_tied[1:], False))
    use = item[rows[tied]]
    if details is not None:
        use = use + len(item_names) * _numbered([details[row] for row in rows[tied]])[1]
    copies = _copies(np.cumsum(~is_tied[tied]), ranks[tied], use, is_history)
    rows = np.delete(rows, tied[copies])
    if repeats := len(items) - len(rows):
        notes = [*notes, f"Skipped {repeats:,} of {len(items):,} rows: repeated."]
    notes = notes + near_twins(user_names, "users") + near_twins(item_names, "items")
    fields = {name: np.fromiter(values, object)[rows] for name, values in columns.items()}
    fields |= {"times": times[rows], "items": np.array(item_names, object)[item[rows]]}
    spans = pairwise(np.searchsorted(user[rows], range(len(user_names) + 1)))
    taps = [Taps(**{name: own[a:b].tolist() for name, own in fields.items()}) for a, b in spans]
    return UsageLog(dict(zip(user_names, taps, strict=True)), notes)


def _numbered(texts: Sequence[str]) -> tuple[list[str], Indices]:
    number = {str(text): index for index, text in enumerate(sorted(set(texts)))}
    return list(number), np.fromiter(map(number.__getitem__, texts), np.intp, len(texts))


def _oldest_first(user: Indices, times: Vector, newest_first: bool | None) -> Indices:
    """Rows by user, reversed where time mostly runs backwards, so that ties come out right."""
    # NumPy sorts small integers by radix, several times as fast.
    rows = np.argsort(user.astype(np.min_scalar_type(user.max())), kind="stable")
    if newest_first is None:
        return rows
    user, counts = user[rows], np.bincount(user)
    trend = np.bincount(user[1:], np.sign(np.diff(times[rows])) * (np.diff(user) == 0), len(counts))
    usual = np.sign(trend.sum()) or (-1 if newest_first else 1)
    is_reversed = np.where(trend, trend, usual) < 0
    places, mirror = np.arange(len(rows)), 2 * np.cumsum(counts) - counts - 1
    return rows[np.where(is_reversed[user], mirror[user] - places, places)]


def _copies(tick: Indices, place: Indices, use: Indices, is_history: bool) -> Mask:
    """Whether a row copies one from an earlier stretch of the file, or else the row before it.

    A, B, A within one tick of the clock is three taps: real logs hold such bursts.
    """
    follows = (np.diff(tick, prepend=-1) == 0) & (np.diff(place, prepend=-1) == 1)
    stretch = np.cumsum(~follows)
    key = tick * (use.max(initial=0) + 1) + use
    _, first, alike = np.unique(key, return_index=True, return_inverse=True)
    is_doubled = follows & (np.diff(use, prepend=-1) == 0) & (not is_history)
    return (stretch != stretch[first][alike]) | is_doubled
