import json
import runpy
from pathlib import Path

import pytest

VECTORS = runpy.run_path(str(Path(__file__).parents[2] / "examples/test_vectors/write.py"))
STORED = json.loads(VECTORS["FILE"].read_text())


@pytest.mark.parametrize("kind", STORED["screens"])
def test_the_vectors_for_ports_are_what_the_sorters_answer(kind):
    screens = VECTORS["screens"](kind, STORED["calls"])
    for found, expected in zip(screens, STORED["screens"][kind], strict=True):
        assert list(found) == list(expected)
        assert found == pytest.approx(expected, rel=1e-4)
