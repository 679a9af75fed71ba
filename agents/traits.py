"""The traits of an artificial decision maker, which combine freely."""

from typing import Annotated, Any

from pydantic import Field, PositiveInt, model_serializer, model_validator

from simdm.agents.drift import DRIFTS, Drift, Target
from simdm.agents.respondents import RESPONDENTS, Respondent
from simdm.agents.values import VALUES, Value
from simdm.configuration.parts import Choice
from simdm.configuration.settings import Settings, Share, refuse_unknown


class Traits(Settings):
    """The `[decision_maker]` table."""

    kind: Annotated[Choice[Respondent], RESPONDENTS] = Field({}, validate_default=True)
    """Their way of answering. Its own settings go in this table too."""
    weights: Target = "random"
    """How much each scaled objective matters at first, or "random"."""
    revises: bool = True
    """Whether they go back over earlier answers after a change. If false, they say nothing."""
    error_rate: Share = 0.0
    """The chance of a slip: picking another option than the one meant."""
    fatigue: Share = 0.0
    """With each question, this share of the remaining care is lost; a careless answer is random."""
    noise: Annotated[float, Field(ge=0, le=100)] = 0.0
    """Logit noise: an option is meant with a chance in proportion to U^(-1 / noise)."""
    aspiration_noise: Annotated[float, Field(ge=0, le=10)] = 0.0
    """The standard deviation of each scaled objective of the point that they say they want."""
    optimism: Annotated[float, Field(ge=-10, le=10)] = 0.0
    """How much better than their true optimum that point is, in each scaled objective."""
    indifference: Annotated[float, Field(ge=0)] = 0.0
    """They "cannot tell" when the two best costs differ by less than this share."""
    ignores: list[PositiveInt] = Field(default=[])
    """Objectives, numbered from 1, that they overlook when answering but that count in regret."""
    hidden: list[PositiveInt] = Field(default=[])
    """Objectives, numbered from 1, that they care about but that the search never sees."""
    reference_evaluations: Annotated[int, Field(ge=0, le=10**9)] = 1_000_000
    """The budget of a separate search for an unknown front. An optimum may take half as much."""
    reference_search: bool | None = None
    """Whether to make that search; by default yes, unless evaluations are expensive."""
    ideal: list[float] | None = None
    """With `nadir`, the scale that they judge by in place of the front's. No search sees it."""
    nadir: list[float] | None = None
    """The objectives that they scale to 1."""
    also_found: list[list[float]] = Field(default=[])
    """Objectives found elsewhere, which count towards the optimum. A study's rerun sets it."""
    hides_scale: bool = False
    """If true, the search is told no ideal or nadir, even where the problem knows them."""
    value: Annotated[Choice[Value], VALUES] = Field({}, validate_default=True)
    """How they value a solution."""
    drift: Annotated[Choice[Drift], DRIFTS] = Field({}, validate_default=True)
    """How their weights change."""

    @model_validator(mode="before")
    @classmethod
    def _gather_the_kinds_settings(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kind = given.get("kind", RESPONDENTS.default)
        own = {key: value for key, value in given.items() if key not in cls.model_fields}
        if own and isinstance(kind, str):
            refuse_unknown(own, [*cls.model_fields, *RESPONDENTS.schema(kind).model_fields])
        traits = {key: value for key, value in given.items() if key not in own}
        return traits | {"kind": RESPONDENTS.choose({"kind": kind, **own})}

    @model_serializer(mode="wrap")
    def _spread_the_kinds_settings(self, spell: Any) -> dict[str, Any]:
        table = spell(self)
        return {**table.pop("kind"), **table}
