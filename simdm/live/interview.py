"""What a live decision maker sees, gathered from the events of their own run."""

import re
from collections.abc import Sequence
from math import floor, log10
from typing import Any

import numpy as np

from simdm.arrays import Matrix
from simdm.log import FORMAT, Event, content_of
from simdm.scenarios.search_part import SearchPart

_DIGITS = range(4, 18)


class InterviewView:
    def __init__(self, part: SearchPart) -> None:
        self.turn = 0
        self._interactions = part.interactions.count
        self._generation, self._generations = 0, part.new_search(0).generations
        self._names: list[str] = []
        self._objectives: list[dict[str, Any]] = []
        self._known_ends: list[Any] = []
        self._population: list[Any] = []
        self._question: dict[str, Any] = {}
        self._answers: list[dict[str, Any]] = []
        self._recommendation: dict[str, Any] | None = None
        self._solution: dict[str, Any] | None = None
        self._belief: dict[str, Any] | None = None

    def __call__(self, event: Event) -> None:
        match event["event"]:
            case "generation":
                self._generation = event["number"]
            case "problem":
                self._describe(event)
            case "population":
                self._population = [*event["primary"], *event["supportive"]]
            case "recommendation":
                (self._recommendation,) = self._cards([event["objectives"]], [event.get("label")])
                about = {"format": FORMAT, "names": self._names}
                self._solution = about | content_of(event, "generation")
            case "question":
                self._question = {key: event[key] for key in ("number", "interaction")}
                self._question["options"] = self._cards(event["options"], event.get("labels"))
            case "answer":
                self._answers.append(self._question | {k: event[k] for k in ("choice", "certain")})
                self._question = {}
                self.turn += 1
            case "revision":
                revised = zip(self._answers, event["choices"], strict=True)
                self._answers = [answer | {"choice": choice} for answer, choice in revised]
                self.turn += 1
            case "belief":
                self._belief = content_of(event, "generation", "answers")
                if rules := event.get("rules"):
                    self._belief["rules"] = list(map(self._with_names, rules))

    def progress(self) -> float:
        return self._generation / self._generations

    def content(self) -> dict[str, Any]:
        return {
            "objectives": self._objectives,
            "interactions": self._interactions,
            "question": self._question or None,
            "answers": list(self._answers),
            "recommendation": self._recommendation,
            "solution": self._solution,
            "belief": self._belief,
        }

    def _describe(self, problem: Event) -> None:
        self._names = problem["names"]
        units = problem["units"] or [""] * len(self._names)
        self._objectives = [
            {"name": name, "unit": unit, "maximize": maximize}
            for name, unit, maximize in zip(self._names, units, problem["maximize"], strict=True)
        ]
        if problem["ideal"] is not None:
            self._known_ends = [problem["ideal"], problem["nadir"]]

    def _with_names(self, rule: str) -> str:
        """A learner knows the objectives only as f1, f2..."""
        names = {f"f{number}": name for number, name in enumerate(self._names, 1)}
        return re.sub(r"\bf\d+\b", lambda found: names.get(found[0], found[0]), rule)

    def _cards(self, options: Any, labels: Sequence[str | None] | None) -> list[dict[str, Any]]:
        """Each option's name, its objectives as text, and as bars from 0 (worst) to 1 (best)."""
        options = np.array(options, float)
        texts = zip(*map(told_apart, options.T.tolist()), strict=True)
        named = labels or [None] * len(options)
        return [
            {"label": label, "values": list(values), "bars": bars}
            for label, values, bars in zip(named, texts, self._bars(options).tolist(), strict=True)
        ]

    def _bars(self, options: Matrix) -> Matrix:
        """Between the ends of the front, or else of the population; wider if an option needs it."""
        signs = np.array([1 if objective["maximize"] else -1 for objective in self._objectives])
        compared = np.vstack([*(self._known_ends or self._population), *options]) * signs
        span = np.ptp(compared, axis=0)
        return 1 - (compared.max(axis=0) - options * signs) / np.where(span > 0, span, 1)


def told_apart(numbers: Sequence[float]) -> list[str]:
    """The numbers in four digits, or as many more as it takes to show every difference."""
    for digits in _DIGITS:
        texts = [_rounded(number, digits) for number in numbers]
        if len(set(texts)) >= len(set(numbers)):
            break
    return texts


def _rounded(number: float, digits: int) -> str:
    """Whole parts are never rounded, so that a price reads as it does in the user's table."""
    if not 1e-4 <= abs(number) < 1e12:
        return f"{number + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - floor(log10(abs(number))))
    text = f"{number:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text
