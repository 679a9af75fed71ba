"""Interactions on the clock: recommendations, questions, answers and changes of mind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from simpy.events import ProcessGenerator

from simdm.agents.protocol import SOURCE, Answer, DecisionMaker, Drifted, Question, Revision, Stop
from simdm.arrays import Matrix
from simdm.preferences.feedback import (
    COMPARISONS,
    Aspiration,
    Feedback,
    checked,
    effort,
    order_of,
    spell,
)
from simdm.preferences.learner import (
    CountsSkippedQuestions,
    EstimatesRegret,
    HasStoppingRule,
    Learner,
    kinds_taken,
)
from simdm.problems.problem import Problem
from simdm.scenarios.interactions import Interactions
from simdm.search.checks import nothing_feasible
from simdm.search.protocol import Narrowing, Search, species_of
from simdm.search.solutions import Solutions
from simdm.simulation.clock import Clock
from simdm.simulation.processes.generations import Progress

Script = Mapping[int, Question | None]
"""Recorded questions by interaction, to ask in place of the learner's. None asks nothing."""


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
    script: Script
    _shown: list[Matrix] = field(default_factory=list)
    _answers: list[Feedback] = field(default_factory=list)
    _stopped: bool = False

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
            pick = self._look(offer, recommend=True)
            if question := self._next_question(interaction, offer, pick):
                self._ask(question, offer)
            elif isinstance(self.learner, CountsSkippedQuestions) and not self._stopped:
                self.learner.wait()
        yield self.progress.reached(generations)
        if not (offer := self.search.offer()):
            raise nothing_feasible(self.problem)
        self._look(offer, recommend=True)
        while revision := self.decision_maker.review():
            self._hear(self.settings.count + 1, revision)
            self._recommend(offer[[self.learner.recommend(offer.objectives)]])
        if (count := self.settings.held_out) and (pairs := self.decision_maker.hold_out(count)):
            self._agent_log.emit_checksummed("held_out", **pairs)
            chances = [self.learner.predict(np.array(options)) for options in pairs["options"]]
            self._learner_log.emit("forecast", chances=np.array(chances).tolist())

    def watch(self) -> ProcessGenerator:
        for generation in self.settings.looks(self.search.generations):
            yield self.progress.reached(generation)
            self._look(self.search.offer(), recommend=False)

    def _next_question(self, interaction: int, offer: Solutions, pick: int) -> Question | None:
        if interaction in self.script:
            return self.script[interaction]
        if len(offer) < 2 or self._stopped or self._is_sure(offer):
            return None
        kind = self.settings.kinds[len(self._answers) % len(self.settings.kinds)]
        count = min(self.settings.options, len(offer))
        rows = [] if kind == "classification" else self.learner.ask(offer.objectives, count)
        if kind not in COMPARISONS:
            rows = list(dict.fromkeys([pick, *rows]))[:count]
        return Question(interaction, offer[rows].objectives, offer[rows].variables, kind)

    def _ask(self, question: Question, offer: Solutions) -> None:
        number, options = len(self._answers) + 1, question.options
        self._learner_log.emit(
            "question",
            number=number,
            **self._when(question.interaction),
            feedback=question.feedback,
            effort=effort(question.feedback, *options.shape),
            options=options,
            variables=question.variables,
            **self._labels(question),
            ideal=self.search.scale.ideal,
            nadir=self.search.scale.nadir,
            **({"settled": True} if self._is_settled(offer) else {}),
        )
        while isinstance(answer := self.decision_maker.respond(question), Revision):
            self._hear(question.interaction, answer)
            self._recommend(offer[[self.learner.recommend(offer.objectives)]])
        if isinstance(answer, Stop):
            self._agent_log.emit_checksummed("stop", **self._when(question.interaction))
            self._stopped = True
        else:
            self._take(question, answer, offer)

    def _take(self, question: Question, answer: Answer, offer: Solutions) -> None:
        options, feedback = question.options, answer.feedback
        timed = {} if answer.response_time is None else {"response_time": answer.response_time}
        said = {**spell(feedback), "certain": answer.certain, **timed}
        self._shown.append(options)
        self._answers.append(feedback)
        self._agent_log.emit_checksummed("answer", number=len(self._answers), **said)
        known = options
        if isinstance(feedback, Aspiration):  # It means little without the front that it points at.
            known = np.vstack([options, offer.objectives])
        elif question.feedback not in COMPARISONS:
            known = options[:1]  # "Cannot tell" then says nothing of the options being close.
        self.learner.tell(known, checked(feedback, options, kinds_taken(self.learner)))
        if answer.certain and isinstance(self.search, Narrowing) and (order := order_of(feedback)):
            self.search.rule_out(options, order[0])
        self._follow()

    def _hear(self, interaction: int, change: Drifted | Revision) -> None:
        if isinstance(change, Drifted):
            self._agent_log.emit_checksummed("drift", **self._when(interaction), **change.state)
            return
        before, self._answers = self._answers, list(change.feedback)
        pairs = enumerate(zip(before, self._answers, strict=False), 1)
        self._agent_log.emit_checksummed(
            "revision",
            **self._when(interaction),
            reversed=[number for number, (old, new) in pairs if old != new],
            choices=[spelled.get("choice", spelled) for spelled in map(spell, self._answers)],
        )
        self.learner.revise(list(self._answers))
        self._follow()

    def _follow(self) -> None:
        when = {"generation": self.progress.generation, "answers": len(self._answers)}
        self._learner_log.emit("belief", **{**self.learner.belief(), **when})
        self.progress.steer()

    def _look(self, offer: Solutions, recommend: bool) -> int:
        """Log the population, the learner's pick from it, and how good that truly is."""
        if not offer:
            return 0
        generation, row = self.progress.generation, self.learner.recommend(offer.objectives)
        pick, (primary, supportive) = offer[[row]], species_of(self.search, offer)
        self._search_log.emit(
            "population",
            generation=generation,
            primary=primary.objectives,
            supportive=supportive.objectives,
            recommended=pick.objectives[0],
        )
        if recommend:
            self._recommend(pick)
        if assessment := self.decision_maker.assess(pick, primary, supportive):
            self._agent_log.emit_checksummed("assessment", generation=generation, **assessment)
        return row

    def _recommend(self, pick: Solutions) -> None:
        self._learner_log.emit(
            "recommendation",
            generation=self.progress.generation,
            objectives=pick.objectives[0].tolist(),
            variables=pick.variables[0].tolist(),
            **self.problem.identify(pick.variables[0]),
            **({"rejected": True} if self._just_rejected(pick) else {}),
        )

    def _just_rejected(self, pick: Solutions) -> bool:
        """Whether the last answer preferred another option to this one."""
        if not self._answers or not (order := order_of(self._answers[-1])):
            return False
        same = (self._shown[-1] == pick.objectives).all(axis=1)
        return bool(same.any() and not same[order[0]])

    def _is_sure(self, offer: Solutions) -> bool:
        if self.settings.when == "always" or not isinstance(self.learner, EstimatesRegret):
            return False
        return self.learner.doubt(offer.objectives) <= self.settings.doubt

    def _is_settled(self, offer: Solutions) -> bool:
        # One outlier can squeeze all the others together, so that they seem as good at once.
        enough = len(self._answers) - self._answers.count(None) >= self.problem.objectives + 2
        if not (offer and enough and isinstance(self.learner, HasStoppingRule)):
            return False
        return self.learner.settled(offer.objectives)

    def _when(self, interaction: int) -> dict[str, int]:
        return {"interaction": interaction, "generation": self.progress.generation}

    def _labels(self, question: Question) -> dict[str, Any]:
        labels = self.problem.labels
        return {"labels": [labels[int(row)] for row in question.variables[:, 0]]} if labels else {}
