"""Prediction and time on public surveys, beside xlogit.

python benchmarks/surveys.py DATA [--only rail ...]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.special import log_softmax, logsumexp
from xlogit import MixedLogit, MultinomialLogit

import simdm
from simdm.analysis.forecasts import CLIP
from simdm.preferences.surveys import Survey, read_survey

FILES = {
    "rail": ("rail_choices.csv", {}),
    "electricity": ("surveys/electricity_long.csv.gz", {}),
    "yogurt": ("surveys/yogurt_long.csv.gz", {}),
    "cars": ("surveys/cars_us.csv.gz", {}),
    "swissmetro": ("surveys/swissmetro.csv.gz", {"alternatives": {"TRAIN": 1, "SM": 2, "CAR": 3}}),
}


def long_arrays(survey: Survey, unit: np.ndarray) -> dict[str, object]:
    """xlogit wants as many rows for each question, so short ones get unavailable options."""
    people = enumerate(survey.people.values())
    answers = [(who, a) for who, own in people for a in own if a.choice is not None]
    size = max(len(answer.options) for _, answer in answers)
    values = [np.pad(a.options, ((0, size - len(a.options)), (0, 0))) for _, a in answers]
    return {
        "X": np.concatenate(values) / unit,
        "y": np.concatenate([np.arange(size) == a.choice for _, a in answers]).astype(int),
        "avail": np.concatenate([np.arange(size) < len(a.options) for _, a in answers]).astype(int),
        "alts": np.tile(np.arange(size), len(answers)),
        "ids": np.repeat(np.arange(len(answers)), size),
        "panels": np.repeat([who for who, _ in answers], size),
        "varnames": survey.attributes,
    }


def conditional_log_loss(survey: Survey, draws: np.ndarray) -> float:
    """Each answer predicted by the draws of tastes, weighted by that person's earlier answers."""
    losses = []
    for answers in survey.people.values():
        weights = np.zeros(len(draws))
        for answer in (a for a in answers if a.choice is not None):
            after = weights + log_softmax(answer.options @ draws.T, axis=0)[answer.choice]
            losses.append(logsumexp(weights) - logsumexp(after))
            weights = after
    return float(np.clip(losses, -np.log(1 - CLIP), -np.log(CLIP)).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", default=list(FILES))
    parser.add_argument("--draws", type=int, default=600)
    parser.add_argument("--method", default="BFGS", help="L-BFGS-B where xlogit's own diverges")
    options = parser.parse_args()
    for name in options.only:
        file, layout = FILES[name]
        survey = read_survey(options.data / file, **layout)
        overrides = {f"survey.{key}": value for key, value in layout.items()}
        start = time.process_time()
        summary = simdm.replay(options.data / file, overrides).summary
        ours = time.process_time() - start

        # xlogit's search fails on attributes in very different units.
        unit = np.concatenate([a.options for own in survey.people.values() for a in own]).std(0)
        arrays = long_arrays(survey, unit)
        panels, pooled, mixed = arrays.pop("panels"), MultinomialLogit(), MixedLogit()
        pooled.fit(**arrays, verbose=0, tol_opts={"ftol": 1e-15, "gtol": 1e-9})
        gap = np.abs(pooled.coeff_ / unit - [*summary["coefficients"].values()]).max()
        normal = dict.fromkeys(survey.attributes, "n")
        start = time.process_time()
        mixed.fit(
            **arrays,
            panels=panels,
            randvars=normal,
            n_draws=options.draws,
            verbose=0,
            optim_method=options.method,
        )
        theirs = time.process_time() - start
        mean, spread = mixed.coeff_.reshape(2, -1) / unit
        draws = mean + spread * np.random.default_rng(0).standard_normal((10_000, len(mean)))
        print(
            f"| {name} | {summary['answers']:,} | {gap:.0e} "
            f"| {summary['learners']['tracker']['log_loss']:.3f} "
            f"| {conditional_log_loss(survey, draws):.3f} | {ours:.1f} | {theirs:.1f} "
            f"| {ours / theirs:.2f} | converged: {mixed.convergence}, {mixed.loglikelihood:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
