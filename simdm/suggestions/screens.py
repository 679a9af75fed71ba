"""Asking and teaching any sorter, whichever of the optional arguments it takes."""

import inspect
from collections.abc import Iterable
from functools import cache
from typing import Any

from simdm.suggestions.arguments import check_count, check_query
from simdm.suggestions.base import BaseSorter
from simdm.suggestions.protocol import Context, Sorter, Tap
from simdm.suggestions.queries import match_grades
from simdm.suggestions.ranking import Ranking

WHOLE_LIST = 1_000_000


def suggest_next(
    sorter: Sorter,
    count: int,
    time: float,
    current: str | None,
    context: Context | None = None,
    candidates: Iterable[str] | None = None,
    query: str | None = None,
) -> list[str]:
    """The screen for a user who is about to leave `current`, which is therefore left out."""
    return ranking_of(sorter, time, context, candidates, query).top(check_count(count), current)


def ranking_of(
    sorter: Any,
    time: float,
    context: Context | None = None,
    candidates: Iterable[str] | None = None,
    query: str | None = None,
) -> Ranking:
    """A sorter's whole list. If it takes no query, its best matches are put first for it."""
    if type(sorter).suggest is BaseSorter.suggest:
        return sorter.ranking(time, context, candidates, query)
    arguments = (WHOLE_LIST, time, context) + (() if candidates is None else (candidates,))
    if query and "query" in _parameters(type(sorter).suggest):
        return Ranking.of(sorter.suggest(*arguments, query=query))
    ranking = Ranking.of(sorter.suggest(*arguments))
    if query := check_query(query):
        ranking.scores += match_grades(query, ranking.names) - (candidates is None)
    return ranking


def is_blank(sorter: Any) -> bool:
    """Whether a new sorter is sure to show only what its user goes on to choose."""
    built_in = type(sorter).suggest is BaseSorter.suggest
    return built_in and not sorter.items.names and not (sorter.prior and sorter.prior.offer_new)


def teach(sorter: Any, tap: Tap) -> None:
    """Let a sorter observe as much of a tap as it takes."""
    extras = {"query": tap.query, "shown": tap.shown}
    taken = _parameters(type(sorter).observe)
    if extras := {name: value for name, value in extras.items() if value and name in taken}:
        sorter.observe(tap.item, tap.time, tap.context, **extras)
    elif tap.context:
        sorter.observe(tap.item, tap.time, tap.context)
    else:
        sorter.observe(tap.item, tap.time)


@cache
def _parameters(method: Any) -> set[str]:
    return set(inspect.signature(method).parameters)
