"""The suggestion part of a scenario."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import ValidationInfo, field_validator, model_validator

from simdm.configuration.parts import Choice
from simdm.configuration.settings import SettingError, Settings
from simdm.scenarios.usage import MobileUsers
from simdm.suggestions import SORTERS, Sorter

# Bytes, measured with `trails`, which takes the most.
_PER_USER, _PER_ITEM, _PER_EDGE, _EDGES_PER_TAP = 35_000, 500, 90, 7


class UsagePart(Settings):
    """Mobile users' taps teach a sorter."""

    mobile_users: MobileUsers
    sorter: Annotated[Choice[Sorter], SORTERS]

    @field_validator("sorter", mode="before")
    @classmethod
    def _share_screen(cls, given: Any, info: ValidationInfo) -> Any:
        users = info.data.get("mobile_users")
        return sorter_for_screen(given, users.screen) if users else given

    @model_validator(mode="after")
    def _check_memory(self) -> Self:
        users, habits = self.mobile_users, self.mobile_users.habits
        taps = users.days * habits.taps_per_day
        # Later taps mostly follow edges that are there.
        edges = min(_EDGES_PER_TAP * taps**0.9, self.sorter.settings.get("max_edges", 0))
        need = users.count * (_PER_USER + _PER_ITEM * habits.items + _PER_EDGE * edges) / 1e9
        if need > users.memory and not users.recorded:
            raise SettingError.at(
                "mobile_users.count",
                f"{users.count:,} users need about {need:.1f} GB, past the limit of "
                f"{users.memory:g}. Simulate fewer, or raise mobile_users.memory.",
            )
        return self


def sorter_for_screen(given: Any, screen: int) -> Choice[Sorter]:
    """A sorter with a setting `screen` gets that of its users, unless it was given its own."""
    sorter = SORTERS.choose(given)
    settled = isinstance(given, Choice) or (isinstance(given, Mapping) and "screen" in given)
    if settled or type(sorter.settings.get("screen")) is not int:
        return sorter
    own = {"screen": screen}
    return replace(sorter, settings={**sorter.settings, **own}, table={**sorter.table, **own})
