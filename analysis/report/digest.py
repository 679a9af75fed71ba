"""What a report keeps of a log: one pass, in memory that grows with no tap or generation."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from simdm.analysis.report.drawing import spaced
from simdm.analysis.sentences import MOST_TOLD, step_of
from simdm.analysis.summary import Summary
from simdm.log import Event

MOST_COORDINATES = 900
"""Of one species at one moment."""
MOST_GRAPHS = 10
_MOST_ANSWERS = 100
_MOST_KEPT = {"population": 64, "evaluation": 512}
_USUALLY_KEPT = 512
_SERIES = frozenset({"population", "evaluation", "assessment", "belief", "question", "drift"})
_LATEST = frozenset(
    {
        "started",
        "problem",
        "profile",
        "budget",
        "generation",
        "recommendation",
        "revision",
        "finished",
    }
)


class Thinned:
    """Every event, then every second, every fourth and so on; and always the latest."""

    def __init__(self, most: int) -> None:
        self.count = 0
        self._most, self._step = most, 1
        self._kept: list[Event] = []
        self._latest: list[Event] = []

    def add(self, event: Event) -> None:
        if self.count % self._step == 0 and len(self._kept) == self._most:
            self._kept, self._step = self._kept[::2], 2 * self._step
        due = self.count % self._step == 0
        self._kept += [event] if due else []
        self._latest = [] if due else [event]
        self.count += 1

    def events(self) -> list[Event]:
        return self._kept + self._latest


class Digest:
    def __init__(self, events: Iterable[Event]) -> None:
        self.latest: defaultdict[str, Event] = defaultdict(dict)
        """The latest event of each kind, or {}."""
        self.graphs: list[Event] = []
        self.answered: list[tuple[Event, Event]] = []
        """The first questions, each with its answer."""
        self.before_changes: list[dict[str, Event]] = []
        """For each of the first changes: its `drift`, and the `population` and `belief` before."""
        self.failed_evaluations = 0
        self.last: Event = {}
        self._series = {kind: Thinned(_MOST_KEPT.get(kind, _USUALLY_KEPT)) for kind in _SERIES}
        summary = Summary()
        for self.last in events:
            summary(self.last)
            self._take(self.last)
        self.summary = summary.result()
        if not self.latest["finished"]:
            self.summary["interrupted"] = True

    def series(self, kind: str) -> list[Event]:
        return self._series[kind].events()

    def count(self, kind: str) -> int:
        return self._series[kind].count

    @property
    def thinned(self) -> bool:
        return any(len(series.events()) < series.count for series in self._series.values())

    @property
    def scenario(self) -> dict[str, Any]:
        return self.latest["started"]["scenario"]

    @property
    def changes(self) -> list[int]:
        """The generations at which the decision maker changed."""
        return [drift["generation"] for drift in self.series("drift")]

    @property
    def step(self) -> str:
        return step_of(self.summary)

    @cached_property
    def alternatives(self) -> list[tuple[str, tuple[float, ...]]]:
        """For a table, each row's name and the objectives that the search sees."""
        table = self.scenario.get("problem", {})
        if table.get("name") != "table":
            return []
        hidden = self.scenario["decision_maker"]["hidden"]
        rows = [
            tuple(v for k, v in enumerate(row, 1) if k not in hidden) for row in table["values"]
        ]
        labels = table.get("labels") or [str(number + 1) for number in range(len(rows))]
        return list(zip(labels, rows, strict=True))

    def _take(self, event: Event) -> None:
        kind = event["event"]
        if kind == "pheromone":
            self.graphs = [*self.graphs, event][:MOST_GRAPHS]
        elif "user" in event:
            return
        elif kind == "answer" and len(self.answered) < _MOST_ANSWERS:
            self.answered.append((self.latest["question"], event))
        elif kind in _LATEST:
            self.latest[kind] = event
        elif kind in _SERIES:
            self._notice(kind, event)
            slim = {key: value for key, value in event.items() if key != "variables"}
            self.latest[kind] = _sampled(slim) if kind == "population" else slim
            self._series[kind].add(self.latest[kind])

    def _notice(self, kind: str, event: Event) -> None:
        """Keep what thinning could lose."""
        if kind == "drift" and len(self.before_changes) < MOST_TOLD:
            before = {key: self.latest[key] for key in ("population", "belief")}
            self.before_changes.append(before | {"drift": event})
        if kind == "evaluation":
            self.failed_evaluations += bool(event["failed"])


def most_solutions(objectives: int) -> int:
    return max(1, MOST_COORDINATES // max(objectives, 3))


def _sampled(population: Event) -> Event:
    most = most_solutions(len(population["recommended"]))
    return population | {key: spaced(population[key], most) for key in ("primary", "supportive")}
