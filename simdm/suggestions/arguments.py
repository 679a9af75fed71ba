"""Checks on what callers pass to a sorter, made before anything is learned from it."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral, Real

from simdm.errors import InputError
from simdm.suggestions.protocol import Context
from simdm.suggestions.queries import folded

MAX_ITEM_LENGTH = 4096
MAX_CONTEXT_KEYS = 8
MAX_TIME = 1e11
"""About the year 5000 in seconds, but 1973 in milliseconds."""


def check_item(item: object, what: str = "an item") -> str:
    if not isinstance(item, str) or len(item) > MAX_ITEM_LENGTH:
        # Text may come from a history, so it is never quoted.
        found = f"{len(item):,}" if isinstance(item, str) else f"a {type(item).__name__}"
        raise InputError(
            f"{what} should be text of at most {MAX_ITEM_LENGTH} characters, but found {found}."
        )
    return str(item)


def check_items(candidates: Iterable[str]) -> Iterator[str]:
    if isinstance(candidates, str) or not isinstance(candidates, Iterable):
        raise InputError(f"candidates should be a list of items, not {reprlib.repr(candidates)}.")
    return map(check_item, candidates)


def check_query(query: str | None) -> str:
    """The query as it is matched, which is empty if there is none."""
    return "" if query is None else folded(check_item(query, "a query"))


def check_time(time: float) -> float:
    if not (isinstance(time, (float, int, Real)) and -MAX_TIME < time < MAX_TIME):
        raise InputError(f"time should be Unix seconds (not milliseconds), but found {time!r:.80}.")
    return float(time)


def check_count(count: int) -> int:
    if not isinstance(count, (int, Integral)) or count < 0:
        raise InputError(f"count should be a whole number from 0, but found {reprlib.repr(count)}.")
    return int(count)


def labels_of(context: Context | None) -> Mapping[str, str]:
    """A caller's context as text, in the order of its keys."""
    if context is None:
        return {}
    named = {"context": context} if isinstance(context, str) else context
    if not isinstance(named, Mapping) or len(named) > MAX_CONTEXT_KEYS:
        raise InputError(
            f"context should be text, or at most {MAX_CONTEXT_KEYS} named values such as "
            f"{{'place': 'home'}}, but found {reprlib.repr(context)}."
        )
    labels = {
        check_item(key, "a context's key"): check_item(
            str(value) if isinstance(value, Integral) else value, f"the context {key!r}"
        )
        for key, value in named.items()
    }
    return dict(sorted(labels.items()))
