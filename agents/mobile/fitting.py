"""Habits fitted to the taps of a real person."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from simdm.agents.mobile.habits import DAY, DAYPARTS, HOUR, Habits, Shares, daypart, normalised
from simdm.agents.mobile.recorded import switches
from simdm.arrays import Indices, Mask, Matrix, Vector
from simdm.errors import InputError

MIN_TAPS = 20
MOST_TAPS = 100_000
MOST_ITEMS = 500
RETURNS = 16
SESSION_BREAK = 300
"""A longer pause than this many seconds ends a session."""
ROUNDS = 60
_TINY = 1e-9


def fit_habits(times: Sequence[float], items: Sequence[str]) -> Habits:
    """The habits that best explain one person's taps, given in order of time.

    The motive of each tap is hidden, so they are fitted by expectation-maximisation (Dempster,
    Laird and Rubin, 1977). A tap is left out of the sequence and time-of-day tables that judge
    it: otherwise a step seen once would pass for a habit.
    """
    latest = items[-MOST_TAPS:]
    names = [name for name, _ in Counter(latest).most_common(MOST_ITEMS)]
    numbers = {name: number for number, name in enumerate(names)}
    kept = [tap for tap in zip(times[-MOST_TAPS:], latest, strict=True) if tap[1] in numbers]
    times, items = switches([time for time, _ in kept], [item for _, item in kept])
    if len(items) < MIN_TAPS:
        raise InputError(f"a fit needs {MIN_TAPS} changes of item, and there are {len(items)}.")
    gaps = np.diff(times)
    within = gaps <= SESSION_BREAK
    starts = np.asarray(times)[np.r_[True, ~within]]
    hourly = np.bincount((starts % DAY // HOUR).astype(int), minlength=24)
    return Habits(
        **_Mixture([numbers[item] for item in items], times, within).fit(names),
        sessions=(hourly / max(1, (times[-1] - times[0]) / DAY)).round(6).tolist(),
        taps_per_session=round(min(len(items) / len(starts), 10_000), 3),
        gap=round(max(0.01, float(np.median(gaps[within]))) if within.any() else 1, 3),
    )


class _Table:
    """Shares of the items in each context, of which the current item cannot be drawn."""

    def __init__(self, contexts: Indices, current: Indices, chosen: Indices, items: int) -> None:
        self._shape = (int(contexts.max()) + 1, items)
        self._contexts = contexts
        self._current = contexts * items + current
        self._chosen = contexts * items + chosen
        self.counts = np.zeros(self._shape)

    def learn(self, weights: Vector) -> None:
        """Count the taps, and the draws of the current item that must have been turned down."""
        own = self.counts.flat[self._current]
        turned_down = weights * own / (self.counts.sum(axis=1)[self._contexts] - own + 1)
        cells = np.r_[self._chosen, self._current]
        counts = np.bincount(cells, np.r_[weights, turned_down], self.counts.size)
        self.counts = counts.reshape(self._shape).astype(float)

    def likelihood(self, left_out: Vector | float) -> Vector:
        others = self.counts.sum(axis=1)[self._contexts] - self.counts.flat[self._current]
        return (self.counts.flat[self._chosen] - left_out).clip(0) / (others - left_out).clip(_TINY)


class _Mixture:
    def __init__(self, taps: list[int], times: Sequence[float], within: Mask) -> None:
        current, chosen, items = np.array(taps[:-1]), np.array(taps[1:]), max(taps) + 1
        parts = np.array([daypart(time) for time in times[1:]])
        self._sequences = _Table(current, current, chosen, items)
        self._time_of_day = _Table(parts, current, chosen, items)
        self._popularity = _Table(np.zeros_like(current), current, chosen, items)
        self._steps_back = _steps_back(taps)
        self._within = within

    def fit(self, names: list[str]) -> dict:
        motives = np.full((4, len(self._within)), 0.25)
        for _ in range(ROUNDS):
            returns, opening, within = self._maximise(motives)
            likelihoods = [
                np.r_[returns, 0][self._steps_back],
                self._sequences.likelihood(motives[1]),
                self._time_of_day.likelihood(motives[2]),
                self._popularity.likelihood(0) + _TINY,
            ]
            motives = np.where(self._within, within[:, None], opening[:, None]) * likelihoods
            motives /= motives.sum(axis=0)
        sequences = dict(
            zip(names, (_shares(names, r) for r in self._sequences.counts), strict=False)
        )
        parts = [_shares(names, row) for row in self._time_of_day.counts]
        return {
            # Half a tap each keeps the items that other motives explain in the user's stock.
            "popularity": _shares(names, self._popularity.counts[0] + 0.5),
            "sequences": {name: after for name, after in sequences.items() if after},
            "time_of_day": parts + [{}] * (DAYPARTS - len(parts)),
            "returns": returns.round(6).tolist(),
            "opening": opening.round(6).tolist(),
            "within": within.round(6).tolist(),
        }

    def _maximise(self, motives: Matrix) -> list[Vector]:
        tables = (self._sequences, self._time_of_day, self._popularity)
        for table, weights in zip(tables, motives[1:], strict=True):
            table.learn(weights)
        counts = [
            np.bincount(self._steps_back, motives[0], RETURNS + 1)[:RETURNS],
            motives[:, ~self._within].sum(axis=1),
            motives[:, self._within].sum(axis=1),
        ]
        return [(count + 0.1) / (count + 0.1).sum() for count in counts]


def _steps_back(taps: list[int]) -> Indices:
    """For each tap but the first: 0 if it returns to the item before, and so on, or `RETURNS`."""
    recent, steps = taps[:1], []
    for item in taps[1:]:
        steps.append(recent.index(item) - 1 if item in recent else RETURNS)
        recent = [item, *(other for other in recent if other != item)][: RETURNS + 1]
    return np.array(steps)


def _shares(names: list[str], counts: Vector) -> Shares:
    """The items that account for half a tap or more, as short numbers for a scenario file."""
    weights: Mapping[str, float] = {
        names[item]: float(counts[item]) for item in np.flatnonzero(counts >= 0.5)
    }
    return {name: round(share, 6) for name, share in normalised(weights).items()}
