"""What many users' sorters have learned in common, for a new user to start from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simdm.arrays import Matrix
from simdm.suggestions.items import Items
from simdm.suggestions.pheromone import LEVELS, ROW, PheromoneGraph, after

ORDERS = 4
"""Counts are kept after each run of 0 to 3 items."""


@dataclass
class Step:
    """One user's choice, waiting for its instant to pass."""

    recent: Sequence[str]
    item: str
    gradient: Matrix | None


@dataclass(eq=False)
class Prior:
    """Counts of all users' steps, and the weights that their `trails` sorters have in common.

    Each sorter built with it both reads and feeds it. A step counts only once its instant has
    passed, so that users who act at the same time cannot see each other's choice.
    """

    capacity: int = 10_000
    """The most items kept."""
    items: Items = field(default_factory=lambda: Items(0), init=False, repr=False)
    counts: PheromoneGraph = field(default_factory=PheromoneGraph, init=False, repr=False)
    steps: int = field(default=0, init=False)
    time: float = field(default=0.0, init=False)
    waiting: list[Step] = field(default_factory=list, init=False, repr=False)
