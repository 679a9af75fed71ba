import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from simdm.cli import main

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md")])


def python_in(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [*filter(python_in, PAGES)], ids=lambda page: page.name)
def test_a_pages_code_runs_as_printed(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(python_in(page)), encoding="utf-8")

    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")

    assert not broken


def test_the_settings_page_is_current():
    writer = runpy.run_path(str(ROOT / "docs/write_settings.py"))

    assert writer["PAGE"].read_text(encoding="utf-8") == writer["page"]()


def test_parts_from_outside_work_in_a_run_a_replay_and_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/own_parts", tmp_path / "example"))
    commands = re.findall(r"^simdm (.*)", Path("README.md").read_text(), re.M)

    results = [CliRunner().invoke(main, command) for command in commands]

    assert [result.exit_code for result in results] == [0, 0, 0], results[-1].output
