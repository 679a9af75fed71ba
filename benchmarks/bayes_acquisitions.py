"""A finished pohvi study as one table: python benchmarks/bayes_acquisitions.py FOLDER"""

import argparse

from simdm import studies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    summary = studies.load(parser.parse_args().folder).summary
    means = {(e["measure"], e["case"], e["variant"]): e["mean"] for e in summary["estimates"]}
    rows = {case: ("hypervolume", case) for case in summary["cases"] if case != "all"}
    rows |= {"All": ("hypervolume", "all"), "All, over the iterations": ("mean_hypervolume", "all")}
    print("| Problem |", " | ".join(summary["variants"]), "|")
    print("|---" + "|---:" * len(summary["variants"]) + "|")
    for label, key in rows.items():
        values = [round(means[*key, variant], 3) for variant in summary["variants"]]
        cells = [f"**{value:.3f}**" if value == max(values) else f"{value:.3f}" for value in values]
        print(f"| {label} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
