"""A problem, a drift and a sorter from outside the package."""

from dataclasses import dataclass

import numpy as np

from simdm.problems import Problem


class Commute(Problem):
    """How fast to drive, and how much of the way by train."""

    objectives = 3
    lower, upper = (30, 0), (120, 1)
    names, units = ("time", "cost", "emissions"), ("min", "EUR", "kg")

    def evaluate(self, variables):
        speed, by_train = variables.T
        fuel = (1 - by_train) * (1.5 + (speed / 80) ** 2)
        minutes = (1 - by_train) * 2400 / speed + 55 * by_train
        return np.column_stack([minutes, 1.8 * fuel + 9 * by_train, 2.3 * fuel])


@dataclass
class Settling:
    """The weights close in on new ones."""

    to: list[float]
    half_life: float = 2.0

    def advance(self, moment):
        kept = 2 ** (-1 / self.half_life)
        return kept * moment.weights + (1 - kept) * np.array(self.to)


class Transpose:
    """A chosen item moves one place up the list."""

    def __init__(self):
        self.order = []

    def observe(self, item, time, context=None):
        if item not in self.order:
            self.order.append(item)
        place = self.order.index(item)
        self.order.insert(max(place - 1, 0), self.order.pop(place))

    def suggest(self, count, time, context=None, candidates=None):
        allowed = dict.fromkeys(self.order if candidates is None else candidates)
        known = [item for item in self.order if item in allowed]
        return (known + [item for item in allowed if item not in self.order])[:count]
