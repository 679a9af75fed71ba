import shutil
from pathlib import Path

import pytest

import simdm

DATA = Path(__file__).parent / "data"


@pytest.fixture
def own(tmp_path, monkeypatch):
    """A study with a user's modules and table, in a folder that is not the current one."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(DATA / "own", tmp_path / "work") / "own.toml"


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """That study's folder, made by one worker without a hitch."""
    folder = tmp_path_factory.mktemp("reference")
    source = shutil.copytree(DATA / "own", folder / "work") / "own.toml"
    assert not simdm.study(source, folder / "out", jobs=1).failed
    return folder / "out"


@pytest.fixture
def finished(own, reference, tmp_path):
    return shutil.copytree(reference, tmp_path / "out")


@pytest.fixture
def assert_like_reference(reference):
    def check(folder):
        for name in ("results.csv", "runs.csv", "comparison.md", "analysis.json"):
            assert (folder / name).read_bytes() == (reference / name).read_bytes(), name

    return check
