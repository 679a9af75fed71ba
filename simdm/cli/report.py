"""`simdm report`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--svg", is_flag=True, help="Also write each figure to FOLDER/figures/NAME.svg.")
def report(folder: Path, svg: bool) -> None:
    """Draw a run, study or evaluation as report.html in its folder."""
    from simdm import reports

    page = reports.report(folder, svg=svg)
    click.echo(page)
    if svg:
        click.echo(page.with_name(reports.FIGURES))
