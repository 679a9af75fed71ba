"""A study's results as rows, and its comparisons as Markdown and LaTeX."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import Any, NamedTuple

from simdm.scenarios.study import OVERALL

Record = Mapping[str, Any]
Labels = Callable[[Record], dict[str, Any]]

_HEADINGS = (
    "Variant",
    "n",
    "Mean",
    "Median",
    "Difference",
    "Ratio",
    "Lower/tied/higher",
    "Effect",
    "p",
)
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[*"}  # After \\, these would be options.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


class Table(NamedTuple):
    """One measure in one case, as plain text."""

    measure: str
    case: str
    title: str
    headings: list[str]
    rows: list[list[str]]


def tidy_rows(runs: Sequence[Record], labels: Labels) -> Iterator[dict[str, Any]]:
    """A failed run has one row, whose measure is `failed`. "Never" is infinity."""
    axes = _axes(runs)
    for run in runs:
        row = labels(run) | {"measure": None} | axes
        for measure, value in _measures(run).items():
            yield {**row, "measure": measure, "value": value}
        for curve in run.get("curves", ()):
            for name, values in curve["values"].items():
                measure = f"{name}_over_time"
                for at, value in zip(curve["at"], values, strict=True):
                    yield {**row, "measure": measure, curve["axis"]: at, "value": value}


def tidy_columns(runs: Sequence[Record], labels: Labels) -> list[str]:
    names = dict.fromkeys(name for run in runs for name in labels(run))
    return [*names, "measure", *_axes(runs), "value"]


def wide_rows(runs: Iterable[Record], labels: Labels) -> Iterator[dict[str, Any]]:
    """A row for each run, without the curves."""
    for run in runs:
        yield labels(run) | ({"error": run["error"]} if "error" in run else _measures(run))


def comparison_tables(summary: Record) -> Iterator[Table]:
    better = {measure["name"]: measure["better"] for measure in summary["measures"]}
    compared = {(c["measure"], c["case"], c["variant"]): c for c in summary["comparisons"]}
    groups = defaultdict(list)
    for estimate in summary["estimates"]:
        place = estimate["measure"], estimate["case"]
        groups[place].append(_cells(estimate, compared.get((*place, estimate["variant"]))))
    for (measure, case), rows in groups.items():
        title = f"{measure} ({better[measure]} is better)" if better[measure] else measure
        if summary["cases"] != [OVERALL]:
            title += ": all cases" if case == OVERALL else f": {case}"
        used = [any(column) for column in zip(*rows, strict=True)]
        headings, *body = (
            [cell for cell, kept in zip(row, used, strict=True) if kept]
            for row in (_HEADINGS, *rows)
        )
        yield Table(measure, case, title, headings, body)


def remarks(summary: Record) -> list[str]:
    """What a reader must know before reading the tables."""
    failed = len(summary["failed"])
    counts = f"{summary['finished']:,} of {summary['planned']:,} runs finished"
    lines = [f"{counts}, and {failed:,} failed." if failed else f"{counts}.", *summary["notes"]]
    if summary["comparisons"]:
        paired = all(comparison["paired"] for comparison in summary["comparisons"])
        lines.append(
            f"Variants are compared with {summary['baseline']}"
            f"{', pair by pair' if paired else ', as two groups where they share no pair'}. "
            "Brackets are 95% bootstrap intervals; the effect is the rank-biserial correlation; "
            "p is from Wilcoxon's test, with Holm's correction within each table."
        )
    return lines


def markdown(summary: Record) -> str:
    lines = [f"# {_as_markdown(summary['name'])}", "", _as_markdown(" ".join(remarks(summary)))]
    for table in comparison_tables(summary):
        rows = [
            f"| {' | '.join(map(_as_markdown, row))} |" for row in (table.headings, *table.rows)
        ]
        rows.insert(1, "|---|" + "--:|" * (len(table.headings) - 1))
        lines += ["", f"## {_as_markdown(table.title)}", "", *rows]
    return "\n".join([*lines, ""])


def latex(summary: Record) -> str:
    """Tables for the booktabs package."""
    lines = [f"% {' '.join(remark.split())}" for remark in remarks(summary)]
    for table in comparison_tables(summary):
        head, *body = (
            " & ".join(map(_as_latex, r)) + r" \\" for r in (table.headings, *table.rows)
        )
        lines += [
            "",
            r"\begin{table}",
            r"\centering\footnotesize",
            rf"\caption{{{_as_latex(table.title)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.headings) - 1)}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
        ]
    return "\n".join([*lines, ""])


def _axes(runs: Sequence[Record]) -> dict[str, None]:
    return dict.fromkeys(curve["axis"] for run in runs for curve in run.get("curves", ()))


def _measures(run: Record) -> dict[str, float]:
    measures = run.get("measures", {"failed": 1})
    return {name: inf if value is None else value for name, value in measures.items()}


def _cells(estimate: Record, comparison: Record | None) -> list[str]:
    never = f"{estimate['never']} never" if estimate["never"] else ""
    cells = [
        estimate["variant"],
        str(estimate["n"]),
        never or _number(estimate["mean"], estimate["interval"]),
        _number(estimate["median"]) or ("never" if never else ""),
    ]
    if comparison is None:
        return cells + [""] * (len(_HEADINGS) - len(cells))
    return [
        *cells,
        _number(comparison["difference"], comparison["difference_interval"]),
        _number(comparison["ratio"], comparison["ratio_interval"]),
        "{lower}/{tied}/{higher}".format_map(comparison) if comparison["paired"] else "",
        f"{comparison['effect']:.2f}",
        f"{comparison['p_holm']:.2g}" if comparison["p_holm"] >= 0.001 else "<0.001",
    ]


def _number(value: float | None, interval: Sequence[float] | None = None) -> str:
    if value is None:
        return ""
    text = f"{value:.0f}" if 1_000 <= round(abs(value)) < 1e7 else f"{value:.3g}"
    return f"{text} [{', '.join(map(_number, interval))}]" if interval else text


def _as_markdown(text: str) -> str:
    """Escape whatever could begin markup. Underscores within a word and lone brackets cannot."""
    special = r"[\\`*|<>&~#$!]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]"
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))


def _as_latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)
