"""Each kind of feedback as a line that a person types."""

import re
from collections.abc import Mapping
from string import ascii_uppercase as LETTERS
from typing import Any

from simdm.errors import InputError

_CLASSES = {"I": "improve", "K": "keep", "W": "worsen"}

Question = Mapping[str, Any]


def prompt(question: Question) -> str:
    letters, first = LETTERS[: len(question["options"])], question["options"][0]["values"]
    levels = [value.replace(",", "") for value in first]
    return {
        "choice": f"Which do you prefer? {', '.join(letters)}",
        "ranking": f"Put them in order, the best first, such as {' '.join(letters[::-1])}",
        "reference_point": f"Which level of each objective would you like? Now: {' '.join(levels)}",
        "ranges": "Which range of each objective would suit you? Give LOW..HIGH for each",
        "classification": "For each objective: i to improve it, k to keep it, w if it may worsen",
    }[question["feedback"]]


def parse(typed: str, question: Question) -> dict[str, Any]:
    """The answer as the log spells it."""
    kind, typed = question["feedback"], typed.strip().upper()
    if typed == "?":
        return {"choice": None}
    if kind == "reference_point":
        return {kind: [_number(word) for word in typed.split()]}
    if kind == "ranges":
        pairs = re.sub(r"\s*\.\.\s*", "..", typed).split()
        return {kind: [sorted(map(_number, pair.split(".."))) for pair in pairs]}
    keys: Mapping[str, Any] = _CLASSES
    if kind != "classification":
        keys = {letter: row for row, letter in enumerate(LETTERS[: len(question["options"])])}
    letters = re.sub(r"[\s,>]", "", typed)
    if not letters or set(letters) - set(keys) or (kind == "choice" and len(letters) > 1):
        how_many = "one" if kind == "choice" else "letters"
        raise InputError(f"expected {how_many} of {', '.join(keys)}.")
    if kind == "ranking" and len(set(letters)) < len(letters):
        raise InputError("each option can have only one place.")
    values = [keys[letter] for letter in letters]
    return {kind: values[0] if kind == "choice" else values}


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise InputError(
            f"expected numbers such as 1200.5, with no commas, but found {word!r}."
        ) from None
