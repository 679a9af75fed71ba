"""A "what if" on a real person: an artificial decision maker is fitted to their answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from simdm.arrays import Matrix
from simdm.errors import InputError
from simdm.log import Event
from simdm.preferences.feedback import Feedback, read_feedback
from simdm.preferences.tracker import Tracker
from simdm.preferences.tracker.model import Change
from simdm.problems.scale import Scale
from simdm.scenarios.reading import Document
from simdm.scenarios.search_part import SearchPart
from simdm.simulation.runs import perform
from simdm.simulation.session import Agents, judge_of
from simdm.streams import stream
from simdm.surveys.prediction import Person, feedback_in

LABEL = "A stand-in fitted to the answers was simulated. The person did not take part."
STAND_IN = Agents(roles={"decision_maker": "stand-in"})


@dataclass(frozen=True)
class WhatIf:
    """A scenario whose objectives stand for a survey's attributes, in their order."""

    base: Document
    overrides: Mapping[str, Any]
    interactions: int

    @classmethod
    def checked(cls, source: str, overrides: Mapping[str, Any], attributes: int) -> "WhatIf":
        base = Document({"problem": {}, "learner": {"kind": "tracker"}}, source)
        part = base.overridden(overrides).scenario().search
        assert part is not None
        if (objectives := part.whole_problem.objectives) != attributes:
            overrides = {"problem.objectives": attributes, **overrides}
            with suppress(InputError):  # Some problems have a fixed number.
                base.overridden(overrides).scenario()
                objectives = overrides["problem.objectives"]
        if objectives != attributes:
            raise InputError(
                f"{source}: a stand-in has a weight for each of the {attributes} attributes, but "
                f"the problem has {objectives} objectives. Name one that has {attributes}."
            )
        return cls(base, overrides, part.interactions.count)

    def run(
        self,
        person: Person,
        changes: Sequence[int],
        tracker_settings: Mapping[str, Any],
        seed: int,
        out: Path | None,
    ) -> dict[str, Any]:
        new_tracker = partial(person.tracker, tracker_settings)
        tracker = new_tracker()
        answers = [(answer.options, feedback_in(answer, tracker)) for answer in person.answers]
        traits = _traits(answers, changes, new_tracker, self.interactions, seed)
        fitted = self.base.overridden({"decision_maker": traits}).overridden(self.overrides)
        run = perform(fitted.scenario(), seed, out, STAND_IN)
        return {
            "label": LABEL,
            "person": person.name,
            "decision_maker": run.scenario["decision_maker"],
            "summary": run.summary,
        }


def fitted_to_log(events: Iterable[Event], part: SearchPart, seed: int) -> dict[str, Any]:
    """The traits of a stand-in for a live decision maker, from their answers as last revised."""
    shown, choices = [], []
    for event in events:
        if event["event"] == "question":
            shown.append(np.array(event["options"], dtype=float))
        elif event["event"] == "answer":
            choices.append(read_feedback(event))
        elif event["event"] == "revision":
            choices = [*map(read_feedback, event["choices"])]
    answers = list(zip(shown, choices, strict=False))
    if not answers:
        raise InputError("there are no answers to fit a stand-in to.")
    ends = judge_of(part).yardstick()
    seen = Scale.spanning(np.vstack(shown), part.visible_problem.space.signs)
    known = ends["ideal"] is not None and not part.decision_maker.hidden
    scale = Scale(np.array(ends["ideal"]), np.array(ends["nadir"])) if known else seen

    def new_tracker() -> Tracker:
        tracker = Tracker(len(scale.ideal), stream(seed, "stand_in/tracker"))
        tracker.rescale(scale)
        return tracker

    tracker, changes = new_tracker(), []
    for answer in answers:
        tracker.tell(*answer)
        changes.append(tracker.change())
    return _traits(answers, change_points(changes), new_tracker, part.interactions.count, seed)


def change_points(changes: Sequence[Change]) -> list[int]:
    """Go back from the last belief: it dates the latest change, the belief just before that
    change dates the one before, and so on. So an alarm that later answers withdrew is left out."""
    points: list[int] = []
    known = len(changes)
    while known and (change := changes[known - 1]).happened and change.at:
        points.insert(0, change.at)
        known = change.at - 1
    return points


def _traits(
    answers: Sequence[tuple[Matrix, Feedback]],
    changes: Sequence[int],
    new_tracker: Callable[[], Tracker],
    interactions: int,
    seed: int,
) -> dict[str, Any]:
    """One draw from the tracker's belief for each spell between changes of mind.

    The stand-in changes, silently, as far through the interactions as the person did through
    their answers. The longest spell gives its norm and noise.
    """
    rng, count = stream(seed, "stand_in"), len(answers)
    weights, drawn = {}, []
    for start, end in pairwise([1, *changes, count + 1]):
        tracker = new_tracker()
        for answer in answers[start - 1 : end - 1]:
            tracker.tell(*answer)
        drawn.append((end - start, draw := tracker.draw(rng)))
        weights[1 + (start - 1) * interactions // count] = draw["weights"]
    typical, first = max(drawn, key=lambda spell: spell[0])[1], weights.pop(1)
    drift = {"kind": "threshold", "at": list(weights), "to": list(weights.values())}
    return {
        "weights": first,
        "revises": False,
        "noise": min(typical["noise"], 100.0),
        "error_rate": typical["error_rate"],
        "value": {"kind": "norm", "norm": typical["norm"]},
        "drift": drift if weights else {"kind": "none"},
    }
