"""The calls of the service: what each takes, and what it does with the store."""

import time as clock
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from simdm.configuration.settings import Settings
from simdm.service.store import SorterStore
from simdm.suggestions import suggest_next

MAX_COUNT = 1000
MAX_CANDIDATES = 10_000

Reply = dict[str, Any] | bytes


class Call(Settings):
    """The sorter checks items, times, contexts and queries."""

    user: Annotated[str, Field(min_length=1, max_length=256)]

    def answer(self, store: SorterStore) -> Reply:
        raise NotImplementedError


class _AtMoment(Call):
    time: float = Field(default_factory=clock.time)
    context: Any = None
    query: str | None = None


class Observe(_AtMoment):
    item: str

    def answer(self, store: SorterStore) -> Reply:
        store.observe(self.user, self.item, self.time, self.context, self.query)
        return {}


class Suggest(_AtMoment):
    count: Annotated[int, Field(ge=0, le=MAX_COUNT)] = 4
    candidates: Annotated[list[str], Field(max_length=MAX_CANDIDATES)] | None = None
    current: str | None = None

    def answer(self, store: SorterStore) -> Reply:
        setting = self.context, self.candidates, self.query
        sorter = store.sorter(self.user)
        return {"items": suggest_next(sorter, self.count, self.time, self.current, *setting)}


class Explain(Suggest):
    def answer(self, store: SorterStore) -> Reply:
        setting = self.context, self.candidates, self.query
        explained = store.sorter(self.user).explain(self.count + 1, self.time, *setting)
        others = [why._asdict() for why in explained if why.item != self.current]
        return {"items": others[: self.count]}


class Forget(Call):
    item: str | None = None
    context: Any = None
    query: str | None = None
    everything: bool = False

    @model_validator(mode="after")
    def _check_object(self) -> Self:
        if self.everything == ([self.item, self.context, self.query] != [None] * 3):
            raise ValueError(
                "give an item, a context or a query to forget, or else everything = true."
            )
        return self

    def answer(self, store: SorterStore) -> Reply:
        if self.everything:
            store.delete(self.user)
        else:
            store.forget(self.user, self.item, self.context, self.query)
        return {}


class Export(Call):
    def answer(self, store: SorterStore) -> Reply:
        return store.sorter(self.user).to_bytes(with_prior=False)


CALLS: dict[str, type[Call]] = {
    f"/{call.__name__.lower()}": call for call in (Observe, Suggest, Explain, Forget, Export)
}
