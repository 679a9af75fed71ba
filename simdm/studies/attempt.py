"""One run of a study, as a worker makes it."""

from typing import Any, NamedTuple

import orjson

from simdm.analysis.measures import measured
from simdm.configuration.imports import describe_failure
from simdm.errors import SimdmError
from simdm.log import to_json
from simdm.studies.plan import Plan, seed_of
from simdm.studies.pooling import Findings
from simdm.studies.scheduling import Job


class Outcome(NamedTuple):
    record: dict[str, Any]
    """The run's measures and curves, or its `error`."""
    log: bytes = b""


def attempt(plan: Plan, expected: dict[str, str], with_log: bool, job: Job) -> Outcome:
    """`expected` are the versions of the study's libraries."""
    try:
        return _run(plan, expected, with_log, job)
    except SimdmError as error:
        return Outcome({"error": str(error)})
    except (Exception, SystemExit) as error:
        return Outcome({"error": describe_failure(error)})


def _run(plan: Plan, expected: dict[str, str], with_log: bool, job: Job) -> Outcome:
    from simdm.simulation.session import simulate, versions

    for library, version in expected.items():
        if (own := versions()[library]) != version and library != "python":
            raise SimdmError(f"the worker has {library} {own}, but the study has {version}.")
    # A fresh scenario, so that no run inherits the state of another's problem.
    scenario = plan.document(job.task).overridden(job.scale).scenario()
    lines: list[bytes] = []
    sink, findings = lines.append if with_log else len, Findings(scenario.tables)
    seed, planned = (
        seed_of(plan.design, job.task.replication, job.task.case),
        plan.cell(job.task).tables,
    )
    record = measured(simulate(scenario, seed, sink, listeners=[findings] * bool(scenario.search)))
    changed = {name: table for name, table in scenario.tables.items() if table != planned.get(name)}
    record |= {"tables": changed, "given": job.scale} | findings.result()
    return Outcome(orjson.loads(to_json(record)), b"".join(lines))
