"""Objectives in their own units, and the same objectives between 0 and 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simdm.arrays import Matrix, Vector


@dataclass(frozen=True, eq=False)
class Scale:
    """s = (f - ideal) / (nadir - ideal), so 0 is the best on the front and 1 the worst.

    A maximised objective has its ideal above its nadir, and the same formula turns it round.
    """

    ideal: Vector
    nadir: Vector

    @classmethod
    def unit(cls, objectives: int) -> "Scale":
        return cls(np.zeros(objectives), np.ones(objectives))

    @classmethod
    def of(cls, best: Vector, span: Vector, signs: Vector) -> "Scale":
        """From the ideal and the spans of objectives times `signs`, which are all minimised."""
        return cls(signs * best, signs * (best + span))

    @classmethod
    def spanning(cls, objectives: Matrix, signs: Vector) -> "Scale":
        """The ideal and nadir of these solutions. Objectives times `signs` are minimised.

        Where the non-dominated ones all agree, the worst of the others stands in for the nadir.
        """
        from moocore import is_nondominated

        minimised = objectives * signs
        ideal, nadir = minimised.min(axis=0), minimised[is_nondominated(minimised)].max(axis=0)
        rounding = 1e-12 * np.abs(ideal)
        nadir = np.where(nadir - ideal > rounding, nadir, minimised.max(axis=0))
        nadir = np.where(nadir - ideal > rounding, nadir, ideal + np.maximum(np.abs(ideal), 1))
        return cls(ideal * signs, nadir * signs)

    @cached_property
    def span(self) -> Vector:
        """nadir - ideal; 1 for an objective that is constant but for rounding."""
        span = np.subtract(self.nadir, self.ideal, dtype=float)
        return np.where(np.abs(span) > 1e-13 * np.abs(self.ideal), span, 1.0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scale) and np.array_equal(
            [self.ideal, self.nadir], [other.ideal, other.nadir]
        )

    def __call__(self, objectives: Matrix) -> Matrix:
        return (np.asarray(objectives, dtype=float) - self.ideal) / self.span
