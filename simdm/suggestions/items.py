"""The items that a sorter knows, with what every sorter needs to know about each."""

import numpy as np

RANK, TIME, USES, SHOWN, OWN = range(5)
"""Columns: recency rank (0 for the current item), time of last use, uses, its hold on the
last screen (kept only for stability), then a sorter's own."""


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
        # A copied or unpickled table is no longer a view of its room.
        if row == len(self._room) or self.table.base is not self._room:
            self._room = np.zeros((row + row // 2 + 16, self.table.shape[1]))
            self._room[:row] = self.table
        self.table = self._room[: row + 1]
        self.table[row, RANK], self.table[row, TIME] = row, time
        return row

    def use(self, row: int, time: float) -> None:
        """Make an item the current one."""
        table = self.table
        if rank := table.item(row, RANK):
            ranks = table[:, RANK]
            np.add(ranks, 1.0, ranks, where=ranks < rank)
            ranks[row] = 0.0
        table[row, TIME] = time
        table[row, USES] = table.item(row, USES) + 1

    def remove(self, item: str) -> None:
        """Fill the item's row with the last row."""
        row, moved = self.rows[item], self.names[-1]
        ranks = self.table[:, RANK]
        ranks -= ranks > ranks[row]
        self.names[row], self.rows[moved], self.table[row] = moved, row, self.table[-1]
        del self.names[-1], self.rows[item]
        self.table[-1] = 0
        self.table = self.table[:-1]

    def least_needed(self) -> str:
        """The least used of the older half: newcomers get time, and favourites outlast them."""
        ranks, uses = self.table[:, RANK], self.table[:, USES]
        size = len(ranks)
        return self.names[np.where(ranks >= size // 2, uses * size - ranks, np.inf).argmin()]
