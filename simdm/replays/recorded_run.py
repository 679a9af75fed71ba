"""A recorded run, as material for running it again."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from simdm.agents.judge import Judge
from simdm.agents.mobile import MobileUser, recorded_users
from simdm.agents.recorded import RecordedDecisionMaker
from simdm.configuration.imports import Origin
from simdm.errors import InputError
from simdm.log import Event, is_intact
from simdm.scenarios.reading import Document
from simdm.scenarios.scenario import SEARCH_TABLES, Scenario
from simdm.simulation.processes.interview import Script
from simdm.simulation.run_folder import EVENTS
from simdm.simulation.runs import Run, understood
from simdm.simulation.session import versions

_DERIVED = (
    ("problem", "variables"),
    ("problem", "position"),
    ("search", "primary"),
    ("search", "initial"),
    ("search", "reallocation"),
    ("search", "method"),
    ("interactions", "start"),
    ("learner", "*"),
)


class RecordedRun:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.name = str(run.folder / EVENTS) if run.folder else "the log"
        with understood(self.name):
            started = next(iter(run.events))
            self.roles: dict[str, str] = dict(started["agents"])
            self._versions = dict(started["versions"])
            self.release = str(self._versions["simdm"])
            self.carried: dict[str, Any] | None = started.get("carried")

    @property
    def is_of_this_release(self) -> bool:
        """Another release's search, learner or sorter cannot be expected to give the same log."""
        return self.release == versions()["simdm"]

    def scenario(
        self, allow: Collection[str], overrides: Mapping[str, Any] | None = None
    ) -> Scenario:
        """The logged scenario. It may import only the modules allowed, or named in `overrides`."""
        allowed = {allow} if isinstance(allow, str) else set(allow)
        allowed.update(_modules_in(dict(overrides or {})))
        document = Document(self.run.scenario, self.name, Origin(allowed=allowed))
        if any(key.partition(".")[0] in SEARCH_TABLES for key in overrides or ()):
            document = _without_derived(document)
        return document.overridden(overrides).scenario()

    def altered(self) -> tuple[int, str] | None:
        """The seq and name of the first event that is out of place or fails its checksum."""
        numbered = enumerate(self.run.events)
        return next(
            ((n, e["event"]) for n, e in numbered if e["seq"] != n or not is_intact(e)), None
        )

    def require_intact(self) -> None:
        if found := self.altered():
            raise InputError(f"{self.name}: seq {found[0]} was altered or removed.")

    def script(self, interactions: int | None = None) -> Script:
        """The questions of the first interactions; by default of those that were not computed."""
        if interactions is None:
            recorded = self.roles.get("decision_maker") == "recorded"
            with understood(self.name):
                carried = self.carried["interactions"] if self.carried else 0
                interactions = self.run.scenario["interactions"]["count"] if recorded else carried
        questions = self.decision_maker().questions if interactions else {}
        return {number: questions.get(number) for number in range(1, interactions + 1)}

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


def _without_derived(document: Document) -> Document:
    """Leave out what would be worked out again, so that it follows the settings that change."""
    spelled = document.scenario().tables
    for table, key in _DERIVED:
        if table in document.tables:
            rest = {k: v for k, v in document.tables[table].items() if key not in (k, "*")}
            shorter = replace(document, tables=document.tables | {table: rest})
            with suppress(InputError):
                if rest != document.tables[table] and shorter.scenario().tables == spelled:
                    document = shorter
    return document


def _modules_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for part in value.values():
            yield from _modules_in(part)
    elif isinstance(value, str) and ":" in value:
        yield value.partition(":")[0]
