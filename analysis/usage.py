"""The summary of a run's suggestions and taps, read from its events."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import eq
from typing import Any

from simdm.analysis.hits import AROUND_CHANGE, CUTOFFS, Recovery, Series, share
from simdm.log import Event

_LATEST_HITS = (1 << AROUND_CHANGE) - 1


@dataclass(slots=True)
class _User:
    item: str | None = None
    screen: Sequence[str] = ()
    scored: int = 0
    latest_hits: int = 0
    """One bit for each of the latest taps."""
    changes: int = 0
    recovery: Recovery | None = None
    since_change: int = 0


def is_scored(selection: Event, last_item: str | None) -> bool:
    """Not a user's first tap, nor one on the item already open unless the screen could show it."""
    could_show = last_item != selection["item"] or "repeat" in selection
    return last_item is not None and could_show and "unscored" not in selection


class UsageSummary:
    """Listens to a run."""

    def __init__(self) -> None:
        self._users: defaultdict[str, _User] = defaultdict(_User)
        self._ranks: Counter[int | None] = Counter()
        self._counts: Counter[str] = Counter()
        self._series = Series()
        self._recoveries: list[Recovery] = []
        self._taps = self._hits = self._places = self._places_kept = 0

    def __call__(self, event: Event) -> None:
        kind = event["event"]
        if kind == "suggestion":
            self._compare_screens(self._users[event["user"]], event["items"])
        elif kind == "selection":
            user = self._users[event["user"]]
            self._taps += 1
            if is_scored(event, user.item):
                self._score(event)
            user.item = event["item"]
        elif kind == "drift" and "user" in event:
            self._follow_change(self._users[event["user"]], event["time"])

    def _score(self, selection: Event) -> None:
        """Count a tap that could have been predicted."""
        user, hit = self._users[selection["user"]], selection["position"] is not None
        self._hits += hit
        self._ranks[selection["rank"]] += 1
        if "keystrokes" in selection:
            self._counts["keystrokes"] += selection["keystrokes"]
        if "wanted" in selection:
            # A screen causes the taps of those who settle, so the curves follow what was wanted.
            hit = selection["wanted"] in user.screen
            self._counts["wanted_hit_rate"] += hit
            self._counts["settled"] += selection["wanted"] != selection["item"]
            self._counts["searched"] += selection["position"] not in selection["noticed"]
        self._series.add(selection["time"], hit)
        user.scored += 1
        user.latest_hits = (user.latest_hits << 1 | hit) & _LATEST_HITS
        if user.recovery:
            user.recovery.add(user.since_change, hit)
            user.since_change += 1

    def result(self) -> dict[str, Any]:
        """Plain JSON values. A share of no taps is None."""
        if not self._taps:
            return {}
        scored = self._ranks.total()
        ranked = sorted((rank, count) for rank, count in self._ranks.items() if rank)
        return {
            "users": len(self._users),
            "taps": self._taps,
            "scored_taps": scored,
            "hit_rate": share(self._hits, scored),
            **{f"hit@{k}": share(sum(n for r, n in ranked if r <= k), scored) for k in CUTOFFS},
            "mrr": share(sum(count / rank for rank, count in ranked), scored),
            "stability": share(self._places_kept, self._places),
            **{name: count / scored for name, count in self._counts.items()},
            **self._after_first_change(),
            "habit_changes": [recovery.result() for recovery in self._recoveries],
            "hit_rate_over_time": self._series.result(),
        }

    def _compare_screens(self, user: _User, screen: Sequence[str]) -> None:
        """Stability is the share of places that hold the same item as on the screen before."""
        self._places += len(user.screen)
        self._places_kept += sum(map(eq, user.screen, screen))
        user.screen = screen

    def _follow_change(self, user: _User, time: float) -> None:
        """Pool each user's first change with the others' first, and so on."""
        if user.changes == len(self._recoveries):
            self._recoveries.append(Recovery(time))
        user.recovery, user.since_change = self._recoveries[user.changes], 0
        user.recovery.taps_before += min(user.scored, AROUND_CHANGE)
        user.recovery.hits_before += user.latest_hits.bit_count()
        user.changes += 1

    def _after_first_change(self) -> dict[str, Any]:
        if not self._recoveries:
            return {}
        first = self._recoveries[0].result()
        return {
            "hit_rate_before_change": first["before"],
            "hit_rate_after_change": first["after"],
            "taps_to_recover": first["taps_to_recover"],
        }
