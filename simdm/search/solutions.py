"""Evaluated solutions, as parallel arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from moocore import is_nondominated

from simdm.arrays import Matrix, Vector, kernel
from simdm.problems.space import Space


@dataclass(frozen=True)
class Solutions:
    variables: Matrix
    objectives: Matrix
    violations: Vector
    """0 for a feasible solution, and infinite for one whose evaluation failed."""

    @classmethod
    def measured(cls, variables: Matrix, objectives: Matrix, violations: Vector) -> "Solutions":
        """Solutions in which every row that holds NaN or infinity is marked as failed."""
        if not _all_finite(objectives, violations):
            sound = np.isfinite(objectives).all(axis=1) & np.isfinite(violations)
            objectives = np.where(sound[:, None], objectives, 0.0)
            violations = np.where(sound, violations, np.inf)
        return cls(variables, objectives, violations)

    @classmethod
    def none(cls, space: Space) -> "Solutions":
        return cls(np.empty((0, len(space.lower))), np.empty((0, space.objectives)), np.empty(0))

    def __len__(self) -> int:
        return len(self.violations)

    def __getitem__(self, rows: Any) -> "Solutions":
        return Solutions(self.variables[rows], self.objectives[rows], self.violations[rows])

    def __add__(self, other: "Solutions") -> "Solutions":
        return Solutions(
            np.concatenate([self.variables, other.variables]),
            np.concatenate([self.objectives, other.objectives]),
            np.concatenate([self.violations, other.violations]),
        )

    def feasible(self) -> "Solutions":
        return self[self.violations <= 0]

    def best(self, signs: Vector) -> "Solutions":
        """The distinct, feasible, non-dominated ones. Objectives times `signs` are minimised."""
        feasible = self.feasible()
        return feasible[is_nondominated(feasible.objectives * signs)] if feasible else feasible


@kernel
def _all_finite(objectives: Matrix, violations: Vector) -> bool:
    zero = 0.0  # Times NaN or infinity, it becomes NaN.
    for i in range(len(violations)):
        zero += 0.0 * violations[i]
        for m in range(objectives.shape[1]):
            zero += 0.0 * objectives[i, m]
    return zero == 0.0
