"""How each sorter copes when habits change at a stroke: python benchmarks/recovery.py

Every sorter meets the same users, with the default habits, for 14 days before the change and 7
after it. The 95% intervals are of paired differences, over users.
"""

import argparse
from collections import defaultdict

import numpy as np
from scipy import stats

from simdm.agents.mobile import artificial_users
from simdm.analysis.usage import UsageSummary
from simdm.scenarios.usage import MobileUsers
from simdm.simulation.clock import Clock
from simdm.simulation.processes.taps import start_taps
from simdm.suggestions import SORTERS


def meet_change(sorter: str, settings: MobileUsers, seed: int) -> tuple[dict, np.ndarray]:
    """The change as all users met it, and each user's hit rate just after it."""
    pooled, own = UsageSummary(), defaultdict(UsageSummary)
    clock = Clock(len, [pooled, lambda event: own[event["user"]](event)])
    start_taps(clock, artificial_users(settings, seed), settings, SORTERS.choose(sorter), seed)
    clock.run()
    after = [own[user].result()["hit_rate_after_change"] for user in sorted(own)]
    return pooled.result()["habit_changes"][0], np.array(after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=1.0, help="of the items that trade places")
    parser.add_argument("--sorter", action="append", help="the others are compared with the first")
    options = parser.parse_args()
    drift = {"kind": "abrupt", "day": 14, "share": options.share}
    settings = MobileUsers.model_validate({"count": options.users, "days": 21, "drift": drift})

    print("| sorter | hit@4 before | next 20 | next 200 | behind the first | taps to recover |")
    print("|---|---:|---:|---:|---:|---:|")
    first = None
    for sorter in options.sorter or SORTERS.members:
        change, after = meet_change(sorter, settings, options.seed)
        if first is None:
            first, behind = after, ""
        else:
            low, high = stats.ttest_rel(first, after).confidence_interval()
            behind = f"{(first - after).mean():+.3f} ({low:+.3f} to {high:+.3f})"
        taps = "none seen" if change["taps_to_recover"] is None else change["taps_to_recover"]
        rates = f"{change['before']:.3f} | {change['curve'][0]:.3f} | {change['after']:.3f}"
        print(f"| {sorter} | {rates} | {behind} | {taps} |", flush=True)


if __name__ == "__main__":
    main()
