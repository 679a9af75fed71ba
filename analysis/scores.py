"""One sorter's scores on a real log: for each user and day, with intervals."""

from collections import defaultdict
from typing import Any

import numpy as np

from simdm.arrays import Matrix
from simdm.log import Event

DAY = 86400
METRICS = ("hit@1", "hit@4", "mrr")
ENOUGH_USERS = 20
"""With fewer users than this, an interval is over their days, and speaks for them alone."""


class Scores:
    """Listens to a run in which no user taps one item twice running. First taps are not scored."""

    def __init__(self) -> None:
        self._days: dict[str, defaultdict[int, list[float]]] = {}
        """For each user and day: the taps, and the sum of each of the `METRICS`."""

    def __call__(self, event: Event) -> None:
        if event["event"] != "selection":
            return
        if (days := self._days.get(event["user"])) is None:
            self._days[event["user"]] = defaultdict(lambda: [0, 0, 0, 0.0])
            return
        sums = days[int(event["time"] // DAY)]
        sums[0] += 1
        if rank := event["rank"]:
            sums[1] += rank == 1
            sums[2] += rank <= 4
            sums[3] += 1 / rank

    @property
    def unit(self) -> str:
        """What is taken to be independent. Taps are not: they come in runs of one habit."""
        return "users" if sum(map(bool, self._days.values())) >= ENOUGH_USERS else "user-days"

    def by_user(self) -> dict[str, dict[str, float]]:
        return {user: _means(sums) for user, sums in self._user_sums().items()}

    def by_day(self) -> dict[int, dict[str, float]]:
        """The means of all users on each day with taps, by its number since 1970."""
        pooled: defaultdict[int, Matrix] = defaultdict(lambda: np.zeros(1 + len(METRICS)))
        for days in self._days.values():
            for day, sums in days.items():
                pooled[day] += sums
        return {day: _means(pooled[day]) for day in sorted(pooled)}

    def intervals(self) -> dict[str, list[float] | None]:
        """The 95% interval of each metric."""
        estimates = _estimates(self._clusters(), lowest=0)
        return {metric: estimate["interval"] for metric, estimate in estimates.items()}

    def lead_over(self, other: "Scores") -> dict[str, dict[str, Any]]:
        """The difference in each metric on the same taps, with its paired 95% interval."""
        clusters = self._clusters()
        clusters[:, 1:] -= other._clusters()[:, 1:]
        return _estimates(clusters, lowest=-1)

    def _user_sums(self) -> dict[str, Matrix]:
        users = sorted(self._days.items())
        return {user: np.sum(list(days.values()), axis=0) for user, days in users if days}

    def _clusters(self) -> Matrix:
        if self.unit == "users":
            return np.array(list(self._user_sums().values()))
        return np.array([sums for _, days in sorted(self._days.items()) for sums in days.values()])


def _means(sums: Matrix) -> dict[str, float]:
    return {"taps": int(sums[0]), **dict(zip(METRICS, (sums[1:] / sums[0]).tolist(), strict=True))}


def _estimates(clusters: Matrix, lowest: float) -> dict[str, dict[str, Any]]:
    """Pooled means m = sum(y) / sum(n), with Student's intervals, or None for a single cluster.

    Over c clusters, var(m) = c / (c - 1) sum((y - m n)^2) / sum(n)^2: the variance of a ratio
    estimate in cluster sampling (Cochran, Sampling Techniques, 1977).
    """
    from scipy.special import stdtrit

    taps, sums, count = clusters[:, :1], clusters[:, 1:], len(clusters)
    means = sums.sum(axis=0) / taps.sum()
    intervals = [None] * len(METRICS)
    if count > 1:
        spread = np.sqrt(count / (count - 1) * ((sums - means * taps) ** 2).sum(axis=0))
        margins = stdtrit(count - 1, 0.975) * spread / taps.sum()
        intervals = np.c_[means - margins, means + margins].clip(lowest, 1).tolist()
    return {
        metric: {"mean": mean, "interval": interval}
        for metric, mean, interval in zip(METRICS, means.tolist(), intervals, strict=True)
    }
