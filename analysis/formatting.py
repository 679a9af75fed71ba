"""Numbers and solutions as text, the same in a terminal, a page and a report."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from math import floor, log10
from typing import Any
from unicodedata import category

_DIGITS = range(4, 18)
_MOST_PADDED = 4
_MOST_LISTED = 40


def told_apart(numbers: Sequence[float]) -> list[str]:
    """The numbers in four digits, or as many more as it takes to show every difference."""
    for digits in _DIGITS:
        texts = [rounded(number, digits) for number in numbers]
        if len(set(texts)) >= len(set(numbers)):
            break
    return texts


def rounded(number: float, digits: int = 6) -> str:
    """To so many significant digits, but a whole part is never rounded."""
    if not 1e-4 <= abs(number) < 1e12:
        return f"{number + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - floor(log10(abs(number))))
    text = f"{number:{_grouping([round(number, decimals)])}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def unrounded(column: Sequence[float], heading: str = "") -> list[str]:
    """Values from a user's table, with every digit. Under a currency sign, 0.5 reads 0.50."""
    shortest = [Decimal(f"{number:.15g}") for number in column]
    decimals = max(-min(int(number.as_tuple().exponent), 0) for number in shortest)
    if decimals > _MOST_PADDED or max(map(abs, column)) >= 1e12:
        return [rounded(number, 15) for number in column]
    if decimals == 1 and "Sc" in map(category, heading):
        decimals = 2
    return [f"{number + 0.0:{_grouping(column)}.{decimals}f}" for number in column]


def _grouping(numbers: Sequence[float]) -> str:
    """Whole numbers of four digits may be years, which take no comma."""
    return "" if all(abs(number) < 10_000 and number % 1 == 0 for number in numbers) else ","


def objective_texts(
    solution: Mapping[str, Any], names: Sequence[str], units: Sequence[str] | None, digits: int = 6
) -> list[str]:
    """Each objective of a logged recommendation, with its unit."""
    texts = []
    for name, unit, value in zip(
        names, units or [""] * len(names), solution["objectives"], strict=True
    ):
        if value is None:
            texts.append("n/a")
        else:
            text = (
                unrounded([value], f"{name}{unit}")[0]
                if "label" in solution
                else rounded(value, digits)
            )
            texts.append(f"{text} {unit or ''}".strip())
    return texts


def variable_texts(solution: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The name and value of each variable of a logged recommendation. A table's row has none."""
    if "label" in solution:
        return []
    numbered = {f"x{number}": value for number, value in enumerate(solution["variables"], 1)}
    return [(name, _value(value)) for name, value in (solution.get("design") or numbered).items()]


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, list):
        return rounded(value) if isinstance(value, float) else str(value)
    if all(isinstance(part, bool) for part in value):
        places = [place for place, part in enumerate(value) if part]
        return f"{len(places)} of {len(value)} are true: {_value(places) if places else 'none'}"
    rest = f" and {len(value) - _MOST_LISTED:,} more" if len(value) > _MOST_LISTED else ""
    return " ".join(map(_value, value[:_MOST_LISTED])) + rest


def feedback_text(
    said: Mapping[str, Any], option_names: Sequence[str], names: Sequence[str]
) -> str:
    """An answer, as the log spells it, in words. `names` are the objectives'."""
    if "choice" in said:
        return "cannot tell" if said["choice"] is None else option_names[said["choice"]]
    if "ranking" in said:
        return " > ".join(option_names[row] for row in said["ranking"])
    if "ranges" in said:
        parts = [" to ".join(map(rounded, ends)) for ends in said["ranges"]]
    else:
        parts = said.get("classification") or list(map(rounded, said["reference_point"]))
    return ", ".join(f"{name}: {part}" for name, part in zip(names, parts, strict=True))
