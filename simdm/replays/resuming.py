"""Continuing an interrupted run, so that it ends as if it had never stopped."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from simdm import records
from simdm.errors import InputError, SimdmError
from simdm.log import Listener
from simdm.runs import Folder, Run, load

if TYPE_CHECKING:
    from simdm.session import Cast


def resume(
    folder: Folder,
    *,
    allow: Collection[str] = (),
    cast: "Cast | None" = None,
    listeners: Sequence[Listener] = (),
) -> Run:
    """Run again from the seed, confirm what the log holds, and append the rest.

    An expensive search takes its logged evaluations instead of repeating them. A session with a
    live agent needs a `cast` whose agent first repeats what was recorded.
    """
    from simdm.replays.record import Record
    from simdm.replays.verifier import Differs, Verifier
    from simdm.session import Cast, is_precious, simulate

    if Path(folder).is_file() and Path(folder).name != records.EVENTS:
        raise InputError(f"{folder}: put it in a folder of its own, as {records.EVENTS}.")
    run = load(folder)
    folder = run.folder or Path(folder)
    if not run.finished:
        record = Record(run)
        if cast is None and (roles := set(record.roles.values()) - {"artificial", "stand-in"}):
            raise InputError(
                f"{record.name}: its agents were {roles.pop()}, and the log cannot go on for them. "
                "Give the command that started it again."
            )
        scenario = record.scenario(allow)
        cast = replace(cast or Cast(roles=record.roles), evaluations=list(record.evaluations()))
        with records.writing(folder, "ab", is_precious(scenario, cast)) as append:
            _mend(records.EventFile(folder / records.EVENTS))
            try:
                simulate(scenario, run.seed, Verifier(run.events, append), cast, listeners)
            except Differs as stop:
                notes = " ".join([str(stop.args[0]), *record.notes()[1:]])
                raise SimdmError(f"{record.name}: cannot be continued: {notes}") from None
        run = load(folder)
    if not (folder / records.SCENARIO).exists():
        records.write_scenario(folder, run.scenario)
    if not (folder / records.SUMMARY).exists():
        records.write_summary(folder, run.summary)
    return run


def _mend(log: records.EventFile) -> None:
    """Make the log end with a whole line."""
    for _ in log.events():
        pass
    with log.path.open("r+b") as file:
        file.truncate(log.whole_bytes)
        file.seek(-1, os.SEEK_END)
        if file.read(1) != b"\n":
            file.write(b"\n")
