"""Checking, varying and continuing a session from its log."""

from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from simdm.replays.result import Replay
from simdm.replays.resuming import resume
from simdm.simulation.run_folder import EVENTS
from simdm.simulation.runs import Folder, Run, load

__all__ = ["Replay", "replay", "resume"]


def replay(
    source: Run | Folder | Any,
    overrides: Mapping[str, Any] | None = None,
    out: Folder | None = None,
    *,
    allow: Collection[str] = (),
    seed: int = 0,
) -> Any:
    """Confirm a run from its log, or with `overrides` ask what would have happened.

    `source` is a run, its folder or its log, and gives a `Replay`; or it is a file or DataFrame of
    recorded choices, and gives an `AnswersReplay`. `allow` lists the modules that a log may import.
    `seed` is for a table alone, as a log holds its own.
    """
    if not isinstance(source, Run):
        path = Path(source) if isinstance(source, str | PathLike) else None
        if path is None or (path.is_file() and path.suffix.lower() != Path(EVENTS).suffix):
            from simdm.surveys.analysis import replay_answers

            return replay_answers(path or source, overrides=overrides, out=out, seed=seed)
        source = load(path)
    from simdm.replays.confirming import confirm
    from simdm.replays.varying import what_if

    return what_if(source, overrides, out, allow) if overrides else confirm(source, out, allow)
