"""Do fitted users put the sorters in the real order? python benchmarks/fitted_users.py DATA

Each user of each usage log in the folder DATA is replaced by a fitted twin, who lives through the
same days. Users with too few taps to fit are left out on both sides. No sorter has a prior.
"""

import argparse
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy import stats

from simdm.agents.mobile import Habits, Look, artificial_users
from simdm.agents.mobile.fitting import fit_habits
from simdm.agents.mobile.habits import DAY
from simdm.errors import InputError
from simdm.evaluation.scoring import evaluate
from simdm.scenarios.usage import MobileUsers
from simdm.suggestions import SORTERS
from simdm.suggestions.readers import Taps, UsageLog, read_log

LOGS = ("phone_long.csv", "desktop_ucsd.csv", "shell_masaryk.csv")


def twin(real: Taps, habits: Habits, seed: int) -> Taps:
    days = max(1, (real.times[-1] - real.times[0]) / DAY)
    (user,) = artificial_users(MobileUsers(habits=habits, days=days), seed).values()
    taps = [user.choose([]) for step in iter(user.next_step, None) if isinstance(step, Look)]
    return Taps([tap.time for tap in taps], [tap.item for tap in taps])


def mrr_of_sorters(users: dict[str, Taps]) -> np.ndarray:
    sorters = {name: {"kind": name, "prior": False} for name in SORTERS.members}
    scores = evaluate(UsageLog(users, []), sorters)["sorters"]
    return np.array([scores[name]["mrr"] for name in sorters])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--log", action="append", help="the logs' names, if not the usual three")
    options = parser.parse_args()
    names = np.array(list(SORTERS.members))

    print("| log | users | Kendall's tau | pairs in order | mean error of MRR | real | fitted |")
    print("|---|---:|---:|---:|---:|---|---|")
    for log in options.log or LOGS:
        users, twins = read_log(options.data / log).users, {}
        for seed, (name, taps) in enumerate(users.items()):
            with suppress(InputError):
                twins[name] = twin(taps, fit_habits(taps.times, taps.items), seed)
        real, fitted = mrr_of_sorters({name: users[name] for name in twins}), mrr_of_sorters(twins)
        tau, pairs = stats.kendalltau(real, fitted).statistic, len(names) * (len(names) - 1) // 2
        orders = " | ".join(", ".join(names[np.argsort(-mrr)]) for mrr in (real, fitted))
        agreement = f"{tau:.2f} | {(1 + tau) / 2 * pairs:.0f} of {pairs}"
        error = np.abs(real - fitted).mean()
        print(f"| {Path(log).stem} | {len(twins)} | {agreement} | {error:.3f} | {orders} |")


if __name__ == "__main__":
    main()
