"""Generations on the clock."""

from collections import defaultdict

import simpy
from simpy.events import ProcessGenerator

from simdm.preferences.learner import Learner
from simdm.problems.problem import Problem
from simdm.search.checks import check_ideal
from simdm.search.protocol import Search
from simdm.search.solutions import Solutions
from simdm.simulation.clock import Clock


class Progress:
    """How far a search has come. Others wait on it, as generations may differ in length."""

    def __init__(self, clock: Clock, search: Search, learner: Learner) -> None:
        self.generation = 0
        self._clock, self._search, self._learner = clock, search, learner
        self._log = clock.log.source("search")
        self._waiting: defaultdict[int, simpy.Event] = defaultdict(clock.event)
        self._scale, self._steered = search.scale, False
        learner.rescale(search.scale)

    def reached(self, generation: int) -> simpy.Event:
        return self._waiting[generation] if generation > self.generation else self._clock.timeout(0)

    def advance(self) -> None:
        """Log a finished generation, and wake whoever waits for it."""
        self.generation += 1
        self._log.emit("generation", number=self.generation, **self._search.status())
        if self._search.scale is not self._scale:
            self._scale = self._search.scale
            self._learner.rescale(self._scale)
            if self._steered:
                self.steer()
        if self.generation in self._waiting:
            self._waiting.pop(self.generation).succeed()

    def steer(self) -> None:
        self._steered = True
        self._search.steer(self._learner)


def evolve(clock: Clock, problem: Problem, search: Search, progress: Progress) -> ProcessGenerator:
    for _ in range(search.generations):
        yield clock.after(search.generation_seconds)
        variables = search.ask()
        measured = problem.measure(variables)
        search.tell(variables, *measured)
        if problem.space.ideal is not None:
            check_ideal(problem, Solutions.measured(variables, *measured), search.scale)
        progress.advance()
