"""What a run's summary says, in words. The terminal, the pages and the report all use these."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from simdm.analysis.formatting import objective_texts
from simdm.analysis.hits import BLOCK
from simdm.analysis.report.content import counted, percent
from simdm.analysis.scores import DAY

MOST_TOLD = 6
"""More changes than this are told as one drift."""
_MOST_HABIT_CHANGES = 3
REGRET = "Regret is how much worse the recommendation is than the true best, at that moment."

Summary = Mapping[str, Any]


def step_of(summary: Summary) -> str:
    """What the search counts."""
    return summary.get("step", "generation")


def search_headline(summary: Summary) -> str:
    steps = counted(summary.get("generations", 0), step_of(summary))
    regret, changes = summary.get("regret"), summary.get("weight_changes")
    if "interrupted" in summary:
        so_far = "" if regret is None else f", with regret last at {percent(regret)}"
        return f"The run was interrupted after {steps}{so_far}"
    if regret is None or changes is None:
        answers = counted(summary.get("questions", 0), "answer")
        if label := summary.get("recommendation", {}).get("label"):
            return f"After {answers}, the recommendation is {label}"
        return f"A search of {steps}, with {answers}"
    ending = f"regret ends at {percent(regret)}"
    if not changes:
        return f"With no change of mind, {ending}"
    announced = {change["reversed"] is not None for change in changes if change["answers_before"]}
    manner = "" if len(announced) != 1 else "announced " if True in announced else "silent "
    article = "an" if manner == "announced " else "a"
    if len(changes) > MOST_TOLD:
        return f"After {article} {manner}drift of preferences, {ending}"
    how_many = f"{len(changes)} {manner}changes" if changes[1:] else f"{article} {manner}change"
    return f"After {how_many} of mind, {ending}"


def search_sentences(summary: Summary) -> Iterator[str]:
    """What changed, what the learner made of it, and how far the regret can be trusted."""
    yield from _changes(summary)
    yield from _alarms(summary)
    if "first_weights" not in summary and (revised := summary.get("answers_reversed")):
        yield f"The decision maker revised {counted(revised, 'answer')}."
    if unasked := summary.get("unasked"):
        yield f"{counted(unasked, 'interaction')} passed without an answer."
    yield from _regret_caveats(summary)


def _changes(summary: Summary) -> Iterator[str]:
    changes, step = summary.get("weight_changes") or [], step_of(summary)
    if len(changes) <= MOST_TOLD:
        for change in changes:
            outcome = _outcome(summary, change, is_last=change is changes[-1])
            yield f"The weights changed at {step} {change['generation']:,}{outcome}."
        return
    span = f"from {step} {changes[0]['generation']:,} to {changes[-1]['generation']:,}"
    yield f"The weights changed {len(changes):,} times, {span}."
    reversals = [change["reversed"] for change in changes if change["reversed"] is not None]
    if reversals:
        yield f"The decision maker said so, and reversed {counted(sum(reversals), 'answer')}."
    if detected := [change["detected_after"] for change in changes if change["detected_after"]]:
        yield f"The learner first detected a change from the answers after answer {detected[0]:,}."
    elif summary["alarms"] is not None and not any(reversals):
        yield "The learner did not detect it."


def _outcome(summary: Summary, change: Summary, is_last: bool) -> str:
    if not change["answers_before"]:
        return ", before any answer"
    if change["reversed"]:
        return f"; the decision maker said so, and reversed {counted(change['reversed'], 'answer')}"
    manner = ", unannounced" if change["reversed"] is None else ", which reversed no earlier answer"
    if answer := change["detected_after"]:
        return f"{manner}; the learner detected it after answer {answer:,}"
    if summary["alarms"] is None:
        return f"{manner}; this learner gives no verdict on changes"
    if not is_last:
        return f"{manner}; the learner had not detected it by the next change"
    if summary["questions"] == change["answers_before"]:
        return f"{manner}; no answer followed"
    verdict = "had not yet detected" if "interrupted" in summary else "missed"
    return f"{manner}; the learner {verdict} it"


def _alarms(summary: Summary) -> Iterator[str]:
    if others := [a["answer"] for a in summary.get("alarms") or () if not a["follows_change"]]:
        when = f"after answer{'s' * bool(others[1:])} {_listed(others)}"
        if "first_weights" in summary:
            yield f"The learner raised a false alarm {when}."
        else:
            yield f"The learner saw a change of mind in the answers {when}."


def _listed(numbers: Sequence[int]) -> str:
    rest = len(numbers) - MOST_TOLD
    return ", ".join(map(str, numbers[:MOST_TOLD])) + (f" and {rest:,} more" if rest > 0 else "")


def _regret_caveats(summary: Summary) -> Iterator[str]:
    if "first_weights" not in summary:
        yield "The true weights are unknown, so there is no regret to show."
    elif cause := summary.get("regret_unknown"):
        yield f"The regret is unknown: {cause}"
    elif (gap := summary.get("gap_to_best_evaluated")) is not None:
        yield "The front is unknown and evaluations are expensive, so the regret is unknown."
        worse = f"{percent(gap)} worse than " if gap else ""
        yield f"The recommendation is {worse}the best solution evaluated."
    elif summary.get("front") == "seen" and summary.get("regret") is not None:
        yield "This regret is against the best solution evaluated, so the true one may be larger."
    elif summary.get("front") == "searched":
        yield "The front is unknown, so regret is estimated from a separate, longer search."
    if (first := summary.get("regret_by_first_weights")) is not None:
        yield (
            "What was shown moved the weights that judge the result. "
            f"By the first weights, the regret is {percent(first)}."
        )


def recommendation(summary: Summary) -> str:
    pick, names = summary["recommendation"], summary["objectives"]
    texts = objective_texts(pick, names, summary.get("units"))
    values = ", ".join(f"{name} = {text}" for name, text in zip(names, texts, strict=True))
    return (
        f"Recommended: {pick['label']} ({values})" if "label" in pick else f"Recommended: {values}"
    )


def why_rejected(belief: Summary) -> str:
    """Why a recommendation may be an option that the last answer turned down."""
    chance = belief.get("change_chance")
    odds = "" if chance is None else f" (the chance of a change of mind is put at {chance:.0%})"
    return (
        "The last answer preferred another option to this one, but the earlier answers outweigh "
        f"it{odds}. If they no longer hold, revise them."
    )


def how_to_continue(summary: Summary) -> str:
    if set(summary["agents"].values()) <= {"artificial", "stand-in"}:
        return "To continue it, run `simdm resume` on its folder."
    if "live" in summary["agents"].values():
        return "To continue it, give the command that began it, with its folder as --out."
    return "To complete it, give the command that began it, with a new --out."


def usage_headline(summary: Summary) -> str:
    if not summary["scored_taps"]:
        return f"{counted(summary['taps'], 'tap')}, none of which could have been predicted"
    if "wanted_hit_rate" in summary:
        return (
            f"The wanted item was on the screen for {percent(summary['wanted_hit_rate'])} of taps"
        )
    return f"{percent(summary['hit_rate'])} of taps were on the screen"


def usage_sentences(summary: Summary) -> Iterator[str]:
    """How the sorter met the first changes of habits, and how users reacted to it."""
    if not summary["scored_taps"]:
        return
    changes, start = summary["habit_changes"], first_day(summary["hit_rate_over_time"])
    many = len(changes) > _MOST_HABIT_CHANGES
    for change in changes[: 1 if many else None]:
        yield f"Habits changed on day {round((change['time'] - start) / DAY, 1):g}{_dip(change)}."
    if many:
        each = " for some users" if summary["users"] > 1 else ""
        yield f"That was the first of {len(changes):,} changes{each}."
    if "settled" in summary:
        yield (
            f"Users settled for another item in {percent(summary['settled'])} of taps and searched "
            f"in {percent(summary['searched'])}, so {percent(summary['hit_rate'])} of what they "
            "opened was on the screen."
        )
    if (keystrokes := summary.get("keystrokes")) is not None:
        yield f"An item took {keystrokes:.2f} keystrokes on average."


def first_day(series: Summary) -> float:
    return min(series["time"]) // DAY * DAY


def _dip(change: Summary) -> str:
    before, after, taps = change["before"], change["curve"][0], change["taps_to_recover"]
    if before is None or after is None:
        return ", with too few taps to compare"
    moved = (
        f": the hit rate went from {percent(before)} to {percent(after)} in the next {BLOCK} taps"
    )
    if taps:
        return f"{moved}, and recovered after {counted(taps, 'tap')}"
    if taps == 0:
        return f"{moved}, with no lasting dip"
    return moved if after >= before else f"{moved}, and was not seen to recover"
