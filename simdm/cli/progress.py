"""A progress bar that appears in a terminal once a run turns out to be long."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Any

from simdm.log import Event, Listener

_PATIENCE, _REFRESH = 0.7, 0.1  # seconds


@contextmanager
def progress_bar(scenario: Mapping[str, Any]) -> Iterator[list[Listener]]:
    with ExitStack() as stack:
        yield [_Bar(scenario, stack)] if sys.stderr.isatty() else []


class _Bar:
    def __init__(self, scenario: Mapping[str, Any], stack: ExitStack) -> None:
        self._generations = scenario.get("search", {}).get("generations")
        self._days = scenario.get("mobile_users", {}).get("days")
        self._generation = 0
        self._stack = stack
        self._due = monotonic() + _PATIENCE
        self._progress: Any = None

    def __call__(self, event: Event) -> None:
        if event["event"] == "generation":
            self._generation = event["number"]
        if monotonic() >= self._due:
            self._due = monotonic() + _REFRESH
            parts = ((self._generation, self._generations), (event["time"] / 86400, self._days))
            self._draw(min((done / whole for done, whole in parts if whole), default=0))

    def _draw(self, share: float) -> None:
        if self._progress is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True)
            self._progress = self._stack.enter_context(bar)
            self._task = bar.add_task("Simulating", total=1)
        self._progress.update(self._task, completed=share)
