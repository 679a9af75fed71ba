"""A search of one's own."""

from dataclasses import dataclass

import numpy as np

from simdm.problems import Space
from simdm.problems.scale import Scale
from simdm.search.solutions import Solutions


@dataclass
class HillClimbing:
    """Keeps every non-dominated solution, and steps away from the learner's favourite or any."""

    space: Space
    rng: np.random.Generator
    generations: int = 150
    step: float = 0.05

    generation_seconds = 60.0

    def __post_init__(self):
        self.scale = Scale(np.zeros(self.space.objectives), self.space.signs)
        self.front, self.learner, self.evaluations = Solutions.none(self.space), None, 0

    def ask(self):
        lower, upper = self.space.lower, self.space.upper
        if not self.front:
            return self.space.from_unit(self.rng.random((20, len(lower))))
        rows = self.rng.integers(len(self.front), size=20)
        if self.learner is not None:
            rows[:10] = self.learner.recommend(self.front.objectives)
        steps = self.rng.normal(0, self.step, (20, len(lower))) * (upper - lower)
        return np.clip(self.front.variables[rows] + steps, lower, upper)

    def tell(self, variables, objectives, violations):
        self.evaluations += len(variables)
        found = Solutions.measured(variables, objectives, violations)
        self.front = (self.front + found).best(self.space.signs)
        if self.front and self.learner is None:
            self.scale = Scale.spanning(self.front.objectives, self.space.signs)

    def offer(self):
        return self.front

    def steer(self, learner):
        self.learner = learner

    def status(self):
        return {"evaluations": self.evaluations}
