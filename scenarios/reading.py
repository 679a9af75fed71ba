"""From a built-in name, a TOML file or a dict to a checked scenario."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simdm.configuration.imports import Origin, reading_from
from simdm.configuration.parts import Overridden
from simdm.configuration.settings import MAX_NESTING, explained, plain, within
from simdm.errors import InputError, near_miss
from simdm.files import read_text
from simdm.scenarios import SCENARIOS, built_in

if TYPE_CHECKING:
    from simdm.scenarios.scenario import Scenario

MAX_BYTES = 32_000_000
# For these tables, a bare name stands for this key.
_KIND_KEYS = {"problem": "name", "search": "method"} | dict.fromkeys(
    ("learner", "value", "drift", "sorter"), "kind"
)

Given = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Document:
    """Tables that are not checked yet, and where they came from."""

    tables: dict[str, Any]
    name: str
    """What errors call it."""
    origin: Origin = field(default_factory=Origin)
    rounds: int = 0
    """How many times it has been overridden."""

    def overridden(self, overrides: Mapping[str, Any] | None) -> "Document":
        """A copy with dotted keys, such as "search.population", set to new values."""
        tables = self.tables
        with explained(self.name):
            for key, value in (overrides or {}).items():
                steps = key.split(".")
                if isinstance(value, str) and steps[-1] in _KIND_KEYS:
                    steps.append(_KIND_KEYS[steps[-1]])
                with within(key):
                    tables = _with(tables, steps, plain(value), self.rounds)
        return replace(self, tables=tables, rounds=self.rounds + 1)

    def scenario(self) -> "Scenario":
        from simdm.scenarios.scenario import Scenario

        with explained(self.name), reading_from(self.origin):
            return Scenario(self.tables)


def read(given: Given, shelf: Path = SCENARIOS, noun: str = "scenario") -> Document:
    """A dict, a name on the shelf of built-in files, or a path."""
    if isinstance(given, Mapping):
        with explained(noun):
            return Document(plain(given), noun)
    if not isinstance(given, str | PathLike):
        raise InputError(f"expected a {noun}'s name, path or dict, but found {given!r}.")
    name, path, names = str(given), Path(given), built_in(shelf)
    if isinstance(given, str) and given in names:
        return Document(_parse(names[given]), name)
    if not path.exists() and not path.suffix and len(path.parts) == 1:
        raise InputError(f"{name}: no such file or built-in {noun}. {near_miss(name, names)}")
    return Document(_parse(path), name, Origin(path.parent))


def parse_override(text: str) -> tuple[str, Any]:
    """KEY=VALUE, where the value is TOML, or else a bare word or a list without brackets."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"--set {text}: expected KEY=VALUE, such as search.population=50.")
    for spelling in (value, {"True": "true", "False": "false"}.get(value, f"[{value}]")):
        try:
            return key, tomllib.loads(f"value = {spelling}")["value"]
        except (ValueError, RecursionError):
            continue
    return key, value


def _parse(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_BYTES)
    with explained(str(path)):
        try:
            return plain(tomllib.loads(text))
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deep" if isinstance(error, RecursionError) else error
            raise InputError(f"not valid TOML: {cause}.") from None


def _with(table: Any, steps: list[str], value: Any, round_: int) -> dict[str, Any]:
    if not isinstance(table, dict) or len(steps) > MAX_NESTING:
        raise InputError("cannot be set, as what holds it is not a table.")
    changed, (step, *rest) = Overridden(table), steps
    inner = table.get(step, {})
    if isinstance(inner, str) and step in _KIND_KEYS:
        inner = {_KIND_KEYS[step]: inner}
    changed[step] = _with(inner, rest, value, round_) if rest else value
    changed.replaced[step] = round_
    return changed
