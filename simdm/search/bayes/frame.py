"""Minimised objectives without their units, and the reference point among them."""

from dataclasses import dataclass

import numpy as np
from moocore import is_nondominated

from simdm.arrays import Matrix, Vector
from simdm.problems.scale import Scale

MARGIN = 0.1
"""How far beyond the front's ends an inferred reference point lies, as a share of its span."""

_FIRST = 20  # evaluations, which show how widely the objectives range


@dataclass(frozen=True)
class Frame:
    """On `scale`, the best values so far are 0 and the usual reference point is 1.

    So a hypervolume is a share of the box between the two, whatever the objectives' units.
    """

    scale: Scale
    ref: Vector

    @classmethod
    def around(cls, seen: Matrix, feasible: Matrix, wanted: Vector | None, wide: bool) -> "Frame":
        """`wanted` is the reference point, once some feasible solution is within it.

        Otherwise it lies just beyond the front. That would keep a short front short, so a `wide`
        frame, or one around fewer than three points, takes in the first evaluations too.
        """
        best = feasible if len(feasible) else seen
        front = best[is_nondominated(best)]
        ideal, nadir = front.min(axis=0), front.max(axis=0)
        worst = np.maximum(nadir, np.minimum(seen[:_FIRST].max(axis=0), _fence(seen[:_FIRST])))
        reach = worst - ideal
        reach = np.where(reach > 1e-11 * np.abs(ideal), reach, np.where(ideal, np.abs(ideal), 1))
        if wanted is not None and (front < wanted).all(axis=1).any():
            ref = corner = wanted
        else:
            far, near = (
                worst + MARGIN * reach,
                nadir + MARGIN * np.maximum(nadir - ideal, reach / 10),
            )
            corner = far if len(front) < 3 else near
            ref = far if wide else corner
        scale = Scale(ideal, ideal + np.maximum(corner - ideal, 1e-9 * reach))
        return cls(scale, scale(ref))

    def compressed(self, objectives: Matrix) -> Matrix:
        """Scaled, with outliers beyond the box drawn in, as they would swamp a process.

        A value a thousand times as far out is a penalty rather than a measurement, and becomes NaN.
        """
        scaled = self.scale(objectives)
        fence = np.maximum(np.maximum(_fence(scaled), _fence(scaled[:_FIRST])), self.ref)
        excess = np.maximum(scaled / fence - 1, 0)
        return np.where(excess < 1e3, np.minimum(scaled, fence) + fence * np.log1p(excess), np.nan)


def _fence(values: Matrix) -> Vector:
    """Tukey's, three interquartile ranges above the upper quartile, or nearer.

    A function may return a huge penalty for many points, and so move that quartile itself.
    """
    ranked, quarter = np.sort(values, axis=0), len(values) // 4
    best, low, high = ranked[[0, quarter, -1 - quarter]]
    return np.minimum(
        high + 3 * (high - low), np.where(low > best, low + 300 * (low - best), np.inf)
    )
