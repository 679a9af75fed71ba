"""Running a session again with recorded agents, and confirming every event."""

from collections.abc import Collection
from contextlib import suppress

from simdm.agents.protocol import RecordEnds
from simdm.replays.recorded_run import RecordedRun
from simdm.replays.result import Difference, Replay
from simdm.replays.verifier import Differs, Verifier
from simdm.scenarios.scenario import Scenario
from simdm.simulation.runs import Folder, Run, perform, understood
from simdm.simulation.session import Agents, simulate


def confirm(run: Run, out: Folder | None, allow: Collection[str]) -> Replay:
    """With `out`, a run that is confirmed to its end is also written there."""
    record = RecordedRun(run)
    if not record.is_of_this_release:
        return _check_sums(record, out)
    scenario, verifier = record.scenario(allow), Verifier(run.events)
    try:
        with suppress(RecordEnds), understood(record.name):
            simulate(scenario, run.seed, verifier, _recorded_agents(record, scenario))
        difference = verifier.left_over()
    except Differs as stop:
        difference = stop.args[0]
    notes = record.notes()
    if out is not None and run.finished and difference is None:
        run = perform(scenario, run.seed, out, _recorded_agents(record, scenario))
    elif out is not None:
        notes.append(f"Nothing was written to {out}, as the replay did not reach the end.")
    parts = [
        *([("answers", "search and learner")] if scenario.search else []),
        *([("taps", "sorter")] if scenario.usage else []),
    ]
    return Replay(
        **{**vars(run), "notes": notes},
        recorded=[recorded for recorded, _ in parts],
        simulated=[simulated for _, simulated in parts],
        confirmed=difference is None,
        events_confirmed=verifier.confirmed,
        difference=difference,
    )


def _check_sums(record: RecordedRun, out: Folder | None) -> Replay:
    altered = record.altered()
    made = f"simdm {record.release} made this log, and only that release can compute it again. " + (
        "" if altered else "Its events are in order, and all its checksums hold."
    )
    notes = [*record.run.notes, made.strip(), *([f"Nothing was written to {out}."] if out else [])]
    return Replay(
        **{**vars(record.run), "notes": notes},
        recorded=["every event"],
        simulated=[],
        confirmed=False if altered else None,
        difference=altered and Difference(*altered, "check", None, None),
    )


def _recorded_agents(record: RecordedRun, scenario: Scenario) -> Agents:
    return Agents(
        record.decision_maker() if scenario.search else None,
        record.users() if scenario.usage else None,
        record.script(),
        record.evaluations(),
        record.roles,
        record.carried,
    )
