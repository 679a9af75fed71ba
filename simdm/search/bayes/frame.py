"""Minimised objectives without their units, and the reference point among them."""

from dataclasses import dataclass

import numpy as np
from moocore import is_nondominated

from simdm.arrays import Matrix, Vector
from simdm.preferences.scale import Scale

MARGIN = 0.1
"""How far beyond the front's ends an inferred reference point lies, as a share of its span."""


@dataclass(frozen=True)
class Frame:
    """On `scale`, the best values so far are 0 and the reference point is 1, or a little below.

    So a hypervolume is a share of the box between the two, whatever the objectives' units.
    """

    scale: Scale
    ref: Vector

    @classmethod
    def around(cls, seen: Matrix, feasible: Matrix, wanted: Vector | None) -> "Frame":
        """`wanted` is the reference point, once some feasible solution is within it."""
        best = feasible if len(feasible) else seen
        front = best[is_nondominated(best)]
        ideal, nadir = front.min(axis=0), front.max(axis=0)
        # A young front may be a single point. How much the other solutions vary then sets the room.
        spread = _spread(seen)
        ref = nadir + np.maximum(MARGIN * (nadir - ideal), 0.25 * spread)
        if wanted is not None:
            ref = wanted if (front < wanted).all(axis=1).any() else np.maximum(ref, wanted)
        span = np.maximum(ref - ideal, MARGIN * spread)
        return cls(Scale(ideal, ideal + span), (ref - ideal) / span)

    def tamed(self, objectives: Matrix) -> Matrix:
        """Scaled, with outliers far outside the box drawn in, as they would swamp a process."""
        scaled = self.scale(objectives)
        low, high = np.quantile(scaled, [0.25, 0.75], axis=0)
        fence = np.maximum(high + 3 * (high - low), 1)
        return np.minimum(scaled, fence) + fence * np.log1p(
            np.log1p(np.maximum(scaled / fence - 1, 0))
        )


def _spread(seen: Matrix) -> Vector:
    """From the best value to the median of those that are worse; above 0 even for a constant."""
    gaps, rounding = seen - seen.min(axis=0), 1e-11 * np.abs(seen.min(axis=0))
    worse = [gap[gap > noise] for gap, noise in zip(gaps.T, rounding, strict=True)]
    sizes = zip(worse, np.abs(seen[0]), strict=True)
    return np.array([np.median(gap) if len(gap) else size or 1.0 for gap, size in sizes])
