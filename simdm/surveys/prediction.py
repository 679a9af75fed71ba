"""Learners predict each answer in a survey from that person's earlier ones, and then learn it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.configuration.parts import Choice
from simdm.preferences.learner import Learner
from simdm.preferences.surveys import Answered, Survey
from simdm.preferences.tracker import Prior, Tracker, fit_prior
from simdm.problems.scale import Scale
from simdm.streams import stream


class Person(NamedTuple):
    name: str
    answers: Sequence[Answered]
    scale: Scale
    """From the least to the most of each attribute in the whole survey."""
    prior: Prior | None
    """Fitted to the other half of the people, if there are any."""

    def choices(self) -> list[int | None]:
        return [answer.choice for answer in self.answers]

    def tracker(self, settings: Mapping[str, Any]) -> Tracker:
        own = {"directions": "unknown", "prior": settings.get("prior") or self.prior}
        tracker = Tracker(len(self.scale.ideal), **{**settings, **own})
        if not own["prior"]:
            tracker.rescale(self.scale)
        return tracker


def people_of(survey: Survey) -> list[Person]:
    """People go to two halves in turn, and each half gives the other its prior."""
    everyone = list(survey.people.values())
    options = np.concatenate([answer.options for answers in everyone for answer in answers])
    scale = Scale(options.min(axis=0), options.max(axis=0))
    priors = [fit_prior(half, scale) if half else None for half in (everyone[1::2], everyone[::2])]
    return [
        Person(name, answers, scale, priors[number % 2])
        for number, (name, answers) in enumerate(survey.people.items())
    ]


def predict(kind: Choice[Learner], person: Person, seed: int) -> list[Vector]:
    """The forecasts of a learner that must be told which way each attribute is better."""
    rng = stream(seed, f"learner/{person.name}")
    learner = kind.build(objectives=len(person.scale.ideal), rng=rng)
    forecasts, known = [], None
    low, high = person.scale.ideal, person.scale.nadir
    for answer, better in zip(person.answers, _directions(person), strict=False):
        if better != known:
            more, known = np.array(better) == "more", better
            learner.rescale(Scale(np.where(more, high, low), np.where(more, low, high)))
        forecasts.append(learner.predict(answer.options))
        learner.tell(answer.options, answer.choice)
    return forecasts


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
    pooled = np.concatenate(people)
    result: dict[str, Any] = {"answers": len(pooled)}
    groups = [own for own in people if len(own)]
    for column, name in enumerate(("accuracy", "log_loss")):
        mean = float(pooled[:, column].mean()) if groups else None
        result[name], result[f"{name}_interval"] = mean, None
        if mean is not None and len(pooled) > 1:
            by_person = np.array([(own[:, column] - mean).sum() for own in groups])
            excess = by_person if len(groups) >= 10 else pooled[:, column] - mean
            margin = 1.96 * math.sqrt(len(excess) * excess.var(ddof=1)) / len(pooled)
            highest = 1.0 if name == "accuracy" else math.inf
            result[f"{name}_interval"] = [max(mean - margin, 0.0), min(mean + margin, highest)]
    return result
