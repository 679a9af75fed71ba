"""The report of a study, from its analysis."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import inf, log10
from typing import Any

from simdm.analysis.report.content import (
    Card,
    Figure,
    Report,
    Section,
    TextTable,
    counted,
    first_of,
    tally,
)
from simdm.analysis.report.drawing import (
    MOST_RIVALS,
    Estimate,
    Pen,
    axis,
    band,
    estimates,
    figure,
    line,
    pens,
    text,
)
from simdm.analysis.scores import DAY
from simdm.analysis.tables import comparison_tables, remarks
from simdm.scenarios.study import OVERALL

MOST_CASES = 25
MOST_FAILURES = 50
_SIGNIFICANT = 0.05
_MOST_LINEAR = 50
"""Curves whose highest mean is more than this many times their lowest get a logarithmic scale."""
_WORDS = {"mrr": "mean reciprocal rank", "best_gap": "gap of the best", "mean_gap": "mean gap"}
_SHARES = ("regret", "hit_rate", "hit@", "best_gap", "mean_gap")

Record = Mapping[str, Any]


def study_report(summary: Record) -> Report:
    counts, *others = remarks(summary)
    facts = [
        tally(len(summary["variants"]), "variant"),
        tally(len(summary["cases"]), "case"),
        tally(summary["replications"], "replication"),
        tally(summary["finished"], "finished run"),
    ]
    lede = others[-1] if summary["comparisons"] else ""
    cards = [*_results(summary), *_failures(summary["failed"])]
    notes = [counts] * (summary["finished"] < summary["planned"]) + summary["notes"]
    if left_out := first_of(MOST_CASES, len(summary["cases"]), "cases"):
        notes.append(f"{left_out} All are in comparison.md.")
    return Report(
        f"Study · {summary['name']}", [Section(_headline(summary), lede, facts, cards)], notes
    )


def _words(measure: str) -> str:
    return _WORDS.get(measure, measure.replace("_", " "))


def _headline(summary: Record) -> str:
    """Names a winner only if the test tells it from the baseline."""
    if not summary["estimates"]:
        return "No run has given a result yet"
    first = summary["estimates"][0]
    measure, words, baseline = first["measure"], _words(first["measure"]), summary["baseline"]
    rivals = _grouped(summary["comparisons"])[measure][first["case"]]
    better = {m["name"]: m["better"] for m in summary["measures"]}[measure]
    if not (rivals and better):
        return f"{words.capitalize()} in {counted(summary['finished'], 'run')}"
    sign = 1 if better == "higher" else -1
    clear = [r for r in rivals if r["p_holm"] < _SIGNIFICANT and sign * r["effect"] > 0]
    where = f" in {first['case']}" if first["case"] != OVERALL else ""
    if not clear:
        return f"No variant clearly beats {baseline} on {words}{where}"
    best = max(clear, key=lambda rival: sign * (rival["difference"] or 0))
    if best["ratio"]:
        return f"{best['variant']} has {best['ratio']:.2f} times the {words} of {baseline}{where}"
    return f"{best['variant']} has {better} {words} than {baseline}{where}"


def _grouped(records: Sequence[Record]) -> dict[str, dict[str, list[Record]]]:
    """By measure, and then by case."""
    groups: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        groups[record["measure"]][record["case"]].append(record)
    return groups


def _views(cases: Mapping[str, Any]) -> list[tuple[str, Any]]:
    named = [("All cases" if case == OVERALL else case, found) for case, found in cases.items()]
    return named[: MOST_CASES + (OVERALL in cases)]


def _results(summary: Record) -> Iterator[Card]:
    """For each measure: its curve if it has one, its means, and its table."""
    pen_of = pens(summary["variants"], summary["baseline"])
    means, curves = _grouped(summary["estimates"]), _grouped(summary["curves"])
    tables: defaultdict[str, dict[str, TextTable]] = defaultdict(dict)
    for table in comparison_tables(summary):
        tables[table.measure][table.case] = TextTable(table.headings, table.rows)
    for measure in summary["measures"]:
        name, title = measure["name"], _words(measure["name"]).capitalize()
        if name in curves:
            yield _curve_card(name, curves[name], pen_of)
        way = f" {measure['better'].capitalize()} is better." if measure["better"] else ""
        views = [(case, _means(rows, pen_of)) for case, rows in _views(means[name])]
        fractions = "As fractions: 0.1 is 10%." if name.startswith(_SHARES) else ""
        yield Card(name, title, f"Means with 95% intervals.{way}", views, menu="Case")
        yield Card(
            f"{name}-table",
            f"{title}, compared",
            fractions,
            _views(tables[name]),
            "Case",
            wide=True,
        )
    for name in ("regret", "hypervolume", "hit_rate"):
        if name in curves and name not in means:
            yield _curve_card(name, curves[name], pen_of)


def _value_axis(measure: str) -> dict[str, Any]:
    shares = {"tickformat": ",~%", "hoverformat": ".1%"} if measure.startswith(_SHARES) else {}
    return axis(text(_words(measure).capitalize()), **shares)


def _means(rows: Sequence[Record], pen_of: Mapping[str, Pen]) -> Figure:
    found = [
        Estimate(
            f"{row['variant']} ({row['never']} never)" if row["never"] else row["variant"],
            pen_of[row["variant"]],
            row["mean"],
            row["interval"],
        )
        for row in rows
    ]
    return estimates(found, _value_axis(rows[0]["measure"]))


def _curve_card(measure: str, cases: Mapping[str, Any], pen_of: Mapping[str, Pen]) -> Card:
    views = [(case, _curves(rows[:MOST_RIVALS], pen_of)) for case, rows in _views(cases)]
    caption = "Means with 95% intervals." + first_of(MOST_RIVALS, len(pen_of), "variants")
    title = f"{_words(measure).capitalize()} over time"
    return Card(f"{measure}-over-time", title, caption, views, menu="Case", wide=True)


def _curves(curves: Sequence[Record], pen_of: Mapping[str, Pen]) -> Figure:
    unit, title = 1, text(curves[0]["axis"].capitalize())
    if curves[0]["axis"] == "time":
        unit, title = DAY, "Time (days)"
    y, floor = _scale(curves)
    bands, lines = [], []
    for curve in curves:
        name, at = curve["variant"], [point / unit for point in curve["at"]]
        low = [None if end is None else max(end, floor) for end in curve["low"]]
        bands.append(band(at, low, curve["high"], name, pen_of[name]))
        lines.append(line(at, curve["mean"], name, pen_of[name]))
    return figure(bands + lines, axis(title), y, height=380 + 8 * len(curves))


def _scale(curves: Sequence[Record]) -> tuple[dict[str, Any], float]:
    """The vertical axis, and the least value to draw on it."""
    y = _value_axis(curves[0]["measure"])
    means, lows, highs = (
        [value for curve in curves for value in curve[key] if value is not None]
        for key in ("mean", "low", "high")
    )
    # Student's interval may reach below 0, where neither a share nor a logarithm can follow.
    floor = 0 if curves[0]["measure"].startswith(_SHARES) else -inf
    steep = means and 0 < _MOST_LINEAR * min(means) < max(means)
    if steep and sum(low <= 0 for low in lows) <= len(lows) / 20:
        floor = min(means) / 10
        ends = [log10(min(means)) - 0.3, log10(max(means)) + 0.2]
        y |= {"type": "log", "dtick": 1, "range": ends}
    elif floor == 0 and means and 0 < (top := 1.5 * max(means)) < max(highs, default=0):
        y["range"] = [0, top]  # The wide intervals of a few runs would flatten the means.
    return y, floor


def _failures(failed: Sequence[Record]) -> Iterator[Card]:
    if failed:
        keys = ("run", "variant", "case", "replication", "error")
        rows = [[str(run[key]) for key in keys] for run in failed[:MOST_FAILURES]]
        caption = "They count in no mean." + first_of(MOST_FAILURES, len(failed), "failures")
        table = TextTable([key.capitalize() for key in keys], rows, prose=True)
        yield Card.of("failed", counted(len(failed), "failed run"), caption, table, wide=True)
