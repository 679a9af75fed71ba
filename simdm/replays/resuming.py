"""Continuing an interrupted run, so that it ends as if it had never stopped."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from simdm.errors import InputError, SimdmError
from simdm.log import Listener
from simdm.simulation import run_folder
from simdm.simulation.runs import Folder, Run, load

if TYPE_CHECKING:
    from simdm.simulation.session import Agents


def resume(
    folder: Folder,
    *,
    allow: Collection[str] = (),
    agents: "Agents | None" = None,
    listeners: Sequence[Listener] = (),
) -> Run:
    """Run again from the seed, confirm what the log holds, and append the rest.

    An expensive search takes its logged evaluations instead of repeating them. A session with a
    live agent needs `agents` that first repeat what was recorded.
    """
    from simdm.replays.migration import carry_over
    from simdm.replays.recorded_run import RecordedRun
    from simdm.replays.verifier import Differs, Verifier
    from simdm.simulation.session import Agents, needs_durable_log, simulate

    if Path(folder).is_file() and Path(folder).name != run_folder.EVENTS:
        raise InputError(f"{folder}: put it in a folder of its own, as {run_folder.EVENTS}.")
    if (Path(folder) / ".progress").is_dir():
        cause = "Give the `simdm evaluate` command that began it again."
        raise InputError(f"{folder}: this is an unfinished evaluation. {cause}")
    run = load(folder)
    folder = run.folder or Path(folder)
    if not run.finished:
        record = RecordedRun(run)
        if agents is None and (roles := set(record.roles.values()) - {"artificial", "stand-in"}):
            raise InputError(
                f"{record.name}: its agents were {roles.pop()}, and the log cannot go on for them. "
                "Give the command that started it again."
            )
        scenario = record.scenario(allow)
        agents = replace(
            agents or Agents(roles=record.roles),
            script=record.script(),
            evaluations=list(record.evaluations()),
            carried=record.carried,
        )
        if not record.is_of_this_release:
            carry_over(record, folder, scenario, agents, listeners)
        else:
            with run_folder.writing(folder, "ab", needs_durable_log(scenario, agents)) as append:
                try:
                    simulate(scenario, run.seed, Verifier(run.events, append), agents, listeners)
                except Differs as stop:
                    notes = " ".join([str(stop.args[0]), *record.notes()[1:]])
                    raise SimdmError(f"{record.name}: cannot be continued: {notes}") from None
        run = load(folder)
    if not (folder / run_folder.SCENARIO).exists():
        run_folder.write_scenario(folder, run.scenario)
    if not (folder / run_folder.SUMMARY).exists():
        run_folder.write_summary(folder, run.summary)
    return run
