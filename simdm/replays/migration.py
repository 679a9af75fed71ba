"""Carrying an earlier release's unfinished run over to this one.

This release cannot compute that log again. So the run starts afresh, with the logged questions,
answers, taps and evaluations in place of new ones, and goes on from where they end.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from simdm.errors import SimdmError
from simdm.files import locked, write_atomically
from simdm.log import Event, Listener, Sink
from simdm.replays.recorded_run import RecordedRun
from simdm.scenarios.scenario import Scenario
from simdm.simulation import run_folder
from simdm.simulation.session import Agents, needs_durable_log, simulate


def carry_over(
    record: RecordedRun,
    folder: Path,
    scenario: Scenario,
    agents: Agents,
    listeners: Sequence[Listener],
) -> None:
    """The old log stays in place until the new one holds all that cannot be had again."""
    record.require_intact()
    durable = needs_durable_log(scenario, agents)
    kept = {"answer", "revision", "evaluation"} if durable else set()
    if agents.roles.get("mobile_users") == "live":
        kept.add("selection")
    lacking = Counter(event["event"] for event in record.run.events if event["event"] in kept)
    questions = record.run.events.named("question") if durable else []
    last = max((question["interaction"] for question in questions), default=0)
    carried = {"release": record.release, "interactions": last}
    agents = replace(agents, script=record.script(last), carried=carried)
    lines: list[bytes] = []
    append: Sink | None = None

    def count(event: Event) -> None:
        lacking[event["event"]] -= 1

    def sink(line: bytes) -> None:
        nonlocal append
        if append is not None:
            append(line)
            return
        lines.append(line)
        if not +lacking:
            _swap_logs(folder, record.release, b"".join(lines))
            run_folder.write_scenario(folder, scenario.tables)
            held.close()
            append = held.enter_context(run_folder.writing(folder, "ab", durable))

    with ExitStack() as held:
        held.enter_context(locked(folder, "another process is still writing this run."))
        simulate(scenario, record.run.seed, sink, agents, [count, *listeners])
    if append is None:
        cause = f"this release's run ends without its last {next(iter(+lacking))}."
        raise SimdmError(f"{record.name}: cannot be continued: {cause}")


def _swap_logs(folder: Path, release: str, new: bytes) -> None:
    log, name = folder / run_folder.EVENTS, re.sub(r"[^\w.]", "", release)
    write_atomically(folder / f"events-{name}.jsonl", log.read_bytes(), sync=True)
    write_atomically(log, new, sync=True)
