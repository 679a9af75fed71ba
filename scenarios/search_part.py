"""The search part of a scenario, and how its tables must fit one another."""

from copy import copy
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import model_validator

from simdm.agents.artificial import mind_of
from simdm.agents.traits import Traits
from simdm.configuration.parts import Choice, Overridden
from simdm.configuration.settings import SettingError, Settings, within
from simdm.preferences.learner import LEARNERS, Learner
from simdm.problems import Problem, ProblemChoice
from simdm.problems.problem import PartlyHidden
from simdm.scenarios.interactions import Interactions
from simdm.search.protocol import SEARCHES, Search, is_expensive
from simdm.streams import stream

MAX_CELLS = 5_000_000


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
        method = str(search.get("method", SEARCHES.default)).lower()
        if method == "iemod":
            learner.setdefault("kind", "compatible")
        if method in ("iemod", "coevolution") and str(learner.get("kind")).lower() == "compatible":
            search.setdefault("reallocation", "none")
        return {**tables, "search": search, "learner": learner}

    @model_validator(mode="before")
    @classmethod
    def _reschedule_for_bayes(cls, tables: dict[str, Any]) -> dict[str, Any]:
        """A start counted in generations means nothing once --set changes them to evaluations."""
        search, interactions = tables["search"], tables["interactions"]
        if not (isinstance(search, Overridden) and isinstance(interactions, dict)):
            return tables
        switched = (search.get("method") == "bayes") != (search.before.get("method") == "bayes")
        if switched and "start" not in getattr(interactions, "replaced", ()):
            return {**tables, "interactions": {**interactions, "start": None}}
        return tables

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
        cells = self.search.settings.get("population", 1) * len(self.whole_problem.space.lower)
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
            if traits.hidden and is_expensive(self.search):
                cause = "judging hidden objectives would spend evaluations beyond the budget."
                raise SettingError.at("hidden", cause)
            mind_of(traits, objectives, self.interactions.count, seed=0)
            with within("value"):
                traits.value.build(objectives=objectives)
