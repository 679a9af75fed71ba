"""Columns of dates and times as Unix seconds. A time without a zone is read as UTC."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache

import numpy as np

from simdm.arrays import Vector
from simdm.errors import InputError
from simdm.tables.cells import quoted

DAY = 86_400
CLOCK = re.compile(
    r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s?(?:([ap])\.?\s?m\b\.?)?"
    r"\s?(?:z|utc|gmt)?(?:([-+])(\d\d?):?(\d\d)?(?!\d))?",
    re.I,
)

Blame = Callable[[int, str], InputError]
"""Makes the error for a cell, from its index and what is wrong."""

_EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = _EPOCH.replace(tzinfo=UTC)
YEAR_1971, _YEAR_1990, _YEAR_2100 = 31_536_000, 631_152_000, 4_102_444_800
_SERIAL_OF_EPOCH = 25_569
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {
    name[:size]: month for month, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, None)
}
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|t|at|of|st|nd|rd|th")
_COMPACT = re.compile(r"((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(\d{6})?")
_ROUNDED = re.compile(r"\d([.,]\d{1,5})?E\+(09|1\d)")


def read_times(cells: Sequence[str], blame: Blame, day_first: bool | None = None) -> Vector:
    """Read Unix times in any usual unit, spreadsheet serials, ISO 8601 or written dates."""
    if len(cells) > 1 and all(map(_ROUNDED.fullmatch, cells)):
        fix = "Use the original export, or show the column as whole numbers and save it again."
        raise blame(0, f"{quoted(cells[0])} is a time that a spreadsheet has rounded. {fix}")
    times = _from_numbers(cells)
    if times is None:
        times = _from_iso(cells)
    if times is None:
        times = _from_written(cells, blame, day_first)
    wrong = ~((times >= 0) & (times < _YEAR_2100))
    if not wrong.any() and times.max() > _YEAR_1990:
        wrong = times < YEAR_1971  # Among real dates, zero stands for "unknown".
    if wrong.any():
        row = int(wrong.argmax())
        fault = "is not a time in the years 1971 to 2099. Correct it, or delete the row."
        raise blame(row, f"{quoted(cells[row])} {fault}")
    return times


def _from_numbers(cells: Sequence[str]) -> Vector | None:
    try:
        if all(map(_COMPACT.fullmatch, cells)):
            return _from_iso([f"{cell[:8]}T{cell[8:] or '00'}" for cell in cells])
        numbers = np.array([float(cell.replace(",", ".")) for cell in cells])
    except ValueError:
        return None
    if ((numbers > 36_526) & (numbers < 73_051)).all():  # Days, in the years 2000 to 2099.
        return np.round((numbers - _SERIAL_OF_EPOCH) * DAY, 3)
    return _in_seconds(numbers)


def _in_seconds(numbers: Vector) -> Vector:
    """Milli-, micro- and nanoseconds are told by their size: the ranges do not overlap."""
    for unit in (1e3, 1e6, 1e9):
        is_unit = (numbers > _YEAR_1990 * unit) & (numbers < _YEAR_2100 * unit)
        numbers[is_unit] = np.round(numbers[is_unit] / (unit / 1e6)) / 1e6
    return numbers


def _from_iso(cells: Sequence[str]) -> Vector | None:
    moments = map(datetime.fromisoformat, cells)
    with suppress(ValueError):
        return np.array(
            [(m - (_EPOCH_UTC if m.tzinfo else _EPOCH)).total_seconds() for m in moments]
        )
    return None


def _from_written(cells: Sequence[str], blame: Blame, day_first: bool | None) -> Vector:
    # A log has few different dates, so each is read once.
    seconds, dates = np.zeros(len(cells)), []
    first_row: dict[str, int] = {}
    seconds_of = cache(_clock_seconds)
    for row, cell in enumerate(cells):
        written = cell
        try:
            if clock := CLOCK.search(cell):
                seconds[row] = seconds_of(clock.groups())
                written = f"{cell[: clock.start()]} {cell[clock.end() :]}"
            elif re.fullmatch(r"\d+(\.\d+)?", cell):
                seconds[row], written = float(cell), "1970-01-01"
        except ValueError:
            raise blame(row, f"{quoted(cell)} has an impossible time of day.") from None
        dates.append(first_row.setdefault(written, row))
    readings = {}
    for written, row in first_row.items():
        readings[row] = _date_readings(written)
        if not readings[row]:
            fix = "Write it like 2024-03-12 08:30:00, or as Unix seconds."
            raise blame(row, f"{quoted(cells[row])} is not a date and time. {fix}")
    order = _date_order(readings, cells, blame, day_first)
    midnight = {row: days[order] * DAY for row, days in readings.items()}
    return _in_seconds(seconds) + np.array([*map(midnight.__getitem__, dates)])


def _clock_seconds(parts: tuple[str | None, ...]) -> float:
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = parts
    hour, minute = int(hours or 0), int(minutes or 0)
    second = float((seconds or "0").replace(",", "."))
    if hour > (12 if half else 23) or minute > 59 or second >= 61:
        raise ValueError
    if half:
        hour = hour % 12 + (12 if half in "pP" else 0)
    zone = 60 * int(zone_hours or 0) + int(zone_minutes or 0)
    return 60 * (60 * hour + minute - (-zone if sign == "-" else zone)) + second


def _date_readings(written: str) -> dict[bool, int]:
    """Days since 1970 if the day comes first (True) and if the month does (False)."""
    words = [w for w in re.findall(r"\d+|[^\W\d]+", written.lower()) if not _FILLER.fullmatch(w)]
    if len(words) != 3:
        return {}
    a, b, c = words
    if len(a) == 4 and a.isdecimal():
        orders = {True: (a, b, c), False: (a, b, c)}
    elif a in _MONTH or b in _MONTH:
        orders = dict.fromkeys((True, False), (c, a, b) if a in _MONTH else (c, b, a))
    else:
        orders = {True: (c, b, a), False: (c, a, b)}
    readings = {}
    for day_first, (year, month, day) in orders.items():
        with suppress(ValueError, OverflowError):
            century = 0 if len(year) != 2 else 2000 if int(year) < 70 else 1900
            when = date(century + int(year), _MONTH.get(month) or int(month), int(day))
            readings[day_first] = (when - _EPOCH.date()).days
    return readings


def _date_order(
    readings: dict[int, dict[bool, int]], cells: Sequence[str], blame: Blame, day_first: bool | None
) -> bool:
    """Whether the day comes first, decided once for the whole column."""
    reason = "as was asked"
    for row, days in readings.items():
        if day_first is None and len(days) == 1:
            day_first, reason = next(iter(days)), f"as in {quoted(cells[row])}"
        if day_first is not None and day_first not in days:
            first = "day" if day_first else "month"
            raise blame(row, f"{quoted(cells[row])} is no date with the {first} first, {reason}.")
    if day_first is not None:
        return day_first
    for row, days in readings.items():
        if days[True] != days[False]:
            raise blame(
                row,
                f"{quoted(cells[row])} is ambiguous: the day or the month could come first. "
                "Write dates like 2024-03-12, or say which: --day-first or --month-first "
                "(day_first in Python and in scenarios).",
            )
    return True
