"""How often the tests of drift are right, on simulated people who answer real surveys' questions.

python benchmarks/survey_drift.py DATA [--populations 400] [--only rail:steady ...]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from simdm.preferences.surveys import Survey, read_survey
from simdm.surveys.choices import Choices, scale_of
from simdm.surveys.individuals import individual_drift
from simdm.surveys.mixed_logit import fit_steady
from simdm.surveys.population import population_drift, time_axes
from simdm.surveys.tastes import pooled_logit

FILES = {
    "rail": "rail_choices.csv",
    "electricity": "surveys/electricity_long.csv.gz",
    "yogurt": "surveys/yogurt_long.csv.gz",
    "cars": "surveys/cars_us.csv.gz",
    "kidney": "kidney_choices.csv",
}
SWITCH = np.array([[-0.004, -0.01, -0.3, -0.5], [-0.0003, -0.15, -0.3, -0.5]])
CASES = [
    *("rail:steady", "rail:bent", "rail:fatigue", "rail:lapses", "electricity:bent"),
    *("yogurt:bent", "cars:bent", "rail:switch", "rail:sudden", "rail:gradual", "kidney:some"),
]


def answered(survey: Survey, usual: np.ndarray, case: str, rng: np.random.Generator) -> Survey:
    """Each taste and each person's consistency vary lognormally about the usual ones."""
    scale, people = scale_of(survey), {}
    for number, (name, answers) in enumerate(survey.people.items()):
        answers = answers[:60] if case == "some" else answers
        tastes = usual * rng.lognormal(-0.25, 0.5, len(usual)) * rng.lognormal(0.125, 0.5)
        powers = rng.lognormal(0, 0.5, len(usual)) if case == "bent" else 1
        people[name] = []
        for place, answer in enumerate(answers):
            done, now = (place + 0.5) / len(answers), tastes.copy()
            is_late = done > 0.5
            now[1] *= {"sudden": 1 + is_late, "gradual": 1 + 2 * done}.get(case, 1)
            now *= 1 - 0.7 * done * (case == "fatigue")
            if case == "switch":
                now = SWITCH[int(is_late)]
            if case == "some" and number % 4 == 0 and is_late:
                now *= np.where(np.arange(len(now)) == np.abs(usual * scale.span).argmax(), 0, 2)
            values = scale(answer.options) ** powers @ (now * scale.span)
            values *= not (case == "lapses" and rng.random() < 0.5 * done)
            choice = int((values + rng.gumbel(size=len(values))).argmax())
            people[name].append(replace(answer, choice=choice))
    return replace(survey, people=people)


def trial(survey: Survey, usual: np.ndarray, case: str) -> dict[str, float]:
    choices = Choices.of(survey)
    steady = fit_steady(choices)
    if case == "some":
        people = individual_drift(steady, [*map(len, survey.people.values())])
        found, truly = np.array([own["changed"] for own in people]), np.arange(len(people)) % 4 == 0
        return {"found": found[truly].mean(), "false": found[~truly].sum() / max(found.sum(), 1)}
    found, _ = population_drift(steady, time_axes(survey, choices, "question"), None)
    result = {"rejects": found["changed"], "consistency": found["consistency"]["changed"]}
    if case in ("switch", "sudden", "gradual"):
        result |= {shape: found["shape"] == shape for shape in ("sudden", "gradual")}
    if case in ("switch", "sudden"):
        change = found["change"]
        result["dated"] = (
            bool(change) and abs(change["question"] - (change["of"] + 1) // 2 - 1) <= 2
        )
    if case in ("steady", "fatigue", "sudden", "switch") and found["unit"]:
        periods = SWITCH if case == "switch" else np.array([usual, usual])
        periods[1, 1] *= 1 + (case == "sudden")
        worth = periods / periods[:, [survey.attributes.index(found["unit"])]]
        pairs = zip(found["attributes"], worth[1] - worth[0], strict=True)
        ends = [(row["worth_change"]["interval"], true) for row, true in pairs if row["worth"]]
        result["covers"] = np.mean([low <= true <= high for (low, high), true in ends])
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--populations", type=int, default=400)
    parser.add_argument("--only", nargs="+", default=CASES)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name, case in (both.split(":") for both in options.only):
        survey = read_survey(options.data / FILES[name])
        # People who differ are each more consistent than their pooled answers are.
        usual = 1.5 * np.array([*pooled_logit(Choices.of(survey)).values()])
        if case == "switch":
            survey = replace(survey, people=dict([*survey.people.items()][:120]))
        rng = np.random.default_rng(options.seed)
        trials = [
            trial(answered(survey, usual, case, rng), usual, case)
            for _ in range(options.populations)
        ]
        keys = dict.fromkeys(key for own in trials for key in own)
        shares = (
            f"{key} {np.mean([own[key] for own in trials if key in own]):.1%}" for key in keys
        )
        print(f"{name}, {case}, {len(trials)} populations: {', '.join(shares)}", flush=True)


if __name__ == "__main__":
    main()
