"""Sorters scored on a real usage log, through the same clock and events as a simulation."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from simdm.evaluation.compared import ComparedSorter
from simdm.evaluation.folder import EvaluationFolder
from simdm.evaluation.trial import Outcome, Trial
from simdm.evaluation.verdict import verdict
from simdm.files import locked
from simdm.suggestions import SORTERS

FORMAT = 1
WORTH_WORKERS = 60_000
"""With fewer taps than this over all sorters, starting workers costs more than it saves."""
SLOWEST_FIRST = ("ant", "trails")

Progress = Callable[[int, int], None]
"""Told how many sorters are done, and how many there are."""


def evaluate(
    log: Any,
    sorters: Iterable[Any] | Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Have each sorter predict the taps of a log, each before it learns from it.

    `log` is a path or a DataFrame. A sorter is a name, a name with settings such as
    "markov,prior=true", a table, a class or an object; a mapping gives them labels. With none, all
    the built-in ones are compared. There are no files without `out`.

    The options are those of `simdm evaluate`: `screen`, `by`, `seed`, `repeats`, `typed`,
    `keystrokes`, `offer_new`, `drawn_ahead`, `score_from`, `incumbent`, `all_taps` and `names`;
    and those of `read_log`, such as `context`, `query` and `item`.
    """
    return compare(Trial.of(log, **options), sorters, out, jobs, scheduler, progress)


def compare(
    trial: Trial,
    sorters: Any,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    from simdm.simulation.workers import check_jobs

    check_jobs(jobs, scheduler)
    compared, report = trial.compared(sorters), progress or (lambda done, total: None)
    folder = None if out is None else EvaluationFolder(Path(out), trial, compared)
    with ExitStack() as stack:
        done: dict[str, Outcome] = {}
        runs: dict[str, Path] = {}
        if folder:
            stack.enter_context(locked(folder.path, "another process is still evaluating here."))
            done = {label: kept for label in compared if (kept := folder.finished(label))}
            # A cluster's workers need not see this disk.
            logged = [
                label for label in compared if trial.can_log(compared[label]) and not scheduler
            ]
            runs = {
                label: folder.run_folder(label).absolute() for label in logged if label not in done
            }
        waiting = {label: entry for label, entry in compared.items() if label not in done}
        report(len(done), len(compared))
        for label, outcome in _outcomes(trial, waiting, runs, jobs, scheduler, stack):
            done[label] = outcome
            if folder:
                folder.keep(label, outcome)
            report(len(done), len(compared))
        outcomes = {label: done[label] for label in compared}
        evaluation = _evaluation(trial, compared, outcomes)
        if folder:
            for label in compared:
                if (folder.path / folder.names[label]).is_dir():
                    evaluation["sorters"][label]["run"] = folder.names[label]
            if trial.log.private:
                evaluation["notes"].append(
                    "The folder holds no text from this history: items are numbered, and runs that "
                    "need names are left out. To keep the names, add --names (names=True)."
                )
            folder.finish(evaluation, outcomes)
    return evaluation


def _outcomes(
    trial: Trial,
    compared: dict[str, ComparedSorter],
    runs: dict[str, Path],
    jobs: int | None,
    scheduler: Any,
    stack: ExitStack,
) -> Iterator[tuple[str, Outcome]]:
    """Each sorter's, as it finishes. Unless asked, no class or object of a user's is sent away."""
    from simdm.simulation.workers import as_finished, workers

    run = partial(_run, trial, compared, runs)
    work = len(compared) * sum(len(taps.items) for taps in trial.log.users.values())
    built_in = all(entry.sorter.kind in SORTERS.members for entry in compared.values())
    worthwhile = jobs > 1 if jobs else built_in and len(compared) > 1 and work > WORTH_WORKERS
    if not (worthwhile or scheduler):
        return ((label, run(label)) for label in compared)
    submit = stack.enter_context(workers(run, jobs, scheduler))
    labels = sorted(compared, key=lambda label: compared[label].sorter.kind not in SLOWEST_FIRST)
    return ((label, future.result()) for label, future in as_finished(submit, labels))


def _run(
    trial: Trial, compared: dict[str, ComparedSorter], runs: dict[str, Path], label: str
) -> Outcome:
    return trial.run(compared[label], runs.get(label))


def _evaluation(
    trial: Trial, compared: dict[str, ComparedSorter], outcomes: dict[str, Outcome]
) -> dict[str, Any]:
    by, users = trial.by, trial.log.users
    order = sorted(
        outcomes, key=lambda label: outcomes[label].summary[by], reverse=by != "keystrokes"
    )
    summary, best = outcomes[order[0]]
    kinds = {label: compared[label].sorter.kind for label in order}
    rival = next((label for label in order if kinds[label] != kinds[order[0]]), order[-1])
    per_arm = best.units_to_confirm(outcomes[rival].scores, by)
    evaluation = {
        "format": FORMAT,
        "log": trial.source,
        "notes": list(trial.log.notes),
        "timed": trial.log.timed,
        "users": len(users),
        "items": len({item for taps in users.values() for item in taps.items}),
        "scored_taps": summary["scored_taps"],
        "scored": "searched" if trial.searched_only else "all",
        "score_from": trial.start,
        **{
            key: getattr(trial, key)
            for key in ("screen", "seed", "offer_new", "repeats", "drawn_ahead")
        },
        "intervals_over": best.unit,
        "by": by,
        "best": order[0],
        "ab_test": per_arm and {"against": rival, "per_arm": per_arm, "unit": best.unit},
        "sorters": {
            label: {
                **{key: value for key, value in own.items() if key.startswith("hit@")},
                **{key: own[key] for key in (*scores.metrics, "stability")},
                "prior": compared[label].prior,
                "settings": dict(compared[label].sorter.table),
                "intervals": scores.intervals(),
                "behind_best": best.lead_over(scores),
                "cold_start": scores.cold_start(),
                "hit_rate_over_time": own["hit_rate_over_time"],
                "per_user": scores.by_user(),
            }
            for label, (own, scores) in outcomes.items()
        },
    }
    return evaluation | verdict(evaluation)
