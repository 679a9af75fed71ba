"""What a live mobile user sees: the logged screen, why it is so, and another sorter's screen."""

from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

from simdm.analysis.usage import is_scored
from simdm.configuration.parts import Choice
from simdm.live.user import USER
from simdm.log import Event
from simdm.scenarios.usage_part import UsagePart
from simdm.streams import stream
from simdm.suggestions import SORTERS, Prior, Sorter, Tap, strongest_edges, suggest_next, teach

_GRAPH_ITEMS, _GRAPH_EDGES = 16, 40
_MATCHES = 20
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
        habits = part.mobile_users.habits.draw(stream(seed, "items"))
        self.items, self.places = set(habits.popularity), list(habits.places)
        self.place: str | None = None
        self.receipts: set[str] = set()
        """Those of the logged taps."""
        self._part, self._seed = part, seed
        rival = rival or SORTERS.choose("trails" if part.sorter.kind == "mru" else "mru")
        self._choices = part.sorter, rival
        self._twin, self._rival = (_ShadowSorter(kind, part, seed) for kind in self._choices)
        self._opened: dict[str, int] = {}
        self._current: str | None = None
        self._scored = 0

    def __call__(self, event: Event) -> None:
        if event["event"] == "suggestion":
            self.place = event.get("context", {}).get("place")
            left_out = None if self._part.mobile_users.repeats else self._current
            for shadow in (self._twin, self._rival):
                shadow.look(self._part.mobile_users.screen, event, left_out)
            self._twin.screen = list(event["items"])
        elif event["event"] == "selection":
            item, scored, query = event["item"], is_scored(event, self._current), event.get("query")
            query = (
                query or item[: event.get("keystrokes", 0)] or None
            )  # As the run's sorter is told.
            for shadow in (self._twin, self._rival):
                shadow.hits += scored and item in shadow.screen
                teach(shadow.sorter, Tap(event["time"], item, event.get("context"), query))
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
            trial.matches(item)
            trial({"event": "selection", "time": time, "item": item, "query": item})

    def matches(self, query: str) -> list[str]:
        """The items that the sorter offers for a typed text, the best first."""
        return self._twin.matches(query)

    def progress(self) -> None:
        return None

    def content(self) -> dict[str, Any]:
        twin_name, rival_name = _names(*self._choices)
        meaning = _MEANINGS.get(self._choices[0].kind, _USUAL_MEANING)
        explanation = {"reasons": self._twin.reasons(), "meaning": meaning}
        return {
            "items": sorted(self.items, key=str.casefold),
            "current": self._current,
            "slots": self._part.mobile_users.screen,
            "repeats": self._part.mobile_users.repeats,
            "places": self.places,
            "place": self.place,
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
        prior = Prior(offer_new=part.mobile_users.offer_new) if part.mobile_users.prior else None
        self.sorter = choice.build(rng=stream(seed, f"sorter/{USER}"), prior=prior)
        self.screen: list[str] = []
        self.hits = 0
        self._time = 0.0
        self._context: dict[str, str] | None = None

    def look(self, slots: int, suggestion: Event, left_out: str | None) -> None:
        self._time, self._context = suggestion["time"], suggestion.get("context")
        self.screen = suggest_next(self.sorter, slots, self._time, left_out, self._context)

    def matches(self, query: str) -> list[str]:
        return suggest_next(self.sorter, _MATCHES, self._time, None, self._context, query=query)

    def content(self, name: str) -> dict[str, Any]:
        return {"name": name, "screen": self.screen, "hits": self.hits}

    def reasons(self) -> list[dict[str, Any]]:
        """The score and evidence of each item on the screen, if the sorter has `explain`."""
        if not hasattr(self.sorter, "explain"):
            return []
        context = {"context": self._context} if self._context else {}
        explained = self.sorter.explain(
            len(self.screen), self._time, **context, candidates=self.screen
        )
        return [
            {"item": item, "score": score, "evidence": list(reasons.items())}
            for item, score, reasons in explained
        ]
