"""The report of sorters scored on a real log."""

from collections.abc import Iterator, Mapping, Sized
from typing import Any, NamedTuple

from simdm.analysis.report.content import (
    Card,
    Report,
    Section,
    TextTable,
    bracketed,
    first_of,
    percent,
    tally,
)
from simdm.analysis.report.drawing import (
    MOST_DOTS,
    Estimate,
    axis,
    estimates,
    figure,
    line,
    pens,
    swarms,
    text,
)
from simdm.analysis.report.usage import hit_rates
from simdm.analysis.sentences import first_day

Record = Mapping[str, Any]


class _Metric(NamedTuple):
    label: str
    title: str
    style: str


def evaluation_report(evaluation: Record) -> Report:
    """The headline and the lede are the evaluation's own verdict, as the terminal prints it."""
    by, sorters = evaluation["by"], evaluation["sorters"].items()
    ranked = dict(sorted(sorters, key=lambda named: named[1]["behind_best"][by]["mean"]))
    headline, _, lede = evaluation["verdict"].removesuffix(".").partition(". ")
    facts = [
        (f"{evaluation['scored_taps']:,}", "taps scored"),
        tally(evaluation["users"], "user"),
        (f"{evaluation['items']:,}", "items"),
    ]
    if evaluation["scored"] == "all":
        on_screen = f"on a screen of {evaluation['screen']}, with {evaluation['best']}"
        facts.append((percent(ranked[evaluation["best"]]["hit_rate"]), on_screen))
    section = Section(headline, lede and f"{lede}.", facts, list(_cards(evaluation, ranked)))
    return Report(f"Evaluation · {evaluation['log']}", [section], evaluation["notes"])


def _metrics(evaluation: Record) -> dict[str, _Metric]:
    """Those that were measured, beginning with the one that ranks the sorters."""
    screen = evaluation["screen"]
    known = {
        "mrr": _Metric("MRR", "Mean reciprocal rank", ".3~f"),
        "hit@1": _Metric("hit@1", "Taps on the first item", ".1~%"),
        "hit@4": _Metric("hit@4", "Taps on the first four items", ".1~%"),
        "hit_rate": _Metric(f"hit@{screen}", text(f"Taps on a screen of {screen}"), ".1~%"),
        "keystrokes": _Metric("Keystrokes", "Keystrokes for an item (lower is better)", ".2~f"),
    }
    measured = evaluation["sorters"][evaluation["best"]]["intervals"]
    keys = {known[key].label: key for key in [evaluation["by"], *known] if key in measured}
    return {key: known[key] for key in keys.values()}


def _cards(evaluation: Record, ranked: Mapping[str, Record]) -> Iterator[Card]:
    pen_of, metrics = pens(evaluation["sorters"]), _metrics(evaluation)
    means, users, starts = [], [], []
    for key, (label, title, style) in metrics.items():
        scale = axis(title, tickformat=style)
        rows = [Estimate(n, pen_of[n], s[key], s["intervals"][key]) for n, s in ranked.items()]
        means.append((label, estimates(rows, scale)))
        own = [
            (name, pen_of[name], {user: scores[key] for user, scores in s["per_user"].items()})
            for name, s in ranked.items()
        ]
        users.append((label, swarms(own, scale)))
        if curves := [
            line(s["cold_start"]["taps"], s["cold_start"][key], n, pen_of[n], mode="lines+markers")
            for n, s in ranked.items()
            if "cold_start" in s
        ]:
            earlier = axis("Earlier taps of the user", type="log", tickvals=curves[0]["x"])
            starts.append((label, figure(curves, earlier, scale, height=_height(curves))))
    intervals = f"With 95% intervals over {evaluation['intervals_over']}."
    caption = f"Each sorter predicted every tap before it learned from it. {intervals}"
    yield Card("sorters", "The sorters", caption, means, menu="Measure")
    if evaluation["users"] > 1:
        caption = "A dot is one user." + first_of(MOST_DOTS, evaluation["users"], "users")
        yield Card("users", "User by user", caption, users, menu="Measure")
    if starts:
        caption = "How soon a new user is served well. A point covers the taps up to the next."
        yield Card("cold-start", "The cold start", caption, starts, menu="Measure", wide=True)
    if evaluation["timed"]:
        series = [(name, pen_of[name], s["hit_rate_over_time"]) for name, s in ranked.items()]
        drawn = hit_rates(series, first_day(series[0][2]))
        drawn["layout"]["height"] = _height(series)
        yield Card.of("hit-rate", "Hit rate over time", "Over all users.", drawn, wide=True)
    yield Card.of("table", "All scores", intervals, _table(ranked, metrics), wide=True)


def _height(curves: Sized) -> int:
    """With room for a legend that stacks on a phone."""
    return 340 + 12 * len(curves)


def _table(ranked: Mapping[str, Record], metrics: Mapping[str, _Metric]) -> TextTable:
    rows = [
        [
            name,
            *(bracketed(s[key], s["intervals"][key], ".3f") for key in metrics),
            percent(s["stability"]),
            "yes" if s["prior"] else "no",
        ]
        for name, s in ranked.items()
    ]
    labels = [metric.label for metric in metrics.values()]
    return TextTable(["Sorter", *labels, "Stability", "Learns from others"], rows)
