"""Progress, once a run turns out to be long: a bar in a terminal, or else a line now and then."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Any

from simdm.log import Event, Listener

_PATIENCE, _REFRESH, _BETWEEN_LINES = 0.7, 0.1, 10  # seconds


@contextmanager
def progress_bar(scenario: Mapping[str, Any]) -> Iterator[list[Listener]]:
    from simdm.search.reference.refinement import on_evaluations

    with ExitStack() as stack:
        bar = _Bar(scenario, stack)
        stack.callback(on_evaluations.reset, on_evaluations.set(bar.count_reference))
        yield [bar] if sys.stderr.isatty() else []


class _Bar:
    def __init__(self, scenario: Mapping[str, Any], stack: ExitStack) -> None:
        self._generations = scenario.get("search", {}).get("generations")
        self._days = scenario.get("mobile_users", {}).get("days")
        self._budget = scenario.get("decision_maker", {}).get("reference_evaluations")
        self._generation = self._spent = 0
        self._stack = stack
        self._due = monotonic() + _PATIENCE
        self._progress: Any = None

    def __call__(self, event: Event) -> None:
        if event["event"] == "generation":
            self._generation, self._spent = event["number"], 0
        if monotonic() >= self._due:
            parts = ((self._generation, self._generations), (event["time"] / 86400, self._days))
            self._draw("Simulating", min((done / of for done, of in parts if of), default=0))

    def count_reference(self, evaluations: int) -> None:
        self._spent += evaluations
        if monotonic() < self._due:
            return
        task = "the best solution" if self._generation else "the front, once for this problem"
        description = f"Finding {task}: {self._spent:,} of at most {self._budget:,} evaluations"
        if sys.stderr.isatty():
            self._draw(description, self._spent / max(self._budget, 1))
        elif monotonic() >= self._due + _BETWEEN_LINES:
            self._due = monotonic()
            print(description, file=sys.stderr)

    def _draw(self, description: str, share: float) -> None:
        self._due = monotonic() + _REFRESH
        if self._progress is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True)
            self._progress = self._stack.enter_context(bar)
            self._task = bar.add_task(description, total=1)
        self._progress.update(self._task, description=description, completed=min(share, 0.99))
