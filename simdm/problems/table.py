"""A table of alternatives to choose among."""

from dataclasses import dataclass

import numpy as np

from simdm.arrays import Matrix
from simdm.configuration.settings import SettingError
from simdm.problems.described import Rows, UserProblem
from simdm.problems.front import Front
from simdm.problems.scale import Scale


@dataclass(kw_only=True)
class TableProblem(UserProblem):
    """Alternatives, a row each. `table = "cars.csv"` reads them, and `columns` picks objectives."""

    values: Rows
    """Each alternative's objectives."""
    labels: list[str] | None = None
    """Each alternative's name."""
    notes: list[str] | None = None
    """What was left out when the file was read."""

    parallel = False

    def __post_init__(self) -> None:
        self.objectives = len(self.values[0])
        if any(len(row) != self.objectives for row in self.values):
            raise SettingError.at("values", "the rows differ in length.")
        self._values = np.array(self.values)
        self.labels = self.labels or [str(number + 1) for number in range(len(self.values))]
        self._check_lengths(len(self.values), "alternatives", "labels")
        self.lower, self.upper, self.integer = [0], [len(self.values) - 1], [True]
        self._check_objectives()

    def evaluate(self, variables: Matrix) -> Matrix:
        return self._values[self.rows(variables)[:, 0].astype(int)]

    def known_front(self) -> Front:
        return self._front_of(self._values)

    def known_scale(self) -> Scale:
        own = self.known_front().scale
        return self._scale_between(self.ideal or own.ideal, self.nadir or own.nadir)
