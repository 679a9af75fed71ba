"""The numbers and curves that a study takes from a run's summary."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

GAP = "gap_to_best_evaluated"
USUAL = {
    "regret": "lower",
    "regret_after_change": "lower",
    GAP: "lower",
    "regret_by_first_weights": "lower",
    "best_gap": "lower",
    "mean_gap": "lower",
    "generations_to_recover": "lower",
    "hypervolume": "higher",
    "wanted_hit_rate": "higher",  # Before hit_rate, which counts taps that the screen caused.
    "hit_rate": "higher",
    "keystrokes": "lower",
    "mrr": "higher",
    "hit_rate_after_change": "higher",
    "taps_to_recover": "lower",
}
"""What is compared unless a study says otherwise, and which way is better."""
BETTER = (
    USUAL
    | dict.fromkeys(("cost", "best", "mean", "effort"), "lower")
    | dict.fromkeys(("regret_recovered", "hit_rate_recovered"), "higher")
    | {"mean_hypervolume": "higher", "held_out_accuracy": "higher", "held_out_log_loss": "lower"}
    | {f"hit@{k}": "higher" for k in (1, 2, 3, 4, 5, 10)}
)

# A time to recover, what shows that there was something to recover from, and what recovers.
_RECOVERIES = (
    ("generations_to_recover", "changes_of_mind", "regret_recovered"),
    ("taps_to_recover", "hit_rate_before_change", "hit_rate_recovered"),
)


def measured(summary: Mapping[str, Any]) -> dict[str, Any]:
    """`measures` and `curves`. A measure that does not apply is left out; None means never."""
    measures = {
        name: value
        for name, value in summary.items()
        if type(value) in (int, float) and name not in ("format", "seed")
    }
    for time, change, recovered in _RECOVERIES:
        if time in summary and summary.get(change):
            measures |= {time: summary[time], recovered: int(summary[time] is not None)}
    why = {key: summary[key] for key in ["regret_unknown"] if key in summary}
    return {"measures": measures, "curves": list(_curves(summary)), **why}


def _curves(summary: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Tables of lists, named `curve` or `..._over_time`. The first list is the axis."""
    changes = {
        "generation": summary.get("changes_of_mind", []),
        "time": [change["time"] for change in summary.get("habit_changes", [])],
    }
    for name, table in summary.items():
        if name.endswith(("curve", "_over_time")) and isinstance(table, dict):
            lists = {key: value for key, value in table.items() if isinstance(value, list)}
            if axis := next(iter(lists), None):
                at = lists.pop(axis)
                lists = {key: own for key, own in lists.items() if own.count(None) < len(own)}
                if name == "curve" and summary.get("effort"):
                    lists["effort"] = _efforts(summary, at)
                yield {"axis": axis, "at": at, "values": lists, "changes": changes.get(axis, [])}


def _efforts(summary: Mapping[str, Any], generations: list[int]) -> list[float]:
    """The effort spent by each assessment, which precedes its generation's question."""
    asked = [row["generation"] for row in summary["story"]]
    spent = list(accumulate((row.get("effort", 0) for row in summary["story"]), initial=0))
    return [spent[bisect_left(asked, at)] for at in generations[:-1]] + spent[-1:]


def outcome_of(summary: Mapping[str, Any]) -> dict[str, Any]:
    """What a participant was recommended, and the weights that were learned from them."""
    pick, names = summary.get("recommendation"), summary.get("objectives", [])
    if not pick:
        return {}
    design = ", ".join(f"{name}={value}" for name, value in (pick.get("design") or {}).items())
    weights = summary.get("belief", {}).get("weights") or []
    return (
        {"recommendation": pick.get("label") or design or None}
        | {f"recommended {n}": value for n, value in zip(names, pick["objectives"], strict=False)}
        | {f"weight of {n}": weight for n, weight in zip(names, weights, strict=False)}
    )
