"""What if? Keep from the log whatever the changed settings cannot have touched."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.replays.recorded_run import RecordedRun
from simdm.replays.result import Replay
from simdm.scenarios.scenario import SEARCH_TABLES, USAGE_TABLES
from simdm.simulation.runs import Folder, Run, perform
from simdm.simulation.session import Agents, judge_of
from simdm.surveys.stand_in import STAND_IN, fitted_to_log

# These describe the phone and not its user, so the recorded taps still stand.
_OF_THE_PHONE = ("mobile_users.screen", "mobile_users.prior")


def what_if(
    run: Run, overrides: Mapping[str, Any], out: Folder | None, allow: Collection[str]
) -> Replay:
    record = RecordedRun(run)
    scenario = record.scenario(allow, overrides)
    record.require_intact()
    changed = {key.partition(".")[0] for key in overrides if key not in _OF_THE_PHONE}
    if absent := sorted(changed.intersection(SEARCH_TABLES + USAGE_TABLES) - run.scenario.keys()):
        raise InputError(f"{record.name}: this run has no [{absent[0]}] to change.")
    agents, recorded, simulated = Agents(), [], []
    if part := scenario.search:
        if changed.intersection(SEARCH_TABLES) - {"learner"}:
            who, role = "the decision maker", record.roles.get("decision_maker")
            if role == "live":
                original = record.scenario(allow).search or part
                with explained(record.name):
                    traits = fitted_to_log(run.events, original, run.seed)
                scenario = record.scenario(allow, {"decision_maker": traits, **overrides})
            else:
                _require_artificial(
                    record, "decision_maker", "answers to other questions", "learner"
                )
            if role != "artificial":
                agents, who = STAND_IN, "a stand-in fitted to the person's answers"
            simulated += [who, "questions", "search and learner"]
        elif not run.finished:
            raise InputError(f"{record.name}: it was interrupted. Finish it with `simdm resume`.")
        else:
            judged = any(event["event"] == "profile" for event in run.events)
            person = record.decision_maker(judge_of(part) if judged else None)
            roles = {"decision_maker": "recorded"}
            agents = Agents(person, script=record.script(part.interactions.count), roles=roles)
            recorded += ["questions", "answers"]
            simulated += ["search and learner"]
    if scenario.usage:
        if "mobile_users" in changed:
            _require_artificial(record, "mobile_users", "taps under other habits", "sorter")
            simulated += ["mobile users"]
        else:
            roles = {**agents.roles, "mobile_users": "recorded"}
            agents = replace(agents, users=record.users(), roles=roles)
            recorded += ["taps"]
        simulated += ["sorter"]
    varied = perform(scenario, run.seed, out, agents)
    return Replay(
        **{**vars(varied), "notes": record.notes()},
        recorded=recorded,
        simulated=simulated,
        original=run.summary,
    )


def _require_artificial(record: RecordedRun, who: str, unknown: str, table: str) -> None:
    if (role := record.roles.get(who)) not in ("artificial", "stand-in"):
        raise InputError(
            f"{record.name}: the {who.replace('_', ' ')} of this run was {role}, so the log cannot "
            f"give {unknown}. Change only the settings of [{table}]."
        )
