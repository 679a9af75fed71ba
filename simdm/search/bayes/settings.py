"""The settings of a Bayesian search, and the checks on what it is told."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from simdm.arrays import Matrix
from simdm.configuration.settings import SettingError, Share
from simdm.errors import InputError
from simdm.hvi.arguments import as_array
from simdm.problems.space import Space
from simdm.search.protocol import SEARCHES
from simdm.search.solutions import Solutions

MAX_EVALUATIONS = 2_000
MAX_VARIABLES = 200

Count = Annotated[int, Field(ge=1, le=MAX_EVALUATIONS)]
Seconds = Annotated[float, Field(ge=0.001, le=1e8)]
Name = Literal["ehvi", "pohvi-scaling", "pohvi-smoothing", "parego", "poi", "jes"]


@dataclass
class BayesSettings:
    space: Space
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    _: KW_ONLY
    evaluations: Count = 100
    """How many evaluations a run makes, the space-filling start included."""
    initial: Count | None = None
    """How many of them fill the space; by default 6 per variable, but at most 60, or 60% of all."""
    acquisition: Name = "ehvi"
    """What makes a point worth evaluating."""
    reference: list[float] | None = None
    """The worst objectives of interest; by default a little beyond the ends of the front."""
    epsilon: Share = 0.05
    """The first improvement that PoHVI asks for, as a share of the box; PoI's margin."""
    decay: Share = 0.02
    """In "pohvi-scaling", step t asks for epsilon exp(-decay t)."""
    smoothing: Share = 0.5
    """In "pohvi-smoothing", the weight of the latest gain in hypervolume in the next epsilon."""
    steering: Share = 0.9
    """The share of points that follow the decision maker. The rest serve the whole front."""
    batch: Count = 1
    """How many points are proposed at once."""
    evaluators: Annotated[int, Field(ge=1, le=256)] = 1
    """How many evaluations are under way at once on the simulated clock."""
    evaluation_seconds: Seconds | list[Seconds] = 3600.0
    """How long an evaluation takes on average: one number, or one for each evaluator."""
    duration_spread: Annotated[float, Field(ge=0, le=2)] = 0.0
    """The deviation of the logarithm of an evaluation's duration."""

    def _check(self) -> None:
        SEARCHES.check(self)
        space, variables = self.space, len(self.space.lower)
        options = sum(len(v.options) - 1 for v in space.named if len(v.options) > 2)
        if not 1 <= (count := variables + options) <= MAX_VARIABLES:
            raise InputError(
                f"bayes takes 1 to {MAX_VARIABLES} variables, each option of a choice counting as "
                f"one, not {count:,}."
            )
        if orders := [v.name for v in space.named if v.kind == "permutation"]:
            raise InputError(f"bayes takes no permutation, as {orders[0]} is. Use another method.")
        if space.earlier and len(space.earlier.variables) + self.evaluations > MAX_EVALUATIONS:
            cause = f"with the earlier ones, they pass the limit of {MAX_EVALUATIONS:,}."
            raise SettingError.at("evaluations", cause)
        if not (np.isfinite(width := space.upper - space.lower) & (width >= 0)).all():
            raise InputError("every variable needs finite bounds, with the lower one first.")
        if space.integer.shape != width.shape:
            raise InputError(f"integer: expected true or false for each of {variables} variables.")
        if (self.initial or 0) > self.evaluations:
            raise SettingError.at("initial", f"is more than the evaluations, {self.evaluations}.")
        if self.reference is not None and (found := len(self.reference)) != space.objectives:
            cause = f"found {found} values, but there are {space.objectives} objectives."
            raise SettingError.at("reference", cause)
        if np.shape(self.evaluation_seconds) not in ((), (self.evaluators,)):
            cause = f"give one number, or one for each of the {self.evaluators} evaluators."
            raise SettingError.at("evaluation_seconds", cause)


def checked_variables(space: Space, variables: ArrayLike) -> Matrix:
    x = np.atleast_2d(as_array("variables", variables))
    if x.shape[1:] != space.lower.shape or not np.isfinite(x).all():
        wanted = f"rows of {len(space.lower)} finite numbers"
        raise InputError(f"variables: expected {wanted}, but found shape {x.shape}.")
    return x


def checked_solutions(
    space: Space, variables: ArrayLike, objectives: ArrayLike, violations: ArrayLike
) -> Solutions:
    x, f = checked_variables(space, variables), np.atleast_2d(as_array("objectives", objectives))
    excess = np.maximum(as_array("violations", violations), 0)
    if f.shape != (len(x), space.objectives):
        raise InputError(f"objectives: expected shape {len(x), space.objectives}, not {f.shape}.")
    if excess.shape not in ((), (len(x),)):
        raise InputError(f"violations: expected one for each of {len(x)} rows, not {excess.shape}.")
    return Solutions.measured(x, f, np.full(len(x), excess))
