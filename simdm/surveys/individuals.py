"""Who changed, when, and by how much.

Whether a person changed is judged from their own answers alone, so that the verdict holds in any
company. The size and the date borrow from what the population's tastes are like.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from simdm.arrays import Indices, Matrix, Vector
from simdm.surveys.inference import LEVEL, estimate
from simdm.surveys.logit import chances, fit_logit, information, scores, utility
from simdm.surveys.mixed_logit import Fit
from simdm.surveys.tastes import weights

LEAST_ANSWERS = 8
_CONVINCING = 0.01  # However few are tested, so that leaving others out flips few verdicts.
_PRIOR_CHANCE = 0.1
_SHUFFLES = (40, 400, 4_000, 20_000)  # More are tried only while too few match.
_ENOUGH = 10
_MOST_RUNS = 64  # of answers; longer histories are shuffled in runs


class Scan(NamedTuple):
    """The evidence for one change in a stretch of answers."""

    p: float
    log_factor: float
    """The Bayes factor for a change."""
    chances: Vector
    """That each answer is the first after it."""


class OwnChoices(NamedTuple):
    differences: Matrix
    padding: Matrix
    answer: Indices
    """From 0 for the person's first."""

    def between(self, start: int, end: int) -> "OwnChoices":
        kept = (self.answer >= start) & (self.answer < end)
        return OwnChoices(self.differences[kept], self.padding[kept], self.answer[kept] - start)


def individual_drift(steady: Fit, counts: list[int]) -> list[dict[str, Any]]:
    """For each person, who gave `counts` answers: `p`, `change_chance`, `changes` and `changed_by`,
    which is the chance of a change by each answer."""
    choices, firsts = steady.choices, np.cumsum([0, *counts])
    bounds = np.searchsorted(choices.person, range(len(counts) + 1))
    people = [
        OwnChoices(choices.differences[a:b], choices.padding[a:b], choices.answer[a:b] - first)
        for (a, b), first in zip(pairwise(bounds), firsts, strict=False)
    ]
    scans = [_scan(own, count) for own, count in zip(people, counts, strict=True)]
    threshold = _false_discovery_threshold(np.array([scan.p for scan in scans if scan]))
    found = []
    for own, count, scan in zip(people, counts, scans, strict=True):
        chance = float(expit(scan.log_factor + logit(_PRIOR_CHANCE))) if scan else None
        changed = bool(scan and scan.p <= threshold)
        starts = [*_splits(own, 0, count, scan)] if scan and changed else []
        changes = [
            _change(steady, own.between(start, end), at - start, start)
            for start, at, end in zip([0, *starts], starts, [*starts[1:], count], strict=False)
        ]
        found.append(
            {
                "p": scan and scan.p,
                "change_chance": chance,
                "changed": changed,
                "changes": changes,
                "changed_by": (chance * scan.chances.cumsum()).tolist() if scan else [None] * count,
            }
        )
    return found


def _false_discovery_threshold(p: Vector) -> float:
    """Benjamini and Hochberg's (1995)."""
    limits = np.minimum(LEVEL * np.arange(1, len(p) + 1) / max(len(p), 1), _CONVINCING)
    return float(limits[np.sort(p) <= limits].max(initial=0))


def _splits(own: OwnChoices, start: int, end: int, scan: Scan) -> Iterator[int]:
    """Binary segmentation: each side of a change is searched again."""
    at = start + int(scan.chances.argmax())
    for low, high in ((start, at), (at, end)):
        part = _scan(own.between(low, high), high - low)
        if part and part.p <= _CONVINCING / 10:
            yield from _splits(own, low, high, part)
        if low == start:
            yield at


def _scan(own: OwnChoices, count: int) -> Scan | None:
    """Cumulative sums of the answers' scores, against those of the same answers shuffled."""
    if len(np.unique(own.answer)) < LEAST_ANSWERS or (whitened := _scores(own, count)) is None:
        return None
    starts = np.arange(0, count, -(-count // _MOST_RUNS))
    runs = np.add.reduceat(whitened, starts)
    runs -= runs.mean(axis=0)
    shares, prior = np.arange(1, len(runs)) / len(runs), max(count / 8, 2)
    is_inside = np.minimum(shares, 1 - shares) >= max(0.05, 1.5 / count)
    sums = (np.tri(len(runs))[:-1] / np.sqrt(count * shares * (1 - shares))[:, None])[is_inside]

    def factors(orders: Indices) -> Matrix:
        """For each order and date, with a normal prior on the change."""
        summed = np.tensordot(sums, runs[orders.T], 1)
        squares = np.einsum("d...k,d...k->...d", summed, summed)
        return np.exp(np.minimum(prior / (1 + prior) * squares / 2, 600))

    seen, matched, tried = factors(np.arange(len(runs))), 0, 0
    for shuffles in _SHUFFLES:
        orders = _orders(len(runs), shuffles)[tried:]
        matched += int((factors(orders).sum(axis=1) >= seen.sum() * (1 - 1e-9)).sum())
        tried = shuffles
        if matched >= _ENOUGH or (matched and tried > 1_000):
            break
    dates = np.zeros(count)
    dates[starts[1:][is_inside]] = seen / seen.sum()
    log_factor = np.log(seen.mean()) - runs.shape[1] / 2 * np.log1p(prior)
    return Scan((matched + 1) / (tried + 1), float(log_factor), dates)


@lru_cache(16)
def _orders(count: int, shuffles: int) -> Indices:
    return np.random.default_rng(count).random((shuffles, count)).argsort(axis=1)


def _scores(own: OwnChoices, count: int) -> Matrix | None:
    """Each answer's pull on the person's tastes, with unit variance, and none on their size."""
    flat = own.differences.reshape(-1, own.differences.shape[2])
    sizes, axes = np.linalg.eigh(flat.T @ flat / np.isfinite(own.padding).sum())
    if (is_varied := sizes > 1e-9 * sizes[-1]).sum() < 2:
        return None
    differences = own.differences @ (axes[:, is_varied] / np.sqrt(sizes[is_varied]))
    eye = np.eye(differences.shape[2])
    tastes, _ = fit_logit(differences, own.padding, eye / 4)
    rejected, _ = chances(utility(differences, tastes) + own.padding)
    pulls = np.zeros((count, len(eye)))
    np.add.at(pulls, own.answer, scores(differences, rejected))
    root = np.linalg.cholesky((pulls.T @ pulls + information(differences, rejected)) / 2 / count)
    across = np.linalg.svd((tastes @ root)[None])[2][1:]
    return pulls @ np.linalg.inv(root).T @ across.T


def _change(steady: Fit, own: OwnChoices, at: int, start: int) -> dict[str, Any]:
    """Tastes before and after, with the population's as their prior, and the date given those."""
    mean = steady.tastes[0]
    # Wider than the population, as a person who changes may well leave its usual tastes.
    precision = np.linalg.inv(2 * steady.covariance + np.eye(len(mean))).astype(float)
    offsets, count = own.padding + utility(own.differences, mean), own.answer[-1] + 1
    for _ in range(2):
        is_late = own.answer >= at
        fits = [fit_logit(own.differences[s], offsets[s], precision) for s in (~is_late, is_late)]
        early, late = (chances(offsets + utility(own.differences, f[0]))[1] for f in fits)
        dates = softmax(np.bincount(own.answer, early - late, count).cumsum()[own.answer[0] : -1])
        at = int(own.answer[0] + 1 + dates.argmax())
    normals = np.random.default_rng(0).standard_normal((2, 1_000, len(mean)))
    normals[:, 0] = 0
    before, after = (
        weights(steady.choices, mean + found + z @ np.linalg.inv(np.linalg.cholesky(curve)), mean)
        for (found, curve), z in zip(fits, normals, strict=True)
    )
    ends = own.answer[0] + np.searchsorted(dates.cumsum(), [LEVEL / 2, 1 - LEVEL / 2])
    most = int(np.abs(after[0] - before[0]).argmax())
    return {
        "answer": start + at + 1,
        "interval": (start + ends + 2).tolist(),
        "before": before[0].tolist(),
        "after": after[0].tolist(),
        "attribute": steady.choices.attributes[most],
        "weight_change": estimate(after[:, most] - before[:, most]),
    }
