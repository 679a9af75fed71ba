import os
import subprocess
import sys

import pytest

import simdm
from simdm.files import subfolder, write_atomically
from simdm.simulation.run_folder import JsonLines, claim

TAPS = {"mobile_users": {"days": 0.5}, "sorter": "mru"}
LINKS = pytest.mark.parametrize("link", [os.symlink, os.link])


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.fixture
def mine(tmp_path):
    (path := tmp_path / "mine.txt").write_text("mine")
    yield path
    assert path.read_text() == "mine"


def test_a_rewritten_file_stays_private(tmp_path):
    tmp_path.chmod(0o755)
    (file := tmp_path / "state.json").touch(mode=0o600)

    write_atomically(file, b"new")

    assert (file.read_bytes(), mode(file)) == (b"new", 0o600)


@LINKS
def test_a_report_replaces_a_link_and_leaves_its_target(tmp_path, mine, link):
    theirs = simdm.run(TAPS, out=tmp_path / "theirs").folder
    link(mine, theirs / "report.html")

    assert "<html" in simdm.report(theirs).read_text()


@LINKS
@pytest.mark.parametrize("name", [".lock", "events.jsonl"])
def test_resuming_writes_through_no_link(tmp_path, link, name):
    theirs = simdm.run(TAPS, out=tmp_path / "theirs").folder
    cut = (theirs / "events.jsonl").read_bytes()[:-50]
    for path in (theirs / "events.jsonl", tmp_path / "mine"):
        path.write_bytes(cut)
    (theirs / name).unlink(missing_ok=True)
    link(tmp_path / "mine", theirs / name)

    with pytest.raises(simdm.InputError, match="is a link"):
        simdm.resume(theirs)

    assert (tmp_path / "mine").read_bytes() == cut


def test_a_folder_that_the_user_names_may_be_a_link_but_none_in_it(tmp_path):
    (real := tmp_path / "real").mkdir()
    (tmp_path / "named").symlink_to(real)
    simdm.run(TAPS, out=tmp_path / "named")
    (real / "figures").symlink_to(tmp_path)

    with pytest.raises(simdm.InputError, match="figures: is a link"):
        subfolder(tmp_path / "named", "figures", "deeper")

    assert (real / "summary.json").exists()


def test_all_that_is_made_in_a_private_folder_is_private(tmp_path):
    claim(tmp_path / "people", private=True)

    simdm.report(simdm.run(TAPS, out=subfolder(tmp_path / "people", "p001")).folder)

    assert {mode(path) for path in tmp_path.rglob("*")} == {0o600, 0o700}


@pytest.mark.parametrize(
    ("found", "kept"),
    [(b"", []), (b'{"a', []), (b"[1]", [[1]]), (b"[1]\n[2", [[1]]), (b"[1]\n\n", [[1]])],
)
def test_appending_keeps_the_whole_lines(tmp_path, found, kept):
    (path := tmp_path / "lines").write_bytes(found)

    with JsonLines(path).appending() as file:
        file.write(b"[3]\n")

    assert [content for _, content in JsonLines(path).lines()] == [*kept, [3]]


KERNEL = """
import resource
from pathlib import Path

import numba
from simdm.arrays import kernel

def half(x):
    return x / 2

def check(hits):
    compiled = kernel(half)
    assert compiled(3.0) == 1.5
    assert sum(compiled.stats.cache_hits.values()) == hits

check(hits=0)
for damaged in ("*.nbi", "*.nbc"):
    [file] = Path().rglob(damaged)
    file.write_bytes(file.read_bytes()[:20])
    check(hits=0)
    check(hits=1)
file.unlink()
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))  # As on a full disk.
check(hits=0)
numba.config.DISABLE_JIT = True
assert kernel(half)(3.0) == 1.5
"""


def test_a_kernel_outlasts_a_damaged_or_full_cache_and_runs_uncompiled(tmp_path):
    (tmp_path / "script.py").write_text(KERNEL)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    subprocess.run([sys.executable, "script.py"], cwd=tmp_path, env=environment, check=True)
