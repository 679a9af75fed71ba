"""One run of a study, as a worker makes it."""

from dataclasses import replace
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


def attempt(plan: Plan, expected: dict[str, str], with_log: bool, task: Task) -> Outcome:
    """`expected` are the versions of the study's libraries."""
    try:
        return _run(plan, expected, with_log, task)
    except SimdmError as error:
        return Outcome({"error": str(error)})
    except (Exception, SystemExit) as error:
        return Outcome({"error": describe_failure(error)})


def _run(plan: Plan, expected: dict[str, str], with_log: bool, task: Task) -> Outcome:
    from simdm.simulation.session import simulate, versions

    for library, version in expected.items():
        if (own := versions()[library]) != version and library != "python":
            raise SimdmError(f"the worker has {library} {own}, but the study has {version}.")
    cell = plan.cells[task.variant, task.case]
    document = replace(cell.document, origin=Origin(plan.folders[0].absolute()))
    # A fresh scenario, so that no run inherits the state of another's problem.
    scenario = document.overridden(dotted(drawn_for(plan.design, task.replication))).scenario()
    lines: list[bytes] = []
    sink = lines.append if with_log else len
    record = measured(simulate(scenario, seed_of(plan.design, task.replication), sink))
    changed = {
        name: table for name, table in scenario.tables.items() if table != cell.tables.get(name)
    }
    return Outcome(record | {"tables": changed}, b"".join(lines))
