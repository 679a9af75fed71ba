"""The numbers and curves that a study takes from a run's summary."""

from collections.abc import Iterator, Mapping
from typing import Any

USUAL = {
    "regret": "lower",
    "regret_after_change": "lower",
    "best_gap": "lower",
    "mean_gap": "lower",
    "generations_to_recover": "lower",
    "hypervolume": "higher",
    "hit_rate": "higher",
    "mrr": "higher",
    "hit_rate_after_change": "higher",
    "taps_to_recover": "lower",
}
"""What is compared unless a study says otherwise, and which way is better."""
BETTER = (
    USUAL
    | dict.fromkeys(("cost", "best", "mean"), "lower")
    | dict.fromkeys(("regret_recovered", "hit_rate_recovered", "wanted_hit_rate"), "higher")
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
    return {"measures": measures, "curves": list(_curves(summary))}


def _curves(summary: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Tables of lists, named `curve` or `..._over_time`. The first list is the axis."""
    for name, table in summary.items():
        if name.endswith(("curve", "_over_time")) and isinstance(table, dict):
            lists = {key: value for key, value in table.items() if isinstance(value, list)}
            if axis := next(iter(lists), None):
                yield {"axis": axis, "at": lists.pop(axis), "values": lists}
