"""Many runs, compared: `study` makes them and `load` opens them."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from simdm.errors import InputError
from simdm.scenarios import STUDIES, built_in
from simdm.scenarios.reading import Given
from simdm.simulation.runs import Folder
from simdm.studies.folder import MANIFEST
from simdm.studies.results import Study, load

__all__ = ["Study", "is_study", "load", "study"]


def study(
    source: Given,
    out: Folder | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    logs: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Study:
    """Run a built-in study, a TOML file or a dict; or analyse a folder of finished runs.

    Files are written only with `out`, where an interrupted study resumes. `jobs` is the number of
    worker processes, by default one for each core; `scheduler` is a Dask address or client.
    `overrides` maps dotted keys of the study or its scenario to values, as `--set` does.
    With `logs`, every run's folder is kept under `out`.
    """
    from simdm.simulation.workers import check_jobs
    from simdm.studies.plan import plan
    from simdm.studies.running import conduct

    check_jobs(jobs, scheduler)
    folder = None if out is None else Path(out)
    if names_folder(source):
        return _from_folder(Path(str(source)), folder, dict(overrides or {}))
    if logs and folder is None:
        raise InputError("logs: they are kept in the study's folder. Name one with `out`.")
    return conduct(plan(source, overrides), folder, jobs, scheduler, logs, progress)


def is_study(folder: Folder) -> bool:
    return (Path(folder) / MANIFEST).is_file()


def names_folder(source: Given) -> bool:
    is_built_in = isinstance(source, str) and source in built_in(STUDIES)
    return isinstance(source, str | PathLike) and not is_built_in and Path(source).is_dir()


def _from_folder(source: Path, out: Path | None, overrides: dict[str, Any]) -> Study:
    from simdm.studies.participants import gather, is_gathered, run_folders

    if not is_study(source) or (is_gathered(source) and run_folders(source)):
        return gather(source, out, overrides)
    if overrides or (out and out.resolve() != source.resolve()):
        raise InputError(f"{source}: a study's folder is only shown. To change it, name its file.")
    return load(source)
