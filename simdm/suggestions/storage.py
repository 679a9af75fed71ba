"""Sorters and priors in files: written whole or not at all, and never over a damaged file."""

import json
import re
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simdm.configuration.settings import explained
from simdm.errors import InputError
from simdm.files import read_text, write_atomically
from simdm.suggestions.prior import Prior, check_prior
from simdm.suggestions.protocol import SORTERS
from simdm.suggestions.saved import FORMAT, SavedPrior, SavedSorter, require
from simdm.suggestions.upgrade import upgraded

if TYPE_CHECKING:
    import networkx as nx

Location = str | PathLike[str]

MAX_BYTES = 1 << 29
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def load(path: Location, prior: Prior | None = None) -> Any:
    """The sorter saved at `path`. A `prior` takes the place of any that was saved with it."""
    return _sorter(read_text(Path(path), MAX_BYTES), str(path), prior)


def from_bytes(content: bytes, prior: Prior | None = None) -> Any:
    """The sorter whose `to_bytes` gave this."""
    if not isinstance(content, bytes | bytearray | memoryview):
        raise InputError(f"expected the bytes of a sorter, but found a {type(content).__name__}.")
    return _sorter(bytes(content).decode(errors="replace"), "the bytes", prior)


def load_prior(path: Location) -> Prior:
    """The prior saved at `path`."""
    loaded = _decoded(read_text(Path(path), MAX_BYTES), str(path))
    if not isinstance(loaded, Prior):
        raise InputError(f"{path}: this is a sorter, not a prior. Open it with load.")
    return loaded


def save_prior(prior: Prior, path: Location, *, overwrite: bool = False) -> None:
    """Write a prior as JSON. Only `overwrite` replaces a file that is not a sound prior."""
    write_state(SavedPrior.of(prior), Path(path), overwrite)


def write_state(state: SavedSorter | SavedPrior, path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        try:
            (load_prior if isinstance(state, SavedPrior) else load)(path)
        except InputError as error:
            raise InputError(
                f"{error} It was not overwritten: move it away, or pass overwrite=True."
            ) from None
    _write(path, encoded(state))


def encoded(state: SavedSorter | SavedPrior) -> bytes:
    # Unlike orjson, json takes 128-bit numbers and the lone surrogates that file names can hold.
    return json.dumps(state.model_dump(), separators=(",", ":")).encode()


def write_graphml(graph: "nx.DiGraph", path: Path) -> None:
    """Characters that XML cannot hold are spelled as in Python."""
    import networkx as nx

    for about in graph.nodes.values():
        about["label"] = _as_xml(about["label"])
    content = BytesIO()
    nx.write_graphml(nx.relabel_nodes(graph, _as_xml), content)
    _write(path, content.getvalue())


def _as_xml(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)


def _write(path: Path, content: bytes) -> None:
    try:
        write_atomically(path.resolve(), content, sync=True, mode=0o600)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None


def _sorter(text: str, source: str, prior: Prior | None) -> Any:
    loaded = _decoded(text, source)
    if isinstance(loaded, Prior):
        raise InputError(f"{source}: this is a prior, not a sorter. Open it with load_prior.")
    loaded.prior = check_prior(prior) or loaded.prior
    return loaded


def _decoded(text: str, source: str) -> Any:
    with explained(source):
        require(text.strip(), "the file is empty")
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the file is damaged, or is not JSON: {error}.") from None
        version: Any = content.get("format") if isinstance(content, dict) else None
        require(isinstance(version, int), "this is not a saved sorter or prior")
        require(1 <= version <= FORMAT, f"format {version} needs a newer release of simdm")
    with explained(f"{source}: the file is damaged"):
        if version < FORMAT:
            content = upgraded(content)
        if content.get("kind") == "prior":
            return SavedPrior.model_validate(content).restored()
        saved = SavedSorter.model_validate(content)
        # A file may name a built-in sorter only, so that opening it never imports other code.
        require(saved.kind in SORTERS.members, f"there is no sorter {saved.kind!r}")
        sorter: Any = SORTERS.choose(saved.settings | {"kind": saved.kind}).build()
        sorter.restore(saved)
        return sorter
