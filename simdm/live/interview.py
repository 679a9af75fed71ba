"""What a live decision maker sees, gathered from the events of their own run."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simdm.agents.protocol import Answer, Revision
from simdm.analysis.formatting import told_apart, unrounded, variable_texts
from simdm.analysis.sentences import why_rejected
from simdm.arrays import Matrix
from simdm.errors import InputError
from simdm.log import FORMAT, Event, content_of
from simdm.preferences.feedback import Feedback, checked, read_feedback, spell
from simdm.scenarios.search_part import SearchPart


class InterviewView:
    def __init__(self, part: SearchPart) -> None:
        self.turn = 0
        self.question: dict[str, Any] = {}
        """The open one."""
        self.answers: list[dict[str, Any]] = []
        """Each with its question, and as it now stands."""
        self.first_answers: list[Answer] = []
        self.stopped = False
        self._shown: list[Matrix] = []
        self._interactions = part.interactions.count
        self._generation, self._generations = 0, part.new_search(0).generations
        self._names: list[str] = []
        self._objectives: list[dict[str, Any]] = []
        self._known_ends: list[Any] = []
        self._population: list[Any] = []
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
                self._recommend(event)
            case "question":
                self._pose(event)
            case "answer":
                feedback, certain = read_feedback(event), event["certain"]
                self.answers.append(self.question | {"said": spell(feedback), "certain": certain})
                self.first_answers.append(Answer(feedback, certain, event.get("response_time")))
                self.question = {}
                self.turn += 1
            case "revision":
                revised = zip(self.answers, map(read_feedback, event["choices"]), strict=True)
                self.answers = [answer | {"said": spell(said)} for answer, said in revised]
                self.turn += 1
            case "stop":
                self.question, self.stopped = {}, True
                self.turn += 1
            case "belief":
                self._belief = content_of(event, "generation", "answers")
                if rules := event.get("rules"):
                    self._belief["rules"] = list(map(self._with_names, rules))

    def feedback(self, number: int, said: Mapping[str, Any]) -> Feedback:
        """What was said to an earlier or the open question, once it is checked against that."""
        questions = [*self.answers, *filter(None, [self.question])]
        if not 1 <= number <= len(questions):
            raise InputError(f"question {number} has not been asked.")
        kinds = [questions[number - 1]["feedback"]]
        return checked(read_feedback(said), self._shown[number - 1], kinds)

    def revision(self, changes: Mapping[int, Mapping[str, Any]]) -> Revision:
        """All the answers, with these in place of those of their numbers."""
        if strays := changes.keys() - range(1, len(self.answers) + 1):
            raise InputError(f"question {min(strays)} has no answer to revise.")
        said = {answer["number"]: answer["said"] for answer in self.answers} | dict(changes)
        return Revision([self.feedback(number, one) for number, one in said.items()])

    def warm_up(self) -> None:
        """Nothing can be entered while the search works, so its kernels may load then."""

    def progress(self) -> float:
        return self._generation / self._generations

    def content(self) -> dict[str, Any]:
        return {
            "objectives": self._objectives,
            "interactions": self._interactions,
            "question": self.question or None,
            "answers": list(self.answers),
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

    def _pose(self, event: Event) -> None:
        self._shown[event["number"] - 1 :] = [np.array(event["options"], float)]
        self.question = {
            "number": event["number"],
            "interaction": event["interaction"],
            "feedback": event.get("feedback", "choice"),
            "settled": event.get("settled", False),
            "options": self._cards(event["options"], event.get("labels")),
            "ends": self._ends(self._shown[-1], exact="labels" in event),
        }

    def _ends(self, options: Matrix, exact: bool) -> list[dict[str, Any]]:
        """The least and the most of each objective, between which its bars and sliders run."""
        compared = self._compared(options)
        pairs = np.c_[compared.min(axis=0), compared.max(axis=0)].tolist()
        texts = self._texts(pairs, exact)
        return [{"values": pair, "texts": own} for pair, own in zip(pairs, texts, strict=True)]

    def _texts(self, columns: Sequence[Sequence[float]], exact: bool) -> list[list[str]]:
        """A table's values are `exact`: they keep every digit."""
        return [
            unrounded(column, f"{about['name']}{about['unit']}") if exact else told_apart(column)
            for column, about in zip(columns, self._objectives, strict=True)
        ]

    def _compared(self, options: Matrix) -> Matrix:
        """The options with the ends of the front, or else with the population."""
        return np.vstack([*(self._known_ends or self._population), *options])

    def _recommend(self, event: Event) -> None:
        labels = [event["label"]] if "label" in event else None
        (card,) = self._cards([event["objectives"]], labels)
        self._recommendation = card | {
            "variables": variable_texts(event),
            "caveat": why_rejected(self._belief or {}) if event.get("rejected") else None,
        }
        about = {
            "format": FORMAT,
            "names": self._names,
            "units": [objective["unit"] for objective in self._objectives],
            "maximize": [objective["maximize"] for objective in self._objectives],
        }
        # Beside a design, the search's own encoding of it would only mislead.
        hidden = ["variables"] if event.get("design") else []
        self._solution = about | content_of(event, "generation", "rejected", *hidden)

    def _with_names(self, rule: str) -> str:
        """A learner knows the objectives only as f1, f2..."""
        names = {f"f{number}": name for number, name in enumerate(self._names, 1)}
        return re.sub(r"\bf\d+\b", lambda found: names.get(found[0], found[0]), rule)

    def _cards(self, options: Any, labels: Sequence[str] | None) -> list[dict[str, Any]]:
        """Each option's name, its objectives as text, and as bars from 0 (worst) to 1 (best)."""
        options = np.array(options, float)
        texts = zip(*self._texts(options.T.tolist(), exact=bool(labels)), strict=True)
        named: Sequence[str | None] = labels or [None] * len(options)
        return [
            {"label": label, "values": list(values), "bars": bars}
            for label, values, bars in zip(named, texts, self._bars(options).tolist(), strict=True)
        ]

    def _bars(self, options: Matrix) -> Matrix:
        signs = np.array([1 if objective["maximize"] else -1 for objective in self._objectives])
        compared = self._compared(options) * signs
        span = np.ptp(compared, axis=0)
        return 1 - (compared.max(axis=0) - options * signs) / np.where(span > 0, span, 1)
