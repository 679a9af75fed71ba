"""The reader of choices that were recorded elsewhere. `simdm.surveys` analyses them."""

from typing import Any

from simdm.configuration.settings import explained, plain
from simdm.preferences.surveys.answers import Answered, Survey, read_answers
from simdm.preferences.surveys.layout import CHOSEN, RANK, Layout, find_roles
from simdm.preferences.surveys.wide import lengthened
from simdm.tables import Dialect
from simdm.tables.source import Source
from simdm.tables.table import read_table

__all__ = ["Answered", "Layout", "Survey", "read_survey"]

MAX_ROWS = 2_000_000


def read_survey(path: Any, **options: Any) -> Survey:
    """Read a file or DataFrame with a row for each option, or for each question.

    The keywords are the fields of `Layout`, for what the table does not settle itself.
    """
    dialect = {name: options[name] for name in Dialect.model_fields if name in options}
    source = Source.read(path, **dialect)
    with explained(source.name):
        layout = Layout.model_validate(plain(options))
    named = layout.chosen or layout.rank
    table = read_table(source, [[named] if named else CHOSEN + RANK], MAX_ROWS)
    roles = find_roles(table, layout)
    return read_answers(*lengthened(table, roles, layout), layout)
