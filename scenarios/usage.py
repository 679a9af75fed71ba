"""The `[mobile_users]` table of a scenario."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from simdm.agents.mobile.drift import HABIT_DRIFTS
from simdm.agents.mobile.habits import Habits, RandomHabits
from simdm.agents.mobile.population import Population
from simdm.agents.mobile.recorded import aliases
from simdm.configuration.imports import current_origin
from simdm.configuration.settings import SettingError, within
from simdm.errors import InputError, near_miss
from simdm.tables import Dialect

MAX_TAPS = 100_000_000
MAX_USER_DAYS = 1_000_000
MAX_ITEMS_OF_ALL = 5_000_000


class HabitsFromLog(Dialect):
    """`[mobile_users.habits]` as a real person's. A run stores the fitted numbers in its place."""

    log: str
    """A usage log, in any layout that `simdm evaluate` reads."""
    user: str | None = None
    """Whose habits to fit, if the log has several users."""
    user_column: str | None = None
    """The name of the column of users, if it is an unusual one."""
    time_column: str | None = None
    """The same for times."""
    item_column: str | None = None
    """The same for items."""
    names: bool = False
    """Whether the run may hold the items' names, if the log is a shell's or browser's history."""

    def fit(self) -> Habits:
        from simdm.agents.mobile.fitting import fit_habits
        from simdm.suggestions.readers import read_log

        origin = current_origin()
        if origin.allowed is not None:
            raise SettingError.at("log", "a run's record holds fitted numbers, and names no file.")
        log = read_log(
            origin.folder / self.log,
            user=self.user_column,
            time=self.time_column,
            item=self.item_column,
            **self.model_dump(include=set(Dialect.model_fields), exclude_unset=True),
        )
        users = log.users
        if self.user is None and len(users) > 1:
            cause = f"{self.log} has {len(users):,} users. Name one, such as {next(iter(users))!r}."
            raise SettingError.at("user", cause)
        name = next(iter(users)) if self.user is None else self.user
        if name not in users:
            hint = near_miss(name, list(users)[:20])
            raise SettingError.at("user", f"{self.log} has no user {name!r}. {hint}")
        if not log.timed:
            raise SettingError.at("log", f"{self.log} has no times, which a fit needs.")
        try:
            items = users[name].items
            if log.private and not self.names:
                items = list(map(aliases("item"), items))
            return fit_habits(users[name].times, items)
        except InputError as error:
            raise SettingError.at("log", f"{self.log}: user {name!r}: {error}") from None


class MobileUsers(Population):
    """The `[mobile_users]` table."""

    prior: bool = False
    """Whether the users' sorters learn from one another, through one shared prior."""
    offer_new: bool = False
    """With a prior: whether a screen may show items that only other users have opened."""
    repeats: bool = False
    """Whether the screen may show the item chosen last, so that a repeat of it is scored."""
    typing: bool = False
    """Whether users type the name of an item until it shows. The sorter learns what they typed."""
    memory: Annotated[float, Field(gt=0)] = 4.0
    """The gigabytes that the users and their sorters may be expected to need."""

    @property
    def personal(self) -> bool:
        """Whether the habits may be a real person's, so that a run's files must be private."""
        return isinstance(self.habits, Habits)

    @field_validator("habits", mode="before")
    @classmethod
    def _read_habits(cls, given: Any) -> Habits | RandomHabits:
        if isinstance(given, Habits | RandomHabits):
            return given
        if isinstance(given, dict) and "log" in given:
            if key := next((key for key in given if key in RandomHabits.model_fields), None):
                raise SettingError.at(key, "the log decides this. Remove it, or remove `log`.")
            return HabitsFromLog.model_validate(given).fit()
        in_full = isinstance(given, dict) and isinstance(given.get("popularity"), dict)
        return (Habits if in_full else RandomHabits).model_validate(given)

    @model_validator(mode="after")
    def _check_sense(self) -> Self:
        if self.offer_new and not (self.prior or self.recorded):
            raise SettingError.at("offer_new", "new items come from the prior. Set prior = true.")
        day = self.drift.settings.get("day") if self.drift.kind in HABIT_DRIFTS.members else None
        if day is not None and day >= self.days:
            cause = f"the run ends on day {self.days:g}, before this change on day {day:g}."
            raise SettingError.at("drift.day", cause)
        with within("drift"):
            self.drift.build()
        return self

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        user_days = self.count * self.days
        for key, product, size, limit in (
            ("days", "count x days x taps a day", user_days * self.habits.taps_per_day, MAX_TAPS),
            ("days", "count x days", user_days, MAX_USER_DAYS),
            ("count", "count x items", self.count * self.habits.items, MAX_ITEMS_OF_ALL),
        ):
            if size > limit and not self.recorded:
                raise SettingError.at(
                    key, f"{product} is {size:,.0f}, past the limit of {limit:,}."
                )
        return self
