"""A run's summary as short tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table

from simdm.analysis import sentences
from simdm.analysis.formatting import variable_texts
from simdm.analysis.report.content import counted
from simdm.cli.seating import printable
from simdm.cli.usage_summary import usage_summary

_ROWS = 20
_COMPARED = (
    "regret",
    "gap_to_best_evaluated",
    "regret_after_change",
    "best_gap",
    "hit_rate",
    "hit@1",
    "mrr",
    "stability",
)

Summary = Mapping[str, Any]


def run_summary(summary: Summary) -> Iterator[Any]:
    """Tables and lines to print."""
    if "story" in summary:
        yield _questions(summary)
        yield from map(printable, _outcome(summary))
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
    table.add_column(sentences.step_of(summary).capitalize(), justify="right")
    table.add_column("Change")
    table.add_column("Learned weights")
    table.add_column("Regret" if _has_regret(summary) else "", justify="right")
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
        lines.append(f"reverses {counted(len(row['reversed']), 'answer')}")
    if row.get("choice", 0) is None:
        lines.append("cannot tell")
    return "\n".join(lines)


def _has_regret(summary: Summary) -> bool:
    return any(regret is not None for regret in summary.get("curve", {}).get("regret", ()))


def _outcome(summary: Summary) -> Iterator[str]:
    yield f"{sentences.search_headline(summary)}."
    yield from sentences.search_sentences(summary)
    if _has_regret(summary):
        yield sentences.REGRET
    yield from summary["notes"]
    if pick := summary.get("recommendation"):
        yield sentences.recommendation(summary)
        if pick.get("design"):
            yield from (f"  {name} = {value}" for name, value in variable_texts(pick))
        if pick.get("rejected"):
            yield sentences.why_rejected(summary.get("belief", {}))


def _weights(weights: Sequence[float] | None) -> str:
    return " ".join(f"{weight:.2f}" for weight in weights or ())


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
