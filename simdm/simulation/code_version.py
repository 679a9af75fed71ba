"""A fingerprint of the user's code behind a problem, to tell evaluations of two versions apart."""

import ast
import hashlib
import inspect
import site
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from simdm.problems.problem import Problem
from simdm.simulation.sources import modules_named


@dataclass(frozen=True)
class CodeVersion:
    """A problem's modules and data, and those of the user's modules that they import."""

    files: list[Path]
    folders: list[Path]
    """From which the modules are imported."""
    cells: list[str]
    """The source of functions that have no file, as in a notebook."""

    @classmethod
    def of(cls, problem: Problem) -> Self:
        files, folders, cells = set(), [], []
        importable = [Path(folder) for folder in sys.path if not _is_library(Path(folder))]
        for part in problem.code_sources():
            if isinstance(part, Path):
                files.add(part)
            elif (file := _file_of(part)) is None:
                with suppress(OSError, TypeError):
                    cells.append(inspect.getsource(part))
            elif not _is_library(file):
                top = _top_of(file)
                folders.append(top.parent)
                found = modules_named([f"{top.stem}:_"], [top.parent, *importable])
                files |= {file, *found.values()}
            elif isinstance(part, str):  # An installed module that the scenario names.
                files.add(file)
        return cls(sorted(files), folders, cells)

    def fingerprint(self) -> str | None:
        """Of the files as they are now, wherever they lie. None if the user wrote no code."""
        contents = [*map(_content, self.files), *map(str.encode, self.cells)]
        digests = sorted(hashlib.sha256(content).digest() for content in contents)
        return hashlib.sha256(b"".join(digests)).hexdigest()[:16] if digests else None


def _file_of(part: Any) -> Path | None:
    """The file of a module given by name, or of the one in which something was defined."""
    module = sys.modules.get(part if isinstance(part, str) else getattr(part, "__module__", ""))
    file = Path(getattr(module, "__file__", None) or "")
    return file.resolve() if file.is_file() else None


def _is_library(path: Path) -> bool:
    installed = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
    roots = [*map(Path, installed), Path(__file__).parents[1]]
    return any(path.resolve().is_relative_to(root.resolve()) for root in roots)


def _top_of(file: Path) -> Path:
    """The outermost package that holds a module, or else the module."""
    return _top_of(file.parent) if (file.parent / "__init__.py").is_file() else file


def _content(file: Path) -> bytes:
    """A module counts without its comments, its layout, and what it does only as a script."""
    content = file.read_bytes() if file.is_file() else b""
    if file.suffix == ".py":
        with suppress(SyntaxError, ValueError):
            statements = map(ast.unparse, ast.parse(content).body)
            kept = (text for text in statements if not text.startswith("if __name__ == '__main__'"))
            return "\n".join(kept).encode()
    return content
