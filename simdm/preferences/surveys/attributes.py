"""The columns that describe an option, as numbers."""

import re

import numpy as np

from simdm.arrays import Indices, Mask, Matrix
from simdm.errors import InputError
from simdm.preferences.surveys.layout import NONE_OF_THESE, Layout, Roles, codes, setting
from simdm.tables.cells import is_missing, key, numeral, quoted
from simdm.tables.numbers import are_amounts, is_id, is_remarks, read_numbers
from simdm.tables.table import Table

MOST_LEVELS = 30
# Such a label gives an option's place on the page, and is no brand or mode.
_PLACE = re.compile(r"(choice|option|opt|alternative|alt|concept|product)?(\d+|[a-z])|left|right")


def gaps(table: Table, columns: list[int]) -> Mask:
    """For each row and each of `columns`, whether the cell holds nothing."""
    cells = table.cells[:, columns]
    empty = {cell for cell in set(cells.flat) if is_missing(str(cell))}
    return np.fromiter(map(empty.__contains__, cells.flat), bool).reshape(cells.shape)


def _holds_numbers(table: Table, column: int) -> bool:
    """One number is enough, so that a typing error is refused. Among texts, 0 is a blank."""
    cells = set(table.text(column))
    cells_but_0 = cells - {"0"}
    return (
        any(map(numeral, cells_but_0))
        or are_amounts(cells_but_0)
        or ("0" in cells and all(map(is_missing, cells_but_0)))
    )


def split_columns(
    table: Table, roles: Roles, layout: Layout, question: Indices
) -> tuple[list[int], list[int]]:
    """The attributes, and the columns that describe a person or an answer.

    The latter are known by being the same for all options of a question.
    """
    free = [
        c for c in range(len(table.names)) if c not in roles.values() and any(table.cells[:, c])
    ]
    option = codes(table.text(roles["option"])) if "option" in roles else None
    varying, constant = [], []
    for column, is_gap in zip(free, gaps(table, free).T, strict=True):
        if not _holds_numbers(table, column):  # "None" may be a level.
            is_gap = ~table.cells[:, column].astype(bool)
        pairs = question[~is_gap] * len(question) + codes(table.cells[~is_gap, column])
        # As the seats of the only train among the options.
        is_specific = option is not None and is_gap.any() and not _mixed(option, is_gap).any()
        if len(np.unique(pairs)) == len(np.unique(question[~is_gap])) and not is_specific:
            constant.append(column)
        elif not (is_id(table.names[column]) or is_remarks(table.names[column])):
            varying.append(column)
    if layout.attributes:
        return [table.column(name) for name in layout.attributes], constant
    return varying, constant


def read_attributes(
    table: Table, roles: Roles, layout: Layout, columns: list[int]
) -> tuple[list[str], Matrix]:
    """Each attribute's name and values. Text and named alternatives become columns of 0 and 1."""
    labels = table.text(roles["option"]) if "option" in roles else [""] * len(table.lines)
    option, is_gap = codes(labels), gaps(table, columns)
    categories = [table.column(name) for name in layout.categories]
    amounts = [c for c in columns if c not in categories and _holds_numbers(table, c)]
    places = [columns.index(column) for column in amounts]
    try:
        values = read_numbers(table, amounts, gaps=True)
    except InputError as error:
        hint = setting("categories", '["NAME"]')
        raise InputError(f"{error} For a column of categories, add {hint}") from None

    is_blank = is_gap.copy()
    is_blank[:, places] |= values == 0
    all_blank = np.asarray(is_blank.all(axis=1))
    is_none = is_gap.all(axis=1) | (all_blank & ~_mixed(option, all_blank))
    none_labels = {label for label in set(labels) if NONE_OF_THESE.fullmatch(key(label))}
    is_none = is_none & bool(columns) | np.array([label in none_labels for label in labels])
    for place, column in enumerate(amounts):
        # An attribute may not apply to an alternative, but then it never does.
        missing = np.isnan(values[:, place]) & ~is_none
        wrong = missing & (_mixed(option, np.isnan(values[:, place])) | ("option" not in roles))
        if wrong.any():
            fault = "shows that the number is missing. Write one, or delete the question."
            raise table.error(column, int(wrong.argmax()), fault)

    found: dict[str, np.ndarray] = {}
    for column in columns:
        name = table.names[table.column(table.names[column])]
        if column in amounts:
            found[name] = np.nan_to_num(values[:, amounts.index(column)])
        else:
            found |= _indicators(table, name, table.text(column), is_none)
    are_named = not all(_PLACE.fullmatch(key(label)) for label in set(labels) - none_labels)
    if "option" in roles and (are_named if layout.constants is None else layout.constants):
        found |= _indicators(table, "", labels, is_none)
    if is_none.any():
        found["none of these"] = is_none
    if not found:
        names = ", ".join(map(quoted, table.names[:20]))
        raise table.source.error(f"found no column that tells the options apart among {names}.")
    return list(found), np.column_stack([*found.values()]).astype(float)


def _indicators(table: Table, name: str, cells: list[str], is_none: Mask) -> dict[str, Mask]:
    """A column for each level but the first in the alphabet, which the others are set against."""
    spelled = {cell.casefold(): cell or "(empty)" for cell in np.array(cells, object)[~is_none]}
    what = repr(name) if name else "the alternatives' names"
    if len(spelled) > MOST_LEVELS:
        table.notes.append(f"Left out {what}: more than {MOST_LEVELS} different texts.")
        return {}
    base, *levels = sorted(spelled) or [""]
    if levels:
        table.notes.append(f"Set each of {what} against {spelled[base]!r}.")
    folded = np.array([cell.casefold() for cell in cells], object)
    prefix = f"{name or 'option'}="
    return {prefix + spelled[level]: (folded == level) & ~is_none for level in levels}


def _mixed(group: Indices, marks: Mask) -> Mask:
    """For each row, whether its group has both marked and unmarked rows."""
    marked = np.bincount(group, marks)
    return ((marked > 0) & (marked < np.bincount(group)))[group]
