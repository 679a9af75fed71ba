"""Which sorters an evaluation compares, and which of them learn from other users."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from simdm.configuration.parts import Choice
from simdm.configuration.settings import SettingError, explained, plain
from simdm.errors import InputError
from simdm.scenarios.reading import parse_override
from simdm.scenarios.usage_part import sorter_for_screen
from simdm.suggestions import SORTERS, Sorter

_COMMA_OUTSIDE_BRACKETS = re.compile(r",(?![^{\[]*[}\]])")


class ComparedSorter(NamedTuple):
    sorter: Choice[Sorter]
    prior: bool


def sorters_to_compare(
    given: Any, has_others: bool, offer_new: bool, screen: int = 4, typing: bool = False
) -> dict[str, ComparedSorter]:
    """The sorters by label. A prior needs other users, so with none no sorter gets one."""
    if isinstance(given, str | type):
        given = [given]
    given = given or _all_sorters(has_others, offer_new, typing)
    labelled = given.items() if isinstance(given, Mapping) else ((None, one) for one in given)
    compared: dict[str, ComparedSorter] = {}
    for label, one in labelled:
        with explained("sorter"):
            entry = _compared(one, has_others, screen)
        label = label or (one if isinstance(one, str) else entry.sorter.kind)
        if compared.setdefault(label, entry) is not entry and not isinstance(one, str):
            raise InputError(f"two sorters are both {label!r}. Label them, as {{label: sorter}}.")
    return compared


def _all_sorters(has_others: bool, offer_new: bool, typing: bool) -> list[str]:
    """Each sorter as it comes. For a fair match, also the other way if a prior can matter to it."""
    # Without queries, adaptive history is frecency.
    kinds = [name for name in SORTERS.members if typing or name != "adaptive"]
    names = list(kinds)
    if has_others:
        names.append(f"{SORTERS.default},prior=false")
        names += [
            f"{name},prior=true"
            for name in kinds
            if name != SORTERS.default
            and (offer_new or "prior_weight" in SORTERS.choose(name).settings)
        ]
    return names


def _compared(given: Any, has_others: bool, screen: int) -> ComparedSorter:
    if isinstance(given, str):
        given = spelled_out(given)
    table = plain(given) if isinstance(given, Mapping) else {"kind": given}
    prior = table.pop("prior", None)
    sorter = sorter_for_screen(table, screen)
    if not isinstance(prior, bool | None):
        raise SettingError.at("prior", f"should be true or false, but found {prior!r}.")
    if prior and "prior" not in sorter.needs:
        raise SettingError.at("prior", f"{sorter.kind} takes no prior.")
    if prior is None:
        prior = sorter.kind.lower() == SORTERS.default and "prior" in sorter.needs
    return ComparedSorter(sorter, prior and has_others)


def spelled_out(text: str) -> dict[str, Any]:
    """A name and its settings, each of which is written as for `--set`."""
    kind, *settings = _COMMA_OUTSIDE_BRACKETS.split(text)
    if not all(re.match(r"\s*\w+\s*=", setting) for setting in settings):
        raise InputError(
            f"expected one name and its settings, as 'frecency,half_life=3600': {text!r}. "
            "Give each sorter on its own, as --sorter mru --sorter mfu."
        )
    return {"kind": kind.strip(), **dict(map(parse_override, settings))}
