"""A sorter's settings as a problem, of which every evaluation is itself a simulation."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simdm.agents.mobile.recorded import RecordedUser, switches
from simdm.arrays import Matrix, Vector
from simdm.configuration.imports import Origin, current_origin, reading_from
from simdm.configuration.parts import Choice
from simdm.configuration.settings import SettingError, explained
from simdm.errors import InputError, SimdmError
from simdm.problems import PROBLEMS
from simdm.problems.problem import Problem
from simdm.problems.variables import Variable, side_by_side
from simdm.scenarios.scenario import Scenario
from simdm.scenarios.usage import MobileUsers
from simdm.simulation.runs import Folder, Run, load
from simdm.simulation.session import MAX_SEED, Agents, simulate
from simdm.suggestions import SORTERS, Sorter
from simdm.suggestions.readers import UsageLog, read_log

Range = Annotated[list[float], Field(min_length=2, max_length=2)]

_USUAL_RANGES = {
    "stability": [0.0, 0.95],
    "learning_rate": [0.0, 0.3],
    "alpha": [0.0, 4.0],
    "beta": [0.0, 4.0],
    "evaporation": [0.0, 0.1],
}


@dataclass(kw_only=True)
class SorterTuning(Problem):
    """A sorter's settings against two objectives: the miss rate, and the churn of the screen."""

    sorter: Annotated[Choice[Sorter], SORTERS] = field(default_factory=lambda: SORTERS.choose({}))
    """The sorter, with any settings that stay as they are."""
    tune: Annotated[dict[str, Range], Field(min_length=1)] | None = None
    """The lowest and highest value of each setting to tune; by default the usual ones."""
    users: MobileUsers = field(default_factory=MobileUsers)
    """Who taps, as in `[mobile_users]`. With a `log`, only `screen` and the prior apply."""
    log: str | None = None
    """A real usage log, in any layout that `simdm evaluate` reads, in place of artificial users."""
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0
    """Of every evaluation, so that all settings meet the same users."""

    objectives = 2
    names = ("miss rate", "churn")
    units = ("share of taps", "share of places")

    def __post_init__(self) -> None:
        own = self.sorter.settings
        self.tune = self.tune or {key: ends for key, ends in _USUAL_RANGES.items() if key in own}
        if not self.tune:
            raise SettingError.at("tune", f"name the settings of {self.sorter.kind} to tune.")
        # In order of name, which no tool that rewrites a scenario can change.
        declared = SORTERS.schema(self.sorter.kind).model_fields
        whole = {key for key, setting in declared.items() if setting.annotation is int}
        self.named = side_by_side(
            Variable(key, "integer" if key in whole else "real", lowest, highest)
            for key, (lowest, highest) in sorted(self.tune.items())
        )
        for key, (lowest, highest) in self.tune.items():
            if lowest > highest:
                raise SettingError.at(f"tune.{key}", "the lower end of the range comes first.")
        for corner in (self.space.lower, self.space.upper):
            with explained("tune"):
                self.sorter_at(corner)
        self._origin = current_origin()
        if self._origin.allowed is None:  # A replay makes no evaluation, so it needs no file.
            self._recorded  # noqa: B018

    def code_sources(self) -> list[Any]:
        return [self.sorter.factory, *([self._origin.folder / self.log] if self.log else [])]

    def sorter_at(self, solution: Vector) -> Choice[Sorter]:
        return SORTERS.choose({**self.sorter.table, **self.design(solution)})

    def evaluate(self, variables: Matrix) -> Matrix:
        return np.array([self._simulate(row) for row in self.rows(variables)]).reshape(-1, 2)

    def _simulate(self, variables: Vector) -> list[float]:
        agents, log = Agents(), self._recorded
        if log:
            taps = {name: switches(own.times, own.items) for name, own in log.users.items()}
            agents = Agents(users={name: RecordedUser.tapping(*own) for name, own in taps.items()})
        with reading_from(self._origin):
            scenario = Scenario({"mobile_users": self.users, "sorter": self.sorter_at(variables)})
        try:
            summary = simulate(scenario, self.seed, len, agents)
        except Exception:
            if log and log.private and self.sorter.kind not in SORTERS.members:
                cause = "Its message may quote the history: try it on a log that is not private."
                raise SimdmError(f"{self.sorter.kind} failed. {cause}") from None
            raise
        if summary.get("hit_rate") is None or summary["stability"] is None:
            raise InputError(f"{self.log or 'users'}: too few taps to score a sorter.")
        return [1 - summary["hit_rate"], 1 - summary["stability"]]

    @cached_property
    def _recorded(self) -> UsageLog | None:
        return read_log(self._origin.folder / self.log) if self.log else None


def tuned_sorter(run: Run | Folder, *, allow: Collection[str] = (), **supplies: Any) -> Any:
    """A new sorter with the settings that a tuning run, or its folder, recommends.

    `allow` names the module of a sorter of your own. `supplies` are `rng` and `prior`.
    """
    run = run if isinstance(run, Run) else load(run)
    with explained(str(run.folder or "the run")), reading_from(Origin(allowed=allow)):
        table = run.scenario.get("problem", {})
        if table.get("name") != "sorter-tuning" or "recommendation" not in run.summary:
            raise InputError("expected a run of the problem sorter-tuning, with a recommendation.")
        problem = PROBLEMS.choose(table).build()
        assert isinstance(problem, SorterTuning)
        return problem.sorter_at(run.summary["recommendation"]["variables"]).build(**supplies)
