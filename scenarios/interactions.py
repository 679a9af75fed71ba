"""When the decision maker is asked, and when the search is looked at."""

from typing import Annotated, Literal

from pydantic import Field

from simdm.configuration.settings import SettingError, Settings
from simdm.preferences.feedback import Kind
from simdm.preferences.learner import EstimatesRegret, Learner, kinds_taken


class Interactions(Settings):
    """The `[interactions]` table."""

    count: Annotated[int, Field(ge=0, le=10_000)] = 8
    """How many interactions."""
    start: Annotated[int, Field(ge=0)] | None = None
    """The generation after which the first comes; by default 24% of the way through the run.
    If it is the last, all come after the search."""
    options: Annotated[int, Field(ge=2, le=10)] = 2
    """How many solutions a question shows."""
    feedback: Kind | Annotated[list[Kind], Field(min_length=1)] = "choice"
    """What is asked for: a "choice", "ranking", "reference_point", "ranges" or "classification".
    The kinds in a list take turns."""
    when: Literal["always", "unsure"] = "always"
    """With "unsure", an interaction passes without a question unless the learner has `doubt`."""
    doubt: Annotated[float, Field(ge=0)] = 0.1
    """The expected regret above which the learner is unsure."""
    checkpoints: Annotated[int, Field(ge=1, le=10_000)] = 10
    """At how many evenly spaced generations the population and the regret are logged as well."""
    held_out: Annotated[int, Field(ge=0, le=10_000)] = 0
    """On how many random pairs of the front the learner's predictions are scored at the end."""

    @property
    def kinds(self) -> list[Kind]:
        return self.feedback if isinstance(self.feedback, list) else [self.feedback]

    def check(self, learner: Learner) -> None:
        """Refuse what this learner cannot do."""
        if self.when == "unsure" and not isinstance(learner, EstimatesRegret):
            raise SettingError.at("when", "the learner has no method 'doubt'.")
        taken = kinds_taken(learner)
        if refused := [kind for kind in self.kinds if kind not in taken]:
            cause = f"the learner takes {' or '.join(taken)}, and no {refused[0]}."
            raise SettingError.at("feedback", cause)

    def first(self, generations: int) -> int:
        start = max(1, round(0.24 * generations) if self.start is None else self.start)
        if self.count and start > generations:
            raise SettingError.at(
                "start",
                f"the first question comes after generation {start}, but the search ends with "
                f"generation {generations}. Lower it, or search for longer.",
            )
        return start

    def schedule(self, generations: int) -> list[int]:
        """The generation after which each comes: equally spaced, with a last stretch of search."""
        start = self.first(generations)
        return [start + i * (generations - start) // self.count for i in range(self.count)]

    def looks(self, generations: int) -> list[int]:
        """The checkpoints before the end."""
        evenly = {i * generations // self.checkpoints for i in range(1, self.checkpoints)}
        return sorted(evenly - {0, *self.schedule(generations)})
