"""How an artificial decision maker's weights change from one interaction to the next."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol

import numpy as np
from pydantic import Field, PositiveInt

from simdm.agents.values import check_length
from simdm.arrays import Matrix, Vector
from simdm.configuration.parts import Family
from simdm.configuration.settings import SettingError, Share, Weights

Target = Weights | Literal["random"]


@dataclass
class Moment:
    """Just before an interaction."""

    interaction: int
    """From 1."""
    initial: Vector
    """The weights at the start."""
    weights: Vector
    """The weights until now."""
    _shown: Matrix
    looked: bool = False
    """Whether the drift has read `shown`, so that it may depend on the method."""

    @property
    def shown(self) -> Matrix:
        """The scaled objectives of the last question's options; no rows before the first."""
        self.looked = True
        return self._shown


class Drift(Protocol):
    """Built with `objectives` and `interactions`, their numbers, and with `rng`.

    It may set `last_change`, an interaction. From then on the answers are marked certain.
    """

    def advance(self, moment: Moment) -> Vector:
        """The weights from now on. They are scaled to sum to 1."""


DRIFTS: Family[Drift] = Family(
    "drift",
    {
        "none": "simdm.agents.drift:Steady",
        "threshold": "simdm.agents.drift:Threshold",
        "gradual": "simdm.agents.drift:Gradual",
        "random_walk": "simdm.agents.drift:RandomWalk",
        "recurring": "simdm.agents.drift:Recurring",
        "anchoring": "simdm.agents.drift:Anchoring",
    },
    default="none",
    methods=("advance",),
    supplies=("objectives", "interactions", "rng"),
)


def as_weights(key: str, target: Any, objectives: int, rng: np.random.Generator) -> Vector:
    """Weights that sum to 1. Random ones are 0.85 Dirichlet(1, ..., 1) plus an equal share."""
    if target == "random":
        return 0.85 * rng.dirichlet(np.ones(objectives)) + 0.15 / objectives
    check_length(key, len(target), objectives)
    return np.array(target) / sum(target)


@dataclass
class Steady:
    """No change."""

    last_change = 0

    def advance(self, moment: Moment) -> Vector:
        return moment.weights


@dataclass
class Scheduled:
    objectives: int
    interactions: int
    rng: np.random.Generator

    def _check_reached(self, key: str, interaction: int) -> None:
        if 0 < self.interactions < interaction:
            cause = f"is {interaction}, but there are only {self.interactions} interactions."
            raise SettingError.at(key, cause)


@dataclass
class Threshold(Scheduled):
    """One sudden change, or several."""

    to: Target | list[Target] = "random"
    """The new weights, or "random"; a list of these for several changes."""
    at: PositiveInt | list[PositiveInt] | None = None
    """The interaction just before which it happens, or a list; by default after 3/8 of them."""

    def __post_init__(self) -> None:
        times = self.at or 3 * self.interactions // 8 + 1
        times = times if isinstance(times, list) else [times]
        several = isinstance(self.to, list) and isinstance(self.to[0] if self.to else 0, list | str)
        targets: Any = (
            self.to if several else [self.to] * (len(times) if self.to == "random" else 1)
        )
        if len(targets) != len(times) or len(set(times)) != len(times):
            raise SettingError.at(
                "at", f"give {len(targets)} different interactions, one per `to`."
            )
        self.last_change = max(times)
        self._check_reached("at", self.last_change)
        self._changes = {
            time: as_weights("to", target, self.objectives, self.rng)
            for time, target in zip(times, targets, strict=True)
        }

    def advance(self, moment: Moment) -> Vector:
        return self._changes.get(moment.interaction, moment.weights)


@dataclass
class Gradual(Scheduled):
    """A straight line from the first weights to new ones."""

    to: Target = "random"
    """The final weights, or "random"."""
    start: PositiveInt = 1
    """The last interaction with the first weights."""
    end: PositiveInt | None = None
    """The first interaction with the final weights; by default the last one."""

    def __post_init__(self) -> None:
        self._to = as_weights("to", self.to, self.objectives, self.rng)
        self.last_change = self.end or max(self.interactions, 2)
        self._check_reached("end", self.end or 0)
        if self.start >= self.last_change:
            raise SettingError.at("start", f"must come before the end, {self.last_change}.")

    def advance(self, moment: Moment) -> Vector:
        done = np.interp(moment.interaction, [self.start, self.last_change], [0, 1])
        return (1 - done) * moment.initial + done * self._to


@dataclass
class Recurring(Scheduled):
    """Two frames of mind, by turns."""

    to: Target = "random"
    """The other weights, or "random"."""
    every: PositiveInt = 3
    """How many interactions each turn lasts."""

    def __post_init__(self) -> None:
        self._to = as_weights("to", self.to, self.objectives, self.rng)

    def advance(self, moment: Moment) -> Vector:
        return self._to if (moment.interaction - 1) // self.every % 2 else moment.initial


@dataclass
class RandomWalk:
    """The logarithm of each weight takes a normal step between interactions."""

    rng: np.random.Generator
    step: Annotated[float, Field(ge=0, le=10)] = 0.25
    """The step's standard deviation."""

    def advance(self, moment: Moment) -> Vector:
        if moment.interaction == 1:
            return moment.weights
        return moment.weights * self.rng.lognormal(0, self.step, len(moment.weights))


@dataclass
class Anchoring:
    """What was just shown becomes what is wanted.

    The weights move toward those whose Chebyshev optimum lies at the options' mean.
    """

    rate: Share = 0.2
    """The share of the way that they move after each question."""

    def advance(self, moment: Moment) -> Vector:
        if not len(moment.shown):
            return moment.weights
        anchor = 1 / np.maximum(moment.shown.mean(axis=0), 0.05)
        return (1 - self.rate) * moment.weights + self.rate * anchor / anchor.sum()
