"""What a sorter is, and what the rest of simdm may ask of one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from simdm.configuration.parts import Family

Context = str | Mapping[str, str | int]
"""What the caller knows of the moment: "home", or {"place": "home", "screen": "search"}."""


@dataclass(slots=True)
class Tap:
    """The user opens an item, from the screen or by searching for it."""

    time: float
    item: str
    context: Mapping[str, str] | None = None
    query: str | None = None
    """What they had typed."""
    candidates: Sequence[str] | None = None
    """The items that could be chosen, if not all."""
    shown: Sequence[str] | None = None
    """In a log that another sorter has shaped: what its screen held."""
    hidden: Mapping[str, Any] | None = None
    """What only the analysis may know, such as the item that the user really wanted."""


class Sorter(Protocol):
    """Learns what one user opens, and puts the likeliest next choices first.

    These two methods are all that a sorter needs. Times are Unix seconds on the user's wall
    clock. If both methods also take `query`, they get what the user has typed; otherwise simdm
    keeps the suggestions that match it. Its constructor may also ask for either of two supplies:

    - `rng`: a NumPy generator, the only source of randomness.
    - `prior`: a `Prior` that the sorters of many users share, or None. Each reads it, and feeds
      it as it observes. Make one `Prior()` for each kind of sorter and give events in order of
      time: then no suggestion rests on another user's event from the same instant or later.
    """

    def observe(self, item: str, time: float, context: Context | None = None) -> None:
        """Learn that the user chose `item`. It may be new, or the same as the last."""

    def suggest(
        self,
        count: int,
        time: float,
        context: Context | None = None,
        candidates: Iterable[str] | None = None,
    ) -> list[str]:
        """At most `count` different items, best first, without changing what is learned.

        Any known item may appear, the current one too. With `candidates`, only those appear,
        and any that the sorter has never met come last, in the order given.
        """


SORTERS: Family[Sorter] = Family(
    noun="sorter",
    members={
        "trails": "simdm.suggestions.trails:Trails",
        "ant": "simdm.suggestions.ants:Ant",
        "colony": "simdm.suggestions.ants:Colony",
        "mru": "simdm.suggestions.baselines:MostRecent",
        "mfu": "simdm.suggestions.baselines:MostFrequent",
        "frecency": "simdm.suggestions.baselines:Frecency",
        "adaptive": "simdm.suggestions.baselines:AdaptiveHistory",
        "markov": "simdm.suggestions.baselines:Markov",
        "ppm": "simdm.suggestions.baselines:PartialMatch",
        "accessrank": "simdm.suggestions.baselines:AccessRank",
    },
    default="trails",
    methods=("observe", "suggest"),
    supplies=("rng", "prior"),
)


def sorter(kind: Any = "trails", **settings: Any) -> Any:
    """A new sorter, from a built-in name, a "module:Class" or a class."""
    return SORTERS.build(kind, **settings)


def chance_of_screen(sorter: Sorter) -> float | None:
    """The probability of the draws behind the present screen, given all that came before.

    A sorter that draws at random keeps this in its attribute `chance`. The others give None.
    """
    return getattr(sorter, "chance", None)


def strongest_edges(sorter: Sorter, count: int) -> list[list[Any]]:
    """[from, to, pheromone] for the strongest steps from item to item, strongest first.

    They come from the sorter's `graph()`, if it has one: a NetworkX DiGraph whose nodes have a
    `kind` ("item" or "context") and whose edges have their present `pheromone`.
    """
    if not hasattr(sorter, "graph"):
        return []
    graph = sorter.graph()
    steps = [
        [source, target, level]
        for source, target, level in graph.edges(data="pheromone")
        if graph.nodes[source]["kind"] == "item"
    ]
    return sorted(steps, key=lambda step: -step[2])[:count]
