"""The search part of a scenario, and how its tables must fit one another."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import model_validator

from simdm.agents.artificial import mind_of
from simdm.agents.traits import Traits
from simdm.agents.values import check_length
from simdm.configuration.parts import Choice, Overridden
from simdm.configuration.settings import SettingError, Settings, within
from simdm.errors import InputError
from simdm.preferences.learner import LEARNERS, Learner
from simdm.problems import Problem, ProblemChoice, Space
from simdm.problems.problem import PartlyHidden
from simdm.scenarios.interactions import Interactions
from simdm.search.checks import check_cells
from simdm.search.protocol import SEARCHES, Expensive, Search
from simdm.streams import stream

_COEVOLUTION_ONLY = {"reallocation", "patience"}


class SearchPart(Settings):
    """A decision maker's answers steer a search."""

    problem: ProblemChoice
    search: Annotated[Choice[Search], SEARCHES]
    learner: Annotated[Choice[Learner], LEARNERS]
    interactions: Interactions
    decision_maker: Traits

    @model_validator(mode="before")
    @classmethod
    def _follow_the_search(cls, tables: dict[str, Any]) -> dict[str, Any]:
        """A search may come with a learner, and with a time for questions of its own."""
        search, learner, interactions = (tables[k] for k in ("search", "learner", "interactions"))
        if isinstance(search, dict) and "method" not in search and _COEVOLUTION_ONLY & {*search}:
            search = {**search, "method": "coevolution"}
        if isinstance(learner, dict) and (
            own := getattr(_class_of(search), "default_learner", None)
        ):
            learner = copy(learner)
            learner.setdefault("kind", own)
        # A start in generations means nothing once --set changes them to evaluations.
        retimed = isinstance(search, Overridden) and _timing(search) != _timing(search.before)
        if retimed and isinstance(interactions, dict):
            chosen = "start" in getattr(interactions, "replaced", ())
            interactions = interactions if chosen else {**interactions, "start": None}
        return {**tables, "search": search, "learner": learner, "interactions": interactions}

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
        return PartlyHidden(whole, visible) if hidden else whole

    @cached_property
    def search_space(self) -> Space:
        space = self.visible_problem.space
        return replace(space, scale=None, ideal=None) if self.decision_maker.hides_scale else space

    @cached_property
    def expensive(self) -> bool:
        return isinstance(self.new_search(0), Expensive)

    def new_search(self, seed: int) -> Search:
        with within("search"):
            return self.search.build(space=self.search_space, rng=stream(seed, "search"))

    def new_learner(self, seed: int) -> Learner:
        objectives = self.visible_problem.objectives
        with within("learner"):
            return self.learner.build(objectives=objectives, rng=stream(seed, "learner"))

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        """Check what one table asks of another, and spell out the defaults that follow."""
        with within("search"):
            check_cells(self.search.settings.get("population", 1), self.search_space)
        self._check_decision_maker(self.whole_problem.objectives)
        search, learner = self.new_search(0), self.new_learner(0)
        if self.search_space.earlier and not isinstance(search, Expensive):
            cause = 'only an expensive search starts from them. Set search.method = "bayes".'
            raise SettingError.at("problem.earlier", cause)
        with within("interactions"):
            self.interactions.check(learner)
            afterwards = self.interactions.start is None and getattr(
                search, "asks_afterwards", False
            )
            start = (
                search.generations if afterwards else self.interactions.first(search.generations)
            )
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
            if traits.hidden and self.expensive:
                cause = "judging hidden objectives would spend evaluations beyond the budget."
                raise SettingError.at("hidden", cause)
            _check_yardstick(traits, self.whole_problem.space)
            mind_of(traits, objectives, self.interactions.count, seed=0)
            with within("value"):
                traits.value.build(objectives=objectives)


def _check_yardstick(traits: Traits, space: Space) -> None:
    for row in traits.also_found:
        check_length("also_found", len(row), space.objectives, "values")
    if traits.ideal is None and traits.nadir is None:
        return
    if traits.ideal is None or traits.nadir is None:
        raise SettingError.at("ideal", "give both ideal and nadir, or neither.")
    check_length("ideal", len(traits.ideal), space.objectives, "values")
    check_length("nadir", len(traits.nadir), space.objectives, "values")
    if (space.signs * traits.ideal >= space.signs * traits.nadir).any():
        raise SettingError.at("ideal", "must be better than the nadir in every objective.")


def _class_of(search: Any) -> Any:
    """The class or object that a table names. Any fault is left for the table's own check."""
    method = search.get("method", SEARCHES.default) if isinstance(search, Mapping) else search
    try:
        return SEARCHES.find(method) if isinstance(method, str) else method
    except InputError:
        return None


def _timing(search: Any) -> tuple[bool, bool]:
    named = _class_of(search)
    return isinstance(named, Expensive), getattr(named, "asks_afterwards", False)
