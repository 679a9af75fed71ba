"""What if? Keep from the log whatever the changed settings cannot have touched."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.replays.recorded_run import RecordedRun
from simdm.replays.result import Replay
from simdm.scenarios.scenario import SEARCH_TABLES, USAGE_TABLES, Scenario
from simdm.scenarios.search_part import SearchPart
from simdm.simulation.runs import Folder, Run, perform
from simdm.simulation.session import Agents, judge_of
from simdm.surveys.stand_in import STAND_IN, fitted_to_log

# These describe the phone and not its user, so the recorded taps still stand.
_OF_THE_PHONE = tuple(
    f"mobile_users.{key}" for key in ("screen", "prior", "offer_new", "repeats", "typing", "memory")
)


@dataclass
class _Plan:
    """What a varied run takes from the log, and what it simulates."""

    scenario: Scenario
    agents: Agents = field(default_factory=Agents)
    recorded: list[str] = field(default_factory=list)
    simulated: list[str] = field(default_factory=list)


def what_if(
    run: Run, overrides: Mapping[str, Any], out: Folder | None, allow: Collection[str]
) -> Replay:
    record = RecordedRun(run)
    plan = _Plan(record.scenario(allow, overrides))
    record.require_intact()
    changed = {key.partition(".")[0] for key in overrides if key not in _OF_THE_PHONE}
    if absent := sorted(changed.intersection(SEARCH_TABLES + USAGE_TABLES) - run.scenario.keys()):
        raise InputError(f"{record.name}: this run has no [{absent[0]}] to change.")
    part, own_questions = plan.scenario.search, None
    if part and changed.intersection(SEARCH_TABLES) - {"learner"}:
        _simulate_answers(plan, record, overrides, allow)
    elif part:
        _keep_answers(plan, record, part)
        artificial = record.roles.get("decision_maker") == "artificial"
        if artificial and "learner" in changed and not part.expensive:
            own_questions = _search_alone(plan.scenario, run.seed)
    if plan.scenario.usage:
        _plan_taps(plan, record, "mobile_users" in changed)
    varied = perform(plan.scenario, run.seed, out, plan.agents)
    return Replay(
        **{**vars(varied), "notes": [*record.notes(), *_both_regrets(varied, own_questions)]},
        recorded=plan.recorded,
        simulated=plan.simulated,
        original=run.summary,
        with_own_questions=own_questions,
    )


def _simulate_answers(
    plan: _Plan, record: RecordedRun, overrides: Mapping[str, Any], allow: Collection[str]
) -> None:
    who, role = "the decision maker", record.roles.get("decision_maker")
    if role == "live":
        original = record.scenario(allow).search
        assert original is not None
        with explained(record.name):
            traits = fitted_to_log(record.run.events, original, record.run.seed)
        plan.scenario = record.scenario(allow, {"decision_maker": traits, **overrides})
    else:
        _require_artificial(record, "decision_maker", "answers to other questions", "learner")
    if role != "artificial":
        plan.agents, who = STAND_IN, "a stand-in fitted to the person's answers"
    plan.simulated += [who, "questions", "search and learner"]


def _keep_answers(plan: _Plan, record: RecordedRun, part: SearchPart) -> None:
    if not record.run.finished:
        raise InputError(f"{record.name}: it was interrupted. Finish it with `simdm resume`.")
    judged = any(event["event"] == "profile" for event in record.run.events)
    plan.agents = Agents(
        record.decision_maker(judge_of(part) if judged else None),
        script=record.script(part.interactions.count),
        roles={"decision_maker": "recorded"},
    )
    plan.recorded += ["questions", "answers"]
    plan.simulated += ["search and learner"]


def _plan_taps(plan: _Plan, record: RecordedRun, other_users: bool) -> None:
    if other_users:
        _require_artificial(record, "mobile_users", "taps under other habits", "sorter")
        plan.simulated += ["mobile users"]
    else:
        roles = {**plan.agents.roles, "mobile_users": "recorded"}
        plan.agents = replace(plan.agents, users=record.users(), roles=roles)
        plan.recorded += ["taps"]
    plan.simulated += ["sorter"]


def _search_alone(scenario: Scenario, seed: int) -> dict[str, Any]:
    without_users = copy(scenario)
    without_users.usage = None
    return perform(without_users, seed).summary


def _both_regrets(varied: Run, own_questions: Mapping[str, Any] | None) -> list[str]:
    """Another learner's questions can flatter a learner, or hold it back."""
    regrets = varied.summary.get("regret"), (own_questions or {}).get("regret")
    if None in regrets:
        return []
    return [
        f"On the recorded questions this learner ends at a regret of {regrets[0]:.3f}. "
        f"Asking its own questions, it ends at {regrets[1]:.3f}."
    ]


def _require_artificial(record: RecordedRun, who: str, unknown: str, table: str) -> None:
    if (role := record.roles.get(who)) not in ("artificial", "stand-in"):
        raise InputError(
            f"{record.name}: the {who.replace('_', ' ')} of this run was {role}, so the log cannot "
            f"give {unknown}. Change only the settings of [{table}]."
        )
