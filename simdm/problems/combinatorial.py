"""Combinatorial problems, drawn from a seed. Their fronts, ideals and nadirs are not given."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix, Vector
from simdm.problems.problem import Formula, Objectives, Variables
from simdm.problems.variables import Variable

Seed = Annotated[int, Field(ge=0)]


@dataclass
class Knapsack(Formula):
    """Take items for the most of each profit, within half of their total weight.

    Weights and profits are whole numbers from 10 to 100, as in Zitzler and Thiele (1999), but all
    objectives share one knapsack.
    """

    objectives: Objectives = 2
    """How many profits each item has."""
    items: Variables = 100
    """How many items."""
    seed: Seed = 0
    """Of the weights and profits."""

    def __post_init__(self) -> None:
        super().__post_init__()
        drawn = np.random.default_rng(self.seed).integers(
            10, 100, (1 + self.objectives, self.items), endpoint=True
        )
        self.weights, self.profits = drawn[0].astype(float), drawn[1:].T.astype(float)
        self.capacity = self.weights.sum() // 2
        self.named = (Variable.binary("take", self.items),)
        self.names = [f"profit {number + 1}" for number in range(self.objectives)]
        self.maximize = [True] * self.objectives

    def evaluate(self, variables: Matrix) -> Matrix:
        return self.rows(variables) @ self.profits

    def violations(self, variables: Matrix) -> Vector:
        return np.maximum(self.rows(variables) @ self.weights - self.capacity, 0)


@dataclass
class Assignment(Formula):
    """Give each worker one job, for the least of each total cost. Costs run from 1 to 100."""

    objectives: Objectives = 2
    """How many costs each pair of a worker and a job has."""
    size: Annotated[int, Field(ge=2, le=1_000)] = 20
    """How many workers, and how many jobs."""
    seed: Seed = 0
    """Of the costs."""

    def __post_init__(self) -> None:
        super().__post_init__()
        shape = (self.objectives, self.size, self.size)
        self.costs = np.random.default_rng(self.seed).integers(1, 100, shape, endpoint=True)
        self.named = (Variable.permutation("job", self.size),)
        self.names = [f"cost {number + 1}" for number in range(self.objectives)]

    def evaluate(self, variables: Matrix) -> Matrix:
        cells = self.rows(variables).astype(int) + self.size * np.arange(self.size)
        return np.column_stack([costs.take(cells).sum(axis=1) for costs in self.costs]) * 1.0
