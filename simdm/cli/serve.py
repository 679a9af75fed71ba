"""`simdm serve`."""

from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from simdm.cli import shared
from simdm.cli.seating import printable, problem_settings, seat_option, way_back
from simdm.errors import SimdmError


@click.command()
@click.argument("scenario")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any free port.",
)
@shared.out_option("The run folder, or a study's; by default a new one under runs/.")
@click.option(
    "--participants",
    type=click.IntRange(1, 999),
    help="For a user study: give this many people a link and a run folder each.",
)
@seat_option
@click.option("--compare", metavar="SORTER", help="The second sorter on the phone's page.")
@shared.seed_option
@shared.set_option
@click.option("--host", default="127.0.0.1", show_default=True, help="Where to listen.")
@click.option("--url", help="The address at which participants reach this server, if another.")
@shared.dialect_options
def serve(
    scenario: str,
    port: int,
    out: Path | None,
    participants: int | None,
    seat: str | None,
    compare: str | None,
    seed: int,
    overrides: dict[str, Any],
    host: str,
    url: str | None,
    dialect: dict[str, Any],
) -> None:
    """Let a real person take the agent's seat, in a browser.

    With the same --out again, every session goes on where it stopped, at the same link.
    """
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise SimdmError('serve needs the extra "web". In your simdm clone: pip install ".[web]"')
    from simdm.evaluation.compared import sorters_to_compare
    from simdm.live import Sitting, role_in
    from simdm.scenarios.reading import read
    from simdm.web import server
    from simdm.web.app import application
    from simdm.web.links import assigned_links
    from simdm.web.session_thread import SessionThread

    click.echo("Getting ready...", err=True)
    checked = read(scenario).overridden(overrides | problem_settings(dialect)).scenario()
    rival = sorters_to_compare(compare, False, False)[compare].sorter if compare else None
    folder = out or shared.fresh_folder("runs", scenario)
    with server.listen(host, port) as listener, ExitStack() as stack:
        address = server.address_of(host, listener.getsockname()[1], url)
        first = Sitting(checked, seed, folder, role_in(checked, seat), rival)
        sittings = stack.enter_context(assigned_links(first, participants))
        for note in first.notes:
            click.echo(printable(note), err=True)
        for token, sitting in sittings.items():
            name = f"{sitting.folder.name}  " if participants else ""
            click.echo(f"{name}{address}/s/{token}/")
        click.echo(f"Recording in {folder}. Ctrl+C stops the server.", err=True)
        click.echo(way_back(folder), err=True)
        sessions = {token: SessionThread(sitting) for token, sitting in sittings.items()}
        with suppress(KeyboardInterrupt):
            server.run(application(sessions, [address]), listener)
    click.echo(f"To analyse: simdm {'study' if participants else 'report'} {folder}", err=True)
