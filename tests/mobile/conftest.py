import orjson
import pytest

from simdm.agents.mobile import artificial_users
from simdm.scenarios.usage import MobileUsers
from simdm.simulation.clock import Clock
from simdm.simulation.processes.taps import start_taps
from simdm.suggestions import SORTERS


def _simulate(sorter="mru", users=None, seed=0, **table):
    settings, lines = MobileUsers.model_validate(table), []
    clock = Clock(lines.append)
    users = artificial_users(settings, seed) if users is None else users
    start_taps(clock, users, settings, SORTERS.choose(sorter), seed)
    clock.run()
    return [orjson.loads(line) for line in lines]


@pytest.fixture(scope="session")
def simulate():
    """The events of a `[mobile_users]` table, given as keywords, with a sorter."""
    return _simulate
