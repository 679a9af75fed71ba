"""What the tracker makes of one person in a survey: weights over time, and changes of mind."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simdm.arrays import Vector
from simdm.preferences.tracker.model import Change
from simdm.surveys.prediction import Person

MOMENTS = 40  # the most at which one person's belief is kept
_OVER_TIME = ("weights", "low", "high", "better", "change_chance")


class Portrait(NamedTuple):
    forecasts: list[Vector]
    summary: dict[str, Any]


def portray(person: Person, settings: Mapping[str, Any]) -> Portrait:
    tracker, count = person.tracker(settings), len(person.answers)
    moments = set(np.linspace(1, count, min(count, MOMENTS)).round().astype(int).tolist())
    forecasts, changes, over_time = [], [], []
    for number, answer in enumerate(person.answers, start=1):
        forecasts.append(tracker.predict(answer.options))
        tracker.tell(answer.options, answer.choice)
        changes.append(tracker.change())
        if number in moments:
            belief = tracker.belief()
            kept = {key: belief[key] for key in _OVER_TIME}
            over_time.append({"answer": number, "day": answer.day, **kept})
    points = [{"answer": at, "day": person.answers[at - 1].day} for at in change_points(changes)]
    return Portrait(forecasts, {**tracker.belief(), "changes": points, "over_time": over_time})


def change_points(changes: Sequence[Change]) -> list[int]:
    """Go back from the last belief: it dates the latest change, the belief just before that
    change dates the one before, and so on. So an alarm that later answers withdrew is left out."""
    points: list[int] = []
    known = len(changes)
    while known and (change := changes[known - 1]).happened and change.at:
        points.insert(0, change.at)
        known = change.at - 1
    return points
