"""The suggestion part of a scenario."""

from typing import Annotated

from simdm.configuration.parts import Choice
from simdm.configuration.settings import Settings
from simdm.scenarios.usage import MobileUsers
from simdm.suggestions import SORTERS, Sorter


class UsagePart(Settings):
    """Mobile users' taps teach a sorter."""

    mobile_users: MobileUsers
    sorter: Annotated[Choice[Sorter], SORTERS]
