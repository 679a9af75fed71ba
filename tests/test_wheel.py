import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
MAPPED = ("agents", "analysis", "scenarios")


def test_the_wheel_holds_every_file_under_simdm_alone(tmp_path):
    source, litter = tmp_path / "source", shutil.ignore_patterns("__pycache__", ".*")
    for folder in ("simdm", *MAPPED):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=litter)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    for link in MAPPED:  # A checkout on Windows may not have them.
        (source / "simdm" / link).unlink()
    files = [path.relative_to(source) for path in source.glob("*/**/*") if path.is_file()]
    expected = {"simdm/" + path.as_posix().removeprefix("simdm/") for path in files}

    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
