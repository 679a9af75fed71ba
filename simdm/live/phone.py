"""What a live mobile user sees: the logged screen, why it is so, and another sorter's screen."""

from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

from simdm.configuration.parts import Choice
from simdm.live.user import USER
from simdm.log import Event
from simdm.scenarios.usage_part import UsagePart
from simdm.streams import stream
from simdm.suggestions import SORTERS, Prior, Sorter, strongest_edges, suggest_next

_GRAPH_ITEMS, _GRAPH_EDGES = 16, 40
_ALL = 1_000_000
_MEANINGS = {
    "trails": "A score is the chance that you open the item next. Each number under it is what "
    "one cause adds to the item's log odds: 0.7 doubles its odds, and -0.7 halves them."
}
_USUAL_MEANING = "The highest score comes first. Under each item is what the sorter knows of it."


class PhoneView:
    """The run's sorter stays on the clock. A twin with the same seed and taps gives its reasons."""

    def __init__(self, part: UsagePart, seed: int, rival: Choice[Sorter] | None = None) -> None:
        self.turn = 0
        self.items = set(part.mobile_users.habits.draw(stream(seed, "items")).popularity)
        self.receipts: set[str] = set()
        """Those of the logged taps."""
        self._part, self._seed = part, seed
        rival = rival or SORTERS.choose("trails" if part.sorter.kind == "mru" else "mru")
        self._choices = part.sorter, rival
        self._twin, self._rival = (_ShadowSorter(kind, part, seed) for kind in self._choices)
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
            self.items.add(item)
            if "receipt" in event:
                self.receipts.add(event["receipt"])
            self._current = item
            self._scored += scored
            self.turn += 1

    def warm_up(self) -> None:
        """Tap on a throwaway phone, so that no real tap waits for a kernel to compile."""
        trial = PhoneView(self._part, self._seed, self._choices[1])
        for time, item in enumerate("abcabcab"):
            trial({"event": "suggestion", "time": time, "items": trial._rival.screen})
            trial.content()
            trial({"event": "selection", "time": time, "item": item})

    def progress(self) -> None:
        return None

    def content(self) -> dict[str, Any]:
        twin_name, rival_name = _names(*self._choices)
        meaning = _MEANINGS.get(self._choices[0].kind, _USUAL_MEANING)
        explanation = {"reasons": self._twin.reasons(), "meaning": meaning}
        return {
            "items": sorted(self.items, key=str.casefold),
            "current": self._current,
            "places": self._places,
            "scored": self._scored,
            "sorter": self._twin.content(twin_name) | explanation,
            "rival": self._rival.content(rival_name),
            "graph": self._graph(),
        }

    def _graph(self) -> dict[str, Any]:
        """As many trails as can be told apart: those from the open item, then the strongest."""
        trails = [edge for edge in strongest_edges(self._twin.sorter, _ALL) if edge[0] != edge[1]]
        items = {self._current}
        edges: list[list[Any]] = []
        for edge in sorted(trails, key=lambda edge: edge[0] != self._current):
            if len(edges) < _GRAPH_EDGES and len(items.union(edge[:2])) <= _GRAPH_ITEMS:
                items.update(edge[:2])
                edges.append(edge)
        nodes = [(item, uses) for item, uses in self._opened.items() if item in items]
        return {"nodes": nodes, "edges": edges, "trails": len(trails)}


def known_as(typed: str, items: Iterable[str]) -> str:
    """An accent may be typed as one character or as two. Either way it names the same item."""
    name = normalize("NFC", typed)
    return next((item for item in items if normalize("NFC", item) == name), name)


def _names(one: Choice[Sorter], other: Choice[Sorter]) -> tuple[str, str]:
    """Two sorters of one kind are named by the settings in which they differ."""
    if one.kind != other.kind:
        return one.kind, other.kind
    keys = [key for key in one.settings if one.settings[key] != other.settings[key]]
    first, second = (
        ", ".join([choice.kind, *(f"{key}={choice.settings[key]}" for key in keys)])
        for choice in (one, other)
    )
    return first, second if keys else f"{second} (a copy)"


class _ShadowSorter:
    """A sorter that learns from the logged taps, with the draws that it would have in the run."""

    def __init__(self, choice: Choice[Sorter], part: UsagePart, seed: int) -> None:
        prior = Prior() if part.mobile_users.prior else None
        self.sorter = choice.build(rng=stream(seed, f"sorter/{USER}"), prior=prior)
        self.screen: list[str] = []
        self.hits = 0
        self._time = 0.0

    def look(self, places: int, time: float, current: str | None) -> None:
        self.screen, self._time = suggest_next(self.sorter, places, time, current), time

    def content(self, name: str) -> dict[str, Any]:
        return {"name": name, "screen": self.screen, "hits": self.hits}

    def reasons(self) -> list[dict[str, Any]]:
        """The score and evidence of each item on the screen, if the sorter has `explain`."""
        if not hasattr(self.sorter, "explain"):
            return []
        explained = self.sorter.explain(len(self.screen), self._time, candidates=self.screen)
        return [
            {"item": item, "score": score, "evidence": list(reasons.items())}
            for item, score, reasons in explained
        ]
