"""The errors that users see. Each takes one finished message, as SimPy rebuilds it from `args`."""

from collections.abc import Iterable
from difflib import get_close_matches


class SimdmError(Exception):
    """The work failed. The command line prints the message and exits with 1."""


class InputError(SimdmError, ValueError):
    """Bad input. The message names the file, place and cause; the command line exits with 2."""


def near_miss(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    words = list(known)
    if close := get_close_matches(word.lower(), words, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(words)}." if words else "There are none to choose from."
