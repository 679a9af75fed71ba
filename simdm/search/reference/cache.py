"""Searched fronts, kept in memory and in the user's cache folder, so that each is paid for once."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import astuple
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from simdm.files import PRIVATE, write_atomically
from simdm.problems.problem import Problem
from simdm.problems.scale import Scale
from simdm.search.checks import probes_of
from simdm.search.reference.exploration import Explored, explore
from simdm.search.reference.refinement import evaluated
from simdm.search.solutions import Solutions

_KEPT_IN_MEMORY, _KEPT_ON_DISK = 8, 64


_in_memory: dict[str, Explored] = {}


def searched_front(problem: Problem, evaluations: int, version: str | None) -> tuple[str, Explored]:
    """A key for the problem, and its front.

    A problem is taken for one already searched if its code has the same `version`, and it gives
    the same for the front and for some hundreds of other solutions, near it and far from it.
    """
    key = _key(problem, evaluations, version)
    if not _still_holds(problem, found := _in_memory.get(key)):
        with _entry(key) as path:
            if not _still_holds(problem, found := _read(path)):
                _write(path, found := explore(problem, evaluations))
    assert found is not None
    if len(_in_memory) >= _KEPT_IN_MEMORY:
        _in_memory.clear()
    _in_memory[key] = found
    return _digest(key.encode(), found.front.objectives, found.tried.objectives), found


def _key(problem: Problem, evaluations: int, version: str | None) -> str:
    space, probes = problem.space, probes_of(problem)
    kinds = [variable.kind for variable in space.named]
    settings = (problem.title, version, evaluations, kinds, space.scale is None, _search_code())
    arrays = (probes, *problem.measure(probes), space.signs, space.integer)
    return _digest(repr(settings).encode(), *arrays)


@cache
def _search_code() -> str:
    """Another search would find another front, and a run must not depend on what is cached."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return _digest(b"".join(source.read_bytes() for source in sources))


def _digest(text: bytes, *arrays: np.ndarray) -> str:
    return sha256(b"".join([text, *(array.tobytes() for array in arrays)])).hexdigest()[:32]


def _still_holds(problem: Problem, found: Explored | None) -> bool:
    if found is None:
        return False
    then = found.front + found.tried
    now = evaluated(problem, then.variables)
    # A product of matrices rounds differently in batches of other sizes.
    return np.allclose(now.objectives, then.objectives, rtol=1e-10, atol=0) and np.allclose(
        now.violations, then.violations, rtol=1e-6, atol=0
    )


@contextmanager
def _entry(key: str) -> Iterator[Path]:
    """The front's file, under a lock, so that a study's workers wait for one search."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("SIMDM_CACHE") or user_cache_path("simdm")) / "fronts"
    with ExitStack() as stack:
        with suppress(OSError):  # Without a cache, the search is merely repeated.
            folder.mkdir(PRIVATE, parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / f"{key[:2]}.lock"))
        yield folder / f"{key}.npz"


def _read(path: Path) -> Explored | None:
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as stored:
        arrays = list(stored.values())
        return Explored(Solutions(*arrays[:3]), Scale(*arrays[3:5]), Solutions(*arrays[5:]))
    return None


def _write(path: Path, found: Explored) -> None:
    content = BytesIO()
    np.savez(content, *(array for part in found for array in astuple(part)))
    with suppress(OSError):
        write_atomically(path, content.getvalue())
        for old in sorted(path.parent.glob("*.npz"), key=os.path.getmtime)[:-_KEPT_ON_DISK]:
            old.unlink()
