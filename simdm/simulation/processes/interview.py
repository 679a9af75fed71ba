"""Interactions on the clock: recommendations, questions, answers and changes of mind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from simpy.events import ProcessGenerator

from simdm.agents.protocol import SOURCE, Answer, DecisionMaker, Drifted, Question, Revision
from simdm.preferences.learner import Learner, Watchful
from simdm.problems.problem import Problem
from simdm.scenarios.interactions import Interactions
from simdm.search.protocol import Search
from simdm.search.reference import nothing_feasible
from simdm.search.solutions import Solutions
from simdm.simulation.clock import Clock
from simdm.simulation.processes.generations import Progress


@dataclass
class Interview:
    """Passes messages between a decision maker, a learner and a search, and logs them."""

    clock: Clock
    settings: Interactions
    problem: Problem
    search: Search
    learner: Learner
    decision_maker: DecisionMaker
    progress: Progress
    script: Mapping[int, Question] | None = None
    """Recorded questions by interaction, to ask in place of the learner's."""
    _choices: list[int | None] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._search_log, self._learner_log, self._agent_log = (
            self.clock.log.source(name) for name in ("search", "learner", SOURCE)
        )

    def interact(self) -> ProcessGenerator:
        generations = self.search.generations
        if profile := self.decision_maker.profile():
            self._agent_log.emit_checksummed("profile", **profile)
        for interaction, generation in enumerate(self.settings.schedule(generations), 1):
            yield self.progress.reached(generation)
            for change in self.decision_maker.reflect(interaction):
                self._hear(interaction, change)
            offer = self.search.offer()
            self._look(offer, recommend=True)
            if question := self._next_question(interaction, offer):
                self._ask(question)
            elif isinstance(self.learner, Watchful):
                self.learner.wait()
        yield self.progress.reached(generations)
        if not (offer := self.search.offer()):
            raise nothing_feasible(self.problem)
        self._look(offer, recommend=True)
        if (count := self.settings.held_out) and (pairs := self.decision_maker.hold_out(count)):
            self._agent_log.emit_checksummed("held_out", **pairs)
            chances = [self.learner.predict(np.array(options)) for options in pairs["options"]]
            self._learner_log.emit("forecast", chances=np.array(chances).tolist())

    def watch(self) -> ProcessGenerator:
        for generation in self.settings.looks(self.search.generations):
            yield self.progress.reached(generation)
            self._look(self.search.offer(), recommend=False)

    def _next_question(self, interaction: int, offer: Solutions) -> Question | None:
        if self.script is not None:
            return self.script.get(interaction)
        if len(offer) < 2:
            return None
        triggered = self.settings.when == "unsure"
        if triggered and self.learner.doubt(offer.objectives) <= self.settings.doubt:  # type: ignore[attr-defined]
            return None
        shown = offer[self.learner.ask(offer.objectives, min(self.settings.options, len(offer)))]
        return Question(interaction, shown.objectives, shown.variables)

    def _ask(self, question: Question) -> None:
        number = len(self._choices) + 1
        self._learner_log.emit(
            "question",
            number=number,
            **self._when(question.interaction),
            options=question.options,
            variables=question.variables,
            **self._labelled("labels", question.variables[:, 0]),
        )
        while not isinstance(answer := self.decision_maker.respond(question), Answer):
            self._hear(question.interaction, answer)
        timed = {} if answer.response_time is None else {"response_time": answer.response_time}
        said = {"choice": answer.choice, "certain": answer.certain, **timed}
        self._agent_log.emit_checksummed("answer", number=number, **said)
        self._choices.append(answer.choice)
        self.learner.tell(question.options, answer.choice)
        if answer.certain and answer.choice is not None:
            self.search.rule_out(question.options, answer.choice)
        self._follow()

    def _hear(self, interaction: int, change: Drifted | Revision) -> None:
        if isinstance(change, Drifted):
            self._agent_log.emit_checksummed("drift", **self._when(interaction), **change.state)
            return
        before, self._choices = self._choices, list(change.choices)
        pairs = enumerate(zip(before, self._choices, strict=False), 1)
        self._agent_log.emit_checksummed(
            "revision",
            **self._when(interaction),
            reversed=[number for number, (old, new) in pairs if old != new],
            choices=list(self._choices),
        )
        self.learner.revise(list(self._choices))
        self._follow()

    def _follow(self) -> None:
        when = {"generation": self.progress.generation, "answers": len(self._choices)}
        self._learner_log.emit("belief", **{**self.learner.belief(), **when})
        self.progress.steer()

    def _look(self, offer: Solutions, recommend: bool) -> None:
        """Log the population, the learner's pick from it, and how good that truly is."""
        if not offer:
            return
        generation = self.progress.generation
        pick = offer[[self.learner.recommend(offer.objectives)]]
        primary, supportive = self.search.species()
        self._search_log.emit(
            "population",
            generation=generation,
            primary=primary.objectives,
            supportive=supportive.objectives,
            recommended=pick.objectives[0],
        )
        if recommend:
            self._learner_log.emit(
                "recommendation",
                generation=generation,
                objectives=pick.objectives[0].tolist(),
                variables=pick.variables[0].tolist(),
                **self.problem.identify(pick.variables[0]),
            )
        if assessment := self.decision_maker.assess(pick, primary, supportive):
            self._agent_log.emit_checksummed("assessment", generation=generation, **assessment)

    def _when(self, interaction: int) -> dict[str, int]:
        return {"interaction": interaction, "generation": self.progress.generation}

    def _labelled(self, key: str, rows: Any) -> dict[str, Any]:
        if (labels := self.problem.labels) is None:
            return {}
        return {key: [labels[int(row)] for row in rows] if rows.ndim else labels[int(rows)]}
