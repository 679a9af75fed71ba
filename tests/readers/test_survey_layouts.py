"""Surveys as they are published."""

import io
import re
import tomllib

import pandas as pd
import pytest

from simdm.errors import InputError
from simdm.preferences.surveys import read_survey


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "answers.csv").write_text(content.replace(" ", "\n"), encoding="utf-8")
        return read_survey(tmp_path / "answers.csv", **options)

    return read


def answers(survey):
    """Each answer as the option chosen and all options, whatever their order."""
    return {
        name: [
            (a.choice is not None and list(a.options[a.choice]), sorted(a.options.tolist()))
            for a in own
        ]
        for name, own in survey.people.items()
    }


LONG = (
    "id,task,alt,choice,cost,time,age 7,1,bus,1,2,30,40 7,1,car,0,5,20,40 "
    "7,2,bus,0,3,35,40 7,2,car,1,4,10,40 8,1,bus,0,1,50,25 8,1,car,1,6,15,25"
)
WIDE = "7,{bus},2,30,5,20,40 7,{car},3,35,4,10,40 8,{car},1,50,6,15,25"


@pytest.mark.parametrize(
    "columns",
    ["cost.bus,time.bus,cost.car,time.car", "bus_cost,bus_time,car_cost,car_time"],
)
def test_wide_and_long_copies_agree(read, columns):
    long, wide = read(LONG), read(f"id,choice,{columns},age " + WIDE.format(bus="bus", car="Car"))
    assert long.attributes == wide.attributes == ["cost", "time", "option=car"]
    assert answers(long) == answers(wide)
    assert answers(long)["8"] == [([6, 15, 1], [[1, 50, 0], [6, 15, 1]])]
    assert answers(read_survey(pd.read_csv(io.StringIO(LONG.replace(" ", "\n"))))) == answers(long)


@pytest.mark.parametrize(
    ("columns", "first", "second"),
    [
        ("cost1,time1,cost2,time2", "choice1", "choice2"),
        ("cost_A,time_A,cost_B,time_B", "A", "B"),
        ("alt1_cost,alt1_time,alt2_cost,alt2_time", "1", "2"),
    ],
)
def test_numbered_alternatives_get_no_constant(read, columns, first, second):
    survey = read(f"id,choice,{columns},age " + WIDE.format(bus=first, car=second))
    assert survey.attributes == ["cost", "time"]
    assert answers(survey) == answers(read(LONG, constants=False))


def test_the_message_gives_the_option_that_settles_the_codes(read):
    content = (
        "ID,BUS_AV,CAR_AV,RAIL_AV,BUS_T,BUS_C,RAIL_T,RAIL_C,RAIL_SEATS,CAR_T,CAR_C,CHOICE "
        "1,1,0,1,9,1,5,2,1,0,0,2 1,1,1,1,8,1,4,2,0,3,6,3 1,1,1,1,7,1,4,2,0,3,6,0 "
        "1,1,1,1,6,1,4,2,0,3,6,1"
    )
    with pytest.raises(InputError, match="do not say which is which") as refusal:
        read(content)
    options = tomllib.loads(re.search(r"--set 'survey\.(.*?)'", str(refusal.value))[1])

    survey = read(content, **options)

    assert survey.attributes == ["T", "C", "SEATS", "option=CAR", "option=RAIL"]
    first, second, third, _ = answers(survey)["1"]
    assert first == ([5, 2, 1, 0, 1], [[5, 2, 1, 0, 1], [9, 1, 0, 0, 0]])
    assert (second[0], third[0]) == ([3, 6, 0, 1, 0], False)
    assert answers(read(content, **options, none=0))["1"][2][0] == [0, 0, 0, 0, 0, 1]
    with pytest.raises(InputError, match=r"line 2.*was not on offer"):
        read(content, alternatives={"BUS": 1, "CAR": 2, "RAIL": 3})


@pytest.mark.parametrize("none", ["3,1,,", "3,1,0,", "None,1,0,0"])
def test_text_becomes_levels_and_none_of_these_an_option(read, none):
    survey = read(f"task,alt,chosen,price,colour 1,1,0,5,red 1,2,0,6,Blue 1,{none}")
    assert survey.attributes == ["price", "colour=red", "none of these"]
    assert answers(survey)["person"] == [([0, 0, 1], [[0, 0, 1], [5, 1, 0], [6, 0, 0]])]


def test_each_person_may_give_one_answer_and_describing_columns_are_left_out(read):
    survey = read(
        "case,alt,choice,x,avail,secs 1,1,1,5,1,9 1,2,0,6,1, 1,3,0,,0, 2,1,0,7,1, 2,3,1,8,1,4"
    )
    assert survey.attributes == ["x"]
    assert answers(survey) == {"1": [([5], [[5], [6]])], "2": [([8], [[7], [8]])]}


def test_rankings_and_best_worst_answers(read):
    def only(content):
        [answer] = read(content).people["person"]
        return answer.choice, answer.ranking, answer.worst

    assert only("task,rank,x 1,2,5 1,,6 1,1,7") == (2, (2, 0), None)
    assert only("rank1,rank2,rank3,x1,x2,x3 2,3,1,5,6,7") == (2, (2, 0, 1), None)
    assert only("task,best,worst,x 1,0,1,5 1,1,0,6 1,0,0,7") == (1, (), 0)
    assert only("task,choice,x 1,-1,5 1,1,6 1,0,7") == (1, (), 0)
    assert only("best,worst,x1,x2,x3 2,1,5,6,7") == (1, (), 0)
    with pytest.raises(InputError, match="out of turn"):
        only("task,rank,x 1,1,5 1,1,6")


@pytest.mark.parametrize("name", ["respondent_no", "ResponseId", "Teilnehmer"])
def test_people_are_told_apart_or_the_table_is_refused(read, name):
    rows = " ".join(f"{q // 2},{q},{c},{q + c}" for q in range(4) for c in (0, 1))
    content, options = f"{name},question,chosen,x {rows}", {}
    if name == "Teilnehmer":
        with pytest.raises(InputError, match=r"survey\.person=Teilnehmer"):
            read(content)
        assert list(read(content, person="").people) == ["person"]
        options = {"person": name}
    assert list(read(content, **options).people) == ["0", "1"]


def test_waves_and_an_order_sort_the_questions(read):
    rows = [(2, 1, 1), (1, 1, 2), (1, 2, 1)]
    content = " ".join(f"a,{w},{q},{o},{c},{w}{o}{c}" for w, q, o in rows for c in (0, 1))
    own = read(f"person,wave,question,order,chosen,x {content}").people["a"]
    assert [(a.wave, a.options.min()) for a in own] == [("1", 110), ("1", 120), ("2", 210)]
