"""A simulated person, who opens items by habit in bursts through the day."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from simdm.agents.mobile.drift import Changes
from simdm.agents.mobile.habits import DAY, HOUR, Habits, Shares, daypart
from simdm.agents.mobile.protocol import Change, Leave, Look, Step, Tap
from simdm.agents.mobile.reaction import Reaction

GAP_SPREAD = 1.2
"""The standard deviation of the logarithm of the gaps in a session."""
FAVOURITES_LOGGED = 8


class ArtificialUser:
    """What they want, and when, comes from `rng` and their habits alone, never from the screen."""

    def __init__(
        self, habits: Habits, changes: Changes, days: float, rng: np.random.Generator
    ) -> None:
        self._habits = habits
        self._rng = rng
        self._recent = [""]  # The items last wanted, newest first.
        self._time = 0.0
        self._look = Look(0.0)
        self._steps = self._live(changes, days * DAY)

    def next_step(self) -> Step | None:
        return next(self._steps, None)

    def choose(self, screen: Sequence[str]) -> Tap:
        return Tap(self._time, self._recent[0], self._look.context, None, self._look.candidates)

    def _live(self, changes: Changes, end: float) -> Iterator[Step]:
        for day, habits in changes:
            if day * DAY >= end:
                break
            yield from self._looks(until=day * DAY)
            self._habits = habits
            yield Change(self._time, _state(habits))
        yield from self._looks(until=end)
        yield Leave()

    def _looks(self, until: float) -> Iterator[Look]:
        """Sessions of geometric length and log-normal gaps, which fall due as a Poisson process.

        One that falls due during another follows it, so that the mean number of taps holds.
        """
        habits, rng = self._habits, self._rng
        due = time = self._time
        while (due := _next_session(habits.sessions, due, rng.standard_exponential())) < until:
            motives, time = habits.opening, max(time, due)
            place = list(habits.places)[rng.integers(len(habits.places))] if habits.places else None
            for gap in rng.lognormal(0, GAP_SPREAD, rng.geometric(1 / habits.taps_per_session)):
                if time >= until:
                    break
                self._time = time
                self._want(motives, place)
                self._look = Look(
                    time, {"place": place} if place else None, None, self._candidates()
                )
                yield self._look
                motives = habits.within
                time += habits.gap * float(gap)
        self._time = until

    def _candidates(self) -> list[str] | None:
        if (share := self._habits.available) == 1:
            return None
        items = self._habits.popularity
        return sorted({self._recent[0], *compress(items, self._rng.random(len(items)) < share)})

    def _want(self, motives: Sequence[float], place: str | None) -> None:
        habits, recent, random = self._habits, self._recent, self._rng.random
        current = recent[0]
        item = None
        if habits.repeats and current and random() < habits.repeats:
            return
        match None if place and random() < habits.by_place else _index(motives, random()):
            case None if place:
                item = _pick(habits.places[place], current, random())
            case 0:
                back = 1 + _index(habits.returns, random())
                # An abandoned item is not returned to, however recent.
                if back < len(recent) and recent[back] in habits.popularity:
                    item = recent[back]
            case 1:
                item = _pick(habits.sequences.get(current, {}), current, random())
            case 2:
                item = _pick(habits.time_of_day[daypart(self._time)], current, random())
        item = item or _pick(habits.popularity, current, random()) or current
        if item in recent:
            recent.remove(item)
        recent.insert(0, item)
        del recent[len(habits.returns) + 1 :]


class ReactingUser:
    """An artificial user who may overlook an item, or settle for another to save a search."""

    def __init__(
        self, user: ArtificialUser, reaction: Reaction, places: int, rng: np.random.Generator
    ) -> None:
        self.next_step = user.next_step
        self._user = user
        self._reaction = reaction
        self._places = places
        self._rng = rng

    def choose(self, screen: Sequence[str]) -> Tap:
        wish = self._user.choose(screen)
        item, noticed = self._reaction.respond(wish.item, screen, self._places, self._rng)
        return replace(wish, item=item, hidden={"wanted": wish.item, "noticed": noticed})


def _next_session(hourly: Sequence[float], time: float, budget: float) -> float:
    """When the integral of the rate from `time` on reaches `budget`."""
    daily = sum(hourly)
    if daily <= 0:
        return math.inf
    days, budget = divmod(budget, daily)
    hour, passed = divmod(time / HOUR, 1)
    budget += passed * hourly[int(hour) % 24]
    while budget >= (rate := hourly[int(hour) % 24]):
        budget -= rate
        hour += 1
    return max(time, days * DAY + (hour + budget / rate) * HOUR)


def _index(chances: Sequence[float], uniform: float) -> int:
    for index, chance in enumerate(chances):
        if (uniform := uniform - chance) < 0:
            return index
    return len(chances) - 1


def _pick(shares: Shares, without: str, uniform: float) -> str | None:
    """An item by its share, given that it is not `without`."""
    uniform *= 1 - shares.get(without, 0.0)
    for item, share in shares.items():
        if item != without and (uniform := uniform - share) < 0:
            return item
    return None


def _state(habits: Habits) -> dict[str, Any]:
    popularity = habits.popularity
    favourites = sorted(popularity, key=popularity.__getitem__, reverse=True)[:FAVOURITES_LOGGED]
    return {
        "favourites": favourites,
        "shares": [round(popularity[item], 4) for item in favourites],
        "taps_per_day": round(float(habits.taps_per_day), 1),
    }
