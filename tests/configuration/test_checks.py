import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pytest
from pydantic import Field

from simdm.configuration.parts import Family
from simdm.configuration.settings import Imported
from simdm.errors import InputError
from simdm.preferences.norms import Norm

KETTLES = Family("kettle", {}, default="", methods=(), supplies=("rng",))


@dataclass
class Kettle:
    rng: object = None
    litres: Annotated[float, Field(gt=0)] = 1.0
    norm: Norm = 2.0
    whistle: Imported | None = None

    def __post_init__(self):
        KETTLES.check(self)


@pytest.mark.parametrize("litres", [-5, 0, "1", True, math.nan, None])
def test_a_constructor_refuses_what_a_scenario_would(litres):
    with pytest.raises(InputError, match=r"^Kettle: litres: should be"):
        Kettle(litres=litres)


def test_a_constructor_reads_settings_as_a_scenario_would():
    kettle = Kettle("any supply", np.int64(2), "chebyshev")

    assert (kettle.litres, kettle.norm) == (2.0, math.inf)


def test_what_a_scenario_has_checked_passes_unchanged():
    assert KETTLES.build(Kettle, whistle="math:sqrt").whistle.target is math.sqrt


def test_a_subclass_with_its_own_constructor_is_checked_too():
    class Cups(Kettle):
        def __init__(self, cups):
            super().__init__(litres=cups / 4)

    assert Cups(2).litres == 0.5
    with pytest.raises(InputError, match="litres"):
        Cups(-1)
