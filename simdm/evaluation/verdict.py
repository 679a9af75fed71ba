"""What an evaluation can tell, in words, and no more than that."""

from collections.abc import Mapping
from typing import Any

from simdm.suggestions import SORTERS

Evaluation = Mapping[str, Any]


def metric_name(metric: str, screen: int) -> str:
    return {"mrr": "MRR", "hit_rate": f"hit@{screen}"}.get(metric, metric)


def verdict(evaluation: Evaluation) -> dict[str, Any]:
    """The `verdict`, and whether the best sorter is `clear` of the others."""
    best, by = evaluation["best"], evaluation["by"]
    leads = {
        label: result["behind_best"][by]["interval"]
        for label, result in evaluation["sorters"].items()
        if label != best
    }
    if not leads:
        return {"clear": False, "verdict": f"Only {best} was scored."}
    name = metric_name(by, evaluation["screen"])
    first = f"{best} " + (
        "needs the fewest keystrokes" if by == "keystrokes" else f"has the best {name}"
    )
    level = [label for label, interval in leads.items() if not interval or interval[0] <= 0]
    confidence = f"(95%, over {evaluation['intervals_over']})"
    suspect = _is_simple(evaluation)
    if not all(leads.values()):
        sentences = [f"{first}.", "The log is too short to give an interval."]
    elif level:
        sentences = [
            f"{first}, but not clearly.",
            f"It may be level with {'; '.join(level)} {confidence}.",
        ]
    elif suspect:
        sentences = [f"{first} on this log.", f"Its lead is more than noise {confidence}."]
    else:
        sentences = [
            f"{first}, clear of all others.",
            f"That is at 95%, over {evaluation['intervals_over']}.",
        ]
    if evaluation["scored"] == "searched":
        sentences.append(
            "A screen causes taps on what it shows, so only taps on items that were not shown are "
            "scored, among those items. The figures order the sorters, and are not live hit rates."
        )
        sentences += ["Such a log cannot settle a win of a simple sorter."] * suspect
    elif suspect:
        sentences.append(
            f"If the users saw the screens of {best}, the log favours it, and it need not be best "
            "live. In that case add a column `shown`, or name that sorter with --incumbent."
        )
    if test := evaluation["ab_test"]:
        sentences.append(
            f"To confirm the lead over {test['against']}, an A/B test needs about "
            f"{test['per_arm']:,} {test['unit']} in each arm, with as many taps as here."
        )
    return {"clear": not level and not suspect, "verdict": " ".join(sentences)}


def _is_simple(evaluation: Evaluation) -> bool:
    """The default can imitate a simple sorter, which seldom wins unless a screen shaped the log."""
    kind = evaluation["sorters"][evaluation["best"]]["settings"]["kind"]
    return kind in SORTERS.members and kind != SORTERS.default
