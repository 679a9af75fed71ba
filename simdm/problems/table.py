"""A table of alternatives to choose among."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.arrays import Matrix
from simdm.configuration.imports import current_origin
from simdm.configuration.settings import SettingError
from simdm.problems.front import Front
from simdm.problems.own import Described
from simdm.problems.scale import Scale


@dataclass(kw_only=True)
class Table(Described):
    """Alternatives, a row each. `table = "cars.csv"` reads them, and `columns` picks objectives."""

    values: Annotated[list[list[float]], Field(min_length=1, max_length=100_000)]
    """Each alternative's objectives."""
    labels: list[str] | None = None
    """Each alternative's name."""
    notes: list[str] | None = None
    """What was left out when the file was read."""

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
        signs = np.where(self._flags(), -1.0, 1.0)
        return Front(Scale.spanning(self._values, signs), points=self._values)


def with_rows(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings with the file's content in place of its name, so that a log stands alone."""
    from simdm.tables import read_alternatives

    rest = dict(settings)
    path, columns, label = rest.pop("table"), rest.pop("columns", None), rest.pop("label", None)
    origin = current_origin()
    if not isinstance(path, str) or origin.allowed is not None:
        raise SettingError.at("table", "expected the name of a file, in a scenario file.")
    if not isinstance(columns, list | None) or not all(isinstance(c, str) for c in columns or []):
        raise SettingError.at("columns", "expected a list of column names.")
    if not isinstance(label, str | None):
        raise SettingError.at("label", "expected a column's name.")
    found = read_alternatives(origin.folder / path, columns, label)
    content = {
        "values": found.values.tolist(),
        "labels": found.labels,
        "notes": found.notes or None,
    }
    return {"names": found.columns, **rest, **content, "name": "table"}
