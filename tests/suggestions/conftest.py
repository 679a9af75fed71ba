import numpy as np
import pytest

from simdm.suggestions import SORTERS


@pytest.fixture(params=SORTERS.members)
def kind(request):
    return request.param


@pytest.fixture
def taps():
    """Makes (item, time) pairs with a few favourites, some repeats, and gaps of every size."""

    def make(count, items=12, seed=0):
        rng = np.random.default_rng(seed)
        chosen = (items * rng.random(count) ** 2).astype(int)
        times = 1.7e9 + rng.lognormal(4, 2, count).cumsum()
        return [(f"app{item}", time) for item, time in zip(chosen, times.tolist(), strict=True)]

    return make


@pytest.fixture
def teach():
    """Shows a sorter some (item, time) pairs, or some items a minute apart."""

    def show(sorter, taps):
        for minute, tap in enumerate(taps):
            sorter.observe(*((tap, 60 * minute) if isinstance(tap, str) else tap))
        return sorter

    return show
