"""Columns of dates and times as Unix seconds. A time without a zone is read as UTC."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache

import numpy as np

from simdm.arrays import Vector
from simdm.errors import InputError
from simdm.tables.source import Dialect, option

DAY = 86_400
CLOCK = re.compile(
    r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s?(?:([ap])\.?\s?m\b\.?)?"
    r"\s?(?:z|utc|gmt)?(?:([-+])(\d\d?):?(\d\d)?(?!\d))?",
    re.I,
)
Blame = Callable[[int, str], InputError]  # From a cell's index, and what is wrong with it.

_EPOCH, _EPOCH_UTC = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)
YEAR_1971, _YEAR_1990, _YEAR_2100 = 31_536_000, 631_152_000, 4_102_444_800
_SERIAL_OF_EPOCH, _ORDERS = 25_569, {True: "d", False: "m", None: "dmy"}
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:n]: month for month, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, None)}
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|t|at|of|st|nd|rd|th")
_COMPACT = re.compile(r"((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(\d{6})?")
_ROUNDED = re.compile(r"\d([.,]\d{1,5})?E\+(09|1\d)")
_DIGIT_DATE = re.compile(r"[0-3]?\d[0-3]\d(19|20)\d\d|(20)?\d\d(0[1-9]|1[0-2])[0-3]\d(?(2)[0-2]\d)")
_TWO_CLOCKS = re.compile(r"(\d\d?):(\d\d)(:[\d.]+)?(?: ?[AP]M)? ?- ?(\d\d?):(\d\d)(:?)")


def read_times(cells: Sequence[str], blame: Blame, dialect: Dialect) -> Vector:
    """Read Unix times in any usual unit, spreadsheet serials, ISO 8601 or written dates."""
    if len(cells) > 1 and all(map(_ROUNDED.fullmatch, cells)):
        raise blame(0, "is a time that a spreadsheet has rounded. Use the original export.")
    if all(map(_COMPACT.fullmatch, cells)):
        cells = [f"{cell[:8]}T{cell[8:] or '00'}" for cell in cells]
    if (times := _from_numbers(cells, blame, dialect)) is None:
        if re.search(r"[\dM] ?- ?\d\d?:", text := "\n".join(cells)) and _are_spans(text):
            raise blame(0, "is in a column that may hold spans of time. Keep only their starts.")
        try:
            moments = map(datetime.fromisoformat, cells)
            spans = (moment - (_EPOCH_UTC if moment.tzinfo else _EPOCH) for moment in moments)
            times = np.array([span.total_seconds() for span in spans])
        except ValueError:
            times = _from_written(cells, blame, dialect)
    # Among real dates, zero stands for "unknown".
    earliest = YEAR_1971 if ((times > _YEAR_1990) & (times < _YEAR_2100)).any() else 0
    if (wrong := ~((times >= earliest) & (times < _YEAR_2100))).any():
        raise blame(int(wrong.argmax()), "is not in the years 1971 to 2099. Correct or delete it.")
    return times


def _are_spans(text: str) -> bool:
    """In 9:00-10:00 the end follows the start. A zone's offset need not, and is 12:00 at most."""
    found = _TWO_CLOCKS.findall(text)
    starts, ends = ([60 * int(f[at]) + int(f[at + 1]) for f in found] for at in (0, 3))
    is_iso = len(set(ends)) < 2 and all(f[2] for f in found)
    is_later = all(start < end for start, end in zip(starts, ends, strict=True))
    return (is_later and not is_iso) or max(ends, default=0) > 720 or any(f[5] for f in found)


def _from_numbers(cells: Sequence[str], blame: Blame, dialect: Dialect) -> Vector | None:
    is_decimal = "," in (text := " ".join(cells)) and not re.search(r"\b\d{1,3},\d{3}\b", text)
    plain = [c.replace(",", ".") for c in cells] if is_decimal or dialect.decimal == "," else cells
    try:
        numbers = np.fromiter(map(float, plain), float, len(cells))
    except ValueError:
        return None
    if not (unit := dialect.time_unit) and all(map(_DIGIT_DATE.fullmatch, cells)):
        raise blame(0, f"may be a date. Write it like 2024-03-12, or give {option('time_unit')}.")
    if not unit and ((numbers > 36_526) & (numbers < 73_051)).all():  # The years 2000 to 2099.
        # Long fractions that all come to whole seconds can only be parts of a day.
        is_whole = np.allclose(numbers * DAY, np.round(numbers * DAY), rtol=0, atol=0.05)
        if not is_whole or np.allclose(numbers, numbers.round(4), rtol=0):
            raise blame(0, f"may be seconds or a sheet's days. Say which: {option('time_unit')}.")
        unit = "days"
    return ((numbers - _SERIAL_OF_EPOCH) * DAY).round(3) if unit == "days" else _in_seconds(numbers)


def _in_seconds(numbers: Vector) -> Vector:
    for unit in (1e3, 1e6, 1e9):  # The ranges of milli-, micro- and nanoseconds do not overlap.
        is_unit = (numbers > _YEAR_1990 * unit) & (numbers < _YEAR_2100 * unit)
        numbers[is_unit] = np.round(numbers[is_unit] / (unit / 1e6)) / 1e6
    return numbers


def _from_written(cells: Sequence[str], blame: Blame, dialect: Dialect) -> Vector:
    # A log has few different dates, so each is read once.
    seconds, dates, seconds_of = np.zeros(len(cells)), [], cache(_clock_seconds)
    first_row: dict[str, int] = {}
    for row, cell in enumerate(cells):
        if clock := CLOCK.search(cell):
            seconds[row] = seconds_of(clock.groups())
            cell = f"{cell[: clock.start()]} {cell[clock.end() :]}"
        elif re.fullmatch(r"\d+(\.\d+)?", cell):
            seconds[row], cell = float(cell), "1970-01-01"
        dates.append(first_row.setdefault(cell, row))
    if np.isnan(seconds).any():
        raise blame(int(np.isnan(seconds).argmax()), "has an impossible time of day.")
    orders = set("y" if dialect.year_first else _ORDERS[dialect.day_first])
    readings = {row: _date_readings(written, dialect) for written, row in first_row.items()}
    for row, days in readings.items():
        if not days:
            raise blame(row, "is not a date and time. Write it like 2024-03-12 08:30:00.")
        if not (orders := orders & days.keys()):
            raise blame(row, "is no date in the order that was asked, or that the others have.")
    for row, days in readings.items():
        if len({days[order] for order in orders}) > 1:
            fix = f"Say which with {option('day_first')}, --month-first or --year-first."
            raise blame(row, f"is ambiguous: the day, month or year could come first. {fix}")
    midnight = {row: days[min(orders)] * DAY for row, days in readings.items()}
    return _in_seconds(seconds) + np.array([*map(midnight.__getitem__, dates)])


def _clock_seconds(parts: tuple[str | None, ...]) -> float:
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = parts
    hour, minute = int(hours or 0), int(minutes or 0)
    second = float((seconds or "0").replace(",", "."))
    if hour > (12 if half else 23) or minute > 59 or second >= 61:
        return np.nan
    if half:
        hour = hour % 12 + (12 if half in "pP" else 0)
    zone = 60 * int(zone_hours or 0) + int(zone_minutes or 0)
    return 60 * (60 * hour + minute - (-zone if sign == "-" else zone)) + second


def _date_readings(written: str, dialect: Dialect) -> dict[str, int]:
    """Days since 1970 if the day (d), the month (m) or the year (y) comes first."""
    words = [w for w in re.findall(r"\d+|[^\W\d]+", written.lower()) if not _FILLER.fullmatch(w)]
    a, b, c = words if len(words) == 3 else ("", "", "")
    orders = {"d": (c, b, a), "m": (c, a, b), "y": (a, b, c)}
    if a in _MONTH or (b in _MONTH and not dialect.year_first) or len(a) == 4:
        orders = dict.fromkeys(orders, orders["m" if a in _MONTH else "y" if len(a) == 4 else "d"])
    readings = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError, OverflowError, KeyError):
            century = {2: 2000 if int(year) < 70 else 1900, 4: 0}[len(year)]
            when = date(century + int(year), _MONTH.get(month) or int(month), int(day))
            readings[order] = (when - _EPOCH.date()).days
    return readings
