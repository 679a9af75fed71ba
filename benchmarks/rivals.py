"""For each kind of feedback, the default against its best rival in the study `rivals`.

simdm study rivals && python benchmarks/rivals.py studies/rivals
"""

import sys

import numpy as np
import pandas

from simdm.analysis.statistics import compare
from simdm.studies import load


def versus(regrets: pandas.DataFrame, variant: str, other: str) -> str:
    """Each case has its own seeds, so every pair of runs is an independent unit."""
    found = compare(regrets[variant].to_numpy(), regrets[other].to_numpy())
    low, high = found["ratio_interval"] or (np.nan, np.nan)
    means = (
        f"{regrets[variant].mean():.3f} | {other.partition(': ')[2]}, {regrets[other].mean():.3f}"
    )
    return f"{means} | {found['ratio']:.2f} [{low:.2f}, {high:.2f}]"


def against_best(regrets: pandas.DataFrame, kind: str, among: str = "") -> str:
    own = f"{kind}: default"
    rivals = regrets.filter(regex=f"^{kind}: {among}").drop(columns=own, errors="ignore")
    return versus(regrets, own, rivals.mean().idxmin())


def main() -> None:
    rows = load(sys.argv[1]).frame().query("measure == 'regret'")
    index = ["problem", "drift", "answers", "replication"]
    regrets = rows.pivot(index=index, columns="variant", values="value").dropna()
    kinds = list(dict.fromkeys(name.partition(":")[0] for name in rows.variant))
    drifting, steady = regrets.query("drift != 'steady'"), regrets.query("drift == 'steady'")
    for name, some in (("Drifting", drifting), ("Steady", steady)):
        print(f"\n| {name}, {len(some)} people | Default | Best rival | Ratio |\n|---|--:|---|--:|")
        for kind in kinds:
            print(f"| {kind} | {against_best(some, kind)} |")
    print(
        "\nRanking against choice:",
        versus(regrets, "ranking of 4: default", "choice of 4: default"),
    )
    noisy = regrets.query("answers == 'noisy'")
    print("Noisy reference points:", against_best(noisy, "reference point", "R"))
    print("\nWhere the default's mean regret is above the best rival's:")
    for kind in kinds:
        for factor in (["problem"], ["drift", "answers"]):
            for level, some in regrets.groupby(factor):
                if some.filter(regex=f"^{kind}: ").mean().idxmin() != f"{kind}: default":
                    print(f"| {kind} | {', '.join(level)} | {against_best(some, kind)} |")


if __name__ == "__main__":
    main()
