"""Items in order of their scores. Only as much is sorted as is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simdm.arrays import Vector

HIDDEN = -1.0
"""Any score below 0 keeps an item off the screen."""


@dataclass(slots=True)
class Ranking:
    """It holds until its sorter next changes."""

    names: list[str]
    scores: Vector
    tie_order: Vector
    """Of equal scores, the lowest comes first."""

    @classmethod
    def of(cls, ordered: Sequence[str]) -> "Ranking":
        names = list(dict.fromkeys(ordered))
        return cls(names, np.zeros(len(names)), np.arange(float(len(names))))

    def top(self, count: int, without: str | None = None) -> list[str]:
        screen = list(map(self.names.__getitem__, self.best_rows(count + (without is not None))))
        if without in screen:
            screen.remove(without)
        return screen[:count]

    def best_rows(self, count: int) -> list[int]:
        scores = self.scores
        if len(scores) < count + 100:
            best = np.lexsort((self.tie_order, -scores))[:count]
        else:  # Sort only the contenders.
            best = (scores >= np.partition(scores, -count - 1)[-count - 1]).nonzero()[0]
            best = best[np.lexsort((self.tie_order[best], -scores[best]))[:count]]
        rows = best.tolist()
        while rows and scores.item(rows[-1]) < 0:
            rows.pop()
        return rows

    def rank(self, item: str, without: Sequence[str | None] = ()) -> int | None:
        """An item's place from 1, if it has one when some others are left out."""
        if item in without or (row := self._row(item)) is None or self.scores.item(row) < 0:
            return None
        score, tie = self.scores.item(row), self.tie_order.item(row)
        ahead = (self.scores > score) | ((self.scores == score) & (self.tie_order < tie))
        left_out = sum(ahead.item(at) for at in map(self._row, set(without)) if at is not None)
        return 1 + int(np.count_nonzero(ahead)) - left_out

    def _row(self, item: str | None) -> int | None:
        try:
            return self.names.index(item)  # type: ignore[arg-type]
        except ValueError:
            return None
