"""A sorter's settings, chosen on the earlier part of a log and scored on the rest."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simdm.errors import InputError
from simdm.evaluation.compared import ComparedSorter, spelled_out
from simdm.evaluation.scoring import Progress, compare
from simdm.evaluation.trial import Trial
from simdm.evaluation.verdict import metric_name
from simdm.suggestions import SORTERS

RANGES = {
    "learning_rate": (0.005, 0.3),
    "half_life": (60, 3e7),
    "order": (1, 3),
    "emphasis": (0.3, 5),
    "prior_weight": (0.5, 200),
    "alpha": (0.2, 4),
    "beta": (0.1, 4),
    "evaporation": (0.0005, 0.2),
    "ant_pheromone": (0.001, 2),
    "window": (2, 4),
}
"""The settings of the built-in sorters that can raise a score."""
MAX_TRIALS = 1000


def tune(
    log: Any,
    sorter: str = SORTERS.default,
    *,
    ranges: Mapping[str, Sequence[float]] | None = None,
    trials: int = 16,
    score_from: Any = 0.6,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Try settings on the taps before `score_from`, and score the best on the taps from there on.

    Settings that `sorter` spells out stay as they are. `ranges` gives the lowest and highest value
    of those to tune. The other options are those of `evaluate`.
    """
    if type(trials) is not int or not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials: expected a number from 1 to {MAX_TRIALS}, but found {trials!r}.")
    if not isinstance(sorter, str):
        raise InputError('sorter: give a name, such as "frecency" or "my_module:Mine".')
    whole = Trial.of(log, score_from=score_from or 0, **options)
    [entry] = whole.compared([sorter]).values()
    ranges = ranges or {
        key: ends
        for key, ends in RANGES.items()
        if key in entry.sorter.settings.keys() - spelled_out(sorter)
        if entry.sorter.kind in SORTERS.members and (entry.prior or key != "prior_weight")
    }
    if not ranges:
        raise InputError(
            f"{sorter} has no usual setting to tune. Name one with --range KEY=LOW:HIGH."
        )
    tried: dict[str, dict[str, float]] = {sorter: {}}
    for settings in _spread(entry, ranges, trials, whole.seed):
        tried[",".join([sorter, *(f"{key}={value}" for key, value in settings.items())])] = settings
    earlier = whole.until(whole.start or 0)
    if not earlier.log.users:
        raise InputError(f"{whole.source}: no tap comes before score_from, to tune on.")
    training = compare(earlier, list(tried), None, jobs, scheduler, progress)
    best, by = training["best"], whole.by
    held_out = compare(whole, [sorter, best], None, jobs, scheduler)
    tuned, usual = (held_out["sorters"][label] for label in (best, sorter))
    return {
        **{key: held_out[key] for key in ("log", "notes", "by", "screen", "scored", "score_from")},
        "sorter": best,
        "settings": tried[best],
        "held_out": {"taps": held_out["scored_taps"], "tuned": tuned[by], "untuned": usual[by]},
        "trials": {label: result[by] for label, result in training["sorters"].items()},
        "verdict": _verdict(held_out, best, sorter),
    }


def _spread(
    entry: ComparedSorter, ranges: Mapping[str, Sequence[float]], trials: int, seed: int
) -> list[dict[str, float]]:
    """A Latin hypercube of settings, on a log scale where a range lies above 0."""
    from scipy.stats.qmc import LatinHypercube

    columns = {}
    points = LatinHypercube(len(ranges), rng=seed).random(trials).T
    for (key, ends), shares in zip(ranges.items(), points, strict=True):
        if len(ends) != 2 or not -np.inf < ends[0] <= ends[1] < np.inf:
            raise InputError(f"ranges: {key}: expected the lowest value, then the highest.")
        low, high = ends
        values = low * (high / low) ** shares if low > 0 else low + (high - low) * shares
        whole = type(entry.sorter.settings.get(key)) is int
        columns[key] = [
            round(value) if whole else float(f"{value:.3g}") for value in values.tolist()
        ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _verdict(held_out: Mapping[str, Any], tuned: str, untuned: str) -> str:
    if tuned == untuned:
        return "No settings that were tried beat the present ones. Keep them."
    name = metric_name(held_out["by"], held_out["screen"])
    lead = held_out["sorters"][untuned]["behind_best"][held_out["by"]]
    if held_out["best"] != tuned or not lead["interval"] or lead["interval"][0] <= 0:
        return (
            f"On the held-out taps their {name} is not clearly better. Keep the present settings."
        )
    low, high = lead["interval"]
    return (
        f"On the held-out taps their {name} is better by {lead['mean']:.3f} "
        f"(95%: {low:.3f} to {high:.3f}, over {held_out['intervals_over']})."
    )
