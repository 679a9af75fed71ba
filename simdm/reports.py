"""Reporting whatever a folder holds. None of the code that it names is run."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from simdm.analysis.report.answers import answers_report
from simdm.analysis.report.content import Report
from simdm.analysis.report.evaluation import evaluation_report
from simdm.analysis.report.export import svg_figures
from simdm.analysis.report.page import page
from simdm.analysis.report.run import run_report
from simdm.analysis.report.study import study_report
from simdm.errors import InputError, SimdmError
from simdm.files import subfolder, write_atomically
from simdm.simulation import run_folder
from simdm.simulation.runs import understood
from simdm.studies import load
from simdm.studies.folder import ANALYSIS, MANIFEST, read_json

PAGE, FIGURES = "report.html", "figures"

_KINDS: dict[str, Callable[[Path], Report]] = {
    run_folder.EVENTS: lambda path: run_report(run_folder.EventFile(path).events()),
    MANIFEST: lambda path: study_report(load(path.parent).summary),
    ANALYSIS: lambda path: study_report(read_json(path)),
    "evaluation.json": lambda path: evaluation_report(_with_verdict(read_json(path))),
    "answers.json": lambda path: answers_report(read_json(path)),
}


def report(folder: str | PathLike[str], *, svg: bool = False) -> Path:
    """Write report.html in the folder of a run, study, evaluation or replayed survey.

    With `svg`, each figure is also written to figures/NAME.svg there, which needs Chromium.
    """
    source = _source(Path(folder))
    with understood(source):
        found = _KINDS[source.name](source)
        html = page(found).encode()
    _write(source, html, PAGE)
    if svg:
        for name, drawing in svg_figures(found).items():
            _write(source, drawing.encode(), FIGURES, f"{name}.svg")
    return source.with_name(PAGE)


def _with_verdict(evaluation: dict[str, Any]) -> dict[str, Any]:
    """An evaluation that was stored by version 0.1 has none."""
    if "verdict" in evaluation:
        return evaluation
    from simdm.evaluation.verdict import verdict

    whole = {"by": "mrr", "scored": "all", "timed": True, "ab_test": None} | evaluation
    return whole | verdict(whole)


def _source(path: Path) -> Path:
    """The file that the report is made from. It may be named in place of its folder."""
    if not path.exists():
        raise InputError(f"{path}: there is no such folder.")
    for file in (path, *(path / name for name in _KINDS)):
        if file.name in _KINDS and file.is_file():
            return file
    raise InputError(
        f"{path}: nothing to report. Name a folder that `simdm run`, `study`, `evaluate` or "
        f"`replay` wrote, which holds one of: {', '.join(_KINDS)}."
    )


def _write(source: Path, content: bytes, *names: str) -> None:
    """Beside the source, and readable by nobody who cannot read that."""
    try:
        path = subfolder(source.parent, *names[:-1]) / names[-1]
        write_atomically(path, content, mode=source.stat().st_mode & 0o666 | 0o600)
    except OSError as error:
        place = source.parent.joinpath(*names)
        raise SimdmError(f"{place}: cannot be written: {error.strerror}.") from None
