"""A scenario: a search part, a suggestion part, or both on one clock."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from simdm.configuration.settings import refuse_unknown
from simdm.errors import InputError
from simdm.log import FORMAT, check_format
from simdm.scenarios.search_part import SearchPart

if TYPE_CHECKING:
    from simdm.scenarios.usage_part import UsagePart

SEARCH_TABLES = ("problem", "search", "learner", "interactions", "decision_maker")
USAGE_TABLES = ("mobile_users", "sorter")


class Scenario:
    """Checked settings. Naming any table of a part brings in that part, with its defaults."""

    def __init__(self, tables: dict[str, Any]) -> None:
        check_format(tables.get("format", FORMAT))
        refuse_unknown(tables, ("format", *SEARCH_TABLES, *USAGE_TABLES))
        self.search: SearchPart | None = None
        self.usage: UsagePart | None = None
        if tables.keys() & SEARCH_TABLES:
            self.search = SearchPart.model_validate(_picked(tables, SEARCH_TABLES))
        if tables.keys() & USAGE_TABLES:
            from simdm.scenarios import usage_part  # It brings in NetworkX.

            self.usage = usage_part.UsagePart.model_validate(_picked(tables, USAGE_TABLES))
        if not (self.search or self.usage):
            raise InputError("there is nothing to run. Add a [problem] or [mobile_users] table.")

    @cached_property
    def tables(self) -> dict[str, Any]:
        """The scenario as TOML or JSON would hold it, with every default filled in."""
        tables: dict[str, Any] = {"format": FORMAT}
        for part in filter(None, (self.search, self.usage)):
            tables |= part.model_dump(exclude_none=True)
        return tables


def _picked(tables: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: tables.get(name, {}) for name in names}
