"""Verdicts on logs that a sorter has shaped: python benchmarks/incumbents.py

Users who react to the screen meet each sorter live, and the live winner most often shows what they
wanted. Then all sorters are evaluated on the log of each incumbent.
"""

import argparse
from collections import Counter

import simdm
from simdm.suggestions.readers import Taps, UsageLog

INCUMBENTS = ("mfu", "mru", "markov")
SORTERS = (*INCUMBENTS, "trails")
USERS = {"count": 3, "days": 14, "reaction": {"position_bias": 0.5, "search_cost": 0.4}}


def log_of(run: simdm.Run) -> UsageLog:
    users = {f"u{n + 1}": Taps([], [], shown=[]) for n in range(USERS["count"])}
    for event in run.events:
        if event["event"] == "suggestion":
            users[event["user"]].shown.append(tuple(event["items"]))
        elif event["event"] == "selection":
            users[event["user"]].times.append(event["time"])
            users[event["user"]].items.append(event["item"])
    return UsageLog(users, [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--without", help="a sorter to leave out, so that another wins")
    parser.add_argument("--all-taps", action="store_true", help="as if the log had no screens")
    options, tally = parser.parse_args(), Counter()
    kinds = [kind for kind in SORTERS if kind != options.without]
    for seed in range(options.seeds):
        runs = {k: simdm.run({"mobile_users": USERS, "sorter": {"kind": k}}, seed) for k in kinds}
        winner = max(runs, key=lambda kind: runs[kind].summary["wanted_hit_rate"])
        tally[winner] += 1
        for incumbent in INCUMBENTS:
            found = simdm.evaluate(log_of(runs[incumbent]), kinds, all_taps=options.all_taps)
            tally[incumbent, found["best"] == winner, found["clear"]] += 1
    print("Live winners:", {kind: tally[kind] for kind in kinds})
    print("| incumbent | names the live winner | clearly | clearly names another |")
    print("|---|---:|---:|---:|")
    for kind in INCUMBENTS:
        right, wrong = tally[kind, True, True], tally[kind, False, True]
        print(f"| {kind} | {right + tally[kind, True, False]} | {right} | {wrong} |")


if __name__ == "__main__":
    main()
