"""Learners predict each answer in a survey from that person's earlier ones, and then learn it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args, get_type_hints

import numpy as np
from scipy.special import softmax

from simdm.analysis.forecasts import CLIP, marks
from simdm.analysis.statistics import clustered
from simdm.arrays import Matrix, Vector
from simdm.configuration.parts import Choice
from simdm.preferences.feedback import Feedback, Ranking
from simdm.preferences.learner import Learner
from simdm.preferences.surveys import Answered, Survey
from simdm.preferences.tracker import Prior, Tracker, fit_prior
from simdm.problems.scale import Scale
from simdm.streams import stream
from simdm.surveys.choices import scale_of
from simdm.surveys.logit import fit_logit

MOMENTS = 40  # the most at which one person's belief is kept
_FOLDS = 4
_OVER_TIME = ("weights", "low", "high", "better")

Forecasts = list[Vector]
"""The chance of each option, for each of a person's answers."""


class Person(NamedTuple):
    name: str
    answers: Sequence[Answered]
    scale: Scale
    """From the least to the most of each attribute in the whole survey."""
    prior: Prior | None
    """Fitted to other people, if there are any."""

    def marks(self, forecasts: Forecasts) -> Matrix:
        return marks([answer.choice for answer in self.answers], forecasts)

    def tracker(self, settings: Mapping[str, Any]) -> Tracker:
        own = {"directions": "unknown", "prior": settings.get("prior") or self.prior}
        tracker = Tracker(len(self.scale.ideal), **{**settings, **own})
        if not own["prior"]:
            tracker.rescale(self.scale)
        return tracker


def people_of(survey: Survey) -> list[Person]:
    """People go to a few groups in turn, and each group has its prior from the others."""
    everyone, scale = list(survey.people.values()), scale_of(survey)
    folds = range(min(_FOLDS, len(everyone)))
    others = [[own for n, own in enumerate(everyone) if n % _FOLDS != fold] for fold in folds]
    priors = [fit_prior(some, scale) if some else None for some in others]
    return [
        Person(name, answers, scale, priors[number % _FOLDS])
        for number, (name, answers) in enumerate(survey.people.items())
    ]


def takes_prior(kind: Choice[Learner]) -> bool:
    """Whether the learner can start from other people's answers by itself."""
    return "prior" in kind.settings and Prior in get_args(get_type_hints(kind.factory).get("prior"))


def feedback_in(answer: Answered, learner: Learner) -> Feedback:
    is_ranked = len(answer.ranking) > 1 and "ranking" in getattr(learner, "takes", ())
    return Ranking(list(answer.ranking)) if is_ranked else answer.choice


def follow(person: Person, settings: Mapping[str, Any]) -> tuple[Forecasts, dict[str, Any]]:
    """The tracker's forecasts, and its belief at the end and over time."""
    tracker, count = person.tracker(settings), len(person.answers)
    moments = set(np.linspace(count, 1, min(count, MOMENTS)).round().astype(int).tolist())
    forecasts, over_time = [], []
    for number, answer in enumerate(person.answers, start=1):
        forecasts.append(tracker.predict(answer.options))
        tracker.tell(answer.options, feedback_in(answer, tracker))
        if number in moments:
            belief = tracker.belief()
            kept = {key: belief[key] for key in _OVER_TIME}
            over_time.append({"answer": number, "day": answer.day, **kept})
    return forecasts, belief | {"over_time": over_time}


def predict_alone(kind: Choice[Learner], person: Person, seed: int) -> Forecasts:
    """The forecasts of a learner that is told only which way each attribute is better."""
    rng = stream(seed, f"learner/{person.name}")
    learner = kind.build(objectives=len(person.scale.ideal), rng=rng)
    forecasts, known = [], None
    low, high = person.scale.ideal, person.scale.nadir
    for answer, better in zip(person.answers, _directions(person), strict=False):
        if better != known:
            more, known = np.array(better) == "more", better
            learner.rescale(Scale(np.where(more, high, low), np.where(more, low, high)))
        forecasts.append(learner.predict(answer.options))
        learner.tell(answer.options, feedback_in(answer, learner))
    return forecasts


def with_population(people: Sequence[Person], alone: Sequence[Forecasts]) -> list[Forecasts]:
    """Forecasts pooled with the population's: p is in proportion to own^a x population's^b.

    Alternate people fit the powers for the others.
    """
    logs = []
    for person, forecasts in zip(people, alone, strict=True):
        newcomer = person.tracker({})
        usual = (newcomer.predict(answer.options) for answer in person.answers)
        logs.append(
            [np.log(np.maximum(both, CLIP)).T for both in zip(forecasts, usual, strict=True)]
        )
    powers = [_powers(people[half::2], logs[half::2]) for half in (1, 0)]
    return [[softmax(both @ powers[n % 2]) for both in own] for n, own in enumerate(logs)]


def _powers(people: Sequence[Person], logs: Sequence[list[Matrix]]) -> Vector:
    gaps = [
        np.delete(both, answer.choice, axis=0) - both[answer.choice]
        for person, own in zip(people, logs, strict=True)
        for answer, both in zip(person.answers, own, strict=True)
        if answer.choice is not None
    ]
    even, size = np.full(2, 0.5), max(map(len, gaps), default=0)
    if not gaps:
        return even
    padded = np.array([np.pad(gap, ((0, size - len(gap)), (0, 0))) for gap in gaps])
    padding = np.where(np.arange(size) < np.array([[len(gap)] for gap in gaps]), 0, -np.inf)
    return even + fit_logit(padded, padded @ even + padding, 4 * np.eye(2))[0]


def _directions(person: Person) -> Iterator[list[str]]:
    """Before each answer: what the others prefer, or with no others, this person so far."""
    guide = person.tracker({})
    better = guide.belief()["better"]
    for answer in person.answers:
        yield better
        if person.prior is None:
            guide.tell(answer.options, answer.choice)
            better = guide.belief()["better"]


def score(people: Sequence[Matrix]) -> dict[str, Any]:
    """Pool the marks of all answers. The 95% intervals take people as the units, if they can."""
    pooled, units = np.concatenate(people), [own for own in people if len(own)]
    if len(units) < 10:
        units = list(pooled[:, None])
    result: dict[str, Any] = {"answers": len(pooled)}
    sums, counts = np.array([own.sum(axis=0) for own in units]), np.array([*map(len, units)])
    for column, (name, most) in enumerate({"accuracy": 1, "log_loss": math.inf}.items()):
        found = clustered(sums[:, column], counts, (0, most)) if units else {}
        result |= {name: found.get("mean"), f"{name}_interval": found.get("interval")}
    return result
