"""Write settings.md from the classes that declare the settings: python docs/write_settings.py"""

import ast
import inspect
import textwrap
from itertools import pairwise
from pathlib import Path

import tomli_w

from simdm.agents.drift import DRIFTS
from simdm.agents.mobile import HABIT_DRIFTS
from simdm.agents.mobile.habits import RandomHabits
from simdm.agents.mobile.reaction import Reaction
from simdm.agents.respondents import RESPONDENTS
from simdm.agents.traits import Traits
from simdm.agents.values import VALUES
from simdm.preferences.learner import LEARNERS
from simdm.problems import PROBLEMS
from simdm.scenarios.interactions import Interactions
from simdm.scenarios.usage import MobileUsers
from simdm.search.protocol import SEARCHES
from simdm.suggestions import SORTERS

PAGE = Path(__file__).with_name("settings.md")
TABLES = {
    "problem": PROBLEMS,
    "search": SEARCHES,
    "learner": LEARNERS,
    "interactions": Interactions,
    "decision_maker": Traits,
    "decision_maker.kind": RESPONDENTS,
    "decision_maker.value": VALUES,
    "decision_maker.drift": DRIFTS,
    "mobile_users": MobileUsers,
    "mobile_users.habits": RandomHabits,
    "mobile_users.reaction": Reaction,
    "mobile_users.drift": HABIT_DRIFTS,
    "sorter": SORTERS,
}
INTRODUCTION = """# Settings

Every key of a [scenario](scenarios.md), with its default and its limits.
`python docs/write_settings.py` writes this page from the code.
"""
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def meanings(declaring):
    """The docstring under each annotated attribute of a class and its bases."""
    found = {}
    for base in reversed(declaring.__mro__):
        if base.__module__.startswith("simdm"):
            body = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0].body
            for field, doc in pairwise(body):
                if isinstance(field, ast.AnnAssign) and isinstance(doc, ast.Expr):
                    found[field.target.id] = " ".join(doc.value.value.split())
    return found


def limits(field):
    parts = [*field.metadata]
    for member in getattr(field.annotation, "__args__", ()):
        for note in getattr(member, "__metadata__", ()):
            parts += getattr(note, "metadata", [note])
    bounds = {
        sign: getattr(p, key) for p in parts for key, sign in BOUNDS.items() if hasattr(p, key)
    }
    stated = [f"{sign} {bound:,.10g}" for sign, bound in bounds.items() if bound is not None]
    choices = getattr(field.annotation, "__args__", ())
    return ", ".join(stated or [f"`{choice}`" for choice in choices if isinstance(choice, str)])


def default(field):
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, {}):
        return ""
    return f"`{' '.join(tomli_w.dumps({'_': field.default}).split()[2:])}`"


def settings_table(schema, declaring):
    docs = meanings(declaring)
    rows = [
        f"| `{key}` | {default(field)} | {limits(field)} | {docs[key]} |"
        for key, field in schema.model_fields.items()
    ]
    header = ["| Key | Default | Limits | Meaning |", "|---|---|---|---|"]
    return "\n".join([*header, *rows]) if rows else "No settings."


def family_section(family):
    """Kinds with the same settings share one table."""
    groups = {}
    for kind in family.members:
        part = family.find(kind)
        summary = " ".join(inspect.getdoc(part).split("\n\n")[0].split())
        table = settings_table(family.schema(kind), part)
        groups.setdefault(table, []).append(f'- `{family.key} = "{kind}"`: {summary}')
    yield f"The default is `{family.default}`."
    for table, kinds in groups.items():
        yield from ("\n".join(kinds), table)


def page():
    blocks = [INTRODUCTION.rstrip()]
    for name, table in TABLES.items():
        blocks.append(f"## [{name}]")
        blocks += (
            [settings_table(table, table)] if isinstance(table, type) else family_section(table)
        )
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
