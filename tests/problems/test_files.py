"""Reference fronts and earlier evaluations, as people save them."""

import numpy as np
import pytest

import simdm

FRONT = [[1.5, 40.0], [2.0, 30.0], [3.0, 10.25]]
VARIABLES = {
    "rate": {"real": [1e-6, 1.0], "log": True},
    "metal": {"choice": ["steel", "tin", "007"]},
    "take": {"binary": 2},
}
TRIALS = """\
trial,Metal,cost,rate,take[0],take[1],mass,remark
1,tin,0.5,1e-4,TRUE,FALSE,-7.5,lucky
2,007,,0.01,FALSE,FALSE,,crashed
3,steel,9.5,1,TRUE,TRUE,3,
"""


def trade(x):
    share = np.log10(x["rate"]) / -6
    return share + x["take"].sum(axis=1), 2 - share + (x["metal"] != "steel")


def scenario(**problem):
    problem = {"function": trade, "variables": VARIABLES, "names": ["mass", "cost"], **problem}
    search = {"method": "bayes", "evaluations": 4}
    return {"problem": problem, "search": search, "interactions": {"count": 0}}


def front_in(folder, text, **problem):
    (folder / "front.txt").write_text(text)
    run = simdm.run(scenario(reference_front=folder / "front.txt", **problem))
    return run.scenario["problem"]["reference_front"]


@pytest.mark.parametrize(
    "text",
    [
        "mass,cost\n1.5,40\n2,30\n3,10.25\n",
        "cost,depth,Mass\n40,7,1.5\n30,8,2\n10.25,9,3\n",
        "f2;f1\n40;1,5\n30;2\n10,25;3\n",
        ",mass,cost\n0,1.5,40\n1,2,30\n2,3,10.25\n",
        "1.5,40\n2,30\n3,10.25\n",
        "1.5\t40\n2\t30\n3\t10.25\n",
        "1.5000e+00 4.0000e+01\n2.0000e+00 3.0000e+01\n3.0000e+00 1.0250e+01\n",
        "# cost mass\n40 1.5\n30 2\n10.25 3\n",
        "# cost,mass\n40,1.5\n30,2\n10.25,3\n",
    ],
)
def test_a_front_is_read_in_the_objectives_order(tmp_path, text):
    assert front_in(tmp_path, text) == FRONT


def test_the_columns_of_unnamed_objectives_go_by_order(tmp_path):
    assert front_in(tmp_path, ",a,b\n0,1.5,40\n1,2,30\n2,3,10.25\n", names=None) == FRONT


def test_the_decimal_mark_can_be_given(tmp_path):
    assert front_in(tmp_path, "mass;cost\n1.250;2\n950;3\n", decimal=",")[0] == [1250, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("price,weight\n1,2\n", "there is no column 'mass'"),
        ("1,2,3\n4,5,6\n", "row 1 has 3 values, for 2 objectives"),
        ("1,2\n4,\n", "line 2"),
    ],
)
def test_a_front_that_does_not_fit_is_refused(tmp_path, text, message):
    with pytest.raises(simdm.InputError, match=message):
        front_in(tmp_path, text)


def test_a_search_starts_from_a_table_and_then_from_that_run(tmp_path):
    (tmp_path / "trials.csv").write_text(TRIALS)

    first = simdm.run(scenario(earlier=tmp_path / "trials.csv"), out=tmp_path / "first")
    second = simdm.run(scenario(earlier=first.folder))

    best = {"rate": pytest.approx(1e-4), "metal": "tin", "take": [True, False]}
    for run, earlier in ((first, 3), (second, 7)):
        assert run.summary["recommendation"]["design"] == best
        assert run.summary["recommendation"]["objectives"] == [-7.5, 0.5]
        assert len(run.events.named("earlier")[0]["objectives"]) == earlier
        assert len(run.events.named("evaluation")) == 4


@pytest.mark.parametrize(
    ("old", "new", "problem", "message"),
    [
        ("steel", "gold", {}, "earlier: row 3: metal is 'gold'"),
        ("0.01", "12", {}, "row 2: rate is 12, not a number from 1e-06 to 1"),
        ("mass", "mas", {}, "no column 'mass'"),
        ("take[1]", "other", {}, "found 1 values of take"),
        ("9.5", "n/a?", {}, r"row 3: cost is 'n/a\?'"),
        ("", "", {"constraints": trade}, "give a column 'violation'"),
    ],
)
def test_a_bad_earlier_evaluation_is_named(tmp_path, old, new, problem, message):
    (tmp_path / "trials.csv").write_text(TRIALS.replace(old, new))

    with pytest.raises(simdm.InputError, match=message):
        simdm.run(scenario(earlier=tmp_path / "trials.csv", **problem))


def test_earlier_rows_from_python_may_hold_failures_and_the_run_replays(tmp_path):
    row = {"x1": 0.5, "x2": 0.5, "x3": 0.5}
    rows = [row | {"f1": None, "f2": np.nan}, row | {"x1": 0.1, "f1": 0.1, "f2": 0.9}]
    problem = {"pymoo": "zdt1", "arguments": {"n_var": 3}, "ideal": [0, 0], "nadir": [1, 1]}

    run = simdm.run(scenario() | {"problem": problem | {"earlier": rows}}, out=tmp_path)

    assert run.summary["hypervolume"] >= (1.1 - 0.1) * (1.1 - 0.9) - 1e-12
    assert simdm.replay(tmp_path).confirmed
