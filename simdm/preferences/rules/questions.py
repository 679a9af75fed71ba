"""What to ask and recommend, given values with a row per solution and a column per rule base."""

import numpy as np

from simdm.preferences.rules.kernels import Singles
from simdm.preferences.ties import first_least

PAIRS = 600
"""How many pairs are tried from the whole offer, and as many again from the favourites."""
TOO_CLOSE = 0.1
"""A gap in value, in standard deviations, below which an answer is not to be relied on."""
GREED = 12.0
"""How much a fall in the expected shortfall counts beside disagreement."""


def shortfalls(values: Singles) -> Singles:
    """The root of each solution's distance from the best, as a share of that to the worst.

    The root rewards hitting one rule base's favourite over a compromise that suits none.
    """
    best = values.max(axis=0)
    return np.sqrt((best - values) / (best - values.min(axis=0) + 1e-6))


def question(values: Singles, count: int, rng: np.random.Generator) -> list[int]:
    """A pair on which the rule bases disagree firmly, and whose answer would lower the shortfall.

    Each further option is the one that most lowers the expected shortfall of the best shown.
    """
    missed, favourites = shortfalls(values), values.argmax(axis=0)
    anyone = rng.integers(len(values), size=PAIRS)
    partners = (anyone + rng.integers(1, len(values), size=PAIRS)) % len(values)
    pairs = np.hstack([[anyone, partners], rng.choice(favourites, (2, PAIRS))])
    first, second = pairs[:, pairs[0] != pairs[1]]

    gaps = (values[first] - values[second]) / (values.std(axis=0) + 1e-6)
    disagreement = (gaps / np.sqrt(gaps * gaps + TOO_CLOSE**2)).var(axis=1)
    left = np.minimum(missed[first], missed[second]).mean(axis=1)
    gain = np.maximum(missed.mean(axis=1).min() - left, 0)
    best = first_least(-(disagreement + GREED * gain))

    chosen = [int(first[best]), int(second[best])]
    while len(chosen) < count:
        left = np.minimum(missed[chosen].min(axis=0), missed).mean(axis=1)
        left[chosen] = np.inf
        chosen.append(first_least(left))
    return chosen
