import gzip
import json
from datetime import UTC, date, datetime, time

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simdm.errors import InputError
from simdm.suggestions.readers import Taps, read_log

NOON = 1710331200  # 2024-03-13 12:00 UTC
TAPS = [
    ("007", NOON, "NA"),
    ("007", NOON + 5, "mail"),
    ("007", NOON + 5, "007"),
    ("007", NOON + 5, "mail"),
    ("007", NOON + 9, "mail"),
    ("bo", NOON + 2, "météo"),
]
EXPECTED = {
    "007": Taps([NOON, *[NOON + 5] * 3, NOON + 9], ["NA", "mail", "007", "mail", "mail"]),
    "bo": Taps([NOON + 2], ["météo"]),
}


def table(taps=TAPS, header="user,time,item", row="{user},{time},{item}"):
    lines = [
        row.format(user=user, time=when, item=item, at=datetime.fromtimestamp(when, UTC))
        for user, when, item in taps
    ]
    return "\n".join([header, *lines, ""])


SAME = {
    "clean": table(),
    "semicolons": table().replace(",", ";"),
    "other names": table(header="App Name,Timestamp,USER_ID,x", row="{item},{time},{user},1"),
    "milliseconds": table(row="{user},{time}000,{item}"),
    "written dates": table(row="{user},{at:%d %b %Y %I:%M:%S %p},{item}"),
    "date and time apart": table(header="user,date,time,item", row="{user},{at:%D,%T},{item}"),
    "a clock by another name": table(header="user,date,Zeit,item", row="{user},{at:%F,%T},{item}"),
    "newest first": table(TAPS[::-1]),
    "users mixed": table(sorted(TAPS, key=lambda tap: tap[1])),
    "each row twice": table([tap for tap in TAPS for _ in range(2)]),
    "overlapping exports": table() + table(TAPS[1:]),
    "title and footer": f"Usage in 2024\n\n{table()}\nThe end\nCreated by Logger on May 1, 2024",
    "gaps": table() + f"bo,,mail\nbo,{NOON},\n",
    "separate accents": table().replace("é", "e\u0301"),
    "gzip": gzip.compress(table().encode(), mtime=0),
    "JSON lines": "\n".join(json.dumps({"item": i, "ts": t, "user": u}) for u, t, i in TAPS),
}


@pytest.mark.parametrize("form", SAME)
def test_the_form_of_a_log_does_not_change_its_taps(read, form):
    assert read(SAME[form], name="app_history.csv").users == EXPECTED


def test_a_workbook_with_dates_and_times_of_its_own(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Date", "Time", "Item"])
    book.active.append([date(2024, 3, 13), time(12, 0, 5), 7])
    book.save(tmp_path / "log.xlsx")
    assert read_log(tmp_path / "log.xlsx").users == {"user": Taps([NOON + 5], ["7"])}


def test_the_caller_names_the_columns(read):
    content = table(header="who,at what,thing")
    assert read(content, user="Who", time="at_what", item="thing").users == EXPECTED
    with pytest.raises(InputError, match="no column holds the item"):
        read(content)


def test_a_doubtful_date_names_its_line_and_the_fix(read):
    content = "Title\ntime,item\n\n01/02/2024,mail"
    with pytest.raises(InputError, match=r"export: line 4, column 'time': '01/02/2024'.*day-first"):
        read(content)
    assert read(content, day_first=True).users["user"].times == [1706745600]


def test_durations_do_not_pass_for_times(read):
    content = "start,time,app\n2024-03-13 10:00,60,Mail\n2024-03-13 10:05,20,Maps\n"
    with pytest.raises(InputError, match=r"'time' holds no dates.*'start'"):
        read(content)
    assert read(content, time="start").users["user"].items == ["Mail", "Maps"]
    assert read(content, time="time").users["user"].items == ["Maps", "Mail"]


def test_times_that_a_spreadsheet_has_rounded_are_refused(read):
    with pytest.raises(InputError, match=r"line 2.*has rounded"):
        read("time,app\n1.71034E+12,Mail\n1.71034E+12,Maps\n")


def test_notes_say_what_was_skipped_or_assumed(read):
    assert read("who,time,item\na,1,Mail\na,1,Mail\na,2,\nb,3,mail").notes == [
        "Read 'item' as the item, 'time' as the time, all for one user.",
        "Left out 'who'.",
        "Skipped line 4: no item.",
        "The times are no dates, and count as seconds from any start.",
        "Skipped 1 of 3 rows: repeated.",
        "Some items differ only in case or punctuation, and stay apart.",
    ]


@given(
    taps=st.lists(
        st.tuples(st.sampled_from("ab"), st.integers(0, 99), st.sampled_from("xyz")),
        min_size=1,
        unique_by=lambda tap: tap[:2],
    ),
    random=st.randoms(),
)
def test_rows_may_be_shuffled_and_repeated(tmp_path_factory, taps, random):
    rows = taps + random.choices(taps, k=5)
    random.shuffle(rows)
    path = tmp_path_factory.getbasetemp() / "shuffled.csv"
    path.write_text(table(rows))
    users = read_log(path).users.items()
    found = [(user, *tap) for user, own in users for tap in zip(own.times, own.items, strict=True)]
    assert found == sorted(taps)


def test_app_usage_keeps_only_apps(read):
    log = read(
        '"App name","Date","Time","Duration"\n'
        '"Screen Recorder","3/13/24","12:00:09 PM","00:20"\n'
        '"Notification posted (Chat)","3/13/24","12:00:08 PM","00:00"\n'
        '"Nova Launcher","3/13/24","12:00:07 PM","00:01"\n'
        '"Lists, Notes","3/13/24","12:00:00 PM","00:07"\n'
        '"Appareil photo","3/13/24","12:00:00 PM","00:00"\n'
        '"Écran allumé (déverrouillé)","3/13/24","11:59:59 AM","00:01"\n'
        '"Screen off (locked)","3/13/24","12:30:00 AM","11:29:59"\n'
        '""\n"March 13"\n"Created by App Usage on Wednesday, March 13, 2024"'
    )
    items = ["Appareil photo", "Lists, Notes", "Screen Recorder"]
    assert log.users == {"user": Taps([NOON, NOON, NOON + 9], items)}


def test_lsapp_keeps_only_openings(read):
    events = ["Opened", "User Interaction", "Closed", "Broken", "Opened"]
    rows = [f"3\t1\t2024-03-13 12:00:0{n}\tMaps\t{event}" for n, event in enumerate(events)]
    log = read("\n".join(["user_id\tsession_id\ttimestamp\tapp_name\tevent_type", *rows]))
    assert log.users == {"3": Taps([NOON, NOON + 4], ["Maps", "Maps"])}
    with pytest.raises(InputError, match="line 3, column 'event_type': the cell is not Opened"):
        read("timestamp,app_name,event_type\n1,Maps,Opened\n2,Maps,Opend")


def activitywatch(*stamps):
    events = [{"timestamp": at, "data": {"app": app, "title": "secret"}} for at, app in stamps]
    buckets = {
        "window": {"type": "afkstatus", "events": [{"timestamp": "x", "data": {"app": "no"}}]},
        "other": {"type": "currentwindow", "hostname": "laptop", "events": events},
    }
    return json.dumps({"buckets": buckets})


def test_activitywatch_keeps_apps_and_no_titles(read):
    log = read(
        activitywatch(
            ("2024-03-13T12:00:02.250000+00:00", "editor"),
            ("2024-03-13T12:00:01Z", "unknown"),
            ("2024-03-13T12:00:00Z", "browser"),
        )
    )
    assert log.users == {"user": Taps([NOON, NOON + 2.25], ["browser", "editor"])}
    assert "secret" not in repr(log)
    with pytest.raises(InputError, match="bucket 'other', event 1: the time is not in"):
        read(activitywatch(("9999-01-01T00:00:00Z", "editor")))
    with pytest.raises(InputError, match="no bucket of the type 'currentwindow' has events"):
        read(activitywatch())


def test_ids_that_may_be_users_are_refused_until_that_is_settled(read):
    content = "install_id,time,item\n7,1,a\n8,2,b\n7,3,a\n8,4,b"
    with pytest.raises(InputError, match="'install_id' may tell users apart"):
        read(content)
    assert [list(read(content, user=u).users) for u in ("", "install_id")] == [["user"], ["7", "8"]]
    with pytest.raises(InputError, match="an id that a spreadsheet has rounded"):
        read("user,time,item\n1.23457E+17,1,a")


def test_a_last_command_is_no_footer(read):
    assert read("command,time\nls,1\nsum,2").users["user"].items == ["ls", "sum"]


def test_each_sheet_must_be_asked_for_and_merged_cells_are_filled_down(tmp_path):
    book = openpyxl.Workbook()
    for month in ("Jan", "Feb"):
        sheet = book.create_sheet(month)
        for row in [["user", "time", "item"], ["ann", 1, month], [None, 2, "mail"]]:
            sheet.append(row)
        sheet.merge_cells("A2:A3")
    book.save(path := tmp_path / "log.xlsx")
    with pytest.raises(InputError, match=r"'Jan' and 'Feb' hold tables.*--sheet"):
        read_log(path)
    assert read_log(path, sheet="Feb").users == {"ann": Taps([1, 2], ["Feb", "mail"])}
    with pytest.raises(InputError, match="no sheet 'Mar'"):
        read_log(path, sheet="Mar")


def test_merged_cells_saved_as_text_are_refused(read):
    with pytest.raises(InputError, match=r"line 3, column 'user'.*the user above"):
        read("user,time,item\nann,1,a\n,2,b\nbo,1,a\n,2,b")


@pytest.mark.parametrize(
    "events",
    [
        "ACTIVITY_RESUMED ACTIVITY_PAUSED ACTIVITY_STOPPED",
        "RESUMED PAUSED STOPPED",
        "1 2 23",
        "start end x",
    ],
)
def test_of_androids_events_only_a_resume_is_a_tap(read, events):
    uses = [(app, event) for app in ("a", "com.android.launcher3", "b") for event in events.split()]
    rows = "".join(f"\n{NOON + n},{app},{event}" for n, (app, event) in enumerate(uses))
    assert read(f"timestamp,package,event{rows}").users["user"].items == ["a", "b"]


def test_json_keeps_long_ids_apart_and_bears_half_an_emoji(read):
    lines = (
        f'{{"user": {10**20 + n}, "time": 1, "item": "a", "title": "\\ud83d"}}' for n in (1, 2)
    )
    assert list(read("\n".join(lines)).users) == [str(10**20 + 1), str(10**20 + 2)]


@pytest.mark.parametrize(
    ("column", "cell", "name"),
    [
        ("command", "A=secret curl secret", "curl"),
        ("page", "https://me:secret@a.org/secret", "a.org"),
    ],
)
def test_a_command_or_an_address_is_whole_only_on_request(read, column, cell, name):
    content = f"time,{column}\n1,{cell}\n"
    assert (read(content).users["user"].items, read(content).private) == ([name], True)
    assert read(content, whole=True).users["user"].items == [cell]


@pytest.mark.parametrize(
    "content", ["secret a\nsecret b\n", "secret,secret x\n1,2", "time,command\nsecret,ls\n"]
)
@pytest.mark.parametrize("options", [{}, {"time": "when"}])
def test_no_message_quotes_a_logs_words(read, content, options):
    with pytest.raises(InputError) as refusal:
        read(content, **options)
    assert "secret" not in str(refusal.value).partition("export:")[2]


def test_context_queries_and_screens_follow_their_taps(read, tmp_path):
    frame = pd.DataFrame(
        {
            "time": pd.to_datetime([NOON + 5, NOON], unit="s"),
            "item": ["b", "a"],
            "place": [None, "home"],
            "typed": ["", "al"],
            "candidates": [["a", "b"], []],
            "shown": [["b", "a"], ["c"]],
        }
    )
    frame.to_parquet(tmp_path / "log.parquet")
    text = 'time,item,place,typed,candidates,shown\n{},b,,,a|b,"[""b"", ""a""]"\n{},a,home,al,,c'
    (tmp_path / "log.csv").write_text(text.format(NOON + 5, NOON))
    columns = [{"place": "home"}, {}], ["al", ""], [None, ("a", "b")], [("c",), ("b", "a")]
    for log in (frame, tmp_path / "log.parquet", tmp_path / "log.csv"):
        found = read_log(log, context=["place"], query="typed").users
        assert found == {"user": Taps([NOON, NOON + 5], ["a", "b"], *columns)}
