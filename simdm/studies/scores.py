"""A run's record with its pooled scores in place, and what a reader should know of those."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from simdm.analysis.measures import GAP
from simdm.studies.folder import Record


def scored(record: Record, score: Record | None) -> Record:
    """A run against its group's pooled front. Alone, a gap to its own best compares nothing."""
    if "error" in record:
        return record
    run = {key: value for key, value in record.items() if key not in ("findings", "given")}
    score = score or {"measures": {}, "curves": {}}
    if "findings" in record:
        run["also_found"] = score.get("also_found")

    def rescored(own: Mapping[str, Any], again: Mapping[str, Any]) -> dict[str, Any]:
        return {name: again.get(name, own[name]) for name in own if name != GAP or name in again}

    curves = [c | {"values": rescored(c["values"], score["curves"])} for c in run["curves"]]
    return run | {"measures": rescored(run["measures"], score["measures"]), "curves": curves}


def yardstick_notes(runs: Sequence[Record]) -> Iterator[str]:
    pooled = {run["yardstick"]["front"] for run in runs if run.get("also_found") is not None}
    if "searched" in pooled:
        yield (
            "Where the front is not known exactly, regret is measured against the best that a "
            "separate search or any run of the case found."
        )
    if "seen" in pooled:
        yield (
            f"{GAP} is measured against the best that any run of the case evaluated. It compares "
            "the variants, but is no regret: the true optimum is unknown."
        )
    if any(run.get("also_found", ()) is None for run in runs):
        yield "The runs' findings are pooled into one yardstick only when the study has finished."
    if unknown := [run for run in runs if "regret_unknown" in run]:
        first = "In run {run}, {regret_unknown}".format_map(unknown[0])
        yield f"Regret is unknown in {len(unknown):,} of the runs, which are left out. {first}"
