"""Reading users' text files, and writing ours whole or not at all."""

import os
import shutil
from functools import partial
from pathlib import Path

from simdm.errors import InputError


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
    """Replace `path` in one step. With `sync`, the content also survives a power cut."""
    path = path.resolve()  # A link stays a link.
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            if path.exists():  # A private file stays private.
                shutil.copymode(path, draft)
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
