import json
from pathlib import Path

import numpy as np
import pytest

from simdm.brb import BRBModel
from simdm.errors import InputError, SimdmError

FORMAT_1 = Path(__file__).parent / "data/model_format_1.json"


def test_a_saved_model_comes_back_bit_for_bit(tmp_path):
    X = np.random.default_rng(0).random((30, 2))
    model = BRBModel([[0, 0.5, 1]] * 2, [[0, 1, 4], [0, 1]], utility_fn=np.sqrt)
    model.fit(X, X**2, allow_incomplete=True, optimizer_options={"maxfun": 20})
    model.save(tmp_path / "model.json")
    loaded = BRBModel.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict_values(X), model.predict_values(X))


def test_format_1_still_opens():
    """The expected outputs are those of the reference case "2d_utility"."""
    outputs = BRBModel.load(FORMAT_1).predict_values([[0.2, 0.1], [1.5, 0.2]])
    assert outputs == pytest.approx([0.522441080717956, 0.3679877724139799], abs=1e-9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format: found 2.*later simdm"),
        ({"rule_weights": [1]}, "rule_weights: expected the shape"),
        ({"utilities": [1]}, "utilities: expected the shape"),
        ({"belief_degrees": [["high"]]}, r"belief_degrees\[0\]\[0\]"),
        ({"rule_weight": []}, "rule_weight: unknown key"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, change, message):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(FORMAT_1.read_text()) | change))
    with pytest.raises(InputError, match=f"model.json: {message}"):
        BRBModel.load(path)


def test_files_that_cannot_be_read_or_written_are_named(tmp_path):
    (tmp_path / "cut.json").write_text(FORMAT_1.read_text()[:50])
    with pytest.raises(InputError, match=r"cut\.json: line 1: not JSON"):
        BRBModel.load(tmp_path / "cut.json")
    with pytest.raises(SimdmError, match="cannot be written"):
        BRBModel.load(FORMAT_1).save(tmp_path / "missing/model.json")
