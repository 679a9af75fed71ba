"""The schema of a study file."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, product
from math import prod
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from simdm.configuration.settings import SettingError, Settings, explained
from simdm.errors import near_miss
from simdm.log import FORMAT, check_format

MAX_CELLS = 10_000
MAX_RUNS = 1_000_000
OVERALL = "all"
"""What the cases are called together, and the only case of a study that names none."""

_COLUMNS = {"run", "variant", "case", "cases", "replication", "seed", "error", "measure", "value"}
_COLUMNS |= {"generation", "time"}
_DEEPEST = 3  # As in mobile_users.habits.popularity. Below that, keys are the user's data.


def dotted(tables: Any, is_value: Callable[[dict[str, Any]], bool] = lambda _: False) -> Any:
    """Nested tables as dotted keys, so that they change a scenario's tables key by key."""

    def walk(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for step, value in table.items():
            key = f"{prefix}{step}"
            deeper = isinstance(value, dict) and value and key.count(".") + 1 < _DEEPEST
            yield from walk(value, f"{key}.") if deeper and not is_value(value) else [(key, value)]

    return dict(walk(tables, "")) if isinstance(tables, dict) else tables


Name = Annotated[str, Field(min_length=1, max_length=200)]
Changes = Annotated[dict[str, Any], BeforeValidator(dotted)]
Bounded = Annotated[float, Field(ge=-1e100, le=1e100)]
Positive = Annotated[float, Field(gt=0, le=1e100)]
Whole = Annotated[int, Field(ge=-(10**18), le=10**18)]
_TWO = Field(min_length=2, max_length=2)


class Draw(Settings):
    """How one setting is drawn anew for each replication. Give one of these."""

    uniform: Annotated[list[Bounded], _TWO] | None = None
    """Any number from the first to the second."""
    log_uniform: Annotated[list[Positive], _TWO] | None = None
    """The same, with a uniform logarithm."""
    integer: Annotated[list[Whole], _TWO] | None = None
    """A whole number from the first to the second, both included."""
    choice: Annotated[list[Any], Field(min_length=1, max_length=1_000)] | None = None
    """One of these values."""
    dirichlet: Annotated[list[Positive], Field(min_length=2)] | None = None
    """Weights that sum to 1, with these concentrations. All ones give uniform weights."""

    @model_validator(mode="after")
    def _check_sense(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError(f"give one of {', '.join(Draw.model_fields)}.")
        if self._range and self._range[0] > self._range[1]:
            raise ValueError("the lower end of the range comes first.")
        return self

    @property
    def _range(self) -> list[Any] | None:
        return self.uniform or self.log_uniform or self.integer

    @property
    def extremes(self) -> list[Any]:
        """The values to check a scenario with."""
        return self._range or self.choice or []

    def sample(self, rng: np.random.Generator) -> Any:
        if self.uniform:
            return rng.uniform(self.uniform[0], self.uniform[1])
        if self.log_uniform:
            return float(np.exp(rng.uniform(*np.log(self.log_uniform))).clip(*self.log_uniform))
        if self.integer:
            return int(rng.integers(self.integer[0], self.integer[1], endpoint=True))
        if self.choice:
            return self.choice[rng.integers(len(self.choice))]
        return rng.dirichlet(self.dirichlet or ()).tolist()


def _draws(tables: Any) -> Any:
    flat = dotted(tables, lambda table: any(isinstance(value, list) for value in table.values()))
    for key, draw in flat.items() if isinstance(flat, dict) else ():
        if not isinstance(draw, dict):
            raise SettingError.at(key, "expected a draw, such as { uniform = [0, 1] }.")
        with explained(key):
            Draw.model_validate(draw)
    return flat


def _grid(tables: Any) -> Any:
    flat = dotted(tables)
    for key, values in flat.items() if isinstance(flat, dict) else ():
        if not (isinstance(values, list) and values):
            raise SettingError.at(key, "expected a list of values. One value goes in [settings].")
    return flat


class Case(NamedTuple):
    levels: dict[str, str]
    """By the crossed factor."""
    changes: dict[str, Any]


class Design(Settings):
    """A study: each variant meets each case once in every replication."""

    format: int = FORMAT
    """The version of this layout."""
    scenario: str | dict[str, Any]
    """The base: a built-in scenario, a file beside the study, or a table."""
    settings: Changes = Field(default={})
    """Changes to the base for every run."""
    variants: dict[Name, Changes] = Field(default={})
    """What is compared, by name."""
    grid: Annotated[dict[str, list[Any]], BeforeValidator(_grid)] = Field(default={})
    """Lists of values. Each variant is run with every combination."""
    cases: dict[Name, Changes] = Field(default={})
    """The situations that all variants meet, such as kinds of decision maker, by name."""
    cross: dict[Name, Annotated[dict[Name, Changes], Field(min_length=1)]] = Field(default={})
    """Factors, such as problems and behaviours, with their levels. Each combination is a case."""
    draws: Annotated[dict[str, Draw], BeforeValidator(_draws)] = Field(default={})
    """Settings that are drawn anew for each replication."""
    replications: Annotated[int, Field(ge=1, le=MAX_RUNS)] = 20
    """How many runs each variant has in each case."""
    seed: Annotated[int, Field(ge=0, le=10**12)] = 0
    """Replication r, counted from 1, runs with the seed 1,000,000 x seed + r."""
    seed_per_case: bool = False
    """If true, each case has seeds of its own, and so other decision makers or users."""
    baseline: str | None = None
    """The variant that the others are compared with; by default the first."""
    measures: Annotated[list[str], Field(min_length=1)] | None = None
    """The numbers of a run's summary to compare, the main one first; by default the usual ones."""
    files: list[str] = Field(default=[])
    """Data that your own modules read, to send to a cluster and to watch for changes."""

    @model_validator(mode="before")
    @classmethod
    def _check_kind(cls, tables: dict[str, Any]) -> dict[str, Any]:
        check_format(tables.get("format", FORMAT))
        if "scenario" not in tables:
            cause = 'a study names its base, as in scenario = "drift". For one run, use simdm run.'
            raise SettingError.at("scenario", cause)
        return tables

    @model_validator(mode="after")
    def _check_sense(self) -> Self:
        self._check_size()
        self._check_overlap()
        self._check_case_names()
        names = self.all_variants()
        if len(names) < self._variant_count:
            raise SettingError.at("grid", "a value is listed twice.")
        if self.baseline is not None and self.baseline not in names:
            hint = near_miss(self.baseline, names)
            raise SettingError.at("baseline", f"no variant is named {self.baseline!r}. {hint}")
        return self

    @property
    def _variant_count(self) -> int:
        return max(len(self.variants), 1) * prod(map(len, self.grid.values()))

    @property
    def _factors(self) -> dict[str, dict[str, dict[str, Any]]]:
        return ({"cases": self.cases} if self.cases else {}) | self.cross

    def _check_case_names(self) -> None:
        if taken := _COLUMNS & self.cross.keys():
            raise SettingError.at("cross", f"the results have a column {min(taken)!r}. Rename it.")
        names, place = self.all_cases(), "cross" if self.cross else "cases"
        if self._factors and OVERALL in names:
            raise SettingError.at(place, f"{OVERALL!r} stands for all cases together. Rename it.")
        if len(names) < prod(map(len, self._factors.values())):
            raise SettingError.at(place, "two combinations of levels have one name. Drop a comma.")

    def _check_size(self) -> None:
        cells = self._variant_count * prod(map(len, self._factors.values()))
        if cells > MAX_CELLS:
            cause = f"variants x cases is {cells:,}, past the limit of {MAX_CELLS:,}."
            raise SettingError.at(
                "grid" if self.grid else "cross" if self.cross else "variants", cause
            )
        if (runs := cells * self.replications) > MAX_RUNS:
            cause = f"the study has {runs:,} runs, past the limit of {MAX_RUNS:,}."
            raise SettingError.at("replications", cause)

    def _check_overlap(self) -> None:
        """A value that another table always replaces would silently do nothing."""
        layers: dict[str, list[Mapping[str, Any]]] = {
            "cases": list(self.cases.values()),
            **{f"cross.{factor}": list(levels.values()) for factor, levels in self.cross.items()},
            "variants": list(self.variants.values()),
            "grid": [self.grid],
            "draws": [self.draws],
        }
        keys = {name: {key for table in tables for key in table} for name, tables in layers.items()}
        for first, second in combinations(layers, 2):
            if both := keys[first] & keys[second]:
                raise SettingError.at(second, f"{min(both)} is set in {first} too. Keep one.")
        for key, (name, tables) in product(self.settings, layers.items()):
            if tables and all(key in table for table in tables):
                raise SettingError.at(key, f"has no effect, as [{name}] sets it for every run.")

    def all_cases(self) -> dict[str, Case]:
        """Each named case with each combination of the crossed levels."""
        cases, factors = {}, self._factors
        for names in product(*factors.values()):
            levels = dict(zip(factors, names, strict=True))
            changes = {k: v for f, name in levels.items() for k, v in factors[f][name].items()}
            levels.pop("cases", None)
            cases[", ".join(names) or OVERALL] = Case(levels, changes)
        return cases

    def groups(self) -> dict[str, list[str]]:
        """The cases that share a level, if it has several, by a name such as "problem=WFG4"."""
        groups, cases = defaultdict(list), self.all_cases()
        for name, case in cases.items():
            for factor, level in case.levels.items():
                groups[f"{factor}={level}"].append(name)
        return {name: found for name, found in groups.items() if 1 < len(found) < len(cases)}

    def all_variants(self) -> dict[str, dict[str, Any]]:
        """Each named variant at each point of the grid."""
        variants = {}
        named = self.variants or {"": {}}
        for name, values in product(named, product(*self.grid.values())):
            point = dict(zip(self.grid, values, strict=True))
            words = [name, *(f"{key}={_spelled(value)}" for key, value in point.items())]
            variants[", ".join(filter(None, words)) or "base"] = named[name] | dotted(point)
        return variants


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return getattr(value, "__qualname__", None) or str(value)
