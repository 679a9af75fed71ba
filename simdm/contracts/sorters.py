"""The laws that every sorter must keep."""

from collections.abc import Callable
from typing import Any

from simdm.streams import stream
from simdm.suggestions import Sorter, chance_of_screen, sorter

Maker = Callable[[], Sorter]

ITEMS = ("mail", "maps", "camera", "007", "NA", "café", "two words")
START = 1_700_000_000.0
LATER = START + 86400


def check_sorter(kind: Any, **settings: Any) -> None:
    """Raise an AssertionError that names the first law that a sorter breaks.

    `kind` is a built-in name, a "module:Class", a class or an object.
    """
    for law in LAWS:
        if not law(lambda: sorter(kind, rng=stream(0, "contract"), prior=None, **settings)):
            raise AssertionError(f"{kind} breaks the law that {law.__name__.replace('_', ' ')}.")


def _trained(made: Sorter, asking: bool = False) -> Sorter:
    for tap, index in enumerate(stream(1, "taps").integers(len(ITEMS), size=80)):
        time, context = START + 40.0 * (tap // 2), {"place": "home"} if tap % 3 else None
        if asking:
            made.suggest(3, time, context)
            made.suggest(2, time + 999, None, ITEMS[:4])
        made.observe(ITEMS[index], time, context)
    return made


def a_new_sorter_suggests_nothing(make: Maker) -> bool:
    return list(make().suggest(4, START)) == []


def a_screen_shows_only_known_items_and_each_once(make: Maker) -> bool:
    screen = _trained(make()).suggest(99, LATER)
    return 0 < len(screen) == len(set(screen)) and set(screen) <= set(ITEMS)


def a_screen_holds_no_more_than_was_asked_for(make: Maker) -> bool:
    trained = _trained(make())
    return all(len(trained.suggest(count, LATER)) <= count for count in (0, 1, 4))


def only_candidates_appear_and_unknown_ones_come_last(make: Maker) -> bool:
    trained = _trained(make())
    best = trained.suggest(1, LATER)[0]
    screen = trained.suggest(4, LATER, None, ["new", best, "newer", best])
    return list(screen) == [best, "new", "newer"] and not trained.suggest(4, LATER, None, [])


def the_same_taps_and_seed_give_the_same_screen(make: Maker) -> bool:
    return _trained(make()).suggest(99, LATER) == _trained(make()).suggest(99, LATER)


def suggesting_changes_nothing_that_is_learned(make: Maker) -> bool:
    asked, left_alone = _trained(make(), asking=True), _trained(make())
    return asked.suggest(99, LATER) == left_alone.suggest(99, LATER)


def the_caller_may_change_a_screen(make: Maker) -> bool:
    trained, twin = _trained(make()), _trained(make())
    trained.suggest(99, LATER).clear()
    twin.suggest(99, LATER)
    return trained.suggest(99, LATER) == twin.suggest(99, LATER)


def two_sorters_share_nothing(make: Maker) -> bool:
    first, second = _trained(make()), make()
    second.observe("private", LATER)
    return "private" not in first.suggest(99, LATER)


def a_chance_is_a_probability(make: Maker) -> bool:
    trained = _trained(make())
    trained.suggest(4, LATER)
    chance = chance_of_screen(trained)
    return chance is None or 0 <= chance <= 1


LAWS = (
    a_new_sorter_suggests_nothing,
    a_screen_shows_only_known_items_and_each_once,
    a_screen_holds_no_more_than_was_asked_for,
    only_candidates_appear_and_unknown_ones_come_last,
    two_sorters_share_nothing,
    the_same_taps_and_seed_give_the_same_screen,
    suggesting_changes_nothing_that_is_learned,
    the_caller_may_change_a_screen,
    a_chance_is_a_probability,
)
