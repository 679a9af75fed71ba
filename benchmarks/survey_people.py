"""Do people fitted to a survey put the learners in the same order as its real answers do?

python benchmarks/survey_people.py SURVEY... [--sample 400]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import simdm
from simdm.preferences.surveys import read_survey
from simdm.surveys import decision_makers
from simdm.surveys.choices import scale_of


def artificial_answers(path: Path, summary: dict) -> pd.DataFrame:
    """Each real person's questions, answered by an artificial one as their traits prescribe."""
    survey, rng, rows = read_survey(path), np.random.default_rng(0), []
    scale = scale_of(survey)
    is_gain = np.array([own["better"] == "more" for own in summary["population"]["attributes"]])
    tables = decision_makers(summary, interactions=100)
    for (name, answers), traits in zip(survey.people.items(), tables, strict=False):
        drift, first = traits["drift"], np.array(traits["weights"])
        for number, answer in enumerate(answers):
            done = (number + 0.5) / len(answers)
            moved = 100 * done >= drift["at"] if "at" in drift else done
            weights = first + moved * (drift.get("to", first) - first)
            costs = np.abs(is_gain - scale(answer.options)) @ weights + 1e-9
            choice = (np.log(costs) - traits["noise"] * rng.gumbel(size=len(costs))).argmin()
            rows += [[name, number, row == choice, *own] for row, own in enumerate(answer.options)]
    return pd.DataFrame(rows, columns=["person", "question", "chosen", *survey.attributes])


def ranked(summary: dict) -> str:
    losses = sorted((own["alone"]["log_loss"], name) for name, own in summary["learners"].items())
    return ", ".join(f"{name} {loss:.2f}" for loss, name in losses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("surveys", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=400)
    options = parser.parse_args()
    for path in options.surveys:
        real = simdm.replay(path, {"sample": options.sample}).summary
        fitted = simdm.replay(artificial_answers(path, real), {"sample": options.sample}).summary
        print(f"| {path.name} | {ranked(real)} | {ranked(fitted)} |", flush=True)


if __name__ == "__main__":
    main()
