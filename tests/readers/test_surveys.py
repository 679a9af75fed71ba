import pytest

from simdm.errors import InputError
from simdm.preferences.surveys import read_survey

HEADER = "person,question,day,chosen,price,time"
ROWS = [
    "007,9,0,{no},24,15.5",
    "007,9,0,{yes},40,10",
    "007,10,3,{no},24,20",
    "007,10,3,{no},32,5",
    "007,10,3,{yes},50,1",
    "NA,9,1,{no},10,7",
    "NA,9,1,{no},10,7",
]
EXPECTED = {
    "007": [([[24, 15.5], [40, 10]], 1, 0), ([[24, 20], [32, 5], [50, 1]], 2, 3)],
    "NA": [([[10, 7], [10, 7]], None, 1)],
}


def table(rows=ROWS, header=HEADER, yes=1, no=0):
    return "\n".join([header, *rows, ""]).format(yes=yes, no=no)


def answers(survey):
    people = survey.people.items()
    return {name: [(a.options.tolist(), a.choice, a.day) for a in own] for name, own in people}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "answers.csv").write_text(content, encoding="utf-8")
        return read_survey(tmp_path / "answers.csv", **options)

    return read


SAME = {
    "clean": table(),
    "TRUE and FALSE": table(yes="TRUE", no="FALSE"),
    "yes and no": table(yes="Yes", no="no"),
    "crosses": table(yes="x", no=""),
    "other names": table(header="Respondent ID,Task,Day,Choice,price,time"),
    "mlogit's names": table(header="id,chid,day,choice,price,time"),
    "semicolons": "Survey\n\n" + table().replace(",", ";").replace(".", ",") + "Total;;;2;9;9",
    "newest first": table(ROWS[::-1]),
    "each row twice": table([row for row in ROWS for _ in range(2)]),
    "twice over": table() + table(),
    "sorted by option": table([ROWS[row] for row in (0, 2, 5, 1, 3, 6, 4)]),
    "dates": table(
        row.replace(",0,", ",2024-02-28,")
        .replace(",1,", ",2024-02-29,")
        .replace(",3,", ",2 Mar 24,")
        for row in ROWS
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_the_form_of_a_survey_does_not_change_its_answers(read, form):
    survey = read(SAME[form])
    assert (survey.attributes, answers(survey)) == (["price", "time"], EXPECTED)


def test_questions_keep_the_order_of_the_file_whatever_their_ids(read):
    rows = [f"{card},{chosen},{card}" for card in (7, 2, 5) for chosen in (1, 0)]
    survey = read(table(rows, "question,chosen,price"))
    assert answers(survey) == {"person": [([[card]] * 2, 0, None) for card in (7, 2, 5)]}


def test_the_choice_may_name_an_option_but_may_not_rank_them(read):
    survey = read("question,alt,choice,price\n1,1,2,5\n1,2,2,6\n2,1,1,7\n2,2,1,8")
    assert [answer.choice for answer in survey.people["person"]] == [1, 0]
    assert survey.attributes == ["price"]
    with pytest.raises(InputError, match="line 2, column 'choice': '2' does not say whether"):
        read("question,alt,choice,price\n1,1,2,5\n1,2,1,6")


def test_the_caller_names_the_columns(read):
    names = {"person": "a", "question": "b", "day": "c", "chosen": "d", "attributes": ["e", "f"]}
    assert answers(read(table(header="a,b,c,d,e,f"), **names)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table(ROWS[1:]), "line 2: this question of '007' has only one option"),
        (table(no=1), "line 3: this question of '007' has several options chosen"),
        (table(yes="maybe"), "line 3, column 'chosen': 'maybe' does not say whether"),
        (
            table().replace("15.5", ""),
            "line 2, column 'time': the cell shows that the number is missing",
        ),
        (table().replace("NA", ""), "line 7, column 'person': the cell is empty"),
        (table().replace("chosen", "liked"), "no column holds the choice"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=rf"answers\.csv: {message}"):
        read(content)
