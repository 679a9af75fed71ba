"""simdm service: many users' sorters, for a program in any language to call."""

import secrets
import socket
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from simdm.errors import InputError


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--sorter", metavar="NAME[,KEY=VALUE...]", help="For a new folder. By default trails."
)
@click.option("--prior", type=click.Path(path_type=Path), help="A saved prior to start users from.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="Listen on this port of 127.0.0.1, with a token, in place of FOLDER/socket.",
)
def service(folder: Path, sorter: str | None, prior: Path | None, port: int | None) -> None:
    """Keep users' sorters in FOLDER, and answer calls to observe, suggest and more."""
    try:
        from simdm.service import app
        from simdm.web import server
    except ImportError:
        raise InputError('the service needs more libraries: pip install "simdm[web]"') from None
    from simdm.evaluation.compared import sorters_to_compare
    from simdm.files import locked
    from simdm.service.store import SorterStore
    from simdm.suggestions import load_prior

    choice = sorters_to_compare(sorter, False, False)[sorter].sorter if sorter else None
    shared = load_prior(prior) if prior else None
    database = _claim(folder)
    with (
        locked(folder, "another service is using this folder."),
        closing(SorterStore(database, choice, shared)) as store,
    ):
        trial: Any = store.choice.build(prior=shared)
        for time, item in enumerate("abab"):  # So that no call waits for a kernel to load.
            trial.explain(2, time, query=item)
            trial.observe(item, time)
        if port is None:
            listener, token, address = _unix_socket(folder / "socket"), None, str(folder / "socket")
        else:
            listener, token = server.listen("127.0.0.1", port), _token(folder / "token")
            address = f"http://127.0.0.1:{listener.getsockname()[1]} (token: {folder / 'token'})"
        click.echo(f"Serving {store.choice.kind} at {address}")
        server.run(app.service(store, token), listener)


def _claim(folder: Path) -> Path:
    """Make the folder private. One that holds other things is not ours to change."""
    from simdm.files import PRIVATE
    from simdm.simulation.run_folder import claim

    if (database := folder / "sorters.db").exists():
        folder.chmod(PRIVATE)
    else:
        claim(folder, private=True)
    return database


def _unix_socket(path: Path) -> socket.socket:
    if path.is_socket():  # Left by a service that was killed. The lock shows that none is running.
        path.unlink()
    try:
        listener = socket.create_server(str(path), family=socket.AF_UNIX, backlog=1024)
    except (OSError, AttributeError) as error:
        raise InputError(f"{path}: cannot be a socket: {error}. Give --port.") from None
    path.chmod(0o600)
    return listener


def _token(path: Path) -> str:
    from simdm.files import read_text, write_atomically

    if not (path.exists() and (token := read_text(path, 1000).strip())):
        write_atomically(path, (token := secrets.token_urlsafe()).encode(), mode=0o600)
    return token
