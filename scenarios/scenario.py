"""A scenario: a search part, a suggestion part, or both on one clock."""

from copy import copy
from functools import cached_property
from typing import Annotated, Any, Self, TypeVar

from pydantic import model_validator

from simdm.agents.artificial import mind_of
from simdm.agents.traits import Traits
from simdm.errors import InputError
from simdm.log import FORMAT, check_format
from simdm.parts import Choice
from simdm.preferences.learner import LEARNERS, Learner
from simdm.problems import Problem, ProblemChoice
from simdm.problems.problem import Veiled
from simdm.scenarios.interactions import Interactions
from simdm.scenarios.usage import MobileUsers
from simdm.search.protocol import SEARCHES, Search
from simdm.settings import SettingError, Settings, refuse_unknown, within
from simdm.streams import stream
from simdm.suggestions import SORTERS, Sorter

SEARCH_TABLES = ("problem", "search", "learner", "interactions", "decision_maker")
USAGE_TABLES = ("mobile_users", "sorter")

MAX_CELLS = 5_000_000

Part = TypeVar("Part", bound=Settings)


class SearchPart(Settings):
    """A decision maker's answers steer a search."""

    problem: ProblemChoice
    search: Annotated[Choice[Search], SEARCHES]
    learner: Annotated[Choice[Learner], LEARNERS]
    interactions: Interactions
    decision_maker: Traits

    @model_validator(mode="before")
    @classmethod
    def _keep_published_methods(cls, tables: dict[str, Any]) -> dict[str, Any]:
        """IEMO/D comes with its own learner, and that learner with the published fixed split."""
        search = {"method": s} if isinstance(s := tables["search"], str) else s
        learner = {"kind": s} if isinstance(s := tables["learner"], str) else s
        if not (isinstance(search, dict) and isinstance(learner, dict)):
            return tables
        search, learner = copy(search), copy(learner)
        if search.get("method") == "iemod":
            learner.setdefault("kind", "compatible")
        evolves = search.get("method", SEARCHES.default) in ("iemod", "coevolution")
        if evolves and learner.get("kind") == "compatible":
            search.setdefault("reallocation", "none")
        return {**tables, "search": search, "learner": learner}

    @cached_property
    def whole_problem(self) -> Problem:
        with within("problem"):
            problem = self.problem.build()
            problem.check()
        return problem

    @cached_property
    def visible_problem(self) -> Problem:
        """The problem as the search sees it."""
        whole, hidden = self.whole_problem, self.decision_maker.hidden
        visible = [index for index in range(whole.objectives) if index + 1 not in hidden]
        return Veiled(whole, visible) if hidden else whole

    def new_search(self, seed: int) -> Search:
        with within("search"):
            return self.search.build(space=self.visible_problem.space, rng=stream(seed, "search"))

    def new_learner(self, seed: int) -> Learner:
        objectives = self.visible_problem.objectives
        with within("learner"):
            return self.learner.build(objectives=objectives, rng=stream(seed, "learner"))

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        """Check what one table asks of another, and spell out the defaults that follow."""
        self._check_decision_maker(self.whole_problem.objectives)
        cells = self.search.settings.get("population", 1) * len(self.whole_problem.lower)
        if cells > MAX_CELLS:
            cause = f"population x variables is {cells:,}, past the limit of {MAX_CELLS:,}."
            raise SettingError.at("search.population", cause)
        search, learner = self.new_search(0), self.new_learner(0)
        with within("interactions"):
            start = self.interactions.first(search.generations)
        if self.interactions.when == "unsure" and not hasattr(learner, "doubt"):
            raise SettingError.at("interactions.when", "the learner has no method 'doubt'.")
        filled = {
            "problem": self.problem.filled_from(self.whole_problem),
            "search": self.search.filled_from(search),
            "learner": self.learner.filled_from(learner),
            "interactions": self.interactions.model_copy(update={"start": start}),
        }
        return self.model_copy(update=filled)

    def _check_decision_maker(self, objectives: int) -> None:
        traits = self.decision_maker
        with within("decision_maker"):
            for key, least_left in (("ignores", 1), ("hidden", 2)):
                numbers = set(getattr(traits, key))
                if max(numbers, default=0) > objectives:
                    raise SettingError.at(key, f"the problem has only {objectives} objectives.")
                if objectives - len(numbers) < least_left:
                    raise SettingError.at(key, f"must leave at least {least_left} objectives.")
            mind_of(traits, objectives, self.interactions.count, seed=0)
            with within("value"):
                traits.value.build(objectives=objectives)


class UsagePart(Settings):
    """Mobile users' taps teach a sorter."""

    mobile_users: MobileUsers
    sorter: Annotated[Choice[Sorter], SORTERS]


class Scenario:
    """Checked settings. Naming any table of a part brings in that part, with its defaults."""

    def __init__(self, tables: dict[str, Any]) -> None:
        check_format(tables.get("format", FORMAT))
        refuse_unknown(tables, ("format", *SEARCH_TABLES, *USAGE_TABLES))
        self.search = _part(SearchPart, SEARCH_TABLES, tables)
        self.usage = _part(UsagePart, USAGE_TABLES, tables)
        if not (self.search or self.usage):
            raise InputError("there is nothing to run. Add a [problem] or [mobile_users] table.")

    @cached_property
    def tables(self) -> dict[str, Any]:
        """The scenario as TOML or JSON would hold it, with every default filled in."""
        tables: dict[str, Any] = {"format": FORMAT}
        for part in filter(None, (self.search, self.usage)):
            tables |= part.model_dump(exclude_none=True)
        return tables


def _part(part: type[Part], names: tuple[str, ...], tables: dict[str, Any]) -> Part | None:
    if tables.keys().isdisjoint(names):
        return None
    return part.model_validate({name: tables.get(name, {}) for name in names})
