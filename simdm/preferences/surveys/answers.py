"""Each person's answers, from a table with a row for each option."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np

from simdm.arrays import Indices, Matrix, Vector
from simdm.preferences.surveys.attributes import gaps, read_attributes, split_columns
from simdm.preferences.surveys.layout import Layout, Roles, codes, setting
from simdm.tables.cells import key, near_twins, numeral, quoted
from simdm.tables.numbers import is_id, read_numbers
from simdm.tables.table import Table
from simdm.tables.times import DAY, read_times

SOLE_PERSON = "person"
"""The name of the person in a table that names none."""

_MARKS = {
    **dict.fromkeys(("1", "1.0", "true", "t", "yes", "y", "x", "chosen", "best", "✓", "✔"), 1),
    **dict.fromkeys(("0", "0.0", "false", "f", "no", "n", "", "-"), 0),
    **dict.fromkeys(("-1", "-1.0", "worst"), -1),
}
_PERSONAL = re.compile(r"age|sex|gender|male|female|income")


@dataclass(frozen=True)
class Answered:
    options: Matrix
    """A row for each option that was on offer, and a column for each attribute."""
    choice: int | None
    """The row chosen, or None for "cannot tell"."""
    day: float | None
    """As written, or counted from the table's first date."""
    ranking: tuple[int, ...] = ()
    """The rows that were ranked, from the best."""
    worst: int | None = None
    wave: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Survey:
    attributes: list[str]
    people: dict[str, list[Answered]]
    """Each person's answers, oldest first."""
    notes: list[str] = field(default_factory=list)
    """What was taken and what was left out, in sentences for the user."""


def read_answers(table: Table, roles: Roles, layout: Layout) -> Survey:
    if roles.keys().isdisjoint({"chosen", "rank"}):
        raise table.source.error(f"no column holds the choice. Add {setting('chosen', 'NAME')}")
    question = _questions(table, roles, layout)
    columns, describing = split_columns(table, roles, layout, question)
    if "person" not in roles and layout.person is None:
        _refuse_unnamed_people(table, roles, describing, question)
    if not columns and "option" not in roles:
        columns, describing = [c for c in describing if not is_id(table.names[c])], []
    question = _keep_what_was_offered(table, roles, columns, question)
    names, values = read_attributes(table, roles, layout, columns)
    _note_roles(table, roles, columns, describing)

    marks = _marks(table, roles, "chosen", question)
    is_worst = (marks < 0) | (_marks(table, roles, "worst", question) != 0)
    ranks = read_numbers(table, [roles["rank"]], gaps=True)[:, 0] if "rank" in roles else None
    about = {role: table.text(roles[role]) for role in ("person", "wave", "group") if role in roles}
    days = _days(table, roles.get("day"))
    people: dict[str, list[Answered]] = {}
    for rows in _in_order(table, roles, question, days):
        first, options = rows[0], values[rows]
        best, worst = np.flatnonzero(marks[rows] > 0).tolist(), np.flatnonzero(is_worst[rows])
        ranking = () if ranks is None else _ranking(table, roles["rank"], rows, ranks)
        if len(rows) < 2 or len(best) > 1 or len(worst) > 1 or (best and best[0] in worst):
            raise _malformed(table, roles, rows, len(best) > 1)
        own = {role: cells[first].removesuffix(".0") for role, cells in about.items()}
        person, choice = own.pop("person", SOLE_PERSON), next(iter([*ranking, *best]), None)
        last = int(worst[0]) if len(worst) else None
        answer = Answered(options, choice, days[first], ranking, last, **own)
        people.setdefault(person, []).append(answer)
    table.notes += near_twins(people, "people")
    return Survey(names, dict(sorted(people.items(), key=_natural)), table.notes)


def _natural(pair: tuple[str, object]) -> tuple[int, str]:
    """People in the order of their names, with 9 before 10, whatever the order of the rows."""
    return len(pair[0]) if pair[0].isdecimal() else 0, pair[0]


def _filled(table: Table, column: int) -> list[str]:
    cells = table.text(column)
    if "" in cells:
        raise table.error(column, cells.index(""), "is empty. Fill it in on every row.")
    return cells


def _questions(table: Table, roles: Roles, layout: Layout) -> Indices:
    """Each row's question. Without a column of them, one starts where an option comes again."""
    keys = [_filled(table, roles[r]) for r in ("person", "question", "wave", "day") if r in roles]
    if "question" not in roles and roles.keys() >= {"person", "option"}:
        shown: dict[tuple[str, ...], list[set[str]]] = {}
        counts = []
        for *who, option in zip(*keys, _filled(table, roles["option"]), strict=True):
            own = shown.setdefault(tuple(who), [set()])
            if option in own[-1]:
                own.append(set())
            own[-1].add(option)
            counts.append(str(len(own)))
        keys.append(counts)
    if not roles.keys() & {"person", "question"}:
        raise table.source.error(f"no column holds the question. Add {setting('question', 'NAME')}")
    question = codes(*keys)
    for role in ("group", "order"):  # A column of such a name may describe the options instead.
        is_guess = role in roles and not getattr(layout, role)
        if is_guess and codes(question, table.text(roles[role])).max() > question.max():
            del roles[role]
    return question


def _refuse_unnamed_people(
    table: Table, roles: Roles, describing: list[int], question: Indices
) -> None:
    """A column that several questions share, or that describes people, may tell people apart."""
    count = question.max() + 1
    sizes = {column: len(set(table.text(column))) for column in describing}
    shared = [column for column, size in sizes.items() if 1 < size <= count / 2]
    personal = [c for c in describing if sizes[c] > 1 and _PERSONAL.fullmatch(key(table.names[c]))]
    if shared or personal:
        ids = [column for column in shared if is_id(table.names[column])]
        likely = (ids or ([roles["question"]] if personal else shared))[0]
        raise table.source.error(
            f"no column is named as the person, but {table.names[(personal + shared)[0]]!r} may "
            f"describe several people. Name their column, as in "
            f"{setting('person', table.names[likely])}, or for one person add "
            + setting("person", '""')
        )


def _keep_what_was_offered(
    table: Table, roles: Roles, columns: list[int], question: Indices
) -> Indices:
    """Drop copies of rows, options that were not on offer, and questions that left no choice."""
    alike = codes(*table.cells.T)
    is_first = np.isin(np.arange(len(alike)), np.unique(alike, return_index=True)[1])
    # Two equal options are twins, and not copies, where they are the whole question.
    alone = np.flatnonzero(~is_first & (np.bincount(question, is_first)[question] == 1))
    is_first[alone[np.unique(question[alone], return_index=True)[1]]] = True
    table.keep(is_first, "repeated")
    question = question[is_first]

    is_offered = np.ones(len(question), bool)
    if "option" in roles and columns:
        # An option with no values was not shown. One that never has any is "none of these".
        is_empty, option = gaps(table, columns).all(axis=1), codes(table.text(roles["option"]))
        is_offered = ~is_empty | (np.bincount(option, ~is_empty)[option] == 0)
    if "available" in roles:
        is_marked = table.cells[:, roles["available"]].astype(bool)
        option = codes(table.text(roles.get("option", roles["available"])))
        always = (np.bincount(option, is_marked)[option] == 0) & ("option" in roles)
        is_offered &= (_marks(table, roles, "available", question) > 0) | always
    if (wrong := ~is_offered & (_marks(table, roles, "chosen", question) > 0)).any():
        fault = "marks an option that was not on offer. Correct it, or delete the question."
        raise table.error(roles["chosen"], int(wrong.argmax()), fault)
    offered = np.bincount(question, is_offered)[question]
    is_offered &= (offered > 1) | (offered == np.bincount(question)[question])
    if not is_offered.any():
        raise table.source.error("no question has two options on offer.")
    if not is_offered.all():
        table.notes.append(f"Left out {(~is_offered).sum():,} options that were not on offer.")
        table.cells, table.lines = table.cells[is_offered], table.lines[is_offered]
    return question[is_offered]


def _note_roles(table: Table, roles: Roles, columns: list[int], describing: list[int]) -> None:
    def listed(places: Sequence[int]) -> str:
        return ", ".join(repr(table.names[column]) for column in places)

    named = sorted((role, column) for role, column in roles.items() if table.names[column])
    taken = [f"{listed([column])} as {role}" for role, column in named]
    taken += [f"{listed(columns)} as attributes"] * bool(columns)
    alone = "" if "person" in roles else ", all for one person"
    table.notes.insert(0, f"Read {', '.join(taken)}{alone}.")
    if unused := [column for column in describing if column not in columns and table.names[column]]:
        table.notes.append(f"Left out {listed(unused)}: the same for all options of a question.")
    known = {*roles.values(), *columns, *describing}
    if rest := [c for c, name in enumerate(table.names) if c not in known and name]:
        table.notes.append(f"Left out {listed(rest)}: ids, remarks, empty or not asked for.")


def _marks(table: Table, roles: Roles, role: str, question: Indices) -> Indices:
    """1, 0 or -1 for each row. The column marks rows, or names an option on all of a question's."""
    if role not in roles:
        return np.zeros(len(question), np.intp)
    cells = [cell.casefold() for cell in table.text(roles[role])]
    different = set(cells)
    if role != "available" and "option" in roles and len(different) > 1:
        options = [cell.casefold() for cell in table.text(roles["option"])]
        is_shared = codes(question, cells).max() + 1 == len(np.unique(question))
        if is_shared and different <= {*options, "", "0"}:
            return np.array([cell == name for cell, name in zip(cells, options, strict=True)], int)
    if unknown := different - _MARKS.keys():
        row = next(row for row, cell in enumerate(cells) if cell in unknown)
        ranks = f" If these are ranks, add {setting('rank', table.names[roles[role]])}"
        fault = f"does not say whether the option was {role}. Write 1 or 0, or yes or no."
        raise table.error(roles[role], row, fault + ranks * cells[row].isdecimal())
    return np.array([*map(_MARKS.__getitem__, cells)])


def _ranking(table: Table, column: int, rows: Indices, ranks: Vector) -> tuple[int, ...]:
    """Options without a rank, or with 0, come after those with one."""
    ranked = sorted((rank, place) for place, rank in enumerate(ranks[rows]) if rank > 0)
    for expected, (rank, place) in enumerate(ranked, 1):
        if rank != expected:
            fault = f"is out of turn: a question's ranks run 1, 2, 3. Expected {expected}."
            raise table.error(column, rows[place], fault)
    return tuple(place for _, place in ranked)


def _malformed(table: Table, roles: Roles, rows: Indices, has_several: bool) -> Exception:
    fault = "only one option" if len(rows) < 2 else "several options chosen"
    fault = fault if has_several or len(rows) < 2 else "several worst, or the best as the worst"
    whose = f" of {quoted(table.cells[rows[0], roles['person']])}" if "person" in roles else ""
    fix = "Give each question its own id, two or more options, and at most one choice."
    for role in ("person", "question"):
        fix += f" If a column names the {role}, add {setting(role, 'NAME')}" * (role not in roles)
    return table.source.error(f"this question{whose} has {fault}. {fix}", table.lines[rows[-1]])


def _days(table: Table, column: int | None) -> Sequence[float | None]:
    if column is None:
        return [None] * len(table.lines)
    cells = table.text(column)
    if numeral(cells[0]):
        days = read_numbers(table, [column])[:, 0]
        if days.max() < 1e7:  # Larger numbers are Unix times, or dates such as 20240312.
            return days.tolist()
    times = read_times(cells, partial(table.error, column), table.source.dialect)
    return (times / DAY - times.min() // DAY).tolist()


def _in_order(
    table: Table, roles: Roles, question: Indices, days: Sequence[float | None]
) -> list[Indices]:
    """The rows of each question: by day, wave and order, and then as in the table."""
    order = np.argsort(question, kind="stable")
    questions = np.split(order, np.flatnonzero(np.diff(question[order])) + 1)
    firsts = [rows[0] for rows in questions]

    def numbers(role: str) -> list[int]:
        cells = table.cells[firsts, roles[role]] if role in roles else [""] * len(firsts)
        return [int("".join(filter(str.isdecimal, cell))[:18] or 0) for cell in cells]

    when = [
        *zip((days[row] or 0 for row in firsts), numbers("wave"), numbers("order"), strict=True)
    ]
    history: dict[str, list[tuple]] = {}
    for row, moment, number in zip(firsts, when, numbers("question"), strict=True):
        person = table.cells[row, roles["person"]] if "person" in roles else ""
        history.setdefault(person, []).append((*moment, number))
    steps = [step for asked in history.values() for step in pairwise(asked) if step[0] != step[1]]
    # Ids may be those of cards shown in random order, so only a steady fall counts.
    way = -1 if steps and all(later < earlier for earlier, later in steps) else 1
    return [questions[at][::way] for at in sorted(range(len(firsts))[::way], key=when.__getitem__)]
