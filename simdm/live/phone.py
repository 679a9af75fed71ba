"""What a live mobile user sees: the logged screen, why it is so, and another sorter's screen."""

from typing import Any

from simdm.agents.live import USER
from simdm.configuration.parts import Choice
from simdm.log import Event
from simdm.scenarios.usage_part import UsagePart
from simdm.streams import stream
from simdm.suggestions import SORTERS, Prior, Sorter, strongest_edges, suggest_next

EDGES_SHOWN = 40


class PhoneView:
    """The run's sorter stays on the clock. A twin with the same seed and taps gives its reasons."""

    def __init__(self, part: UsagePart, seed: int, rival: Choice[Sorter] | None = None) -> None:
        self.turn = 0
        rival = rival or SORTERS.choose("trails" if part.sorter.kind == "mru" else "mru")
        self._twin, self._rival = (_ShadowSorter(kind, part, seed) for kind in (part.sorter, rival))
        self._items = set(part.mobile_users.habits.draw(stream(seed, "items")).popularity)
        self._places = part.mobile_users.screen
        self._opened: dict[str, int] = {}
        self._current: str | None = None
        self._scored = 0

    def __call__(self, event: Event) -> None:
        if event["event"] == "suggestion":
            for shadow in (self._twin, self._rival):
                shadow.look(self._places, event["time"], self._current)
            self._twin.screen = list(event["items"])
        elif event["event"] == "selection":
            item = event["item"]
            scored = self._current not in (None, item)  # As the run's summary counts them.
            for shadow in (self._twin, self._rival):
                shadow.hits += scored and item in shadow.screen
                shadow.sorter.observe(item, event["time"])
            self._opened[item] = self._opened.get(item, 0) + 1
            self._current = item
            self._scored += scored
            self.turn += 1

    def progress(self) -> None:
        return None

    def content(self) -> dict[str, Any]:
        edges = strongest_edges(self._twin.sorter, EDGES_SHOWN)
        return {
            "items": sorted(self._items.union(self._opened), key=str.casefold),
            "opened": list(self._opened.items()),
            "current": self._current,
            "places": self._places,
            "scored": self._scored,
            "sorter": self._twin.content() | {"reasons": self._twin.reasons()},
            "rival": self._rival.content(),
            "edges": edges,
        }


class _ShadowSorter:
    """A sorter that learns from the logged taps, with the draws that it would have in the run."""

    def __init__(self, choice: Choice[Sorter], part: UsagePart, seed: int) -> None:
        prior = Prior() if part.mobile_users.prior else None
        self.sorter = choice.build(rng=stream(seed, f"sorter/{USER}"), prior=prior)
        self.screen: list[str] = []
        self.hits = 0
        self._kind, self._time = choice.kind, 0.0

    def look(self, places: int, time: float, current: str | None) -> None:
        self.screen, self._time = suggest_next(self.sorter, places, time, current), time

    def content(self) -> dict[str, Any]:
        return {"kind": self._kind, "screen": self.screen, "hits": self.hits}

    def reasons(self) -> list[dict[str, Any]]:
        """The score and evidence of each item on the screen, if the sorter has `explain`."""
        if not hasattr(self.sorter, "explain"):
            return []
        explained = self.sorter.explain(len(self.screen), self._time, candidates=self.screen)
        return [
            {"item": item, "score": score, "evidence": list(reasons.items())}
            for item, score, reasons in explained
        ]
