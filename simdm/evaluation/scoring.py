"""Sorters scored on a real usage log, through the same clock and events as a simulation."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import orjson

from simdm.agents.mobile.recorded import RecordedUser, switches
from simdm.analysis.scores import DAY, METRICS, Scores
from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.evaluation.compared import ComparedSorter, sorters_to_compare
from simdm.files import write_atomically
from simdm.scenarios.scenario import Scenario
from simdm.simulation.run_folder import claim
from simdm.simulation.runs import perform
from simdm.simulation.session import Agents, check_seed, simulate
from simdm.suggestions.arguments import check_item
from simdm.suggestions.readers import Taps, UsageLog, read_log
from simdm.tables import write_csv

FORMAT = 1

Progress = Callable[[int, int], None]
"""Told, as each sorter starts, how many are done and how many there are."""


def evaluate(
    log: str | Path | UsageLog,
    sorters: Iterable[Any] | Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    *,
    screen: int = 4,
    seed: int = 0,
    offer_new: bool = False,
    progress: Progress | None = None,
    user: str | None = None,
    time: str | None = None,
    item: str | None = None,
    day_first: bool | None = None,
) -> dict[str, Any]:
    """Have each sorter predict every change of item in a log, before it learns from it.

    A sorter is a name, a name with settings such as "markov,prior=true", a table, a class or an
    object; a mapping gives them labels. With none, all the built-in ones are compared. Where a
    log has several users, `trails` learns from the others' earlier taps unless told not to.
    An item new to a user is a miss, unless `offer_new` lets a prior offer it. `user`, `time`,
    `item` and `day_first` are as for `read_log`. There are no files without `out`.
    """
    if isinstance(log, UsageLog):
        source, usage = "the log", log
    else:
        source = str(log)
        usage = read_log(log, user=user, time=time, item=item, day_first=day_first)
    users = {name: Taps(*switches(taps.times, taps.items)) for name, taps in usage.users.items()}
    if all(len(taps.items) < 2 for taps in users.values()):
        raise InputError(f"{source}: no user goes from one item to another, so nothing is scored.")
    compared, seed = sorters_to_compare(sorters, len(users) > 1, offer_new), check_seed(seed)
    crowd = {"count": len(users), "days": _days(users), "screen": screen, "recorded": True}
    items = {item for taps in users.values() for item in taps.items}
    with explained(source):
        check_item(max(items, key=len))
        scenarios = {label: _scenario(crowd, one, offer_new) for label, one in compared.items()}
    if folder := None if out is None else Path(out):
        claim(folder)

    summaries, scores = {}, {}
    for number, (label, scenario) in enumerate(scenarios.items()):
        if progress:
            progress(number, len(compared))
        run = folder / _folder_name(number, label) if folder else None
        summaries[label], scores[label] = _run(users, scenario, seed, run)

    best = max(summaries, key=lambda label: summaries[label]["mrr"])
    evaluation: dict[str, Any] = {
        "format": FORMAT,
        "log": Path(source).name,
        "notes": usage.notes,
        "users": len(users),
        "items": len(items),
        "scored_taps": summaries[best]["scored_taps"],
        "screen": screen,
        "seed": seed,
        "offer_new": offer_new,
        "intervals_over": scores[best].unit,
        "best": best,
        "sorters": {
            label: _result(entry, summaries[label], scores[label], scores[best])
            for label, entry in compared.items()
        },
    }
    if folder:
        for number, (label, result) in enumerate(evaluation["sorters"].items()):
            result["run"] = _folder_name(number, label)
        _write(folder, evaluation, scores)
    return evaluation


def _days(users: Mapping[str, Taps]) -> float:
    first = min(taps.times[0] for taps in users.values() if taps.times)
    last = max(taps.times[-1] for taps in users.values() if taps.times)
    return last // DAY - first // DAY + 1


def _scenario(crowd: dict[str, Any], entry: ComparedSorter, offer_new: bool) -> Scenario:
    sharing = {"prior": entry.prior, "offer_new": entry.prior and offer_new}
    return Scenario({"mobile_users": crowd | sharing, "sorter": entry.sorter})


def _folder_name(number: int, label: str) -> str:
    return f"{number + 1:02}-{re.sub(r'[^A-Za-z0-9]+', '-', label)[:60].strip('-')}"


def _run(
    users: Mapping[str, Taps], scenario: Scenario, seed: int, out: Path | None
) -> tuple[dict[str, Any], Scores]:
    recorded = {name: RecordedUser.tapping(taps.times, taps.items) for name, taps in users.items()}
    agents, scores = Agents(users=recorded, roles={"mobile_users": "recorded"}), Scores()
    if out:
        return perform(scenario, seed, out, agents, [scores]).summary, scores
    return simulate(scenario, seed, lambda line: None, agents, [scores]), scores


def _result(entry: ComparedSorter, summary: dict, scores: Scores, best: Scores) -> dict[str, Any]:
    return {
        **{key: value for key, value in summary.items() if key.startswith("hit@")},
        **{key: summary[key] for key in ("mrr", "hit_rate", "stability")},
        "prior": entry.prior,
        "settings": dict(entry.sorter.table),
        "intervals": scores.intervals(),
        "behind_best": best.lead_over(scores),
        "hit_rate_over_time": summary["hit_rate_over_time"],
        "per_user": scores.by_user(),
    }


def _write(folder: Path, evaluation: dict[str, Any], scores: Mapping[str, Scores]) -> None:
    sorters = evaluation["sorters"]
    write_csv(folder / "sorters.csv", (_row(label, result) for label, result in sorters.items()))
    write_csv(
        folder / "users.csv",
        (
            {"sorter": label, "user": user, **means}
            for label, result in sorters.items()
            for user, means in result["per_user"].items()
        ),
    )
    write_csv(
        folder / "days.csv",
        (
            {"sorter": label, "day": date(1970, 1, 1) + timedelta(day), **means}
            for label, own in scores.items()
            for day, means in own.by_day().items()
        ),
    )
    write_atomically(
        folder / "evaluation.json", orjson.dumps(evaluation, option=orjson.OPT_INDENT_2)
    )


def _row(label: str, result: Mapping[str, Any]) -> dict[str, Any]:
    row = {"sorter": label, "prior": result["prior"]}
    for metric in METRICS:
        low, high = result["intervals"][metric] or (None, None)
        row |= {metric: result[metric], f"{metric}_low": low, f"{metric}_high": high}
    return row | {"stability": result["stability"]}
