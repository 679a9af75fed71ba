"""Families of exchangeable parts: problems, searches, learners, drifts, sorters and so on.

A part is one ordinary class. The annotated parameters of its constructor are its settings, and
give the schema and the reference. Those that its family supplies, such as `rng`, are passed in
when it is built. Declare a part as a dataclass, with a docstring under each setting, and begin its
`__post_init__` with `FAMILY.check(self)`.
"""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Generic, TypeVar, get_origin

import numpy as np
from pydantic import AfterValidator, BaseModel, Field, PlainSerializer, Strict, create_model
from pydantic_core import CoreSchema, core_schema

from simdm.configuration.imports import blamed, load_object, reference_to
from simdm.configuration.settings import SettingError, Settings, explained, plain
from simdm.errors import near_miss

Part = TypeVar("Part")


class Overridden(dict[str, Any]):
    """A table in which some settings were replaced, and which remembers what it held before."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        super().__init__(table)
        self.before: Mapping[str, Any] = getattr(table, "before", table)
        self.replaced: dict[str, int] = dict(getattr(table, "replaced", {}))
        """For each key, the round of overrides that set it last."""


@dataclass(frozen=True)
class Choice(Generic[Part]):
    """One kind of part with its checked settings, from which any number can be built."""

    kind: str
    settings: Mapping[str, Any]
    table: Mapping[str, Any]
    """The choice as a scenario spells it, with every default filled in."""
    factory: Callable[..., Part]
    needs: tuple[str, ...] = ()

    def filled_from(self, part: Part) -> "Choice[Part]":
        """The same choice, spelled with the defaults that the built part worked out."""
        derived = {k: getattr(part, k, None) for k, v in self.settings.items() if v is None}
        known = {k: v for k, v in plain(derived).items() if isinstance(v, int | float | str | list)}
        return replace(self, table={**self.table, **known})

    def build(self, **supplies: Any) -> Part:
        """A new part. It gets those of the supplies that its constructor names."""
        wanted = {name: supplies[name] for name in self.needs if name in supplies}
        with blamed(f"building {self.kind}"):
            return self.factory(**self.settings, **wanted)


@dataclass(frozen=True, eq=False)
class Family(Generic[Part]):
    """The parts that fit one place. In a schema: `Annotated[Choice[Sorter], SORTERS]`."""

    noun: str
    members: Mapping[str, str]
    """Each built-in name, and the "module:Class" that is imported once it is chosen."""
    default: str
    methods: tuple[str, ...]
    """What a user's class must have."""
    supplies: tuple[str, ...] = ()
    """Parameters that are not settings, because whoever builds the part passes them."""
    key: str = "kind"

    def build(self, kind: Any, /, **arguments: Any) -> Part:
        """Check settings and build a part, for use outside a scenario."""
        supplies = {name: arguments.pop(name) for name in self.supplies if name in arguments}
        with explained(self.noun):
            return self.choose({self.key: kind, **plain(arguments)}).build(**supplies)

    def check(self, part: Any) -> None:
        """Hold a dataclass's settings to their annotations, and read them as a scenario would.

        Defaults are trusted, so a part that changes none builds no schema.
        """
        declaring, defaults = _defaults(part.__class__, self.supplies)
        given = {k: plain(v) for k, usual in defaults if (v := getattr(part, k)) is not usual}
        if given:
            with explained(type(part).__name__):
                checked = _schema(declaring, self.supplies)[0].model_validate(given)
            vars(part).update({key: getattr(checked, key) for key in given})

    def choose(self, given: Any) -> Choice[Part]:
        """Check a table of settings. A name, a class or an object stands for `{kind = it}`."""
        if isinstance(given, Choice):
            return given
        table = dict(given) if isinstance(given, dict) else {self.key: given}
        kind = table.pop(self.key, self.default)
        factory = self.find(kind) if isinstance(kind, str) else kind
        name = self._name_of(kind)
        if missing := [method for method in self.methods if not hasattr(factory, method)]:
            own = isinstance(kind, str) or type(kind).__module__ != "builtins"
            cause = f"{name} has no method {missing[0]!r}" if own else f"found {kind!r}"
            raise SettingError.at(self.key, f"expected a {self.noun}, but {cause}.")
        if isinstance(given, Overridden) and kind != given.before.get(self.key, self.default):
            table = {k: v for k, v in table.items() if self._carries_over(k, given, factory)}
        if not isinstance(factory, type):
            return self._copies_of(factory, name, table)
        schema, needs = _schema(factory, self.supplies)
        self._refuse_anothers(table.keys() - schema.model_fields.keys(), name)
        checked = schema.model_validate(table)
        spelled = {self.key: name, **plain(checked.model_dump(exclude_none=True))}
        return Choice(name, dict(checked), spelled, factory, needs)

    def find(self, kind: str) -> Any:
        """The class behind a built-in name or a "module:Name"."""
        if ":" in kind:
            return load_object(kind)
        if kind.lower() not in self.members:
            hint = near_miss(kind, self.members)
            raise SettingError.at(self.key, f"unknown {self.noun} {kind!r}. {hint}")
        return resolve_name(self.members[kind.lower()])

    def schema(self, kind: str) -> type[BaseModel]:
        """The settings of one kind, as a model."""
        return _schema(self.find(kind), self.supplies)[0]

    def _refuse_anothers(self, strays: set[str], kind: str) -> None:
        """A key left behind when the kind was edited is no misspelling."""
        for key in sorted(map(str, strays)):
            if owner := next((k for k in self.members if key in self.schema(k).model_fields), None):
                cause = f"unknown key for {kind!r}; it is a setting of {owner!r}. Remove it."
                raise SettingError.at(key, cause)

    def _carries_over(self, key: str, table: Overridden, factory: Any) -> bool:
        """On a change of kind, keep the settings that were chosen and that the new kind has."""
        if table.replaced.get(key, -1) >= table.replaced.get(self.key, 0):
            return True
        former = table.before.get(self.key, self.default)
        if not isinstance(factory, type) or former not in list(self.members):
            return False
        declared = self.schema(former).model_fields.get(key)
        chosen = declared is None or declared.default != table[key]
        return chosen and key in _schema(factory, self.supplies)[0].model_fields

    def _name_of(self, thing: Any) -> str:
        if isinstance(thing, str):
            return thing if ":" in thing else thing.lower()
        reference = reference_to(thing)
        return next((name for name, own in self.members.items() if own == reference), reference)

    def _copies_of(self, original: Any, name: str, table: dict[str, Any]) -> Choice[Part]:
        """Every run gets its own copy of an object, so that none inherits another's state."""
        if table:
            raise SettingError.at(next(iter(table)), f"{name} is an object, and takes no settings.")
        parameters = inspect.signature(type(original)).parameters
        known = {key: plain(getattr(original, key, None)) for key in parameters}
        shown = {
            key: value
            for key, value in known.items()
            if key not in self.supplies and isinstance(value, int | float | str | list)
        }
        return Choice(name, {}, {self.key: name, **shown}, lambda: deepcopy(original))

    def __get_pydantic_core_schema__(self, _source: Any, _handler: Any) -> CoreSchema:
        spell = core_schema.plain_serializer_function_ser_schema(lambda choice: choice.table)
        return core_schema.no_info_plain_validator_function(self.choose, serialization=spell)


@cache
def _defaults(part: type, supplies: tuple[str, ...]) -> tuple[type, list[tuple[str, Any]]]:
    """The nearest dataclass that a class derives from, and the default of each of its settings."""
    declaring = next(base for base in part.__mro__ if "__dataclass_fields__" in vars(base))
    settings = (f for f in fields(declaring) if f.init and f.name not in supplies)
    return declaring, [(setting.name, setting.default) for setting in settings]


@cache
def _schema(part: type, supplies: tuple[str, ...]) -> tuple[type[BaseModel], tuple[str, ...]]:
    """A model of the class's settings, and the supplies that it asks for."""
    if issubclass(part, BaseModel):
        return part, ()
    parameters = inspect.signature(part, eval_str=True).parameters
    factories = {f.name: f.default_factory for f in fields(part)} if is_dataclass(part) else {}
    declared: dict[str, Any] = {}
    for name, parameter in parameters.items():
        if name in supplies or parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        default: Any = ... if parameter.default is parameter.empty else parameter.default
        if (factory := factories.get(name, MISSING)) is not MISSING:
            default = Field(default_factory=factory)
        declared[name] = (_readable(parameter.annotation), default)
    needs = tuple(name for name in parameters if name in supplies)
    return create_model(part.__name__, __base__=Settings, **declared), needs


def _readable(annotation: Any) -> Any:
    """A type that takes what TOML can spell: a list for a tuple or an array, text for a path."""
    kind = get_origin(annotation) or annotation
    if annotation is inspect.Parameter.empty:
        return Any
    if kind is np.ndarray:
        return Annotated[list[Any], AfterValidator(np.array), PlainSerializer(plain)]
    return Annotated[annotation, Strict(False)] if kind in (tuple, Path) else annotation
