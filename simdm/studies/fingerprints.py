"""Telling whether two sets of settings are the same, users' objects included."""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from simdm.simulation import sources
from simdm.simulation.workers import pickled


def fingerprint(settings: Any) -> str:
    """A digest of settings. It covers the code and state of any Python object among them."""

    def spelled(value: Any) -> Any:
        if isinstance(value, Mapping):
            return sorted((str(key), spelled(inner)) for key, inner in value.items())
        if isinstance(value, list):
            return list(map(spelled, value))
        if isinstance(value, int | float | str | bytes | None):
            return value
        # cloudpickle gives a class from a script or notebook a random id.
        return re.sub(rb"\x8c [0-9a-f]{32}", b"", pickled(value))

    return sha256(repr(spelled(settings)).encode()).hexdigest()


def objects_in(settings: Any) -> list[Any]:
    return [
        leaf for leaf in sources.leaves(settings) if not isinstance(leaf, int | float | str | None)
    ]
