"""A fingerprint of the user's code behind a problem, to tell evaluations of two versions apart."""

import ast
import hashlib
import inspect
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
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
    """The source of functions that have no file, as in a notebook, and the constants they read."""

    @classmethod
    def of(cls, problem: Problem) -> Self:
        files, folders = set(), []
        cells: list[str] = []
        importable = [Path(folder) for folder in sys.path if not _is_library(Path(folder))]
        for part in problem.code_sources():
            if isinstance(part, Path):
                files.add(part)
            elif (file := _file_of(part)) is None:
                cells += _cells_behind(part, set())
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


def _cells_behind(part: Any, seen: set[str]) -> Iterator[str]:
    try:
        yield (source := inspect.getsource(part))
    except (OSError, TypeError):
        return
    shared = vars(sys.modules[part.__module__]) if part.__module__ in sys.modules else {}
    # What it declares global is its own state, such as a count of calls.
    seen.update(re.findall(r"\w+", " ".join(re.findall(r"\bglobal .*", source))))
    for name in sorted(shared.keys() & set(re.findall(r"\w+", source)) - seen):
        seen.add(name)
        if isinstance(value := shared[name], int | float | str):
            yield f"{name} = {value!r}"
        elif getattr(value, "__module__", None) == part.__module__:
            yield from _cells_behind(value, seen)


def _content(file: Path) -> bytes:
    """A module counts without its comments and layout."""
    content = file.read_bytes() if file.is_file() else b""
    if file.suffix == ".py":
        with suppress(SyntaxError, ValueError):
            return ast.unparse(_WithoutLaunch().visit(ast.parse(content))).encode()
    return content


class _WithoutLaunch(ast.NodeTransformer):
    """Drops a script's lines that start the run or print, which must change for it to resume."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Expr | ast.Assign):
            called = {ast.unparse(n.func) for n in ast.walk(node) if isinstance(n, ast.Call)}
            return None if called & {"simdm.run", "simdm.resume", "print"} else node
        return node if isinstance(node, ast.FunctionDef | ast.ClassDef) else super().visit(node)
