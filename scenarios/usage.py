"""The suggestion part of a scenario."""

from typing import Self

from pydantic import model_validator

from simdm.agents.mobile.population import Population
from simdm.settings import SettingError

MAX_TAPS = 100_000_000
MAX_ITEMS_OF_ALL = 5_000_000


class MobileUsers(Population):
    """The `[mobile_users]` table."""

    prior: bool = False
    """Whether the users' sorters learn from one another, through one shared prior."""

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if (taps := self.count * self.days * self.habits.taps_per_day) > MAX_TAPS:
            cause = f"count x days x taps a day is {taps:,.0f}, past the limit of {MAX_TAPS:,}."
            raise SettingError.at("days", cause)
        if (items := self.count * self.habits.items) > MAX_ITEMS_OF_ALL:
            cause = f"count x items is {items:,}, past the limit of {MAX_ITEMS_OF_ALL:,}."
            raise SettingError.at("count", cause)
        return self
