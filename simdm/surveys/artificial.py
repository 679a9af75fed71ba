"""From a survey to a study: artificial decision makers with the tastes, noise and drift found."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simdm.errors import InputError

if TYPE_CHECKING:
    from simdm.surveys.mixed_logit import Fit

MOST_PEOPLE = 300
_MOST_OBJECTIVES = 5  # of the study that is written out

Summary = Mapping[str, Any]


def fitted_people(
    fit: Fit, population: Summary, people: Sequence[Summary], rng: np.random.Generator
) -> list[dict[str, Any]]:
    """One draw from the belief about each person: what each attribute adds over its range, `before`
    and `after`, and the share of the questions `at` which they change, unless that is gradual."""
    shift = fit.tastes[1] * population["changed"] if population["p"] is not None else 0
    date = population.get("change") or {}
    at = (date["question"] - 1) / date["of"] if "question" in date else 0.5
    found = []
    for who in rng.permutation(len(fit.own))[:MOST_PEOPLE]:
        root = np.linalg.cholesky(fit.own_covariances[who])
        tastes = fit.tastes[0] + fit.own[who] + root @ rng.standard_normal(len(root))
        before, after = ((tastes + side * shift / 2) * fit.choices.span for side in (-1, 1))
        own = {"at": at if population.get("shape") == "sudden" else None}
        if changes := people[who]["changes"]:
            size, last = np.abs(tastes * fit.choices.span).sum(), changes[-1]
            before, after = size * np.array([last["before"], last["after"]])
            own = {"at": (last["answer"] - 1) / people[who]["answers"]}
        elif own["at"] is None:  # A straight line goes twice as far as its halves lie apart.
            before, after = 1.5 * before - after / 2, 1.5 * after - before / 2
        found.append(own | {"before": np.abs(before).tolist(), "after": np.abs(after).tolist()})
    return found


def decision_makers(
    summary: Summary, objectives: int | None = None, interactions: int = 12
) -> list[dict[str, Any]]:
    """`[decision_maker]` tables for people like those of a replayed survey.

    The objectives stand for the attributes in their order, or for as many of the weightiest. A
    change comes as far through the `interactions` as it did through the survey.
    """
    people = summary["fitted"]
    effects = np.array([[own["before"], own["after"]] for own in people]) + 1e-9
    if not 2 <= (objectives := objectives or effects.shape[2]) <= effects.shape[2]:
        cause = f"the survey gives weights for 2 to {effects.shape[2]} objectives"
        raise InputError(f"{summary['source']}: {cause}, and not for {objectives}.")
    effects = effects[..., np.sort(np.argsort(-effects.mean(axis=(0, 1)))[:objectives])]
    consistency = summary["population"].get("consistency") or {}
    kept = min(consistency["value"], 1) if consistency.get("changed") else 1
    tables = []
    for own, (before, after) in zip(people, effects, strict=True):
        drift: dict[str, Any] = {"kind": "gradual", "to": (after / after.sum()).round(6).tolist()}
        if own["at"] is not None:
            at = min(max(2, 1 + round(own["at"] * interactions)), interactions)
            drift |= {"kind": "threshold", "at": at}
        is_steady = interactions < 2 or np.allclose(before, after)
        tables.append(
            {
                "weights": (before / before.sum()).round(6).tolist(),
                "revises": False,
                # A linear cost is about 1/2, so a difference in its logarithm is twice as large.
                "noise": min(float(2 / before.sum()), 100.0),
                "fatigue": 1 - math.pow(kept, 2 / max(interactions, 1)),
                "value": {"kind": "norm", "norm": "linear"},
                "drift": {"kind": "none"} if is_steady else drift,
            }
        )
    return tables


def study_of(summary: Summary, learners: Sequence[str]) -> dict[str, Any]:
    """A study to start from: which learner suits these people?"""
    objectives = min(len(summary["fitted"][0]["before"]), _MOST_OBJECTIVES)
    problem = {"name": "dtlz2", "objectives": objectives}
    return {
        "scenario": {"problem": problem, "interactions": {"count": 12}},
        "replications": 100,
        "variants": {name: {"learner": {"kind": name}} for name in learners},
        "draws": {"decision_maker": {"choice": decision_makers(summary, objectives)}},
    }
