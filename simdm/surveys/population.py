"""Whether the people in a survey changed as a whole: when, how, and by how much."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import special

from simdm.arrays import Matrix, Vector
from simdm.configuration.settings import SettingError
from simdm.preferences.surveys import Survey
from simdm.surveys import inference
from simdm.surveys.choices import Choices
from simdm.surveys.inference import LEVEL, TasteTest, estimate, plausible_tastes, taste_test
from simdm.surveys.mixed_logit import Fit, evidence, refit
from simdm.surveys.tastes import clarity, described, unit_of

Order = Literal["question", "day"]

MOST_GROUPS = 12
WORTH_FINDING = 0.2
"""The change in one taste for which the size of a new study is given."""
_CONSISTENCY_LEVEL = 0.001  # Strict, as harder questions also pass for less consistent answers.
_MOST_DATES = 60
_DATE_MARGIN = 7.35  # in chi-squared, for a 95% set of change points (Siegmund, 1988)


class Step(NamedTuple):
    """A sudden change, just before the choices whose `clock` is at `at` or later."""

    clock: str
    at: float
    earliest: float
    latest: float


def time_axes(survey: Survey, choices: Choices, by: Order) -> dict[str, Vector]:
    """Ways to say when each choice was made. The first is the one that the test uses."""
    people = survey.people.values()
    if by == "day":
        days = np.array([answer.day for own in people for answer in own], float)
        if np.isnan(days).any():
            raise SettingError.at("by", "the table has no days. Name their column as survey.day.")
        return {"day": days[choices.answer]}
    number = np.concatenate([np.arange(len(own)) for own in people])[choices.answer]
    counts = np.array([*map(len, people)])[choices.person]
    return {"share": (number + 0.5) / counts, "question": number + 1.0}


def population_drift(
    steady: Fit, clocks: dict[str, Vector], unit: str | None
) -> tuple[dict[str, Any], Fit]:
    """The summary's `population`, and a fit in which tastes shift from before to after."""
    choices, (by, time) = steady.choices, next(iter(clocks.items()))
    trend = _trend(time)
    if len(choices.attributes) < 2 or np.abs(_within(choices, trend)).max() < 1e-9:
        reason = (
            "one attribute gives no trade-off"
            if len(choices.attributes) < 2
            else f"nobody answered {'on more than one day' if by == 'day' else 'more than once'}"
        )
        tastes, _ = plausible_tastes(steady, [np.isfinite(time)])
        return {
            "p": None,
            "changed": None,
            "reason": reason,
            **_table(steady, tastes, unit),
        }, steady

    null = refit(steady.shifting(scale=trend))
    test = taste_test(null, _within(choices, trend))
    found: dict[str, Any] = {"p": test.p, "degrees": test.degrees, "changed": test.p <= LEVEL}
    found |= {
        "level": LEVEL,
        "by": "day" if by == "day" else "question",
        "shape": None,
        "change": None,
    }
    late, fit = _after(time, np.median(time) + 1e-9 * (np.median(time) < time.max())), None
    if found["changed"]:
        step = _likeliest_step(null, clocks)
        after = _after(clocks[step.clock], step.at)
        sudden, slow = refit(null.shifting(after, after)), refit(null.shifting(trend))
        # Each shape is tested for what the other would add. The step's date was chosen to fit.
        for_step = 5 * taste_test(slow, _within(choices, after)).p
        for_trend = taste_test(sudden, _within(choices, trend)).p
        shape = "sudden" if for_step < for_trend else "gradual"
        found["shape"] = shape if min(for_step, for_trend) <= LEVEL else "unclear"
        if found["shape"] != "gradual":
            found["change"] = _dated(step, clocks)
        if found["shape"] == "sudden":
            late, fit = after, sudden
    fit = fit or refit(null.shifting(late, late))
    tastes, scales = plausible_tastes(fit, [late[:, 0] < 0, late[:, 0] > 0])
    found |= _table(fit, tastes, unit) | {"consistency": _consistency(fit, tastes, scales)}
    _add_detectable(found, null, test, tastes, time)
    return found, fit


def compare_groups(
    steady: Fit, labels: Sequence[str | None], time: Vector, unit: str | None
) -> dict[str, Any] | None:
    """Whether tastes differ between groups or waves, and whether those drift differently."""
    choices = steady.choices
    names, which = np.unique(np.array(labels, str)[choices.answer], return_inverse=True)
    if not 2 <= len(names) <= MOST_GROUPS or len(choices.attributes) < 2:
        return None
    member = np.eye(len(names))[which]
    codes = (member - member.mean(axis=0))[:, 1:]
    null = refit(steady.shifting(scale=codes))
    fit = refit(null.shifting(taste=codes))
    tastes, _ = plausible_tastes(fit, list(member.T > 0))
    found = {"names": names.tolist(), "p": taste_test(null, codes).p, "drift_p": None}
    found["people"] = [len(np.unique(choices.person[own > 0])) for own in member.T]
    trend = _within(choices, _trend(time))
    if choices.is_panel and np.abs(_within(choices, codes)).max() < 1e-9 < np.abs(trend).max():
        drifting = refit(fit.shifting(trend, member * trend))
        found["drift_p"] = taste_test(drifting, codes * trend).p
    return found | _table(fit, tastes, unit)


def _trend(time: Vector) -> Matrix:
    return (time[:, None] - float(time.mean())) / float(np.ptp(time) or 1)


def _after(time: Vector, at: float) -> Matrix:
    return np.where(time[:, None] >= at, 0.5, -0.5)


def _within(choices: Choices, codes: Matrix) -> Matrix:
    """Less each person's mean, so that who answered when cannot pass for a change."""
    counts = np.maximum(np.bincount(choices.person), 1)
    means = [np.bincount(choices.person, column) / counts for column in codes.T]
    return codes - np.transpose(means)[choices.person]


def _table(fit: Fit, tastes: Matrix, asked: str | None) -> dict[str, Any]:
    unit = unit_of(fit.choices, tastes, asked)
    name = None if unit is None else fit.choices.attributes[unit]
    return {"unit": name, "attributes": described(fit.choices, tastes, unit)}


def _likeliest_step(null: Fit, clocks: dict[str, Vector]) -> Step:
    """Where the choices' scores differ most before and after, on whichever clock fits best."""
    scores = evidence(null).taste_scores
    along = scores @ null.tastes[0]  # A change of consistency would show in these.
    scores = scores - np.outer(along, along @ scores / (along @ along + 1e-12))
    steps = []
    for name, time in clocks.items():
        dates = np.quantile(time, np.linspace(0.05, 0.95, _MOST_DATES), method="higher")
        dates = np.unique([*dates, *np.unique(time[time >= np.median(time)])[:2]])
        fits = []
        for at in dates:
            own = scores * _within(null.choices, _after(time, at))
            total = own.sum(axis=0)
            fits.append(total @ np.linalg.pinv(own.T @ own, 1e-10, hermitian=True) @ total)
        near = dates[np.array(fits) >= max(fits) - _DATE_MARGIN]
        steps.append((max(fits), Step(name, dates[np.argmax(fits)], near[0], near[-1])))
    return max(steps)[1]


def _dated(step: Step, clocks: dict[str, Vector]) -> dict[str, Any]:
    """The first day or question after a step, for a person with the usual number of questions."""
    dates = np.array(step[1:])
    if step.clock == "day":
        return {"day": dates[0].item(), "interval": dates[1:].tolist()}
    counts = (clocks["question"] - 0.5) / clocks["share"]
    usual = round(np.median(counts[clocks["question"] == clocks["question"].min()]))
    if step.clock == "share":
        dates = np.minimum(np.ceil(dates * usual + 0.5 - 1e-6), usual)
    at, *interval = dates.astype(int).tolist()
    return {"question": at, "interval": interval, "of": usual}


def _consistency(fit: Fit, tastes: Matrix, scales: Matrix) -> dict[str, Any]:
    """How large the differences in utility between options are after, as a multiple of before."""
    correlation = fit.choices.correlation
    sizes = ((tastes @ correlation) * tastes).sum(axis=2)
    sizes += scales**2 * (correlation * fit.covariance).sum()
    logs = np.log(sizes[:, 1] / sizes[:, 0]) / 2
    p = float(2 * special.ndtr(-abs(logs[0]) / logs.std()))
    return estimate(np.exp(logs)) | {"p": p, "changed": p <= _CONSISTENCY_LEVEL}


def _add_detectable(
    found: dict[str, Any], null: Fit, test: TasteTest, tastes: Matrix, time: Vector
) -> None:
    """The least change in each taste alone, halfway through, that the test would mostly find."""
    trend = _within(null.choices, _trend(time))[:, 0]
    as_trend = abs(trend @ _after(time, (time.min() + time.max()) / 2)[:, 0]) / (trend @ trend)
    evidence_of = np.maximum(test.precision.diagonal() * (as_trend * null.tastes[0]) ** 2, 1e-12)
    shares = np.sqrt(inference.needed_evidence(test.degrees) / evidence_of)
    is_known = clarity(tastes.mean(axis=1, keepdims=True)) > 2
    for row, share, known in zip(found["attributes"], shares.tolist(), is_known, strict=True):
        needed = round(len(null.own) * (share / WORTH_FINDING) ** 2)
        row |= {"detectable": share if known else None, "people_needed": needed if known else None}
