"""Reading users' text files, and writing ours: whole or not at all, and never through a link.

A folder may come from someone else, so a link found in it could lead to any of the user's files.
What is made in a folder that is private to its owner is private too.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from simdm.errors import InputError, SimdmError

PRIVATE = 0o700


def read_text(path: Path, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(min(path.stat().st_size or limit, limit) + 1)  # A pipe has no size.
        if len(content) > limit:
            raise InputError(f"{path}: the file is larger than the limit of {limit:,} bytes.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line}: not UTF-8 text. Save the file as UTF-8.") from None


def write_atomically(path: Path, content: bytes, *, sync: bool = False, mode: int = 0o666) -> None:
    """Replace `path` in one step. With `sync`, the content also survives a power cut.

    A link is replaced too. To follow one that the user named, pass `path.resolve()`.
    """
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open_own(draft, "xb", mode) as file:
            if path.exists() and not path.is_symlink():  # A private file stays private.
                draft.chmod(path.stat().st_mode & mode & _allowed_in(path.parent))
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def open_own(path: Path, how: str, mode: int = 0o666) -> BinaryIO:
    """Open a file of one of our folders for writing in place, as with "xb" or "a+b"."""
    _refuse_link(path)
    opener = partial(os.open, mode=mode & _allowed_in(path.parent))
    return open(path, how, opener=opener)  # type: ignore[return-value]


def subfolder(folder: Path, *names: str) -> Path:
    """Make, or find, folder/name/name..."""
    for name in names:
        folder /= name
        _refuse_link(folder)
        folder.mkdir(_allowed_in(folder.parent), exist_ok=True)
    return folder


@contextmanager
def locked(folder: Path, busy: str) -> Iterator[None]:
    """One writer at a time; another is told `busy`. The system frees a killed holder's lock."""
    from filelock import FileLock, Timeout

    _refuse_link(path := folder / ".lock")
    try:
        lock = FileLock(path, thread_local=False).acquire(blocking=False)
    except Timeout:
        raise SimdmError(f"{folder}: {busy}") from None
    try:
        with lock:
            yield
    finally:
        path.unlink(missing_ok=True)


def is_private(folder: Path) -> bool:
    return not folder.stat().st_mode & 0o077


def _allowed_in(folder: Path) -> int:
    return PRIVATE if is_private(folder) else 0o777


def _refuse_link(path: Path) -> None:
    if path.is_symlink() or (path.is_file() and path.stat().st_nlink > 1):
        raise InputError(
            f"{path}: is a link, and simdm writes through none that it finds. "
            "Remove it, or put a copy in its place."
        )
