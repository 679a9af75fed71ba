from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simdm.errors import InputError
from simdm.tables import Dialect
from simdm.tables.times import read_times


def read(*cells, **dialect):
    def blame(row, fault):
        return InputError(f"{row}: {cells[row]!r} {fault}")

    return read_times(cells, blame, Dialect(**dialect)).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        "1710335110",
        "1710335110,0",
        "1710335110000",
        "1710335110000000",
        "1710335110000000000",
        "45364.5452546296",
        "20240313130510",
        "2024-03-13 13:05:10",
        "2024-03-13T13:05:10Z",
        "2024-03-13t13:05:10z",
        "2024-03-13T18:35:10+05:30",
        "2024-03-13T08:05:10-05:00",
        "2024-03-13 13:05:10 UTC",
        "2024/03/13 13:05:10",
        "13.03.2024 13:05:10",
        "3/13/24 1:05:10 PM",
        "3/13/2024, 1:05:10\u202fp.m.",
        "13-Mar-24 13:05:10",
        "March 13th, 2024 at 1:05:10 pm",
        "Wed Mar 13 13:05:10 2024",
        "Wed, 13 Mar 2024 09:05:10 -0400",
        "13/Mar/2024:14:05:10 +0100",
    ],
)
def test_spellings_of_one_moment(cell):
    assert read(cell) == [1710335110]


def test_the_caller_settles_the_unit_and_the_year():
    assert read("40000", "40060", time_unit="seconds") == [40000, 40060]
    assert read("45364", time_unit="days") == read("24/03/13", year_first=True) == [1710288000]


def test_a_zone_before_its_time_and_a_named_month_after_its_year():
    assert (
        read("2024-03-13 09:00-05:00") == read("24-Mar-13 14:00", year_first=True) == [1710338400]
    )


def test_small_numbers_are_seconds():
    assert read("0", "1.5", "50000") == [0, 1.5, 50000]


def test_one_date_or_the_caller_settles_the_order_for_all():
    assert read("1/2/1971", "13/2/1971")[0] == read("1971-02-01")[0]
    assert read("1/2/1971", "2/13/1971")[0] == read("1971-01-02")[0]
    assert read("1/2/1971", day_first=True) == read("2/1/1971", day_first=False)
    assert read("2/2/1971") == read("1971-02-02")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2024", "01/02/2024"], "1: '01/02/2024' is ambiguous: the day, month or year"),
        (["13/1/24", "1/13/24"], "1: '1/13/24' is no date in the order that was asked"),
        (["2024-01-01", "9999-12-31"], "1: '9999-12-31' is not in the years"),
        (["1710335110", "253402300799"], "1: '253402300799' is not in the years"),
        (["1710335110", "0"], "1: '0' is not in the years"),
        (["40000", "40060"], "0: '40000' may be seconds or a sheet's days"),
        (["40000.25", "40060.5"], "may be seconds"),
        (["24/03/13", "24/04/01"], "0: '24/03/13' is ambiguous"),
        (["13/03/2024 13:05-13:10"], "may hold spans of time"),
        (["2024-03-13 09:05-10:00"], "may hold spans of time"),
        (["2024-03-13T09:05:00-09:10:00"], "may hold spans of time"),
        (["2024-03-13T09:00-10:00", "2024-03-13T10:00-10:30"], "may hold spans of time"),
        (["13/03/2024 9:00 AM-10:00"], "may hold spans of time"),
        (["13032024", "01042024"], "may be a date"),
        (["240313", "240401"], "may be a date"),
        (["2024031313"], "may be a date"),
        (["1,000", "950"], "is not a date"),
        (["5", "nan"], "1: 'nan' is not in the years"),
        (["5", "soon"], "1: 'soon' is not a date and time"),
        (["2023-02-29"], "0: '2023-02-29' is not a date"),
        (["2024-03-13 13:05 CST"], "0: '2024-03-13 13:05 CST' is not a date"),
        (["2024-03-13 25:00"], "0: '2024-03-13 25:00' has an impossible time of day"),
    ],
)
def test_a_doubtful_time_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        read(*cells)


@given(
    seconds=st.lists(st.integers(700_000_000, 3_000_000_000), min_size=1),
    layout=st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%A %d %B %Y %H:%M:%S"]),
)
def test_what_strftime_writes_is_read_back(seconds, layout):
    cells = [datetime.fromtimestamp(second, UTC).strftime(layout) for second in seconds]
    assert read(*cells, day_first=layout.startswith("%d")) == seconds
