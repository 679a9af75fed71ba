"""Which column of a survey plays which role."""

import re
from collections.abc import Iterable

import numpy as np

from simdm.arrays import Indices
from simdm.tables import Dialect
from simdm.tables.cells import key
from simdm.tables.table import Table

Roles = dict[str, int]

PERSON = (
    *("person", "person id", "respondent", "respondent id", "resp id", "participant"),
    *("participant id", "subject", "subject id", "user", "user id", "individual"),
)
CHOSEN = (
    *("chosen", "is chosen", "choice", "selected", "picked", "chose", "best", "depvar"),
    *("response", "answer", "best worst", "bw"),
)
RANK = ("rank", "ranking")
AVAILABLE = ("available", "availability", "avail", "av", "offered")
_USUAL = {
    "question": (
        *("question", "question id", "question number", "question no", "qid", "ques", "task"),
        *("task id", "trial", "choice set", "choice id", "choice situation", "choice task", "chid"),
        *("obs id", "obs num", "obs", "set", "scenario", "round"),
    ),
    "option": ("option", "option id", "alternative", "alternative id", "alt", "alt id", "concept"),
    "chosen": CHOSEN,
    "rank": RANK,
    "worst": ("worst",),
    "available": AVAILABLE,
    "day": ("day", "date", "timestamp", "date time"),
    "order": ("order", "question order", "task order", "sequence"),
    "wave": ("wave",),
    "group": ("group", "condition", "treatment", "arm"),
}
_PERSON_LIKE = re.compile(
    r"(resp|respondent|person|participant|subj|subject|user|indiv|individual|household|hh|worker"
    r"|panelist|customer|patient)(id|no|nr|num|number|code|key)?|(response|p|u)id|id(case|ind|resp)"
)
NONE_OF_THESE = re.compile(r"none(of\w+)?|neither|no(choice|purchase|buy)|optout|outside(good)?")


class Layout(Dialect):
    """The `survey` settings. Name a column only where its name is unusual; "" stands for none."""

    person: str | None = None
    question: str | None = None
    option: str | None = None
    """Names or numbers each option, where a row is one option."""
    chosen: str | None = None
    rank: str | None = None
    """In place of `chosen`: each option's place, from 1 for the best."""
    worst: str | None = None
    available: str | None = None
    day: str | None = None
    order: str | None = None
    """A number that gives the order in which a person's questions were asked."""
    wave: str | None = None
    group: str | None = None
    attributes: list[str] | None = None
    categories: list[str] = []  # noqa: RUF012
    """Attributes whose numbers are codes, and not amounts."""
    alternatives: dict[str, str | int] | None = None
    """Where a row is one question: each alternative as the columns name it, and its code."""
    none: str | int | None = None
    """The code, in the column of choices, that stands for "none of these"."""
    constants: bool | None = None
    """Whether each alternative has a constant. By default, those with names do."""


def setting(name: str, value: str) -> str:
    """How a message spells an option, ready to paste."""
    return f"--set 'survey.{name}={value}'"


def codes(*columns: Iterable[object]) -> Indices:
    """A number for each row, which rows share where all the columns agree, in order of arrival."""
    number: dict[object, int] = {}
    rows = zip(*columns, strict=True)
    return np.array([number.setdefault(row, len(number)) for row in rows], np.intp)


def find_roles(table: Table, layout: Layout) -> Roles:
    like = [name for name in table.names if _PERSON_LIKE.fullmatch(key(name))]
    usual = _USUAL | {"person": (*PERSON, *like, "case", "case id", "id")}
    roles = {role: table.column(name) for role in usual if (name := getattr(layout, role))}
    taken = {*roles.values(), *(table.find([name]) for name in layout.attributes or ())}
    for role, names in usual.items():
        column = table.find(names) if getattr(layout, role) is None else None
        if column is not None and column not in taken:
            roles[role] = column
    if "rank" in roles and "chosen" in roles and (layout.rank or layout.chosen):
        del roles["chosen" if layout.rank else "rank"]
    if "question" in roles and not layout.person and _numbers_the_rows(table, roles.get("person")):
        del roles["person"]
    # Rows of totals at the end belong to no question.
    needed = next((roles[role] for role in ("question", "option") if role in roles), None)
    if needed is not None and layout.footer is None:
        is_filled = table.cells[:, needed].astype(bool)
        if is_filled[: is_filled.sum()].all():
            table.keep(is_filled, "a footer")
    return roles


def _numbers_the_rows(table: Table, column: int | None) -> bool:
    """A bare "id" is the person, as in R's mlogit, unless no two different rows share one."""
    if column is None or key(table.names[column]) != "id":
        return False
    return len(set(table.text(column))) == len(set(map(tuple, table.cells)))
