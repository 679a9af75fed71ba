import os
import subprocess
import sys
from pathlib import Path

import pytest

PICKER = Path(__file__).parents[2] / "examples" / "command_picker" / "picker.bash"


@pytest.mark.skipif(sys.platform != "linux", reason="The example needs a recent bash.")
def test_the_command_picker_learns_names_and_never_arguments(tmp_path):
    typed = ["true secret", "cd .", "test secret"] * 5 + ["KEY=secret true", "secret", "cd ."]
    subprocess.run(
        ["bash", "--norc", "-i"],
        input="\n".join([f"source '{PICKER}'", *typed, "picker > screen", ""]),
        text=True,
        capture_output=True,
        cwd=tmp_path,
        env=os.environ
        | {"HISTFILE": "", "PICKER_FOLDER": str(tmp_path), "PICKER_PYTHON": sys.executable},
        start_new_session=True,
        check=True,
    )
    assert (tmp_path / "screen").read_text().split()[0] == "test"
    assert "secret" not in (tmp_path / "sorter.json").read_text()
