"""Running what a study still lacks."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from simdm.errors import InputError, SimdmError
from simdm.log import to_json
from simdm.simulation.run_folder import SUMMARY, JsonLines
from simdm.simulation.sources import Snapshot
from simdm.simulation.workers import Submit, WorkerDied, as_finished, workers
from simdm.studies import folder as folders
from simdm.studies.attempt import Outcome, attempt
from simdm.studies.folder import JOURNAL, MANIFEST, POOLED, Record
from simdm.studies.manifest import Manifest, as_stored, conflicts, manifest_of, upgrades
from simdm.studies.plan import Plan, Task, drawn_for, seed_of
from simdm.studies.pooling import pooled_scores
from simdm.studies.results import Study, damage_reported
from simdm.studies.scheduling import batches

Progress = Callable[[int, int], None]


def conduct(
    plan: Plan, out: Path | None, jobs: int | None, scheduler: Any, logs: bool, progress: Progress
) -> Study:
    manifest = manifest_of(plan)
    with ExitStack() as stack:
        known: dict[Task, Record] = {}
        if out:
            stack.enter_context(
                folders.owned(out, any(cell.personal for cell in plan.cells.values()))
            )
            known = {Task(*folders.task_of(record)): record for record in folders.read_journal(out)}
        pending = [
            task for task in plan.tasks() if not _is_done(task, known, out if logs else None)
        ]
        if out and any("error" not in record for record in known.values()):
            manifest = _continued(out, manifest, adding=bool(pending))
        total = len(plan.cells) * plan.design.replications
        submit = stack.enter_context(_workers(plan, jobs, scheduler, logs)) if pending else None
        if out:
            folders.write_json(out / MANIFEST, manifest)
            journal = stack.enter_context(JsonLines(out / JOURNAL).appending())
        done = count(total - len(pending))
        if submit:
            progress(next(done), total)
            for batch in batches(plan, pending, known):
                for (task, _), future in as_finished(submit, batch):
                    outcome = _outcome(future)
                    if scheduler is None:
                        plan.files.check_unchanged()
                    known[task] = _identity(plan, task) | outcome.record
                    if out:
                        _keep(out, journal, task, known[task], outcome.log)
                    progress(next(done), total)
        if POOLED not in manifest:
            manifest[POOLED] = pooled_scores(plan, known)
            if out:
                folders.write_json(out / MANIFEST, manifest)
        return Study.assembled(manifest, known.values(), out).saved()


def _keep(out: Path, journal: BinaryIO, task: Task, record: Record, log: bytes) -> None:
    journal.write(to_json(record))
    journal.flush()
    if log:
        folders.keep_log(out, task, log)


def _workers(
    plan: Plan, jobs: int | None, scheduler: Any, logs: bool
) -> AbstractContextManager[Submit]:
    from simdm.simulation.session import versions

    sent = replace(
        plan, files=Snapshot({}), folders=plan.folders if scheduler is None else [Path()]
    )
    function = partial(attempt, sent, versions(), logs)
    return workers(function, jobs, scheduler, plan.folders, plan.files.contents)


def _outcome(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except WorkerDied as error:
        return Outcome({"error": str(error)})
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise SimdmError(f"the workers failed ({cause}). Repeat the study to resume.") from error


def _is_done(task: Task, known: dict[Task, Record], logs_in: Path | None) -> bool:
    """A failed run is tried again: it may have lacked memory, or a licence."""
    if task not in known or "error" in known[task]:
        return False
    return logs_in is None or (folders.log_folder(logs_in, *task) / SUMMARY).exists()


def _continued(out: Path, manifest: Manifest, adding: bool) -> Manifest:
    old = folders.read_json(out / MANIFEST)
    with damage_reported(out):
        causes = [*conflicts(old, manifest)]
        if adding or causes:  # A newer simdm has other settings, which the user did not change.
            causes[:0] = upgrades(old, manifest)
    if causes:
        raise InputError(
            f"{out}: holds the results of a different study: {causes[0]}. "
            "Name a new folder with --out, or delete this one."
        )
    kept = ["versions"] if adding or POOLED not in old else ["versions", POOLED]
    return manifest | {key: old[key] for key in kept}


def _identity(plan: Plan, task: Task) -> Record:
    drawn = as_stored(drawn_for(plan.design, task.replication))
    return task._asdict() | {
        "seed": seed_of(plan.design, task.replication, task.case),
        "drawn": drawn,
    }
