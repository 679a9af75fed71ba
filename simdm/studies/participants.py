"""A folder of finished runs, such as those of a user study, as a study."""

from pathlib import Path
from typing import Any

from simdm.analysis.measures import measured, outcome_of
from simdm.configuration.settings import Settings, explained
from simdm.errors import InputError
from simdm.files import write_atomically
from simdm.log import FORMAT, to_json
from simdm.scenarios.study import OVERALL, dotted
from simdm.simulation import runs
from simdm.simulation.run_folder import EVENTS, claim
from simdm.studies.folder import ANALYSIS, JOURNAL, MANIFEST, Record, read_json, write_json
from simdm.studies.manifest import differing
from simdm.studies.results import TABLES, Study


class AnalysisOptions(Settings):
    """What can still be chosen once the runs are made."""

    baseline: str | None = None
    measures: list[str] | None = None
    paired: bool | None = None
    """Whether runs with one name in two variants' folders are one person's."""


def run_folders(folder: Path) -> list[Path]:
    """FOLDER/PARTICIPANT and FOLDER/VARIANT/PARTICIPANT."""
    logs = [*folder.glob(f"*/{EVENTS}"), *folder.glob(f"*/*/{EVENTS}")]
    return sorted(log.parent for log in logs)


def gather(folder: Path, out: Path | None, choices: dict[str, Any]) -> Study:
    """A name pairs runs only on request, as `simdm serve` gives every condition a p001."""
    with explained(str(folder)):
        chosen = AnalysisOptions.model_validate(choices)
    paths = run_folders(folder)
    if not paths:
        raise InputError(f"{folder}: holds neither a study nor run folders.")
    opened = [_opened(path) for path in paths]
    labels = _setting_labels([scenario for scenario, _ in opened])
    owners = {path: path.name if chosen.paired else path for path in paths}
    people = {owner: i for i, owner in enumerate(dict.fromkeys(owners.values()), 1)}
    records = [
        {
            "variant": label if path.parent == folder else path.parent.name,
            "case": OVERALL,
            "replication": people[owners[path]],
            "participant": path.name,
            **record,
        }
        for path, label, (_, record) in zip(paths, labels, opened, strict=True)
    ]
    variants = list(dict.fromkeys(record["variant"] for record in records))
    manifest = {
        "format": FORMAT,
        "name": folder.resolve().name,
        "variants": variants,
        "cases": [OVERALL],
        "baseline": chosen.baseline or variants[0],
        "measures": chosen.measures,
        "replications": len(people),
        "runs": len(records),
        "notes": _pairing_notes(paths, chosen.paired),
        "cells": [{"variant": variant, "case": OVERALL, "point": {}} for variant in variants],
    }
    if manifest["baseline"] not in variants:
        raise InputError(f"{folder}: baseline: choose from {', '.join(map(repr, variants))}.")
    if out:
        _make_room(out, beside_runs=out.resolve() == folder.resolve())
        write_json(out / MANIFEST, manifest)
        write_atomically(out / JOURNAL, b"".join(map(to_json, records)))
    return Study.assembled(manifest, records, out).saved()


def is_gathered(folder: Path) -> bool:
    return "runs" in read_json(folder / MANIFEST)


def _pairing_notes(paths: list[Path], paired: bool | None) -> list[str]:
    if paired is not None or len({path.name for path in paths}) == len(paths):
        return []
    return ["Folders of one name count as different people. If they are one, --set paired=true."]


def _opened(path: Path) -> tuple[dict[str, Any] | None, Record]:
    try:
        run = runs.load(path)
    except InputError as error:
        return None, {"error": str(error)}
    if not run.finished:
        return run.scenario, {"seed": run.seed, "error": f"{path.name}: {run.notes[0]}"}
    return run.scenario, {"seed": run.seed, "outcome": outcome_of(run.summary)} | measured(
        run.summary
    )


def _setting_labels(scenarios: list[dict[str, Any] | None]) -> list[str]:
    """Each run's variant, named by the fewest leading settings that tell the scenarios apart."""
    readable = [scenario for scenario in scenarios if scenario is not None]
    flat = [dotted(scenario or next(iter(readable), {})) for scenario in scenarios]
    labels = [""] * len(flat)
    for key in differing(readable):
        longer = [f"{label}, {key}={one.get(key)}" for label, one in zip(labels, flat, strict=True)]
        labels = longer if len(set(longer)) > len(set(labels)) else labels
    return [label.removeprefix(", ") or "base" for label in labels]


def _make_room(out: Path, beside_runs: bool) -> None:
    if (out / MANIFEST).exists():
        if not is_gathered(out):
            raise InputError(f"{out}: holds a different study. Name a new folder with --out.")
    elif not beside_runs:
        claim(out, private=True)
    elif taken := [name for name in (JOURNAL, ANALYSIS, *TABLES) if (out / name).exists()]:
        raise InputError(f"{out / taken[0]}: simdm never overwrites. Name a new folder with --out.")
