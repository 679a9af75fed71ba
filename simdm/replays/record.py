"""A recorded run, as material for running it again."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from simdm.agents.judge import Judge
from simdm.agents.mobile import MobileUser, recorded_users
from simdm.agents.recorded import RecordedDecisionMaker
from simdm.imports import Origin
from simdm.log import Event
from simdm.records import EVENTS
from simdm.runs import Run, understood
from simdm.scenarios.reading import Document
from simdm.scenarios.scenario import Scenario
from simdm.session import versions


class Record:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.name = str(run.folder / EVENTS) if run.folder else "the log"
        with understood(self.name):
            started = next(iter(run.events))
            self.roles: dict[str, str] = dict(started["agents"])
            self._versions = dict(started["versions"])

    def scenario(
        self, allow: Collection[str], overrides: Mapping[str, Any] | None = None
    ) -> Scenario:
        """The logged scenario. It may import only the modules allowed, or named in `overrides`."""
        allowed = {allow} if isinstance(allow, str) else set(allow)
        allowed.update(_modules_in(dict(overrides or {})))
        document = Document(self.run.scenario, self.name, Origin(allowed=allowed))
        return document.overridden(overrides).scenario()

    def decision_maker(self, judge: Judge | None = None) -> RecordedDecisionMaker:
        with understood(self.name):
            return RecordedDecisionMaker(self.run.events, judge)

    def users(self) -> Mapping[str, MobileUser]:
        with understood(self.name):
            return recorded_users(self.run.events)

    def evaluations(self) -> Iterator[Event]:
        return (event for event in self.run.events if event["event"] == "evaluation")

    def notes(self) -> list[str]:
        changes = [
            f"{library} {then} is now {versions().get(library)}"
            for library, then in self._versions.items()
            if then != versions().get(library)
        ]
        changed = [f"Library versions differ from the log's: {', '.join(changes)}."]
        return [*self.run.notes, *(changed if changes else [])]


def _modules_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for part in value.values():
            yield from _modules_in(part)
    elif isinstance(value, str) and ":" in value:
        yield value.partition(":")[0]
