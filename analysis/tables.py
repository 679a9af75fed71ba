"""A study's tables as plain text, Markdown and LaTeX."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any, Literal, NamedTuple

from simdm.scenarios.study import OVERALL

Record = Mapping[str, Any]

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


class ResultTable(NamedTuple):
    """As plain text."""

    kind: Literal["comparison", "ranks", "pairs", "participants"]
    title: str
    headings: list[str]
    rows: list[list[str]]
    measure: str = ""
    case: str = OVERALL
    caption: str = ""


def all_tables(summary: Record) -> list[ResultTable]:
    """For each measure: all cases together, the ranks, and each case. Then any participants."""
    order = {measure["name"]: place for place, measure in enumerate(summary["measures"])}
    found = [*_comparison_tables(summary), *_ranking_tables(summary)]
    found.sort(key=lambda table: (order[table.measure], table.case != OVERALL))
    return [*found, *_participants(summary)]


def _comparison_tables(summary: Record) -> Iterator[ResultTable]:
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
        yield ResultTable("comparison", title, *_used(_HEADINGS, rows), measure, case)


def _ranking_tables(summary: Record) -> Iterator[ResultTable]:
    for found in summary.get("rankings", ()):
        measure, over = found["measure"], f"{found['n']:,} {found['over']}"
        rows = [
            [row["case"], *map(_with_rank, row["means"], row["ranks"])] for row in found["cases"]
        ]
        rows.append(["Mean rank", *(f"{rank:.2f}" for rank in found["mean_ranks"])])
        caption = (
            "Rank 1 is the best. "
            f"Friedman's test over {over}: p {_p(found['p'], '= ')}. By Nemenyi's test, mean ranks "
            f"differ at the 5% level if they are {found['critical_difference']:.2f} apart."
        )
        headings = ["Case: mean (rank)" * bool(found["cases"]), *found["variants"]]
        yield ResultTable("ranks", f"{measure}: ranks", headings, rows, measure, caption=caption)
        rows = [
            [
                f"{pair['first']} against {pair['second']}",
                f"{pair['rank_difference']:.2f}",
                "{wins}/{ties}/{losses}".format_map(pair),
                _p(pair["p_holm"]),
            ]
            for pair in found["pairs"]
        ]
        caption = (
            f"Wins are counted over {over}. p is from Wilcoxon's test over replications, "
            "with Holm's correction for all pairs."
        )
        headings = ["Pair", "Ranks apart", "Wins/ties/losses", "p"]
        yield ResultTable(
            "pairs", f"{measure}: all pairs", headings, rows, measure, caption=caption
        )


def _participants(summary: Record) -> Iterator[ResultTable]:
    if people := summary.get("participants"):
        names = list(dict.fromkeys(name for person in people for name in person))
        rows = [[_cell(name, person.get(name)) for name in names] for person in people]
        headings = [name[0].upper() + name[1:] for name in names]
        yield ResultTable("participants", "Participants", *_used(headings, rows))


def has_intervals(summary: Record) -> bool:
    return any(estimate["interval"] for estimate in summary["estimates"])


def progress(summary: Record) -> str:
    finished, failed = summary["finished"], len(summary["failed"])
    counts = f"{finished:,} of {summary['planned']:,} runs finished"
    counts += f", and {failed:,} failed." if failed else "."
    cut_short = finished + failed < summary["planned"]
    return counts + " To finish the study, repeat the command that began it." * cut_short


def method(summary: Record) -> str:
    if not summary["comparisons"]:
        return ""
    paired = all(comparison["paired"] for comparison in summary["comparisons"])
    how = "pair by pair" if paired else "as two groups where they share no pair"
    if not has_intervals(summary):
        return f"The baseline is {summary['baseline']}. One replication gives no interval."
    return (
        f"Variants are compared with {summary['baseline']}, {how}. "
        "Brackets are 95% bootstrap intervals; the effect is the rank-biserial correlation; "
        "p is from Wilcoxon's test, with Holm's correction within each table."
    )


def remarks(summary: Record) -> list[str]:
    """What a reader must know before reading the tables."""
    return list(filter(None, [progress(summary), *summary["notes"], method(summary)]))


def markdown(summary: Record) -> str:
    lines = [f"# {_as_markdown(summary['name'])}", "", _as_markdown(" ".join(remarks(summary)))]
    for table in all_tables(summary):
        rows = [
            f"| {' | '.join(map(_as_markdown, row))} |" for row in (table.headings, *table.rows)
        ]
        rows.insert(1, "|---|" + "--:|" * (len(table.headings) - 1))
        lines += ["", f"## {_as_markdown(table.title)}", "", *rows]
        lines += ["", _as_markdown(table.caption)] * bool(table.caption)
    return "\n".join([*lines, ""])


def latex(summary: Record) -> str:
    """Tables for the booktabs package."""
    lines = [f"% {' '.join(remark.split())}" for remark in remarks(summary)]
    for table in all_tables(summary):
        head, *body = (
            " & ".join(map(_as_latex, r)) + r" \\" for r in (table.headings, *table.rows)
        )
        lines += [
            "",
            r"\begin{table}",
            r"\centering\footnotesize",
            rf"\caption{{{_as_latex('. '.join(filter(None, [table.title, table.caption])))}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(table.headings) - 1)}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
        ]
    return "\n".join([*lines, ""])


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
        f"{comparison['effect']:.2f}" if comparison["n"] > 1 else "",
        _p(comparison["p_holm"]) if comparison["n"] > 1 else "",
    ]


def _used(headings: Sequence[str], rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Without the empty columns."""
    used = [any(column) for column in zip(*rows, strict=True)]
    return list(compress(headings, used)), [list(compress(row, used)) for row in rows]


def _cell(name: str, value: Any) -> str:
    if isinstance(value, float):  # A table's own values keep their digits.
        return f"{value:.7g}" if name.startswith("recommended") else _number(value)
    return "" if value is None else str(value)


def _with_rank(mean: float | None, rank: float) -> str:
    return f"{_number(mean) or 'never'} ({rank:g})"


def _p(p: float, equals: str = "") -> str:
    return f"{equals}{p:.2g}" if p >= 0.001 else "<0.001"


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
