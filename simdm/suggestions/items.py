"""The items that a sorter knows, with what every sorter needs to know about each."""

import numpy as np

from simdm.arrays import Indices, Matrix, Vector, kernel

RANK, TIME, USES, OWN = 0, 1, 2, 3
"""Columns: recency rank (0 for the current item), time of last use, uses, then a sorter's own."""


class Items:
    """One row of numbers for each item, with no gaps between the rows."""

    def __init__(self, own_columns: int) -> None:
        self.names: list[str] = []
        self.rows: dict[str, int] = {}
        self.table = self._room = np.zeros((0, OWN + own_columns))

    def add(self, item: str, time: float) -> int:
        """Give a new item a row, as the least recent and so far unused."""
        row = self.rows[item] = len(self.names)
        self.names.append(item)
        if self.table.base is not self._room or row == len(self._room):
            self._room = np.vstack([self.table, np.zeros((row + 8, self.table.shape[1]))])
        self.table = self._room[: row + 1]
        self.table[row] = 0
        self.table[row, :USES] = row, time
        return row

    def use(self, row: int, time: float) -> None:
        _promote(self.table, row, time)

    def remove(self, item: str) -> str:
        """Fill the item's row with the last row, and return the item that this one belongs to."""
        row, moved = self.rows[item], self.names[-1]
        ranks = self.table[:, RANK]
        ranks -= ranks > ranks[row]
        self.names[row], self.rows[moved], self.table[row] = moved, row, self.table[-1]
        del self.names[-1], self.rows[item]
        self.table = self.table[:-1]
        return moved

    def least_needed(self) -> str:
        """The least used item of the older half: newcomers get time, and favourites outlast them."""
        ranks, uses = self.table[:, RANK], self.table[:, USES]
        size = len(ranks)
        return self.names[np.where(ranks >= size // 2, uses * size - ranks, np.inf).argmin()]


@kernel
def _promote(table: Matrix, row: int, time: float) -> None:
    rank = table[row, RANK]
    for other in range(len(table)):
        table[other, RANK] += table[other, RANK] < rank
    table[row, RANK] = 0
    table[row, TIME] = time
    table[row, USES] += 1


@kernel
def best_rows(scores: Vector, table: Matrix, count: int) -> Indices:
    """The rows with the highest scores, leaving out those below 0. Ties go to the more recent.

    Scores past the end of the table are those of a prior's items, which keep their order.
    """
    by_recency = np.arange(len(scores))
    for row in range(len(table)):
        by_recency[int(table[row, RANK])] = row
    # Scores follow recency closely, so an insertion sort in this order has little to move.
    best = np.empty(count + 1, np.intp)
    size = 0
    for row in by_recency:
        if scores[row] < 0:
            continue
        place = size
        while place > 0 and scores[best[place - 1]] < scores[row]:
            best[place] = best[place - 1]
            place -= 1
        best[place] = row
        size = min(size + 1, count)
    return best[:size]
