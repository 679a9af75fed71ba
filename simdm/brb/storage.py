"""A rule base and the utilities of its grades, as a JSON file. Loading one runs no code."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import orjson

from simdm.arrays import Vector
from simdm.brb import checks
from simdm.brb.rule_base import RuleBase
from simdm.configuration.settings import Settings, explained, plain
from simdm.errors import InputError, SimdmError
from simdm.files import read_text, write_atomically

FORMAT = 1
MAX_BYTES = 1 << 30


class Saved(Settings):
    format: int
    precedent_referential_values: list[list[float]]
    consequent_referential_values: list[float]
    consequent_group_sizes: list[int] | None = None
    utilities: list[float] | None = None
    rule_antecedent_indices: list[list[int]]
    belief_degrees: list[list[float]]
    rule_weights: list[float]
    attribute_weights: list[list[float]]


def save(path: Path, rules: RuleBase, utilities: Vector) -> None:
    table: dict[str, Any] = {"format": FORMAT, "utilities": utilities}
    table |= {field.name: getattr(rules, field.name) for field in fields(rules)}
    try:
        write_atomically(
            path.resolve(), orjson.dumps(plain(table), option=orjson.OPT_APPEND_NEWLINE)
        )
    except OSError as error:
        raise SimdmError(f"{path}: cannot be written: {error.strerror}.") from None


def load(path: Path) -> tuple[RuleBase, Vector]:
    text = read_text(path, MAX_BYTES)
    with explained(str(path)):
        try:
            table = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            raise InputError(f"line {error.lineno}: not JSON: {error.msg}.") from None
        if isinstance(table, dict) and table.get("format", FORMAT) != FORMAT:
            raise InputError(
                f"format: found {table['format']!r}, but this simdm reads format {FORMAT}. "
                "A later format needs a later simdm."
            )
        saved = dict(Saved.model_validate(table))
        rules = RuleBase(**{field.name: saved[field.name] for field in fields(RuleBase)})
        utilities = saved["utilities"] or rules.consequent_referential_values
        return rules, checks.numbers("utilities", utilities, rules.n_consequents)
