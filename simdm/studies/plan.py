"""From a study file to the checked scenarios of all its runs."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from simdm.configuration.imports import Origin, reference_to
from simdm.configuration.settings import explained, within
from simdm.errors import InputError, near_miss
from simdm.scenarios import SCENARIOS, STUDIES, built_in
from simdm.scenarios.reading import Document, Given, read
from simdm.scenarios.scenario import SEARCH_TABLES, USAGE_TABLES
from simdm.scenarios.study import MAX_RUNS, OVERALL, Design, Draw, dotted
from simdm.simulation import sources
from simdm.streams import stream
from simdm.studies.fingerprints import objects_in
from simdm.studies.yardstick import Yardstick, bears_on_yardstick


class Task(NamedTuple):
    """One run."""

    variant: str
    case: str
    replication: int


@dataclass(frozen=True)
class Cell:
    """One variant in one case."""

    document: Document
    tables: dict[str, Any]
    """The checked scenario, with every default filled in and the first replication's draws."""
    point: dict[str, Any]
    """Its levels of the crossed factors, and its values in the grid."""
    yardstick: Yardstick | None
    personal: bool
    """Whether it holds habits that may be a real person's."""


@dataclass(frozen=True)
class Plan:
    name: str
    design: Design
    cells: dict[tuple[str, str], Cell]
    """By variant and case."""
    folders: list[Path]
    """Where the user's modules are looked for."""
    files: sources.Snapshot

    def tasks(self) -> Iterator[Task]:
        """A replication at a time, so that an interrupted study is made of whole pairs."""
        for replication in range(1, self.design.replications + 1):
            yield from (Task(variant, case, replication) for variant, case in self.cells)

    def cell(self, task: Task) -> Cell:
        return self.cells[task.variant, task.case]

    def document(self, task: Task) -> Document:
        """A run's scenario, with its draws."""
        document = replace(self.cell(task).document, origin=Origin(self.folders[0].absolute()))
        return document.overridden(dotted(drawn_for(self.design, task.replication)))

    def group(self, task: Task) -> tuple[str, ...]:
        """Runs of one group share a yardstick."""
        yardstick, keys = (
            self.cell(task).yardstick,
            [*filter(bears_on_yardstick, self.design.draws)],
        )
        drawn = drawn_for(self.design, task.replication) if keys else {}
        return task.case, yardstick.problem if yardstick else "", *(repr(drawn[k]) for k in keys)


def seed_of(design: Design, replication: int, case: str = "") -> int:
    """A case's own seeds follow from its name, so that adding a case changes no other."""
    own = crc32(case.encode()) % 10**6 * 10**9 if design.seed_per_case else 0
    return own + design.seed * MAX_RUNS + replication


def drawn_for(design: Design, replication: int) -> dict[str, Any]:
    """Each setting has its own stream, so adding a draw changes no other."""
    seed = seed_of(design, replication)
    return {key: draw.sample(stream(seed, f"draw/{key}")) for key, draw in design.draws.items()}


def plan(given: Given, overrides: Mapping[str, Any] | None = None) -> Plan:
    """Read a study and check every variant in every case."""
    document = read(given, STUDIES, "study").overridden(_placed(overrides or {}))
    with explained(document.name):
        design = Design.model_validate(document.tables)
        base = _base(design, document.origin)
        near = (base.origin.folder, document.origin.folder, Path(), Path(sys.path[0]))
        folders = list(dict.fromkeys(folder.resolve() for folder in near))
        base = replace(base, origin=Origin(folders[0]))
        with _importing_from(document.origin.folder):
            cells = dict(_cells(design, base.overridden(design.settings)))
        files = _files(design, cells, folders, document.origin.folder)
    return Plan(Path(document.name).stem, design, cells, folders, files)


def _placed(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Keys of the scenario go to [settings]."""
    return {
        f"settings.{key}" if key.partition(".")[0] in SEARCH_TABLES + USAGE_TABLES else key: value
        for key, value in overrides.items()
    }


def _base(design: Design, origin: Origin) -> Document:
    if isinstance(design.scenario, dict):
        return Document(design.scenario, "scenario", origin)
    name, names = design.scenario, built_in(SCENARIOS)
    if name in names:
        return replace(read(name), origin=origin)
    with within("scenario"):
        if not (origin.folder / name).is_file():
            hint = near_miss(name, names)
            raise InputError(f"{name}: no such built-in scenario, or file beside the study. {hint}")
        return read(origin.folder / name)


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Find modules beside the study too, as its base scenario may be in another folder."""
    sys.path.append(entry := str(folder.resolve()))
    try:
        yield
    finally:
        del sys.path[-1 - sys.path[::-1].index(entry)]


def _cells(design: Design, base: Document) -> Iterator[tuple[tuple[str, str], Cell]]:
    first, variants = drawn_for(design, 1), design.all_variants()
    for case, situation in design.all_cases().items():
        cells = {}
        for variant, changes in variants.items():
            name = f"variant {variant!r}" + (f" in case {case!r}" if case != OVERALL else "")
            document = replace(base, name=name).overridden(situation.changes).overridden(changes)
            point = situation.levels | {key: changes[key] for key in design.grid if key in changes}
            cells[variant] = _cell(document, first, point)
            _check_extremes(document, design.draws, first)
        found = {cell.yardstick[:2] for cell in cells.values() if cell.yardstick}
        for variant, cell in cells.items():
            own = cell.yardstick
            if own and own.front == "seen" and (own.problem, "searched") in found:
                # The front is searched for anyway, so an expensive run is judged by it too.
                document = cell.document.overridden({"decision_maker.reference_search": True})
                cell = _cell(document, first, cell.point)
            yield (variant, case), cell


def _cell(document: Document, drawn: dict[str, Any], point: dict[str, Any]) -> Cell:
    scenario = document.overridden(dotted(drawn)).scenario()
    tables, yardstick = scenario.tables, Yardstick.of(document, scenario)
    personal = bool(scenario.usage and scenario.usage.mobile_users.personal)
    return Cell(_standalone(document, tables), tables, point, yardstick, personal)


def _check_extremes(document: Document, draws: Mapping[str, Draw], first: dict[str, Any]) -> None:
    for key, draw in draws.items():
        for value in draw.extremes:
            named = replace(document, name=f"{document.name}, drawing {key} = {value!r}")
            named.overridden(dotted(first | {key: value})).scenario()


def _standalone(document: Document, checked: dict[str, Any]) -> Document:
    """Where checking put a file's content in place of its name, no run reads the file again."""
    tables = dict(document.tables)
    for name in tables.keys() & checked.keys():
        replaced = sources.words_in(tables[name]) - sources.words_in(checked[name])
        if sources.files_named(replaced, document.origin.folder):
            tables[name] = checked[name]
    return replace(document, tables=tables)


def _files(
    design: Design, cells: Mapping[Any, Cell], folders: Sequence[Path], beside: Path
) -> sources.Snapshot:
    settings = [[cell.document.tables for cell in cells.values()], design.model_dump()["draws"]]
    words = sources.words_in(settings) | set(map(reference_to, objects_in(settings)))
    inputs = sources.modules_named(words, folders) | {name: beside / name for name in design.files}
    return sources.Snapshot(sources.files_named(words, folders[0]) | inputs)
