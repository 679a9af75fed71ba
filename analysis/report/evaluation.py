"""The report of sorters scored on a real log."""

from collections.abc import Iterator, Mapping
from typing import Any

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
from simdm.analysis.report.drawing import MOST_DOTS, Estimate, axis, estimates, pens, swarms
from simdm.analysis.report.usage import hit_rates
from simdm.analysis.sentences import first_day

_METRICS = {
    "mrr": ("MRR", "Mean reciprocal rank", ".3~f"),
    "hit@1": ("hit@1", "Taps on the first item", ".1~%"),
    "hit@4": ("hit@4", "Taps on the first four items", ".1~%"),
}

Record = Mapping[str, Any]


def evaluation_report(evaluation: Record) -> Report:
    sorters = evaluation["sorters"]
    ranked = dict(sorted(sorters.items(), key=lambda named: -named[1]["mrr"]))
    (name, best), *others = ranked.items()
    headline = f"{name} had {percent(best['hit_rate'])} of taps on the screen"
    lede = "Each sorter predicted every tap before it learned from it."
    if others:
        second, lead = others[0][0], others[0][1]["behind_best"]["mrr"]
        clear = lead["interval"] and lead["interval"][0] > 0
        headline = f"{name} ranks taps best" if clear else f"{name} leads {second}, but not clearly"
        lede += (
            f" The lead over {second} in mean reciprocal rank is "
            f"{bracketed(lead['mean'], lead['interval'], '.3f')}."
        )
    facts = [
        (f"{evaluation['scored_taps']:,}", "taps scored"),
        tally(evaluation["users"], "user"),
        (f"{evaluation['items']:,}", "items"),
        (percent(best["hit_rate"]), f"on a screen of {evaluation['screen']}, with {name}"),
    ]
    section = Section(headline, lede, facts, list(_cards(evaluation, ranked)))
    return Report(f"Evaluation · {evaluation['log']}", [section], evaluation["notes"])


def _cards(evaluation: Record, ranked: Mapping[str, Record]) -> Iterator[Card]:
    pen_of, means, users = pens(evaluation["sorters"]), [], []
    for metric, (label, title, style) in _METRICS.items():
        x = axis(title, tickformat=style)
        rows = [
            Estimate(n, pen_of[n], s[metric], s["intervals"][metric]) for n, s in ranked.items()
        ]
        means.append((label, estimates(rows, x)))
        own = [
            (name, pen_of[name], {user: scores[metric] for user, scores in s["per_user"].items()})
            for name, s in ranked.items()
        ]
        users.append((label, swarms(own, x)))
    intervals = f"With 95% intervals over {evaluation['intervals_over']}."
    yield Card("sorters", "The sorters", f"{intervals} Higher is better.", means, menu="Measure")
    if evaluation["users"] > 1:
        caption = "A dot is one user." + first_of(MOST_DOTS, evaluation["users"], "users")
        yield Card("users", "User by user", caption, users, menu="Measure")
    curves = [(name, pen_of[name], s["hit_rate_over_time"]) for name, s in ranked.items()]
    drawn = hit_rates(curves, first_day(curves[0][2]))
    drawn["layout"]["height"] = 380
    yield Card.of("hit-rate", "Hit rate over time", "Over all users.", drawn, wide=True)
    yield Card.of("table", "All scores", intervals, _table(ranked), wide=True)


def _table(ranked: Mapping[str, Record]) -> TextTable:
    rows = [
        [
            name,
            *(bracketed(s[metric], s["intervals"][metric], ".3f") for metric in _METRICS),
            percent(s["stability"]),
            "yes" if s["prior"] else "no",
        ]
        for name, s in ranked.items()
    ]
    labels = [label for label, _, _ in _METRICS.values()]
    return TextTable(["Sorter", *labels, "Stability", "Learns from others"], rows)
