"""Tallies of how well screens predicted taps. None of them grows with the number of taps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

CUTOFFS = (1, 2, 3, 4, 5, 10)
STRETCHES = 56
AROUND_CHANGE = 200
"""The taps on either side of a change whose hit rates are compared."""
BLOCK = 20
"""The taps in each point of the curve that follows a change."""
FOLLOWED = 1000
"""The taps after a change in which a recovery is looked for."""
RECOVERED = 0.9
"""The share of the earlier hit rate that counts as a recovery."""
CONFIRMING = 50
"""The taps that must follow a recovery for it to count."""


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Series:
    """The hit rate in equal stretches of time, which double in length as time goes on."""

    def __init__(self) -> None:
        self._width = 86400 / 1024  # So that it doubles to a day.
        self._stretches: dict[int, list[int]] = {}
        """The taps and hits in each."""

    def add(self, time: float, hit: bool) -> None:
        if (tally := self._stretches.get(int(time // self._width))) is None:
            tally = self._open_stretch(time)
        tally[0] += 1
        tally[1] += hit

    def result(self) -> dict[str, Any]:
        """The start of each stretch that has taps, their number, and the hit rate."""
        return {
            "width": self._width,
            "time": [stretch * self._width for stretch in self._stretches],
            "taps": [taps for taps, _ in self._stretches.values()],
            "hit_rate": [hits / taps for taps, hits in self._stretches.values()],
        }

    def _open_stretch(self, time: float) -> list[int]:
        while self._stretches and abs(time // self._width - min(self._stretches)) >= STRETCHES:
            halves, self._stretches = self._stretches, {}
            self._width *= 2
            for half, (taps, hits) in halves.items():
                whole = self._stretches.setdefault(half // 2, [0, 0])
                whole[:] = whole[0] + taps, whole[1] + hits
        return self._stretches.setdefault(int(time // self._width), [0, 0])


@dataclass
class Recovery:
    """The hits around one change of habits, pooled over the users who went through it."""

    time: float
    taps_before: int = 0
    hits_before: int = 0
    taps: list[int] = field(default_factory=list)
    """How many users made a first, second... tap after it, and before their next change."""
    hits: list[int] = field(default_factory=list)

    def add(self, since_change: int, hit: bool) -> None:
        if since_change == len(self.taps) < FOLLOWED:
            self.taps.append(0)
            self.hits.append(0)
        if since_change < FOLLOWED:
            self.taps[since_change] += 1
            self.hits[since_change] += hit

    def result(self) -> dict[str, Any]:
        before = share(self.hits_before, self.taps_before)
        return {
            "time": self.time,
            "before": before,
            "after": self._hit_rate(0, AROUND_CHANGE),
            "curve": [self._hit_rate(tap, tap + BLOCK) for tap in range(0, AROUND_CHANGE, BLOCK)],
            "taps_to_recover": None if before is None else self._taps_to_reach(RECOVERED * before),
        }

    def _hit_rate(self, first: int, end: int) -> float | None:
        return share(sum(self.hits[first:end]), sum(self.taps[first:end]))

    def _taps_to_reach(self, level: float) -> int | None:
        """Where the best-fitting rising curve of the hit rate reaches this level, if it does.

        That curve is the isotonic regression, and it crosses a level where the running shortfall
        of hits peaks. Unlike the first crossing of a moving average, a lucky streak cannot fool it.
        """
        shortfall = np.cumsum(np.r_[0, level * np.array(self.taps) - self.hits])
        peak = int(shortfall.argmax())
        return peak if np.count_nonzero(self.taps[peak:]) >= CONFIRMING else None
