"""Tastes in terms that do not depend on how consistently people answer."""

import re
from typing import Any

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.surveys.choices import Choices
from simdm.surveys.inference import estimate
from simdm.surveys.logit import fit_logit

_MONEY = re.compile(r"(?i)price|cost|fare|fee|^(co|pf)$")
_CLEAR = 3  # standard errors from 0, short of which a ratio to a taste would be erratic


def pooled_logit(choices: Choices) -> dict[str, Any]:
    """The multinomial logit of everybody's answers, in the attributes' own units."""
    size = len(choices.attributes)
    found, _ = fit_logit(choices.differences, choices.padding, 1e-6 * np.eye(size))
    return dict(zip(choices.attributes, (found / choices.spread).tolist(), strict=True))


def weights(choices: Choices, tastes: Matrix, like: Vector) -> Matrix:
    """Each attribute's share of what all add over their ranges; below 0 if it counts the other
    way than in `like`."""
    effects = tastes * choices.span * np.where(like < 0, -1, 1)
    return effects / (np.abs(effects).sum(axis=-1, keepdims=True) + 1e-12)


def clarity(tastes: Matrix) -> Vector:
    """From draws of (periods, attributes): each taste's distance from 0 where that is least."""
    clear = tastes[0] / tastes.std(axis=0)
    return np.abs(clear).min(axis=0) * (np.ptp(np.sign(clear), axis=0) == 0)


def unit_of(choices: Choices, tastes: Matrix, asked: str | None) -> int | None:
    """The attribute in which to measure the others: money if it clearly counts, or the clearest."""
    clear = clarity(tastes)
    usable = [int(column) for column in np.argsort(-clear) if clear[column] > _CLEAR]
    wanted = (lambda name: name == asked) if asked else _MONEY.search
    named = [column for column in usable if wanted(choices.attributes[column])]
    amounts = [column for column in usable if abs(choices.spread * choices.span - 1)[column] > 1e-9]
    return next(iter(named + amounts + usable), None)


def described(choices: Choices, tastes: Matrix, unit: int | None) -> list[dict[str, Any]]:
    """From draws of (periods, attributes): for each attribute, its `weight` and its `worth` in each
    period, and their `change` from the first to the last."""
    measures = {"weight": weights(choices, tastes, tastes[0].sum(axis=0))}
    if unit is not None:
        per_unit = tastes / choices.spread
        measures["worth"] = per_unit / per_unit[..., [unit]]
    rows = []
    for column, name in enumerate(choices.attributes):
        row: dict[str, Any] = {"attribute": name, "worth": None, "worth_change": None}
        row["better"] = "more" if tastes[0, :, column].sum() > 0 else "less"
        own = {key: values[..., column] for key, values in measures.items()}
        for key, draws in own.items():
            if key == "weight" or column != unit:
                row[key] = [*map(estimate, draws.T)]
                row[f"{key}_change"] = estimate(draws[:, -1] - draws[:, 0])
        rows.append(row)
    return rows
