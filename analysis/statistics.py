"""Intervals, tests and effect sizes. Infinity stands for "never", and NaN for "not known"."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simdm.arrays import Matrix, Vector

CONFIDENCE = 0.95
RESAMPLES = 1_999
_MOST_FOR_BCA = 1_000  # Its jackknife is quadratic, and its correction fades as 1 / sqrt(n).
_MOST_TO_ENUMERATE = 13
_MOST_TO_PERMUTE = 20  # In the smaller group. Past it, the normal approximation holds with ties.
_PERMUTATIONS = 50_000
_ROUNDING = 1e-12

Interval = list[float] | None


def describe(values: Vector) -> dict[str, Any]:
    """With any "never" there is no mean, as that of the other runs would flatter the variant."""
    values = values[~np.isnan(values)]
    never = int(np.isinf(values).sum())
    has_mean = len(values) and not never
    return {
        "n": len(values),
        "never": never,
        "mean": float(values.mean()) if has_mean else None,
        "interval": _bootstrap((values,), np.mean) if has_mean else None,
        "median": _finite(np.median(values)) if len(values) else None,
    }


def compare(values: Vector, baseline: Vector) -> dict[str, Any]:
    """A variant against the baseline, pair by pair; or as two groups if they share no pair."""
    known, known_baseline = ~np.isnan(values), ~np.isnan(baseline)
    both = known & known_baseline
    if paired := bool(both.any()):
        known = known_baseline = both
    values, baseline = values[known], baseline[known_baseline]
    ranks = signed_ranks(values, baseline) if paired else _rank_sums(values, baseline)
    return {"paired": paired, "n": len(values)} | _means(values, baseline, paired) | ranks


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm (1979): the i-th smallest of m is multiplied by m - i + 1, and the order is kept."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return adjusted.tolist()


def friedman(blocks: Matrix) -> dict[str, Any]:
    """The columns' `ranks` in each row, the least first, Friedman's `p` and Nemenyi's test.

    With k columns and n rows, two mean ranks differ if they are q sqrt(k (k + 1) / (12 n)) apart,
    where q is a quantile of the studentized range (Demšar, 2006).
    """
    from scipy import stats

    ranks, (n, k) = np.array([_ranks(row, _rounding(row)) for row in blocks]), blocks.shape
    if k == 2:  # Then it is the sign test.
        p = signed_ranks(*ranks.T)["p"]
    else:
        p = float(stats.friedmanchisquare(*ranks.T).pvalue) if np.ptp(ranks) else 1.0
    gap = stats.studentized_range.ppf(CONFIDENCE, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n))
    return {"ranks": ranks, "p": p, "critical_difference": float(gap)}


def pointwise(curves: Matrix) -> dict[str, Any]:
    """Each column's mean, with Student's interval."""
    n = (~np.isnan(curves)).sum(axis=0)
    with np.errstate(all="ignore"):
        mean = np.nansum(curves, axis=0) / n
        margin = _student(n) * np.sqrt(np.nansum((curves - mean) ** 2, axis=0) / (n - 1) / n)
    return {"n": n, "mean": mean, "low": mean - margin, "high": mean + margin}


def clustered(
    sums: Vector, counts: Vector, limits: tuple[float, float] = (-np.inf, np.inf)
) -> dict[str, Any]:
    """The pooled `mean` m = sum(y) / sum(n) of clusters, and Student's `interval` if c > 1.

    Over c clusters, var(m) = c / (c - 1) sum((y - m n)^2) / sum(n)^2: the variance of a ratio
    estimate in cluster sampling (Cochran, Sampling Techniques, 1977).
    """
    mean, count = float(sums.sum() / counts.sum()), len(counts)
    if count < 2:
        return {"mean": mean, "interval": None}
    margin = _student(count) * np.sqrt(count * (sums - mean * counts).var(ddof=1)) / counts.sum()
    return {"mean": mean, "interval": np.clip([mean - margin, mean + margin], *limits).tolist()}


def _student(n: Any) -> Any:
    from scipy.special import stdtrit

    return stdtrit(n - 1, (1 + CONFIDENCE) / 2)


def _means(values: Vector, baseline: Vector, paired: bool) -> dict[str, Any]:
    found: dict[str, Any] = dict.fromkeys(
        ("difference", "difference_interval", "ratio", "ratio_interval")
    )
    if not (np.isfinite(values).all() and np.isfinite(baseline).all()):
        return found
    statistics = {"difference": _difference}
    if baseline.mean() > 0 and values.mean() >= 0:
        statistics["ratio"] = _ratio
    for name, statistic in statistics.items():
        found[name] = float(statistic(values, baseline))
        found[f"{name}_interval"] = _bootstrap((values, baseline), statistic, paired)
    return found


def _difference(values: Any, baseline: Any, axis: int = -1) -> Any:
    return values.mean(axis) - baseline.mean(axis)


def _ratio(values: Any, baseline: Any, axis: int = -1) -> Any:
    return values.mean(axis) / baseline.mean(axis)


def signed_ranks(values: Vector, baseline: Vector) -> dict[str, Any]:
    """Wilcoxon's two-sided test without the tied pairs, and (W+ - W-) / (W+ + W-) (Kerby, 2014).

    A "never" against a number is the largest difference; two of them are a tie.
    """
    with np.errstate(invalid="ignore"):
        differences = np.where(values == baseline, 0, values - baseline)
    rounding = np.maximum(*_rounding(np.array([values, baseline])))
    differ = abs(differences) > rounding
    ranks = np.sign(differences[differ]) * _ranks(abs(differences[differ]), rounding[differ])
    return {
        "lower": int((ranks < 0).sum()),
        "tied": int((~differ).sum()),
        "higher": int((ranks > 0).sum()),
        "p": _signed_rank_p(ranks),
        "effect": float(ranks.sum() / abs(ranks).sum()) if len(ranks) else 0.0,
    }


def _signed_rank_p(ranks: Vector) -> float:
    from scipy import stats

    if len(ranks) < 2:
        return 1.0
    if np.ptp(abs(ranks)) == 0:  # With equal ranks it is the sign test, which is exact at any size.
        return float(stats.binomtest(int((ranks > 0).sum()), len(ranks)).pvalue)
    if len(set(abs(ranks))) < len(ranks) <= _MOST_TO_ENUMERATE:  # As `wilcoxon`, 100 times faster.
        return float(stats.permutation_test((ranks,), np.sum, permutation_type="samples").pvalue)
    return float(stats.wilcoxon(ranks).pvalue)


def _rank_sums(values: Vector, baseline: Vector) -> dict[str, Any]:
    """Wilcoxon's rank-sum test, by permutation for small groups with ties, and 2U / (n m) - 1."""
    from scipy import stats

    everyone = np.r_[values, baseline]
    ranks = _ranks(everyone, _rounding(everyone))
    groups, smaller = np.split(ranks, [len(values)]), min(len(values), len(baseline))
    test = stats.mannwhitneyu(*groups, method="exact" if smaller == 1 else "auto")
    effect = 2 * test.statistic / (len(values) * len(baseline)) - 1
    if 1 < smaller <= _MOST_TO_PERMUTE and len(set(ranks)) < len(ranks):
        test = stats.permutation_test(
            groups, _difference, n_resamples=_PERMUTATIONS, batch=1_000, rng=0
        )
    p = float(np.nan_to_num(test.pvalue, nan=1))  # It is NaN when all values are the same.
    return dict.fromkeys(("lower", "tied", "higher")) | {"p": p, "effect": float(effect)}


def _rounding(values: Any) -> Any:
    """How far rounding may have moved each value. Near 0, the others' typical size decides."""
    sizes = np.where(np.isfinite(values), abs(values), 0)
    return _ROUNDING * np.maximum(sizes, np.median(sizes))


def _ranks(values: Vector, rounding: Vector) -> Vector:
    """From 1. Values that differ only by rounding are tied, and share their mean rank."""
    from scipy import stats

    order = np.argsort(values)
    ordered, slack = values[order], rounding[order]
    levels = np.zeros(len(values))
    levels[order[1:]] = np.cumsum(ordered[1:] > ordered[:-1] + np.maximum(slack[1:], slack[:-1]))
    return stats.rankdata(levels)


def _bootstrap(
    samples: tuple[Vector, ...], statistic: Callable[..., Any], paired: bool = False
) -> Interval:
    """Bias-corrected and accelerated (Efron, 1987); by percentiles for large samples."""
    from scipy import stats

    sizes = [len(sample) for sample in samples]
    if min(sizes) < 2:
        return None
    with warnings.catch_warnings(action="ignore"):  # Of samples without spread: see below.
        found = stats.bootstrap(
            samples,
            statistic,
            n_resamples=RESAMPLES,
            batch=max(1, 200_000 // max(sizes)),
            paired=paired,
            confidence_level=CONFIDENCE,
            method="BCa" if max(sizes) <= _MOST_FOR_BCA else "percentile",
            rng=np.random.default_rng(0),
        )
    centre = float(statistic(*samples))
    if np.allclose(found.bootstrap_distribution, centre, rtol=_ROUNDING, atol=_ROUNDING**2):
        return [centre, centre]
    ends = [float(end) for end in found.confidence_interval]
    return ends if np.isfinite(ends).all() else None


def _finite(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None
