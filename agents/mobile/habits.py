"""What a mobile user tends to open, and when."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from simdm.configuration.settings import SettingError, Settings, Share

HOUR = 3600
DAY = 24 * HOUR
DAYPARTS = 4
MAX_ITEMS = 10_000
MOTIVES = ("returns", "sequences", "time_of_day", "popularity")


def _sums_to_one(chances: list[float] | dict[str, float]) -> Any:
    total = sum(chances.values() if isinstance(chances, dict) else chances)
    if chances and abs(total - 1) > 1e-3:
        raise ValueError(f"the chances should sum to 1, not {total:g}.")
    return chances


Shares = Annotated[dict[str, Share], Field(max_length=MAX_ITEMS), AfterValidator(_sums_to_one)]
"""The chance of each item. Drawing is quickest with the likeliest first."""
Chances = Annotated[list[Share], AfterValidator(_sums_to_one)]
Motives = Annotated[Chances, Field(min_length=len(MOTIVES), max_length=len(MOTIVES))]
TapsPerSession = Annotated[float, Field(ge=1, le=10_000)]
Gap = Annotated[float, Field(ge=0.01, le=HOUR)]

# The share of a day's sessions in each hour: few at night, and most in the evening.
_WAKING = np.array([2, 1, 0.5, 0.3, 0.3, 1, 3, 5, 6, 6, 6, 6, 7, 6, 6, 6, 6, 7, 7, 8, 8, 8, 6, 4])
_PLACES = ("home", "work", "car", "gym", "shop")
_APPS = (
    "alarm bank books browser calculator calendar camera chat clock contacts files fitness food "
    "forum games home mail maps meetings messages music news notes parking phone photos podcasts "
    "radio recipes rides settings shop social sport tasks trains translate video wallet weather"
)


class Habits(Settings):
    """Each tap follows one of four motives, which picks any item but the current one.

    The user *returns* to a recent item, follows a *sequence* from the current item, opens what
    suits the *time of day*, or draws by *popularity*, as also when another motive has no pick.
    """

    popularity: Annotated[Shares, Field(min_length=2)]
    """The chance of each item that the user has."""
    sequences: dict[str, Shares]
    """What tends to follow each item."""
    time_of_day: Annotated[list[Shares], Field(min_length=DAYPARTS, max_length=DAYPARTS)]
    """The favourites of the night, morning, afternoon and evening."""
    returns: Annotated[Chances, Field(min_length=1, max_length=100)]
    """The chance that a return goes to the item before the current one, the one before that..."""
    opening: Motives
    """The chances of a return, a sequence, the time of day and popularity at a session's start."""
    within: Motives
    """The same at its later taps."""
    sessions: Annotated[list[Annotated[float, Field(ge=0)]], Field(min_length=24, max_length=24)]
    """The sessions that start in each hour of a day, on average."""
    taps_per_session: TapsPerSession
    """The mean number of taps in a burst of use."""
    gap: Gap
    """The median seconds between two taps of a session."""
    places: dict[str, Shares] = Field(default_factory=dict)
    """The favourites of each place. A session is in one of them, which the sorter is told."""
    by_place: Share = 0.0
    """The chance that a tap goes to a favourite of the place, before any other motive."""
    repeats: Share = 0.0
    """The chance that a tap is on the current item again, before even that."""
    available: Share = 1.0
    """The chance that an item besides the wanted one is a candidate, as on a share sheet."""

    @property
    def items(self) -> int:
        return len(self.popularity)

    @property
    def taps_per_day(self) -> float:
        return sum(self.sessions) * self.taps_per_session

    def draw(self, rng: np.random.Generator) -> "Habits":
        """Habits given in full are the same for every user."""
        return self

    def replace(self, **changes: Any) -> "Habits":
        """A copy with other values for some fields."""
        return self.model_copy(update=changes)

    def renamed(self, names: Mapping[str, str]) -> "Habits":
        """The same habits, with other items in the places of some."""

        def rename(shares: Shares) -> Shares:
            return {names.get(item, item): share for item, share in shares.items()}

        return self.replace(
            popularity=rename(self.popularity),
            sequences={names.get(a, a): rename(after) for a, after in self.sequences.items()},
            time_of_day=[rename(part) for part in self.time_of_day],
            places={place: rename(shares) for place, shares in self.places.items()},
        )

    def shuffled(self, share: float, rng: np.random.Generator) -> "Habits":
        """A random share of the items trade places, so that none of them keeps its own."""
        items = list(self.popularity)
        moved = [items[i] for i in rng.permutation(len(items))[: round(share * len(items))]]
        return self.renamed(dict(zip(moved, moved[1:] + moved[:1], strict=True)))

    def blended(self, other: "Habits", share: float) -> "Habits":
        """The choice of items moved this share of the way to that of `other`."""

        def blend(own: Shares, theirs: Shares) -> Shares:
            mixed = {item: (1 - share) * chance for item, chance in own.items()}
            for item, chance in theirs.items():
                mixed[item] = mixed.get(item, 0.0) + share * chance
            return normalised(mixed)

        return self.replace(
            popularity=blend(self.popularity, other.popularity),
            sequences={
                a: blend(self.sequences.get(a, {}), other.sequences.get(a, {}))
                for a in self.sequences | other.sequences
            },
            time_of_day=list(map(blend, self.time_of_day, other.time_of_day)),
            places={p: blend(own, other.places.get(p, {})) for p, own in self.places.items()},
        )

    def paced(self, factor: float) -> "Habits":
        """The same habits with this many times the sessions."""
        return self.replace(sessions=[factor * rate for rate in self.sessions])


def daypart(time: float) -> int:
    return int(time % DAY) * DAYPARTS // DAY


def normalised(weights: Mapping[str, float]) -> Shares:
    """The positive weights as shares of their sum, the greatest first."""
    total = sum(weights.values())
    ordered = sorted(weights.items(), key=lambda pair: -pair[1])
    return {item: weight / total for item, weight in ordered if weight > 0}


def proportions(weights: Sequence[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]


class RandomHabits(Settings):
    """The `[mobile_users.habits]` table, from which each user draws habits of their own.

    The weights of the motives are near those fitted to real phone and desktop users. As with
    them, returns and sequences weigh less (a quarter as much) at the first tap of a session.
    """

    items: Annotated[int, Field(ge=2, le=MAX_ITEMS)] = 40
    """How many items a user has."""
    skew: Annotated[float, Field(ge=0, le=5)] = 1.2
    """The exponent of Zipf's law: the nth most popular item has weight n^-skew."""
    taps_per_day: Annotated[float, Field(gt=0, le=2000)] = 120.0
    """The mean number of taps in a day."""
    taps_per_session: TapsPerSession = 4.0
    """The mean number of taps in a burst of use."""
    gap: Gap = 25.0
    """The median seconds between two taps of a session."""
    returns: Share = 0.45
    """The weight of going back to a recent item."""
    sequences: Share = 0.30
    """The weight of opening what follows the current item."""
    time_of_day: Share = 0.10
    """The weight of opening a favourite of this part of the day."""
    popularity: Share = 0.15
    """The weight of opening an item by its popularity alone."""
    places: Annotated[int, Field(ge=0, le=100)] = 0
    """How many places a user has, each with its own favourites. The sorter is told the place."""
    by_place: Share = 0.5
    """With places: the chance that a tap goes to a favourite of the place, before other motives."""
    repeats: Share = 0.0
    """The chance that a tap is on the current item again, before even that."""
    available: Share = 1.0
    """The chance that an item besides the wanted one is a candidate, as on a share sheet."""

    @model_validator(mode="after")
    def _check_motives(self) -> Self:
        if not any(getattr(self, motive) for motive in MOTIVES):
            raise SettingError.at("popularity", f"one of {', '.join(MOTIVES)} must be above 0.")
        return self

    def draw(self, rng: np.random.Generator) -> Habits:
        """One user's habits. Popular items are likelier to be in sequences and favourites too."""
        names = _APPS.split()[: self.items]
        names += [f"app{number}" for number in range(len(names) + 1, self.items + 1)]
        items = [names[i] for i in rng.permutation(self.items)]
        chances = np.arange(1, self.items + 1) ** -self.skew
        chances /= chances.sum()
        picks = rng.choice(self.items, (self.items + DAYPARTS, 3), p=chances).tolist()

        def favourites(row: list[int], without: int = -1) -> Shares:
            distinct = [items[i] for i in dict.fromkeys(row) if i != without]
            return normalised(dict(zip(distinct, (4, 2, 1), strict=False)))

        places = [*_PLACES, *(f"place{n}" for n in range(len(_PLACES), self.places))][: self.places]
        opening = [self.returns / 4, self.sequences / 4, self.time_of_day, self.popularity]
        sessions = self.taps_per_day / self.taps_per_session * _WAKING / _WAKING.sum()
        return Habits.model_construct(
            popularity=dict(zip(items, chances.tolist(), strict=True)),
            sequences={item: favourites(picks[i], without=i) for i, item in enumerate(items)},
            time_of_day=[favourites(row) for row in picks[self.items :]],
            returns=proportions([rank**-2.0 for rank in range(1, 9)]),
            opening=proportions(opening),
            within=proportions([getattr(self, motive) for motive in MOTIVES]),
            sessions=sessions.tolist(),
            taps_per_session=self.taps_per_session,
            gap=self.gap,
            places={place: favourites(rng.choice(self.items, 3).tolist()) for place in places},
            by_place=self.by_place,
            repeats=self.repeats,
            available=self.available,
        )
