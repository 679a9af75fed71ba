"""`simdm report`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
def report(folder: Path) -> None:
    """Draw a run, study or evaluation as report.html in its folder."""
    from simdm import reports

    click.echo(reports.report(folder))
