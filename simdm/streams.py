"""Named random streams, so that one part's draws never shift another's."""

from hashlib import blake2b

import numpy as np


def stream(seed: int, name: str) -> np.random.Generator:
    """The generator that belongs to `name` in the run with this seed."""
    digest = blake2b(f"{seed}/{name}".encode(), digest_size=16).digest()
    return np.random.default_rng(int.from_bytes(digest))
