"""Sorters of suggestions. They import without the simulator, so that they can be shipped."""

from simdm.suggestions.prior import Prior
from simdm.suggestions.protocol import (
    SORTERS,
    Context,
    Sorter,
    chance_of_screen,
    sorter,
    strongest_edges,
    suggest_next,
)
from simdm.suggestions.storage import load, load_prior, save_prior

__all__ = [
    "SORTERS",
    "Context",
    "Prior",
    "Sorter",
    "chance_of_screen",
    "load",
    "load_prior",
    "save_prior",
    "sorter",
    "strongest_edges",
    "suggest_next",
]
