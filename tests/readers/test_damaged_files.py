"""However a file is damaged, a reader gives a sound result or an InputError that names it."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simdm.errors import InputError
from simdm.preferences.surveys import read_survey
from simdm.suggestions.readers import read_log
from simdm.tables import read_alternatives

TABLE = b"person,question,day,chosen,item,time\na,1,0,1,x,2.5\na,1,0,0,y,7\n"
SAMPLES = [
    TABLE,
    gzip.compress(TABLE, mtime=0),
    b'App,Date,Time,Duration\n"Mail",3/13/24,1:05:10 PM,0:20\nMaps,13 Mar 2024,13:05+01:00,1\n',
    b"question;chosen;date;name;x\n1;x;2024-03-13;a;1.234,5\n1;;2024-03-13T10:00Z;b;(2)\n",
    b'{"time": 1710331200, "item": "a", "x": 1}\n{"time": 1710331201000, "item": 7, "x": 2}\n',
    b'{"buckets": {"a": {"type": "currentwindow", "events": '
    b'[{"timestamp": "2024-03-13T12:00:00Z", "data": {"app": "a"}}]}}}',
    b": 1710331200:0;A='b' ls\\\n-l\n: 1710331201:0;cd\n",
    b"#1710331200\nls\n#1710331201\ncd\n",
]
PIECES = [
    *(bytes([byte]) for byte in b',;\t\n\r"\\ -.:/#09e[]{}<>\0\x83'),
    *(word.encode() for word in ("nan", "1e999", "9" * 30, "null", "Total", "time", "²", "٣", "é")),
]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(PIECES) | st.binary(max_size=2)),
    max_size=4,
)


def damaged(data, edits):
    for place, size, piece in edits:
        start = int(place * len(data))
        data = data[:start] + piece + data[start + size :]
    return data


def log_is_sound(path):
    users = read_log(path).users.values()
    return users and all(
        len(taps.items) == len(taps.times) > 0
        and all(taps.items)
        and min(np.diff([0, *taps.times])) >= 0
        for taps in users
    )


def alternatives_are_sound(path):
    table = read_alternatives(path)
    shape = len(table.labels), len(table.columns)
    return min(shape) > 0 and table.values.shape == shape and np.isfinite(table.values).all()


def survey_is_sound(path):
    answers = [answer for own in read_survey(path).people.values() for answer in own]
    return answers and all(len(a.options) > 1 and np.isfinite(a.options).all() for a in answers)


def check_every_reader(path):
    for is_sound in (log_is_sound, alternatives_are_sound, survey_is_sound):
        try:
            outcome = is_sound(path)
        except InputError as error:
            outcome = str(error).startswith(f"{path}: ")
        assert outcome


@settings(max_examples=300)
@given(sample=st.sampled_from(SAMPLES), edits=edits)
def test_damaged_text(tmp_path_factory, sample, edits):
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(damaged(sample, edits))
    check_every_reader(path)


@pytest.fixture(scope="module")
def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["question", "chosen", "item", "time", "date"])
    for chosen in (True, False):
        book.active.append([1, chosen, "x", 2.5, np.datetime64("2024-03-13").item()])
    book.save(content)
    return content


@settings(max_examples=100)
@given(part=st.sampled_from(["sheet1.xml", "workbook.xml", "styles.xml", "zip"]), edits=edits)
def test_damaged_workbooks(tmp_path_factory, workbook, part, edits):
    path = tmp_path_factory.getbasetemp() / "damaged.xlsx"
    with zipfile.ZipFile(workbook) as whole, zipfile.ZipFile(path, "w") as copy:
        for name in whole.namelist():
            copy.writestr(name, damaged(whole.read(name), edits if name.endswith(part) else []))
    if part == "zip":
        path.write_bytes(damaged(workbook.getvalue(), edits))
    check_every_reader(path)
