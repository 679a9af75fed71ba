"""Beliefs and names as text."""

from collections.abc import Sequence

from simdm.arrays import Vector
from simdm.errors import InputError

VISIBLE = 0.0005
"""A smaller belief would print as 0.000."""


def names(setting: str, given: str | Sequence[str] | None, letter: str, count: int) -> list[str]:
    if given is None:
        return [f"{letter}{number + 1}" for number in range(count)]
    listed = [given] if isinstance(given, str) else list(given)
    if len(listed) != count:
        raise InputError(f"{setting}: expected {count} names, but found {len(listed)}.")
    return listed


def spread(grades: Vector, beliefs: Vector, least: float) -> str:
    """Such as "{0: 0.300, 5: 0.500, unknown: 0.200}"."""
    pairs = zip(grades, beliefs, strict=True)
    parts = [f"{grade:.4g}: {belief:.3f}" for grade, belief in pairs if belief >= least]
    if (ignorance := 1 - beliefs.sum()) >= VISIBLE:
        parts.append(f"unknown: {ignorance:.3f}")
    return f"{{{', '.join(parts)}}}"


def per_output(texts: list[str], consequent_name: str | Sequence[str] | None) -> str:
    """Name each output's text, unless there is only one and it has no name."""
    if consequent_name is None and len(texts) == 1:
        return texts[0]
    labels = names("consequent_name", consequent_name, "y", len(texts))
    return ", ".join(f"{label} = {text}" for label, text in zip(labels, texts, strict=True))
