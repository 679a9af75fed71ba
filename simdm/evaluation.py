"""Sorters scored on a real usage log, through the same clock and events as a simulation."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from simdm.agents.mobile.recorded import RecordedUser, switches
from simdm.analysis.scores import DAY, METRICS, Scores
from simdm.analysis.usage import UsageSummary
from simdm.clock.clock import Clock
from simdm.clock.taps import start_taps
from simdm.errors import InputError
from simdm.files import write_atomically
from simdm.parts import Choice
from simdm.scenarios.usage import MobileUsers
from simdm.settings import SettingError, explained, plain
from simdm.suggestions import SORTERS, Sorter
from simdm.suggestions.readers import Taps, UsageLog, read_log
from simdm.tables import write_csv

FORMAT = 1

Progress = Callable[[str, int, int], None]
"""Told each sorter's name as it starts, how many are done, and how many there are."""


class Entrant(NamedTuple):
    sorter: Choice[Sorter]
    prior: bool


def evaluate(
    log: str | Path | UsageLog,
    sorters: Iterable[Any] | Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    *,
    screen: int = 4,
    seed: int = 0,
    offer_new: bool = False,
    progress: Progress | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """Have each sorter foretell every change of item in a log, before it learns from it.

    A sorter is a name, a name with settings such as "markov,prior=true", a table, a class or an
    object; a mapping gives them labels. With none, all the built-in ones are compared. Where a
    log has several users, `trails` learns from the others' earlier taps unless told not to.
    An item new to a user is a miss, unless `offer_new` lets a prior offer it. `reading` goes to
    `read_log`: `user`, `time`, `item` and `day_first`. There are no files without `out`.
    """
    source = "the log" if isinstance(log, UsageLog) else str(log)
    usage = log if isinstance(log, UsageLog) else read_log(log, **reading)
    users = {name: Taps(*switches(taps.times, taps.items)) for name, taps in usage.users.items()}
    if all(len(taps.items) < 2 for taps in users.values()):
        raise InputError(f"{source}: no user goes from one item to another, so nothing is scored.")
    entrants = _entrants(sorters, len(users) > 1, offer_new)
    with explained(source):
        crowd = MobileUsers(count=len(users), days=_days(users), screen=screen, recorded=True)
    folder = None if out is None else Path(out)

    summaries, scores = {}, {}
    for number, (label, (sorter, prior)) in enumerate(entrants.items()):
        if progress:
            progress(label, number, len(entrants))
        settings = crowd.model_copy(update={"prior": prior, "offer_new": prior and offer_new})
        run = folder and folder / _folder_name(number, label)
        summaries[label], scores[label] = _run(users, settings, sorter, seed, run)

    best = max(summaries, key=lambda label: summaries[label]["mrr"])
    evaluation = {
        "format": FORMAT,
        "log": Path(source).name,
        "notes": usage.notes,
        "users": len(users),
        "items": len({item for taps in users.values() for item in taps.items}),
        "scored_taps": summaries[best]["scored_taps"],
        "screen": screen,
        "seed": seed,
        "offer_new": offer_new,
        "intervals_over": scores[best].unit,
        "best": best,
        "sorters": {
            label: _result(entrant, summaries[label], scores[label], scores[best])
            for label, entrant in entrants.items()
        },
    }
    if folder:
        _write(folder, evaluation, scores)
    return evaluation


def _entrants(given: Any, has_others: bool, offer_new: bool) -> dict[str, Entrant]:
    if isinstance(given, str | type):
        given = [given]
    given = given or _all_sorters(has_others, offer_new)
    labelled = given.items() if isinstance(given, Mapping) else ((None, one) for one in given)
    entrants: dict[str, Entrant] = {}
    for label, one in labelled:
        with explained("sorter"):
            entrant = _entrant(one, has_others)
        label = label or (one if isinstance(one, str) else entrant.sorter.kind)
        if entrants.setdefault(label, entrant) is not entrant and not isinstance(one, str):
            raise InputError(f"two sorters are both {label!r}. Label them, as {{label: sorter}}.")
    return entrants


def _all_sorters(has_others: bool, offer_new: bool) -> list[str]:
    """Each sorter as it comes. For a fair match, also the other way if a prior can matter to it."""
    names = list(SORTERS.members)
    if has_others:
        names.append(f"{SORTERS.default},prior=false")
        names += [
            f"{name},prior=true"
            for name in SORTERS.members
            if name != SORTERS.default
            and (offer_new or "prior_weight" in SORTERS.choose(name).settings)
        ]
    return names


def _entrant(given: Any, has_others: bool) -> Entrant:
    if isinstance(given, str):
        given = _spelled_out(given)
    table = plain(given) if isinstance(given, Mapping) else {"kind": given}
    prior = table.pop("prior", None)
    sorter = SORTERS.choose(table)
    if not isinstance(prior, bool | None):
        raise SettingError.at("prior", f"should be true or false, but found {prior!r}.")
    if prior and "prior" not in sorter.needs:
        raise SettingError.at("prior", f"{sorter.kind} takes no prior.")
    if prior is None:
        prior = sorter.kind == SORTERS.default and "prior" in sorter.needs
    return Entrant(sorter, prior and has_others)


def _spelled_out(text: str) -> dict[str, Any]:
    kind, _, settings = text.partition(",")
    try:
        return {"kind": kind.strip(), **tomllib.loads(f"table = {{{settings}}}")["table"]}
    except tomllib.TOMLDecodeError:
        example = "'frecency,half_life=3600'"
        raise InputError(f"expected one name and its settings, as {example}: {text!r}.") from None


def _days(users: Mapping[str, Taps]) -> float:
    first = min(taps.times[0] for taps in users.values() if taps.times)
    last = max(taps.times[-1] for taps in users.values() if taps.times)
    return last // DAY - first // DAY + 1


def _folder_name(number: int, label: str) -> str:
    return f"{number + 1:02}-{re.sub(r'[^A-Za-z0-9]+', '-', label)[:60].strip('-')}"


def _run(
    users: Mapping[str, Taps], settings: MobileUsers, sorter: Choice, seed: int, out: Path | None
) -> tuple[dict[str, Any], Scores]:
    summary, scores = UsageSummary(), Scores()
    clock = Clock(len, [summary, scores])
    recorded = {name: RecordedUser.tapping(taps.times, taps.items) for name, taps in users.items()}
    start_taps(clock, recorded, settings, sorter, seed)
    clock.run()
    return summary.result(), scores


def _result(entrant: Entrant, summary: dict, scores: Scores, best: Scores) -> dict[str, Any]:
    return {
        **{key: value for key, value in summary.items() if key.startswith("hit@")},
        **{key: summary[key] for key in ("mrr", "hit_rate", "stability")},
        "prior": entrant.prior,
        "settings": dict(entrant.sorter.table),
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
