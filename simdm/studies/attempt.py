"""One run of a study, as a worker makes it."""

import pickle
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from simdm.analysis.measures import measured
from simdm.configuration.imports import Origin, describe_failure
from simdm.errors import SimdmError
from simdm.scenarios.study import dotted
from simdm.studies.plan import Plan, Task, drawn_for, seed_of


class Outcome(NamedTuple):
    record: dict[str, Any]
    """The run's measures and curves, or its `error`."""
    log: bytes = b""


@dataclass(frozen=True)
class Briefing:
    """What a worker is told once. Users' objects stay pickled until it can import their modules."""

    plan: bytes
    versions: dict[str, str]
    folder: Path
    """Where the files that the scenarios name are."""


def attempt(briefing: Briefing, task: Task, with_log: bool) -> Outcome:
    try:
        return _run(_unpack(briefing.plan), briefing, task, with_log)
    except SimdmError as error:
        return Outcome({"error": str(error)})
    except (Exception, SystemExit) as error:
        return Outcome({"error": describe_failure(error)})


@cache
def _unpack(plan: bytes) -> Plan:
    return pickle.loads(plan)


def _run(plan: Plan, briefing: Briefing, task: Task, with_log: bool) -> Outcome:
    from simdm.simulation.session import simulate, versions

    for library, version in briefing.versions.items():
        if (own := versions()[library]) != version and library != "python":
            raise SimdmError(f"the worker has {library} {own}, but the study has {version}.")
    cell = plan.cells[task.variant, task.case]
    document = replace(cell.document, origin=Origin(briefing.folder))
    # A fresh scenario, so that no run inherits the state of another's problem.
    scenario = document.overridden(dotted(drawn_for(plan.design, task.replication))).scenario()
    lines: list[bytes] = []
    sink = lines.append if with_log else len
    record = measured(simulate(scenario, seed_of(plan.design, task.replication), sink))
    changed = {
        name: table for name, table in scenario.tables.items() if table != cell.tables.get(name)
    }
    return Outcome(record | {"tables": changed}, b"".join(lines))
