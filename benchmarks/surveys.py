"""How well each learner predicts real people's answers.

python benchmarks/surveys.py FOLDER      # every *_choices.csv in it
"""

import argparse
import time
from pathlib import Path

from simdm.surveys.analysis import replay_answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    print("| survey | learner | answers | accuracy | log loss | 95% interval | tracker on these |")
    print("|---|---|---|---|---|---|---|")
    remarks = []
    for path in sorted(parser.parse_args().folder.glob("*_choices.csv")):
        start = time.process_time()
        summary = replay_answers(path).summary
        for name, own in summary["learners"].items():
            low, high = own["log_loss_interval"]
            print(
                f"| {path.stem} | {name} | {own['answers']:,} | {own['accuracy']:.3f} "
                f"| {own['log_loss']:.3f} | {low:.3f} to {high:.3f} "
                f"| {own['tracker_log_loss']:.3f} |",
                flush=True,
            )
        changed = sum(bool(own["changes"]) for own in summary["people"].values())
        remarks.append(
            f"{path.stem}: {time.process_time() - start:.0f} s; "
            f"a change of mind in {changed} of {len(summary['people'])} people."
        )
    print("", *remarks, sep="\n")


if __name__ == "__main__":
    main()
