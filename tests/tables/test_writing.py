import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simdm.tables import read_alternatives, write_csv


def cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1"])
def test_text_never_becomes_a_formula(tmp_path, text):
    write_csv(tmp_path / "out.csv", [{text: text}])
    assert cells(tmp_path / "out.csv") == [[f"'{text}"], [f"'{text}"]]


def test_numbers_stay_numbers_and_every_key_gets_a_column(tmp_path):
    rows = [{"a": -1, "b": np.float64(-0.5)}, {"c": 'é,\r"', "a": np.int64(-3), "b": None}]
    write_csv(tmp_path / "out.csv", iter(rows))
    assert cells(tmp_path / "out.csv") == [["a", "b", "c"], ["-1", "-0.5", ""], ["-3", "", 'é,\r"']]


def test_a_failure_leaves_the_old_file(tmp_path):
    write_csv(tmp_path / "out.csv", [{"a": 1}])
    with pytest.raises(ZeroDivisionError):
        write_csv(tmp_path / "out.csv", ({"a": 1 / n} for n in (2, 0)))
    assert [cells(path) for path in tmp_path.iterdir()] == [[["a"], ["1"]]]


finite = st.floats(allow_nan=False, allow_infinity=False)


@given(values=st.lists(st.tuples(finite, finite), min_size=1))
def test_numbers_come_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_csv(path, ({"x": x, "y": y} for x, y in values))
    assert read_alternatives(path, footer=0).values.tolist() == [list(pair) for pair in values]
