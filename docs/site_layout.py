"""MkDocs hooks. The site mirrors the repository, so that a link works in both."""

import re
from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
PUBLISHED = ("*.md", "LICENSE", "CITATION.cff", "docs/**/*", "examples/**/*")


def on_config(config):
    """Each heading of index.md is a section of the menu, with the pages that its list names."""
    config.nav = [{"Home": "README.md"}, {"Contents": "docs/index.md"}]
    for section in (ROOT / "docs/index.md").read_text("utf-8").split("\n## ")[1:]:
        links = re.findall(r"^- \[(.+?)\]\((.+?\.md)\)", section, re.M)
        pages = [{name: _published(ROOT / "docs" / link)} for name, link in links]
        config.nav.append({section.partition("\n")[0]: pages})


def on_files(files, config):
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = sorted(path for pattern in PUBLISHED for path in ROOT.glob(pattern) if path.is_file())
    own = [_published(path) for path in paths if path.suffix != ".pyc"]
    return Files(theme + [File(name, str(ROOT), config.site_dir, False) for name in own])


def on_page_markdown(markdown, page, **_):
    """A link to a folder leads to its README, as in a repository's browser."""
    here = Path(page.file.abs_src_path).parent

    def mended(link):
        return f"]({link[1]}/README.md)" if (here / link[1] / "README.md").exists() else link[0]

    return re.sub(r"\]\(([\w./-]+?)/?\)", mended, markdown)


def _published(path):
    return path.resolve().relative_to(ROOT.resolve()).as_posix()
