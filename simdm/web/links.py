"""Participants' folders, and the tokens of their links, which outlast a restart."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from secrets import token_urlsafe
from typing import Annotated

from pydantic import Field, field_validator

from simdm.configuration.settings import Settings, explained
from simdm.errors import InputError
from simdm.files import locked, read_text, subfolder, write_atomically
from simdm.live import Sitting
from simdm.log import FORMAT, check_format
from simdm.simulation import run_folder

LINKS = ".links.json"
MAX_BYTES = 1_000_000
ALONE = "."


class Links(Settings):
    format: int = FORMAT
    tokens: dict[str, Annotated[str, Field(pattern=r"^[\w-]{22,}$")]] = Field(default_factory=dict)
    """By the participant's folder."""

    @field_validator("format")
    @classmethod
    def _readable(cls, found: int) -> int:
        check_format(found)
        return found


@contextmanager
def assigned_links(first: Sitting, participants: int | None) -> Iterator[dict[str, Sitting]]:
    """Sittings by token, in a folder that no other server can take meanwhile.

    A study's are in p001, p002... of the folder, with seeds that count up.
    """
    names = [ALONE] if participants is None else [f"p{n + 1:03}" for n in range(participants)]
    known = _read(first.folder).tokens
    if not known.keys() <= set(names):
        option = "no --participants" if ALONE in known else f"--participants {len(known)}"
        raise InputError(f"{first.folder}: its sessions began with {option}. Give the same again.")
    sittings = {
        name: replace(first, seed=first.seed + index, folder=first.folder / name)
        for index, name in enumerate(names)
    }
    for sitting in sittings.values():
        sitting.check()
    # A session that began in a terminal has a log, but no link yet.
    if not known and not (participants is None and (first.folder / run_folder.EVENTS).exists()):
        run_folder.claim(first.folder, private=True)
    busy = "another `simdm serve` is using this folder. Stop it first, or use its links."
    with locked(subfolder(first.folder, ".server"), busy):
        for name, sitting in sittings.items():
            if sitting.folder.exists():
                with locked(subfolder(first.folder, name), "another process is writing this run."):
                    pass
        links = Links(tokens={name: known.get(name) or token_urlsafe(16) for name in names})
        content = links.model_dump_json(indent=2).encode()
        write_atomically(first.folder / LINKS, content, sync=True, mode=0o600)
        yield {links.tokens[name]: sitting for name, sitting in sittings.items()}


def _read(folder: Path) -> Links:
    if not (path := folder / LINKS).exists():
        return Links()
    text = read_text(path, MAX_BYTES)
    with explained(str(path)):
        return Links.model_validate_json(text)
