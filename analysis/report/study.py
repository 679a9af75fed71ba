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
    marked,
    pens,
    text,
)
from simdm.analysis.report.ranks import critical_difference_figure
from simdm.analysis.scores import DAY
from simdm.analysis.tables import ResultTable, all_tables, has_intervals, method, progress
from simdm.scenarios.study import OVERALL

MOST_CASES = 60
MOST_FAILURES = 50
_SIGNIFICANT = 0.05
_MOST_LINEAR = 50
"""Curves whose highest mean is more than this many times their lowest get a logarithmic scale."""
_WORDS = {"mrr": "mean reciprocal rank", "best_gap": "gap of the best", "mean_gap": "mean gap"}
_SHARES = ("regret", "hit_rate", "wanted_hit_rate", "hit@", "best_gap", "mean_gap", "gap_to")

Record = Mapping[str, Any]


def study_report(summary: Record) -> Report:
    facts = [
        tally(len(summary["variants"]), "variant"),
        tally(len(summary["cases"]), "case"),
        tally(summary["replications"], "replication"),
        tally(summary["finished"], "finished run"),
    ]
    cards = [*_results(summary), *_failures(summary["failed"])]
    notes = [progress(summary)] * (summary["finished"] < summary["planned"]) + summary["notes"]
    views = len(summary["cases"]) + len(summary.get("groups", ()))
    if left_out := first_of(MOST_CASES, views, "cases and groups"):
        notes.append(f"{left_out} All are in comparison.md.")
    section = Section(_headline(summary), method(summary), facts, cards)
    return Report(f"Study · {summary['name']}", [section], notes)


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
    """For each measure: its curves if it has any, its means, and its tables."""
    pen_of = pens(summary["variants"], summary["baseline"])
    means, curves = _grouped(summary["estimates"]), _grouped(summary["curves"])
    rankings = {found["measure"]: found for found in summary.get("rankings", ())}
    tables: defaultdict[tuple[str, str], dict[str, ResultTable]] = defaultdict(dict)
    for table in all_tables(summary):
        tables[table.kind, table.measure][table.case] = table
    shown = "Means with 95% intervals." if has_intervals(summary) else "One replication."
    for table in tables["participants", ""].values():
        caption = "What each was recommended, and the weights learned from their answers."
        yield Card.of("participants", table.title, caption, _plain(table), wide=True)
    for measure in summary["measures"]:
        name, title = measure["name"], _words(measure["name"]).capitalize()
        if name in curves:
            yield from _curve_cards(name, curves, pen_of, shown)
        way = f" {measure['better'].capitalize()} is better." if measure["better"] else ""
        views = [(case, _means(rows, pen_of)) for case, rows in _views(means[name])]
        yield Card(name, title, shown + way, views, menu="Case")
        if name in rankings:
            yield _ranks_card(rankings[name], pen_of)
        texts = [(case, _plain(table)) for case, table in _views(tables["comparison", name])]
        yield Card(f"{name}-table", f"{title}, compared", "", texts, "Case", wide=True)
        for kind, words in (("ranks", "ranked"), ("pairs", "pair by pair")):
            for table in tables[kind, name].values():
                about = f"{name}-{kind}-table", f"{title}, {words}", table.caption
                yield Card.of(*about, _plain(table), wide=True)
    for name in ("regret", "hypervolume", "hit_rate"):
        if name in curves and name not in means:
            yield from _curve_cards(name, curves, pen_of, shown)


def _plain(table: ResultTable) -> TextTable:
    return TextTable(table.headings, table.rows)


def _ranks_card(found: Record, pen_of: Mapping[str, Pen]) -> Card:
    title = f"{_words(found['measure']).capitalize()}: critical difference"
    caption = (
        f"Mean ranks over {found['n']:,} {found['over']}; 1 is the best. "
        "Nemenyi's test cannot tell apart the variants that one grey bar joins."
    )
    drawn = critical_difference_figure(found, pen_of)
    return Card.of(f"{found['measure']}-ranks", title, caption, drawn)


def _value_axis(measure: str) -> dict[str, Any]:
    """In the unit of the tables: a share is a fraction."""
    return axis(text(_words(measure).capitalize()), hoverformat=".3~g", exponentformat="none")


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


def _curve_cards(
    measure: str, curves: Mapping[str, Any], pen_of: Mapping[str, Pen], caption: str
) -> Iterator[Card]:
    caption += first_of(MOST_RIVALS, len(pen_of), "variants")
    words, cases = _words(measure).capitalize(), curves[measure]
    views = [(case, _curves(rows[:MOST_RIVALS], pen_of)) for case, rows in _views(cases)]
    marks = " A change is marked if at least half of a variant's runs share it."
    marks *= any(row.get("changes") for rows in cases.values() for row in rows)
    yield Card(
        f"{measure}-over-time", f"{words} over time", caption + marks, views, "Case", wide=True
    )
    if measure == "regret" and "effort" in curves:
        views = [
            (case, _curves(rows[:MOST_RIVALS], pen_of))
            for case, rows in _views(dict(_by_effort(cases, curves["effort"])))
        ]
        caption += (
            " Effort counts the judgements asked for so far, and a choice between two is one."
            " The search also advances meanwhile."
        )
        yield Card("regret-by-effort", "Regret against effort", caption, views, "Case", wide=True)


def _by_effort(regrets: Mapping[str, Any], efforts: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each case's curves, with the last point at each level of the mean effort."""
    for case, rows in regrets.items():
        spent = {e["variant"]: dict(zip(e["at"], e["mean"], strict=True)) for e in efforts[case]}
        curves = []
        for row in rows:
            own = spent.get(row["variant"], {})
            last = {own[at]: place for place, at in enumerate(row["at"]) if at in own}
            ends = {key: [row[key][i] for i in last.values()] for key in ("mean", "low", "high")}
            curves += [row | ends | {"axis": "effort", "at": list(last), "changes": []}] * bool(
                last
            )
        if curves:
            yield case, curves


def _curves(curves: Sequence[Record], pen_of: Mapping[str, Pen]) -> Figure:
    unit, title, change = 1, text(curves[0]["axis"].capitalize()), "Change of mind"
    if curves[0]["axis"] == "time":
        unit, title, change = DAY, "Time (days)", "Change of habits"
    y, floor = _scale(curves)
    bands, lines = [], []
    for curve in curves:
        name, at = curve["variant"], [point / unit for point in curve["at"]]
        low = [None if end is None else max(end, floor) for end in curve["low"]]
        bands.append(band(at, low, curve["high"], name, pen_of[name]))
        lines.append(line(at, curve["mean"], name, pen_of[name]))
    drawn = figure(bands + lines, axis(title), y, height=380 + 8 * len(curves))
    changes = sorted({at / unit for curve in curves for at in curve.get("changes", ())})
    return marked(drawn, changes, change)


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
