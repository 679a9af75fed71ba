"""One simulation: a scenario and its agents on one clock, from `started` to `finished`."""

import gc
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from simdm import __version__
from simdm.agents.artificial import ArtificialDecisionMaker
from simdm.agents.judge import Judge
from simdm.agents.protocol import DecisionMaker
from simdm.analysis.summary import Summary
from simdm.errors import InputError
from simdm.log import FORMAT, Event, Listener, Sink, checksum
from simdm.scenarios.scenario import Scenario
from simdm.scenarios.search_part import SearchPart
from simdm.simulation.clock import Clock
from simdm.simulation.code_version import CodeVersion
from simdm.simulation.processes.interview import Script
from simdm.simulation.processes.search_part import start_search

if TYPE_CHECKING:
    from simdm.agents.mobile import MobileUser

MAX_SEED = 2**63 - 1


@dataclass(frozen=True)
class Agents:
    """Who takes part. Whoever is left out is simulated from the scenario."""

    decision_maker: DecisionMaker | None = None
    users: "Mapping[str, MobileUser] | None" = None
    script: Script = field(default_factory=dict)
    evaluations: Iterable[Event] = ()
    """Logged evaluations of an expensive problem, not to be repeated."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Whether "decision_maker" or "mobile_users" are "recorded", "live" or a "stand-in"."""
    carried: Mapping[str, Any] | None = None
    """If an earlier `release` began the run: which, and how many `interactions` it had."""


def simulate(
    scenario: Scenario,
    seed: int,
    sink: Sink,
    agents: Agents | None = None,
    listeners: Sequence[Listener] = (),
) -> dict[str, Any]:
    """Run to the end, giving the sink each event as a line of JSON. Returns the summary."""
    agents, summary = agents or Agents(), Summary()
    clock = Clock(sink, [summary, *listeners])
    log = clock.log.source("simdm")
    parts = {"decision_maker": scenario.search, "mobile_users": scenario.usage}
    log.emit(
        "started",
        format=FORMAT,
        scenario=scenario.tables,
        seed=seed,
        agents={who: agents.roles.get(who, "artificial") for who, part in parts.items() if part},
        versions=versions(),
        **({"carried": agents.carried} if agents.carried else {}),
        check=checksum({"scenario": scenario.tables, "seed": seed}),
    )
    if part := scenario.search:
        decision_maker = agents.decision_maker or ArtificialDecisionMaker(
            part.decision_maker, judge_of(part), part.interactions.count, seed
        )
        start_search(clock, part, seed, decision_maker, agents.script, agents.evaluations)
    if usage := scenario.usage:
        from simdm.agents.mobile import artificial_users
        from simdm.simulation.processes.taps import start_taps

        users = artificial_users(usage.mobile_users, seed) if agents.users is None else agents.users
        start_taps(clock, users, usage.mobile_users, usage.sorter, seed)
    crowded = usage and usage.mobile_users.count > 1
    with clock.cleanup, _collecting_rarely() if crowded else nullcontext():
        clock.run()
    result = summary.result()
    log.emit("finished", summary=result)
    return result


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """A crowd's graphs hold many objects and no garbage; scanning them takes a third of a run."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 100_000))
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def judge_of(part: SearchPart) -> Judge:
    problem = part.whole_problem
    version = None if problem.front else CodeVersion.of(problem).fingerprint()
    return Judge(part.decision_maker, problem, part.expensive, version)


def check_seed(seed: Any) -> int:
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed <= MAX_SEED:
        raise InputError(f"seed: expected a whole number from 0 to {MAX_SEED}, but found {seed!r}.")
    return int(seed)


@cache
def versions() -> dict[str, str]:
    """The libraries that can change a result."""
    libraries = ("numpy", "numba", "scipy", "simpy", "networkx", "moocore")
    installed = {name: version(name) for name in libraries}
    return {"python": platform.python_version(), "simdm": __version__, **installed}


def needs_durable_log(scenario: Scenario, agents: Agents | None) -> bool:
    """Whether events hold what cannot be had again cheaply: a person's word, or an evaluation."""
    expensive = scenario.search is not None and scenario.search.expensive
    return expensive or (agents is not None and "live" in agents.roles.values())
