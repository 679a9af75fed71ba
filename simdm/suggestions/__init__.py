"""Sorters of suggestions. They import without the simulator, so that they can be shipped."""

from simdm.suggestions.prior import Prior
from simdm.suggestions.protocol import (
    SORTERS,
    Context,
    Sorter,
    Tap,
    chance_of_screen,
    sorter,
    strongest_edges,
)
from simdm.suggestions.screens import suggest_next, teach
from simdm.suggestions.storage import from_bytes, load, load_prior, save_prior

__all__ = [
    "SORTERS",
    "Context",
    "Prior",
    "Sorter",
    "Tap",
    "chance_of_screen",
    "from_bytes",
    "load",
    "load_prior",
    "save_prior",
    "sorter",
    "strongest_edges",
    "suggest_next",
    "teach",
]
