"""The user's own modules and data that a study depends on. Finding them runs none of them."""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from simdm.errors import InputError, SimdmError

MAX_BYTES = 1_000_000_000

_REFERENCE = re.compile(r"(\w+)[\w.]*:[\w.<>]+")


class Snapshot:
    """Files as they were when the study began, by their names within the study's folders."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        try:
            if sum(path.stat().st_size for path in files.values()) > MAX_BYTES:
                raise InputError(f"its files are larger than the limit of {MAX_BYTES:,} bytes.")
            self._watched = {name: (path, path.stat().st_mtime_ns) for name, path in files.items()}
            self.contents = {name: files[name].read_bytes() for name in sorted(files)}
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}.") from None

    def check_unchanged(self) -> None:
        """Workers on this machine read the originals, and a new worker would see an edit."""
        for name, (path, modified) in self._watched.items():
            if path.stat().st_mtime_ns != modified and path.read_bytes() != self.contents[name]:
                raise SimdmError(
                    f"{path}: changed while the study was running. Restore it to resume the study."
                )


def leaves(settings: Any) -> Iterator[Any]:
    """Every value that is neither a table nor a list."""
    if isinstance(settings, Mapping | list):
        for value in settings.values() if isinstance(settings, Mapping) else settings:
            yield from leaves(value)
    else:
        yield settings


def words_in(settings: Any) -> set[str]:
    return {leaf for leaf in leaves(settings) if isinstance(leaf, str)}


def files_named(words: Iterable[str], folder: Path) -> dict[str, Path]:
    """The words that name a file. Unlike `Path.is_file`, `isfile` takes any text."""
    return {word: folder / word for word in words if os.path.isfile(folder / word)}  # noqa: PTH113


def modules_named(words: Iterable[str], folders: Sequence[Path]) -> dict[str, Path]:
    """The files behind each "module:name" in these folders, and behind what those import."""
    wanted = {match[1] for match in map(_REFERENCE.fullmatch, words) if match}
    seen, found = {"simdm"}, {}
    while wanted := wanted - seen:
        seen.add(package := wanted.pop())
        for name, path in _files_of(package, folders):
            found[name] = path
            wanted |= _imported_by(path)
    return found


def _files_of(package: str, folders: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    spec = PathFinder.find_spec(package, list(map(str, folders)))
    if spec and spec.submodule_search_locations:
        for root in map(Path, list(spec.submodule_search_locations)):
            for path in root.rglob("*.py"):
                yield path.relative_to(root.parent).as_posix(), path
    elif spec and spec.origin:
        yield Path(spec.origin).name, Path(spec.origin)


def _imported_by(path: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):  # A compiled module, or a file that nothing imports.
        return set()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    return {name.partition(".")[0] for name in names}
