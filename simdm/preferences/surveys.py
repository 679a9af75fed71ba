"""Choices recorded elsewhere, in the long layout of discrete-choice tools: a row for an option."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path

from simdm.arrays import Matrix
from simdm.tables.cells import numeral, quoted
from simdm.tables.numbers import numeric_columns, read_numbers
from simdm.tables.source import Source
from simdm.tables.table import Table, read_table, skipped
from simdm.tables.times import DAY, read_times

MAX_ROWS = 2_000_000
SOLE_PERSON = "person"
"""The name of the person in a table that names none."""

PERSON = (
    *("person", "person id", "respondent", "respondent id", "resp id", "participant"),
    *("participant id", "subject", "subject id", "user", "user id", "individual"),
)
QUESTION = (
    *("question", "question id", "question number", "qid", "ques", "task", "task id", "trial"),
    *("choice set", "choice id", "choice situation", "chid", "obs id", "set", "scenario", "round"),
)
CHOSEN = ("chosen", "is chosen", "choice", "selected", "picked", "chose", "response", "answer")
OPTION = ("option", "option id", "alternative", "alternative id", "alt", "alt id", "concept")
WHEN = ("day", "date", "timestamp", "date time")

_FLAGS = {
    **dict.fromkeys(("1", "1.0", "true", "t", "yes", "y", "x", "chosen", "✓", "✔"), True),
    **dict.fromkeys(("0", "0.0", "false", "f", "no", "n", "", "-"), False),
}


@dataclass(frozen=True)
class Answered:
    options: Matrix
    """A row for each option, and a column for each attribute."""
    choice: int | None
    """The row chosen, or None for "cannot tell"."""
    day: float | None
    """As written, or counted from the table's first date."""


@dataclass(frozen=True)
class Survey:
    attributes: list[str]
    people: dict[str, list[Answered]]
    """Each person's answers, oldest first."""
    notes: list[str] = field(default_factory=list)
    """What was left out, in sentences for the user."""


def read_survey(
    path: str | Path,
    *,
    person: str | None = None,
    question: str | None = None,
    chosen: str | None = None,
    day: str | None = None,
    attributes: Sequence[str] | None = None,
    day_first: bool | None = None,
) -> Survey:
    """Read a table of choices. Name a column only where its name is not a usual one.

    The attributes are by default all other columns that hold numbers and are not ids.
    """
    wanted = [[question] if question else QUESTION, [chosen] if chosen else CHOSEN]
    table = read_table(Source.read(path), wanted, MAX_ROWS)
    asked = table.column_for("question", QUESTION, question)
    marked = table.column_for("choice", CHOSEN, chosen)
    who = table.column_called(person) if person else _person_column(table)
    when = table.column_called(day) if day else table.find(WHEN)
    option = table.find(OPTION)
    columns = [table.column_called(name) for name in attributes or ()]
    columns = columns or numeric_columns(
        table, [asked, marked, who, when, option, table.find(PERSON)]
    )

    values = read_numbers(table, columns)
    is_chosen = _chosen(table, marked, option)
    days = _days(table, when, day_first)
    names = [SOLE_PERSON] * len(values) if who is None else _filled(table, who)
    questions = _questions(names, days, _filled(table, asked))
    _drop_repeats(table, list(questions.values()))

    people: dict[str, list[Answered]] = {name: [] for name, _, _ in questions}
    for (name, date, number), rows in sorted(questions.items(), key=lambda pair: pair[0][1] or 0):
        choices = [place for place, row in enumerate(rows) if is_chosen[row]]
        if len(rows) < 2 or len(choices) > 1:
            fault = "only one option" if len(rows) < 2 else f"{len(choices)} options chosen"
            raise table.error(
                asked,
                rows[-1],
                f"question {quoted(number)}{'' if who is None else f' of {quoted(name)}'} has "
                f"{fault}. Give each question its own id, a row for each of two or more options, "
                "and at most one choice.",
            )
        people[name].append(Answered(values[rows], choices[0] if choices else None, date))
    return Survey([table.names[column] for column in columns], people, table.notes)


def _person_column(table: Table) -> int | None:
    """A bare "id" is the person, as in R's mlogit, unless it only numbers the rows."""
    named = table.find_filled(PERSON)
    if named is None and (bare := table.find(["id"])) is not None:
        rows = set(zip(*table.columns, strict=True))
        return bare if len(set(table.columns[bare])) < len(rows) else None
    return named


def _filled(table: Table, column: int) -> list[str]:
    cells = table.text(column)
    if "" in cells:
        raise table.error(column, cells.index(""), "the cell is empty. Fill it in on every row.")
    return cells


def _chosen(table: Table, column: int, option: int | None) -> list[bool]:
    """Each row is marked as chosen or not, or else names the option that was."""
    cells = [cell.casefold() for cell in table.text(column)]
    unknown = set(cells) - _FLAGS.keys()
    if not unknown:
        return [_FLAGS[cell] for cell in cells]
    options = [] if option is None else [cell.casefold() for cell in table.text(option)]
    if options and set(cells) <= {*options, ""} and _repeats_itself(cells):
        return [cell == name != "" for cell, name in zip(cells, options, strict=True)]
    row = next(row for row, cell in enumerate(cells) if cell in unknown)
    fault = f"{quoted(table.columns[column][row])} does not say whether the option was chosen"
    raise table.error(column, row, f"{fault}. Write 1 or 0, yes or no, or TRUE or FALSE.")


def _repeats_itself(cells: list[str]) -> bool:
    """Whether each cell equals a neighbour, as a question's answer does and a ranking does not."""
    padded = [None, *cells, None]
    return all(cell in (padded[row], padded[row + 2]) for row, cell in enumerate(cells))


def _days(table: Table, column: int | None, day_first: bool | None) -> Sequence[float | None]:
    if column is None or not any(table.text(column)):
        return [None] * len(table.lines)
    cells = _filled(table, column)
    if numeral(cells[0]):
        days = read_numbers(table, [column])[:, 0]
        if days.max() < 1e7:  # Larger numbers are Unix times, or dates such as 20240312.
            return days.tolist()
    times = read_times(cells, partial(table.error, column), day_first)
    return (times / DAY - times.min() // DAY).tolist()


def _questions(
    names: list[str], days: Sequence[float | None], numbers: list[str]
) -> dict[tuple[str, float | None, str], list[int]]:
    """The rows of each question, read from the bottom if the table is newest first."""
    keys = list(zip(names, days, numbers, strict=True))
    history: dict[str, list[tuple[float, int]]] = {}
    for name, day, number in dict.fromkeys(keys):
        digits = "".join(filter(str.isdecimal, number))[:18]
        history.setdefault(name, []).append((day or 0, int(digits or 0)))
    steps = [step for asked in history.values() for step in pairwise(asked) if step[0] != step[1]]
    # Ids may be those of cards shown in random order, so only a steady fall counts.
    is_newest_first = bool(steps) and all(later < earlier for earlier, later in steps)
    questions: dict[tuple[str, float | None, str], list[int]] = {}
    for row in range(len(keys))[:: -1 if is_newest_first else 1]:
        questions.setdefault(keys[row], []).append(row)
    return questions


def _drop_repeats(table: Table, questions: list[list[int]]) -> None:
    """Drop rows that copy another, but not the twin in a question between two equal options."""
    cells = list(zip(*table.columns, strict=True))
    dropped: list[int] = []
    for rows in questions:
        first: dict[tuple[str, ...], int] = {}
        kept = [row for row in rows if first.setdefault(cells[row], row) == row]
        if len(kept) < len(rows):
            kept = kept if len(kept) > 1 else rows[:2]
            dropped += set(rows) - set(kept)
            rows[:] = kept
    if dropped:
        table.notes.append(skipped(len(dropped), "repeated", table.lines[min(dropped)]))
