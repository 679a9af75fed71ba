"""One sorter's scores on a real log: for each user and day, with intervals."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import ceil
from statistics import NormalDist
from typing import Any

import numpy as np

from simdm.analysis.statistics import clustered
from simdm.analysis.usage import is_scored
from simdm.arrays import Matrix
from simdm.log import Event

DAY = 86400
METRICS = ("hit@1", "hit@4", "mrr", "hit_rate", "keystrokes")
ENOUGH_USERS = 20
"""With fewer users than this, an interval is over their days, and speaks for them alone."""
POWER = 0.8

Sums = list[float]
"""The number of taps, and the sum of each of the `METRICS`."""


@dataclass
class Scores:
    """Listens to a run."""

    metrics: tuple[str, ...] = METRICS
    day: float = DAY
    """The seconds of one cluster of a user's taps."""
    days: dict[str, dict[int, Sums]] = field(default_factory=dict)
    by_age: dict[int, Sums] = field(default_factory=dict)
    """By the highest power of 2 in the number of taps that the user had made before."""

    def __post_init__(self) -> None:
        self._latest: dict[str, tuple[str, int]] = {}

    def __call__(self, event: Event) -> None:
        if event["event"] != "selection":
            return
        last, age = self._latest.get(user := event["user"], (None, 0))
        self._latest[user] = event["item"], age + 1
        if not is_scored(event, last):
            return
        rank, days = event["rank"], self.days.setdefault(user, {})
        for tallies, key in (days, int(event["time"] // self.day)), (self.by_age, age.bit_length()):
            sums = tallies.get(key) or tallies.setdefault(key, [0.0] * (1 + len(METRICS)))
            sums[0] += 1
            sums[5] += event.get("keystrokes", 0)
            if rank:
                sums[1] += rank == 1
                sums[2] += rank <= 4
                sums[3] += 1 / rank
                sums[4] += event["position"] is not None

    @property
    def unit(self) -> str:
        """What is taken to be independent. Taps are not: they come in runs of one habit."""
        if len(self.days) >= ENOUGH_USERS:
            return "users"
        return "user-days" if self.day == DAY else f"blocks of {self.day:g} taps"

    def by_user(self) -> dict[str, dict[str, float]]:
        return {user: self._means(sums) for user, sums in self._user_sums().items()}

    def by_day(self) -> dict[int, dict[str, float]]:
        """The means of all users on each day with taps, by its number since 1970."""
        pooled: defaultdict[int, Matrix] = defaultdict(lambda: np.zeros(1 + len(METRICS)))
        for _, days in sorted(self.days.items()):
            for day, sums in days.items():
                pooled[day] += sums
        return {day: self._means(pooled[day]) for day in sorted(pooled)}

    def cold_start(self) -> dict[str, list[float]]:
        """The scores after 1, 2 to 3, 4 to 7... earlier taps of a user, and the `count` of each."""
        bins = {
            2 ** (bits - 1): self._means(np.array(s)) for bits, s in sorted(self.by_age.items())
        }
        curves = {metric: [means[metric] for means in bins.values()] for metric in self.metrics}
        return {"taps": list(bins), "count": [means["taps"] for means in bins.values()], **curves}

    def intervals(self) -> dict[str, list[float] | None]:
        """The 95% interval of each metric."""
        taps, *sums = self._clusters().T
        return {
            metric: clustered(own, taps, (0, np.inf if metric == "keystrokes" else 1))["interval"]
            for metric, own in zip(self.metrics, sums, strict=False)
        }

    def lead_over(self, other: "Scores") -> dict[str, dict[str, Any]]:
        """How much better each metric is on the same taps, with its paired 95% interval."""
        clusters = self._clusters()
        leads = (clusters - other._clusters()).T[1:]
        return {
            metric: clustered(-lead, clusters[:, 0])
            if metric == "keystrokes"
            else clustered(lead, clusters[:, 0], (-1, 1))
            for metric, lead in zip(self.metrics, leads, strict=False)
        }

    def units_to_confirm(self, other: "Scores", metric: str) -> int | None:
        """The size of each arm of an A/B test that finds this lead at the 5% level, 4 times in 5.

        n = (z_0.975 + z_0.8)^2 (s_1^2 + s_2^2) / lead^2, where s is the spread of one unit's part
        in the pooled mean. The arms have different users, so nothing is paired.
        """
        means, variance = [], 0.0
        for clusters in (self._clusters(), other._clusters()):
            taps, sums = clusters[:, 0], clusters[:, 1 + METRICS.index(metric)]
            means.append(sums.sum() / taps.sum())
            variance += ((sums - means[-1] * taps) ** 2).sum() / taps.mean() ** 2
        if len(taps) < 2 or not (lead := means[0] - means[1]):
            return None
        z = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(POWER)
        return max(2, ceil(z**2 * variance / (len(taps) - 1) / lead**2))

    def _means(self, sums: Matrix) -> dict[str, float]:
        means = zip(self.metrics, (sums[1:] / sums[0]).tolist(), strict=False)
        return {"taps": int(sums[0]), **dict(means)}

    def _user_sums(self) -> dict[str, Matrix]:
        users = sorted(self.days.items())
        return {user: np.sum(list(days.values()), axis=0) for user, days in users}

    def _clusters(self) -> Matrix:
        if self.unit == "users":
            return np.array(list(self._user_sums().values()))
        return np.array([sums for _, days in sorted(self.days.items()) for sums in days.values()])
