"""The decision maker who first explores and then decides."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from moocore import filter_dominated
from pydantic import Field

from simdm.agents.mind import Mind
from simdm.agents.protocol import Question
from simdm.agents.respondents import RESPONDENTS
from simdm.arrays import Matrix, Vector
from simdm.preferences.feedback import COMPARISONS, Feedback
from simdm.preferences.ties import first_least


@dataclass
class Explorer:
    """Aims at the widest gap among the solutions seen, and later at the best of them.

    After Chen, Miettinen, Xin and Ojalehto (2023). Choices and rankings are made as usual.
    """

    interactions: int
    learning: Annotated[int, Field(ge=0)] | None = None
    """How many questions they spend on exploring; by default half."""

    def __post_init__(self) -> None:
        RESPONDENTS.check(self)
        self._explored: list[Vector] = []

    def answer(self, question: Question, mind: Mind) -> Feedback:
        if question.feedback in COMPARISONS:
            return mind.usual(question)
        seen = filter_dominated(np.vstack([*mind.seen, mind.perceive(question)]))
        learning = self.interactions // 2 if self.learning is None else self.learning
        if len(mind.seen) >= learning:
            return mind.aspiring_to(seen[first_least(mind.costs(seen))], question)
        objectives = seen.shape[1]
        leanings = (np.eye(objectives) + 1e-3) / (1 + 1e-3 * objectives)
        extremes = [mind.optimum(weights) for weights in leanings]
        self._explored.append(widest_gap(np.vstack([seen, *extremes]), self._explored))
        return mind.aspiring_to(self._explored[-1], question)


def widest_gap(solutions: Matrix, explored: list[Vector]) -> Vector:
    """The best of each objective of the two neighbours that lie farthest apart.

    Two solutions are neighbours if that point dominates no third. None is given twice.
    """
    solutions = np.unique(solutions, axis=0)
    first, second = np.triu_indices(len(solutions), 1)
    widths = np.linalg.norm(solutions[first] - solutions[second], axis=1)
    for pair in np.argsort(-widths.round(9), kind="stable"):
        corner = np.minimum(solutions[first[pair]], solutions[second[pair]])
        is_new = not any(np.array_equal(corner, old) for old in explored)
        if is_new and (corner <= solutions).all(axis=1).sum() == 2:
            return np.asarray(corner)
    return np.asarray(solutions.min(axis=0))
