"""A run's summary as short tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table

from simdm.cli.usage_summary import usage_summary

_ROWS = 20
_COMPARED = ("regret", "regret_after_change", "best_gap", "hit_rate", "hit@1", "mrr", "stability")
_FRONTS = {
    "searched": "The front is unknown: its ideal, nadir and best come from a separate search.",
    "seen": "The front is unknown and evaluations are dear, so the best is the best evaluated.",
}

Summary = Mapping[str, Any]


def run_summary(summary: Summary) -> Iterator[Any]:
    """Tables and lines to print."""
    if "story" in summary:
        yield _questions(summary)
        yield from _outcome(summary)
    if "taps" in summary:
        yield usage_summary(summary)


def comparison(recorded: Summary, varied: Summary) -> Table:
    table = Table("", "Recorded", "What if", box=box.SIMPLE_HEAD)
    for key in _COMPARED:
        if recorded.get(key) is not None or varied.get(key) is not None:
            values = (summary.get(key) for summary in (recorded, varied))
            table.add_row(key, *("" if value is None else f"{value:.3f}" for value in values))
    return table


def _questions(summary: Summary) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Question", justify="right")
    table.add_column("Generation", justify="right")
    table.add_column("Change")
    table.add_column("Learned weights")
    table.add_column("Regret" if "regret" in summary else "", justify="right")
    if weights := summary.get("first_weights"):
        table.add_row("start", "0", f"wants {_weights(weights)}")
    for row in _abridged(summary["story"]):
        cells = (str(row["question"]), str(row["generation"]), _change(row))
        learned, style = _weights(row.get("learned")), "bold" if "weights" in row else None
        table.add_row(*cells, learned, _percent(row["regret"]), style=style)
    table.add_row("end", str(summary["generations"]), "", "", _percent(summary.get("regret")))
    return table


def _abridged(rows: Sequence[Summary]) -> list[Summary]:
    """Of a long session: evenly spaced questions, the last, and its few changes of mind."""
    changes = [row["question"] for row in rows if "weights" in row]
    kept = {len(rows), *(changes if len(changes) <= _ROWS / 2 else [])}
    step = -(-len(rows) // _ROWS)
    return [row for i, row in enumerate(rows) if i % step == 0 or row["question"] in kept]


def _change(row: Summary) -> str:
    lines = [f"wants {_weights(row['weights'])}"] if "weights" in row else []
    if "reversed" in row:
        count = len(row["reversed"])
        lines.append(f"reverses {count} answer{'' if count == 1 else 's'}")
    if row["choice"] is None:
        lines.append("cannot tell")
    return "\n".join(lines)


def _outcome(summary: Summary) -> Iterator[str]:
    if pick := summary.get("recommendation"):
        pairs = zip(summary["objectives"], pick["objectives"], strict=True)
        values = ", ".join(f"{name} = {value:.6g}" for name, value in pairs)
        yield (
            f"Recommended: {pick['label']} ({values})"
            if "label" in pick
            else f"Recommended: {values}"
        )
    if "regret" in summary:
        yield "Regret: how much worse than the true best the recommendation was, at that point."
    if unasked := summary["unasked"]:
        yield f"Interactions with one solution on offer, or no doubt to settle: {unasked}."
    if summary.get("front") in _FRONTS:
        yield _FRONTS[summary["front"]]
    yield from summary["notes"]


def _weights(weights: Sequence[float] | None) -> str:
    return " ".join(f"{weight:.2f}" for weight in weights or ())


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
