"""`trails` beside a LightGBM ranker: python benchmarks/boosted_ranker.py LOG [CONTEXT_COLUMN...]

The ranker is trained offline on the first 60% of the taps, and both are scored on the rest, with
repeats. It ranks each user's 40 most recent items, from counts that go on growing as those of
`trails` do.
"""

import sys
from bisect import bisect
from collections import Counter, defaultdict

import numpy as np
from lightgbm import LGBMRanker

import simdm
from simdm.suggestions.readers import read_log
from simdm.suggestions.weights import GAP_CUTS

CANDIDATES = 40
DECAYS = np.array([0.7, 0.95, 0.995])
TRAINING = 0.6


class Counts:
    def __init__(self) -> None:
        self.items, self.totals = defaultdict(Counter), Counter()

    def add(self, keys: list[tuple], item: str) -> None:
        for key in keys:
            self.items[key][item] += 1
            self.totals[key] += 1

    def of(self, keys: list[tuple], items: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Counts and shares, by item and key."""
        rows = [self.items.get(key, {}) for key in keys]
        counts = np.array([[row.get(item, 0) for row in rows] for item in items], float)
        return counts, counts / np.maximum([self.totals[key] for key in keys], 1)


class History:
    def __init__(self) -> None:
        self.counts, self.taps, self.last = Counts(), [], {}
        """`last` has each item's latest tap number, time, context and decayed uses."""

    def keys(self, time: float, context: tuple) -> list[tuple]:
        recent, before = tuple(self.taps[:-4:-1]), list(self.last)[-2:-1]
        gap = bisect(GAP_CUTS, time - self.last[recent[0]][1]) if recent else -1
        keys = [(), *(recent[:n] for n in (1, 2, 3)), (*recent[:1], *before), time // 3600 % 24]
        keys += [(gap, recent[:1]), *context, *((value, recent[:1]) for value in context)]
        return list(enumerate(keys))

    def features(self, time: float, context: tuple, crowd: Counts) -> tuple[list[str], np.ndarray]:
        items, taps = list(self.last)[: -CANDIDATES - 1 : -1], len(self.taps)
        own = []
        for rank, item in enumerate(items):
            number, then, there, uses = self.last[item]
            same = [a == b for a, b in zip(context, there, strict=True)]
            own.append([rank, taps - number, time - then, *uses * DECAYS ** (taps - number), *same])
        repeated = self.taps[-2:-1] == self.taps[-1:]
        moment = np.tile([own[0][2], taps, repeated, *own[0][6:]], (len(items), 1))
        keys = self.keys(time, context)
        shares = crowd.of(keys, items)[1]
        return items, np.hstack([own, moment, *self.counts.of(keys, items), shares], dtype="f4")

    def add(self, time: float, context: tuple, item: str, crowd: Counts) -> None:
        for counts in (self.counts, crowd):
            counts.add(self.keys(time, context), item)
        taps = len(self.taps)
        number, _, _, uses = self.last.pop(item, (taps, 0, 0, 0))
        self.last[item] = taps, time, context, 1 + uses * DECAYS ** (taps - number)
        self.taps.append(item)


def ranks(log, columns: list[str]) -> np.ndarray:
    """Of the held-out taps. A miss is infinite."""
    taps = [
        (time, user, item, tuple(own.contexts[tap].get(column) for column in columns))
        for user, own in log.users.items()
        for tap, (time, item) in enumerate(zip(own.times, own.items, strict=True))
    ]
    taps.sort(key=lambda tap: tap[0])
    start, crowd, users = taps[int(TRAINING * len(taps))][0], Counts(), defaultdict(History)
    training, held_out = [], []
    for time, user, item, context in taps:
        if users[user].taps:
            items, features = users[user].features(time, context, crowd)
            chosen = np.array(items) == item
            if time >= start or chosen.any():
                (held_out if time >= start else training).append((features, chosen))
        users[user].add(time, context, item, crowd)
    features, chosen = zip(*training, strict=True)
    ranker = LGBMRanker(
        n_estimators=250,
        num_leaves=15,
        learning_rate=0.04,
        min_child_samples=50,
        verbose=-1,
        n_jobs=1,
    ).fit(np.vstack(features), np.hstack(chosen).astype(int), group=list(map(len, chosen)))
    features, chosen = zip(*held_out, strict=True)
    scores = np.split(
        ranker.booster_.predict(np.vstack(features)), np.cumsum(list(map(len, chosen)))
    )
    places = (
        np.flatnonzero(c[np.argsort(-s, kind="stable")])
        for s, c in zip(scores, chosen, strict=False)
    )
    return np.array([1 + place[0] if len(place) else np.inf for place in places])


if __name__ == "__main__":
    path, *columns = sys.argv[1:]
    log = read_log(path, context=columns)
    result = simdm.evaluate(log, "trails", repeats=True, score_from=TRAINING)
    ours, theirs = result["sorters"]["trails"], ranks(log, columns)
    assert len(theirs) == result["scored_taps"]
    low, high = ours["intervals"]["mrr"]
    print(f"{len(theirs):,} taps; hit@1 / hit@4 / MRR (95% for trails: {low:.3f} to {high:.3f})")
    figures = {
        "trails": (ours["hit@1"], ours["hit@4"], ours["mrr"]),
        "LightGBM": np.mean([theirs == 1, theirs <= 4, 1 / theirs], axis=1),
    }
    for name, own in figures.items():
        print(f"{name:9}", " / ".join(f"{figure:.4f}" for figure in own))
