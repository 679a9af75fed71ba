"""All variants against each other, by their ranks over the cases (Demšar, 2006)."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from simdm.analysis import statistics
from simdm.arrays import Matrix, Vector

MOST_RANKED = 40


def ranking(cases: Mapping[str, Mapping[str, Vector]], better: str) -> dict[str, Any] | None:
    """`cases` holds each variant's value in each replication. Rank 1 is the best.

    Only replications that have every variant in every case count. With one case, its
    replications are ranked in place of the cases.
    """
    variants = [v for v in next(iter(cases.values())) if all(v in case for case in cases.values())]
    if not (2 if len(cases) > 1 else 3) <= len(variants) <= MOST_RANKED:
        return None
    values = np.array([[case[variant] for variant in variants] for case in cases.values()])
    values = values[:, :, ~np.isnan(values).any(axis=(0, 1))]
    if values.shape[2] < (1 if len(cases) > 1 else 2):
        return None
    blocks = values.mean(axis=2) if len(cases) > 1 else values[0].T
    test = statistics.friedman(blocks if better == "lower" else -blocks)
    ranks = test.pop("ranks")
    rows = zip(cases, blocks, ranks, strict=True) if len(cases) > 1 else ()
    return test | {
        "variants": variants,
        "over": "cases" if len(cases) > 1 else "replications",
        "n": len(blocks),
        "mean_ranks": ranks.mean(axis=0),
        "cases": [{"case": case, "means": means, "ranks": own} for case, means, own in rows],
        "pairs": _pairs(variants, ranks, values.mean(axis=0)),
    }


def _pairs(variants: Sequence[str], ranks: Matrix, overall: Matrix) -> list[dict[str, Any]]:
    """The better by mean rank comes first. Wilcoxon's test is over replications."""
    pairs: list[dict[str, Any]] = [
        {
            "first": variants[a],
            "second": variants[b],
            "rank_difference": float((ranks[:, b] - ranks[:, a]).mean()),
            "wins": int((ranks[:, a] < ranks[:, b]).sum()),
            "ties": int((ranks[:, a] == ranks[:, b]).sum()),
            "losses": int((ranks[:, a] > ranks[:, b]).sum()),
            "p": statistics.signed_ranks(overall[a], overall[b])["p"],
        }
        for a, b in combinations(np.argsort(ranks.mean(axis=0), kind="stable"), 2)
    ]
    adjusted = statistics.holm([pair["p"] for pair in pairs])
    return [pair | {"p_holm": p} for pair, p in zip(pairs, adjusted, strict=True)]
