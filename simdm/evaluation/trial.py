"""A real log and the rules by which sorters are scored on it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from itertools import chain, compress, repeat
from operator import ne
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from simdm.agents.mobile import Leave, Look, MobileUser, RecordedUser, Step, Tap
from simdm.agents.mobile.recorded import aliases
from simdm.analysis.scores import DAY, METRICS, Scores
from simdm.analysis.usage import UsageSummary
from simdm.configuration.settings import explained
from simdm.errors import InputError, SimdmError
from simdm.evaluation.compared import ComparedSorter, sorters_to_compare
from simdm.log import Event, Listener
from simdm.scenarios.scenario import Scenario
from simdm.simulation.clock import Clock
from simdm.simulation.processes.taps import start_taps
from simdm.simulation.runs import perform
from simdm.simulation.session import Agents, check_seed
from simdm.suggestions import SORTERS
from simdm.suggestions.arguments import MAX_CONTEXT_KEYS, check_item
from simdm.suggestions.readers import Taps, UsageLog, read_log

UNTIMED_BLOCK = 200
"""In a log without times, so many taps stand in for a day."""
_UNSCORED = {"unscored": True}


class Outcome(NamedTuple):
    summary: dict[str, Any]
    scores: Scores


@dataclass(frozen=True)
class Trial:
    source: str
    log: UsageLog
    seed: int
    by: str
    """The metric that decides."""
    screen: int
    repeats: bool
    typing: bool
    offer_new: bool
    drawn_ahead: bool
    start: float | None
    """The time from which taps are scored."""

    @classmethod
    def of(
        cls,
        log: Any,
        *,
        screen: int | None = None,
        by: str | None = None,
        seed: int = 0,
        repeats: bool = False,
        typed: int | None = None,
        keystrokes: bool = False,
        offer_new: bool = False,
        drawn_ahead: bool = False,
        score_from: float | str | date | None = None,
        incumbent: Any = None,
        all_taps: bool = False,
        names: bool = False,
        **reading: Any,
    ) -> "Trial":
        """docs/evaluation.md explains the options. Any others are those of `read_log`."""
        source = Path(log).name if isinstance(log, str | Path) else "the log"
        usage = log if isinstance(log, UsageLog) else read_log(log, **reading)
        if typed is not None and (type(typed) is not int or typed < 1 or reading.get("query")):
            raise InputError("typed: give a number of letters from 1, or a column of queries.")
        users = {
            n: _prepared(t, repeats, typed, all_taps) for n, t in usage.users.items() if t.items
        }
        if all(len(taps.items) < 2 for taps in users.values()):
            cause = "taps twice" if repeats else "goes from one item to another"
            raise InputError(f"{source}: no user {cause}, so nothing is scored.")
        has_queries = any(taps.queries for taps in users.values())
        if has_queries and drawn_ahead:
            raise InputError("drawn_ahead: a screen that is drawn before the tap has no query.")
        by = by or ("keystrokes" if keystrokes else "mrr" if screen is None else "hit_rate")
        if by not in METRICS:
            raise InputError(f"by: expected one of {', '.join(METRICS)}, but found {by!r}.")
        usage = replace(usage, users=users, private=usage.private and not names)
        with explained(source):
            _check_texts(usage)
            start = None if score_from is None else _start(usage, score_from)
        typing = keystrokes or has_queries or by == "keystrokes"
        rules = 4 if screen is None else screen, repeats, typing, offer_new, drawn_ahead
        trial = cls(source, usage, check_seed(seed), by, *rules, start)
        return trial if incumbent is None else trial._shown_by(incumbent)

    @property
    def searched_only(self) -> bool:
        """Whether the log has another sorter's screens, so that only searches are scored."""
        return any(taps.shown for taps in self.log.users.values())

    def until(self, end: float) -> "Trial":
        """The taps before a time, all scored."""
        users = {n: _kept(t, [time < end for time in t.times]) for n, t in self.log.users.items()}
        log = replace(self.log, users={name: taps for name, taps in users.items() if taps.items})
        return replace(self, log=log, start=None)

    def compared(self, sorters: Any) -> dict[str, ComparedSorter]:
        has_others = len(self.log.users) > 1
        compared = sorters_to_compare(sorters, has_others, self.offer_new, self.screen, self.typing)
        for entry in compared.values():
            self._scenario(entry)
        return compared

    def can_log(self, entry: ComparedSorter) -> bool:
        """Whether its run can be written. A private log's must be one that needs no names."""
        named = any(isinstance(value, dict) for value in entry.sorter.settings.values())
        blind = entry.sorter.kind in SORTERS.members and entry.sorter.settings and not named
        return not self.log.private or bool(blind and not self.typing)

    def run(
        self, entry: ComparedSorter, out: Path | None = None, listeners: Sequence[Listener] = ()
    ) -> Outcome:
        users = _numbered(self.log.users) if out and self.log.private else self.log.users
        recorded = {name: RecordedUser(self._steps(taps)) for name, taps in users.items()}
        agents = Agents(users=recorded, roles={"mobile_users": "recorded"})
        scores = Scores(METRICS[: 4 + self.typing], DAY if self.log.timed else UNTIMED_BLOCK)
        scenario, listeners = self._scenario(entry), [scores, *listeners]
        try:
            if out:
                summary = perform(scenario, self.seed, out, agents, listeners).summary
            else:
                summary = _unlogged(scenario, self.seed, recorded, listeners)
        except SimdmError:
            if self.log.private and entry.sorter.kind not in SORTERS.members:
                raise SimdmError(
                    f"{entry.sorter.kind} failed. Its message may quote the history: to see it, "
                    "add --names (names=True)."
                ) from None
            raise
        if not scores.days:
            cause = "every tap was on what was shown" if self.searched_only else "it is too short"
            raise InputError(f"{self.source}: nothing is scored, as {cause}.")
        return Outcome(summary, scores)

    def _scenario(self, entry: ComparedSorter) -> Scenario:
        users = self.log.users.values()
        first, last = min(taps.times[0] for taps in users), max(taps.times[-1] for taps in users)
        crowd = {"count": len(users), "days": last // DAY - first // DAY + 1, "recorded": True}
        rules = {key: getattr(self, key) for key in ("screen", "repeats", "typing", "offer_new")}
        with explained(self.source):
            table = crowd | rules | {"prior": entry.prior}
            return Scenario({"mobile_users": table, "sorter": entry.sorter})

    def _steps(self, taps: Taps) -> Iterator[Step | Tap]:
        columns = (taps.contexts, taps.queries, taps.candidates, taps.shown)
        rows: Any = zip(taps.times, taps.items, *(c or repeat(None) for c in columns), strict=False)
        last = None
        for time, item, context, query, candidates, shown in rows:
            # A screen causes taps on what it shows. What is searched for was surely wanted.
            unscored = (shown and item in shown) or (self.start is not None and time < self.start)
            ahead = last if self.drawn_ahead else None
            last = Tap(
                time, item, context, query, candidates, shown, _UNSCORED if unscored else None
            )
            yield Look((ahead or last).time, (ahead or last).context, query, candidates)
            yield last
        yield Leave()

    def _shown_by(self, incumbent: Any) -> "Trial":
        """With the screens that a sorter would have drawn, for a log that did not keep them."""
        screens: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)

        def note(event: Event) -> None:
            if event["event"] == "suggestion":
                screens[event["user"]].append(tuple(event["items"]))

        [entry] = self.compared([incumbent]).values()
        self.run(entry, listeners=[note])
        users = {name: replace(taps, shown=screens[name]) for name, taps in self.log.users.items()}
        return replace(self, log=replace(self.log, users=users))


def _unlogged(
    scenario: Scenario, seed: int, users: Mapping[str, MobileUser], listeners: Sequence[Listener]
) -> dict[str, Any]:
    """A run's summary. Its events are never written, which would take longer than the sorting."""
    assert scenario.usage
    clock, summary = Clock(len), UsageSummary()
    listeners = [summary, *listeners]

    def emit(event: str, /, **fields: Any) -> None:
        fields["event"], fields["time"] = event, clock.seconds()
        for listener in listeners:
            listener(fields)

    source = SimpleNamespace(emit=emit, emit_checksummed=emit)
    clock.log = cast(Any, SimpleNamespace(source=lambda name: source))
    start_taps(clock, users, scenario.usage.mobile_users, scenario.usage.sorter, seed)
    clock.run()
    return summary.result()


def _prepared(taps: Taps, repeats: bool, typed: int | None, all_taps: bool) -> Taps:
    if not repeats:  # Nobody needs the open item suggested.
        taps = _kept(taps, list(map(ne, taps.items, chain([None], taps.items))))
    if typed:
        taps = replace(taps, queries=[item[:typed] for item in taps.items])
    return replace(taps, times=list(map(float, taps.times)), shown=None if all_taps else taps.shown)


def _kept(taps: Taps, keep: list[bool]) -> Taps:
    return Taps(**{name: rows and list(compress(rows, keep)) for name, rows in vars(taps).items()})


def _check_texts(log: UsageLog) -> None:
    for taps in log.users.values():
        check_item(max(taps.items, key=len))
        check_item(max(taps.queries or [""], key=len), "a query")
        if len(set().union(*taps.contexts or ())) > MAX_CONTEXT_KEYS:
            raise InputError(f"context: a sorter takes at most {MAX_CONTEXT_KEYS} columns.")


def _start(log: UsageLog, given: Any) -> float:
    """The time of a date, or that by which a share of the taps has been made."""
    times = sorted(chain.from_iterable(taps.times for taps in log.users.values()))
    text = str(given).strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = -1
    if 0 <= share < 1:
        return times[int(share * len(times))]
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        cause = "expected a share below 1 such as 0.6, or a date such as 2024-03-13"
        raise InputError(f"score_from: {cause}, but found {given!r}.") from None
    if not log.timed:
        raise InputError("score_from: the log has no times. Give a share, such as 0.6.")
    if (start := moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) > times[-1]:
        raise InputError(
            f"score_from: the log ends on {datetime.fromtimestamp(times[-1], UTC):%F}."
        )
    return start


def _numbered(users: dict[str, Taps]) -> dict[str, Taps]:
    """With "item 1", "value 1"... in order of first use, in place of a history's own text."""

    def lists(column: Any) -> Any:
        return column and [items and tuple(map(item, items)) for items in column]

    item, value = aliases("item"), aliases("value")
    return {
        name: Taps(
            taps.times,
            list(map(item, taps.items)),
            taps.contexts and [{k: value(v) for k, v in own.items()} for own in taps.contexts],
            candidates=lists(taps.candidates),
            shown=lists(taps.shown),
        )
        for name, taps in users.items()
    }
