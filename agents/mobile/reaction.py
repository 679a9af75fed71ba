"""How what is shown sways what is opened."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from simdm.configuration.settings import Settings, Share


class Reaction(Settings):
    """The `[mobile_users.reaction]` table. With its defaults the screen sways nothing.

    The user reads from the top, as in the cascade model, and notices lower places less often, as
    in the examination model (both in Craswell, Zoeter, Taylor and Ramsey, WSDM 2008). Place n
    is noticed with chance patience^(n - 1) n^-position_bias. They open the wanted item if they
    notice it, else the first noticed item that is good enough, or else they search.
    """

    position_bias: Annotated[float, Field(ge=0, le=10)] = 0.0
    """A reader who gets to the nth place notices it with chance n^-position_bias."""
    patience: Share = 1.0
    """The chance of reading on after each place."""
    search_cost: Share = 0.0
    """The cost of a search. The wanted item is worth 1 and another is uniform in (0, 1), so this
    is also the chance that a noticed item is good enough."""

    @property
    def matters(self) -> bool:
        return bool(self.position_bias or self.search_cost or self.patience < 1)

    def respond(
        self, wanted: str, screen: Sequence[str], places: int, rng: np.random.Generator
    ) -> tuple[str, list[int]]:
        """The item opened, and the positions noticed.

        The draws are the same whatever is shown, so two sorters meet the same moods.
        """
        noticed, good_enough = [], []
        for position, (eye, worth, onward) in enumerate(rng.random((places, 3)).tolist()):
            if eye < (position + 1) ** -self.position_bias:
                noticed.append(position)
                if worth < self.search_cost and position < len(screen):
                    good_enough.append(screen[position])
            if onward >= self.patience:
                break
        found = wanted in screen and screen.index(wanted) in noticed
        return wanted if found or not good_enough else good_enough[0], noticed
