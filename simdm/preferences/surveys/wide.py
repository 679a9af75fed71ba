"""Surveys with a row for each question (price1, price2; ic.gc; TRAIN_TT), made long."""

import re
from dataclasses import replace

import numpy as np

from simdm.preferences.surveys.layout import (
    AVAILABLE,
    CHOSEN,
    NONE_OF_THESE,
    RANK,
    Layout,
    Roles,
    codes,
    setting,
)
from simdm.tables.cells import is_missing, key, quoted
from simdm.tables.table import Table

Grid = dict[str, dict[str, int]]
"""For each alternative, the column of each of its attributes."""

_SPELLINGS = (
    re.compile(r"(?P<attribute>.+?)[\W_]*(?P<alternative>\d+|(?<=[a-z])[A-Z])\)?"),
    re.compile(r"(?P<attribute>.*[^\W_])[\W_]+(?P<alternative>[^\W_]+)\)?"),
    re.compile(r"(?P<attribute>[^\W_]+)[\W_]+(?P<alternative>.+)"),
    re.compile(r"(?P<alternative>[^\W_]+(?:[ _]\d+(?=[\W_]))?)[\W_]+(?P<attribute>.+)"),
)
_PER_OPTION = {"available": AVAILABLE, "chosen": CHOSEN, "rank": RANK, "worst": ("worst",)}


def lengthened(table: Table, roles: Roles, layout: Layout) -> tuple[Table, Roles]:
    """The table with a row for each option, and the roles in it. A long one stays as it is."""
    grids = [] if _is_long(table, roles) and not layout.alternatives else _grids(table, roles)
    if not grids and not layout.alternatives:
        return table, roles
    if "chosen" in roles and layout.footer is None and all(table.cells[:-1, roles["chosen"]]):
        table.keep(table.cells[:, roles["chosen"]], "a last row without a choice")
    answers = [roles[role] for role in ("chosen", "worst") if role in roles]
    said = {cell for column in answers for cell in table.text(column) if not is_missing(cell)}
    said |= {cell for column in answers for cell in table.text(column) if key(cell) == "none"}
    grid, meaning = _settled(table, grids, said, layout)
    if "none" in meaning.values():
        grid = {"none": {}} | grid
    if unanswered := sorted(said - meaning.keys()):
        table.notes.append(f"Took the choice {', '.join(unanswered[:5])} for no answer.")

    attributes = list(dict.fromkeys(name for own in grid.values() for name in own))
    used = {column for own in grid.values() for column in own.values()}
    others = [column for column in range(len(table.names)) if column not in used]
    count, width = len(table.lines), len(others)
    cells = np.full((count, len(grid), width + len(attributes) + 2), "", object)
    cells[:, :, :width] = table.cells[:, None, others]
    for place, (alternative, own) in enumerate(grid.items()):
        for name, column in own.items():
            cells[:, place, width + attributes.index(name)] = table.cells[:, column]
        for column in answers:
            marks = [
                "1" if meaning.get(cell) == alternative else "0" for cell in table.text(column)
            ]
            cells[:, place, others.index(column)] = marks
        cells[:, place, -2] = alternative
    cells[:, :, -1] = np.arange(1, count + 1).astype(str).astype(object)[:, None]
    names = [*(table.names[column] for column in others), *attributes, "", ""]
    long = {role: others.index(column) for role, column in roles.items()}
    long = {"option": len(names) - 2, "question": len(names) - 1} | long
    for place, name in enumerate(attributes):
        for role, usual in _PER_OPTION.items():
            if name == getattr(layout, role) or key(name) in map(key, usual):
                long.setdefault(role, width + place)
    table.notes.append(f"Each row is a question, with the alternatives {', '.join(grid)}.")
    lines = np.repeat(table.lines, len(grid))
    return replace(table, names=names, cells=cells.reshape(len(lines), -1), lines=lines), long


def _is_long(table: Table, roles: Roles) -> bool:
    """Whether rows name their option, or most questions have several different rows."""
    if "option" in roles or "question" not in roles:
        return "option" in roles
    keys = [table.text(roles[r]) for r in ("person", "question", "wave", "day") if r in roles]
    if "chosen" in roles and len(set(table.text(roles["chosen"]))) > 3:
        return codes(*keys, table.text(roles["chosen"])).max() == codes(*keys).max()
    return 1.5 * codes(*keys).max() <= codes(*table.cells.T).max()


def _grids(table: Table, roles: Roles) -> list[Grid]:
    """Each way to read the columns' names as attributes of alternatives, the fullest first."""
    found: list[Grid] = []
    for spelling in _SPELLINGS:
        grid: Grid = {}
        for column, name in enumerate(table.names):
            if column not in roles.values() and (parts := spelling.fullmatch(name)):
                grid.setdefault(parts["alternative"], {})[parts["attribute"]] = column
        for attribute in dict.fromkeys(name for own in grid.values() for name in own):
            sharing = {name: own for name, own in grid.items() if attribute in own}
            if len(sharing) > 1 and sharing not in found:
                found.append(sharing)
    return sorted(found, key=lambda grid: -sum(map(len, grid.values())))


def _settled(
    table: Table, grids: list[Grid], said: set[str], layout: Layout
) -> tuple[Grid, dict[str, str]]:
    """The grid whose alternatives the choices name, and the alternative that each choice means."""
    none = {c: "none" for c in said if NONE_OF_THESE.fullmatch(key(c)) or c == str(layout.none)}
    if asked := layout.alternatives:
        if (grid := next((g for g in grids if g.keys() == asked.keys()), None)) is None:
            found = f" The columns suggest {', '.join(grids[0])}." if grids else ""
            raise table.source.error(f"no columns are named after {', '.join(asked)}.{found}")
        return grid, none | {str(code): name for name, code in asked.items()}
    left = sorted(said - none.keys(), key=lambda code: (len(code), code))
    for grid in grids:
        meaning = {cell: name for cell in left if (name := _named(cell, grid))}
        if len(meaning) == len(left) and (left or _has(grid, CHOSEN + RANK)):
            return grid, none | meaning
    grid = max(grids, key=lambda g: (_has(g, AVAILABLE), len(left) - len(g) in (0, 1)))
    if not left:
        raise table.source.error(f"no column holds the choice. Add {setting('chosen', 'NAME')}")
    # The names of the values' columns give the order better than those of availability do.
    order = sorted(grid, key=lambda name: np.median([*grid[name].values()]))
    listed = [code for code in left if code != "0" or len(left) <= len(grid)]
    guess = {name: code for code in left if (name := _named(code, grid))}
    if len(guess) < len(grid) and (not guess or all(map(str.isdecimal, left))):
        guess = dict(zip(order, listed, strict=False))
    example = ", ".join(f'"{name}"="{guess.get(name, "CODE")}"' for name in order)
    spare = [code for code in left if code not in guess.values()]
    raise table.source.error(
        f"each row seems to be a question about {', '.join(order)}, but the choices "
        f"{', '.join(map(quoted, left[:9]))} do not say which is which. Check and add "
        f"{setting('alternatives', f'{{{example}}}')}"
        + "".join(
            f" The choice {quoted(code)} is then no answer, or with {setting('none', code)} "
            '"none of these".'
            for code in spare[:1]
        )
    )


def _named(choice: str, grid: Grid) -> str | None:
    """The alternative in a choice such as "gc", "choice1" or "Option B"."""
    number = re.compile(r"(choice|option|opt|alternative|alt|concept|product)(?=\w)")
    wanted = number.sub("", key(choice.removesuffix(".0")))
    return next((name for name in grid if number.sub("", key(name)) == wanted), None)


def _has(grid: Grid, names: tuple[str, ...]) -> bool:
    return any(key(name) in map(key, names) for own in grid.values() for name in own)
