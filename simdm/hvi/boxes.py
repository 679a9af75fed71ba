"""The region that a front leaves undominated, as disjoint boxes, for any number of objectives."""

from dataclasses import dataclass

import moocore
import numpy as np
from scipy.special import ndtr

from simdm.arrays import Indices, Matrix, Vector, kernel
from simdm.errors import InputError

MAX_BOXES = 200_000


@dataclass(frozen=True)
class Boxes:
    """Box k spans levels[m, lower[k, m]] to levels[m, upper[k, m]] in objective m."""

    levels: Matrix
    """(objectives, points + 2): -inf, the front's values in order, and the reference point."""
    lower: Indices
    upper: Indices

    @classmethod
    def under(cls, points: Matrix, ref: Vector) -> "Boxes":
        """One box for each local upper bound (Lacour, Klamroth and Fonseca, 2017).

        Every box is open towards -inf in the first objective, and the tallest come first.
        """
        front = points[(points < ref).all(axis=1)]
        if len(front):
            front = front[moocore.is_nondominated(front)]
        order = np.argsort(front, axis=0, kind="stable")
        ranks = np.argsort(order, axis=0) + 1  # Ranks have no ties, which the method needs.
        defining = _defining_points(ranks[order[:, 0]], MAX_BOXES)
        if len(defining) > MAX_BOXES:
            raise InputError(
                f"front: {len(front)} points in {len(ref)} objectives need more than the limit "
                f"of {MAX_BOXES:,} boxes. Use fewer points or objectives."
            )
        defining = defining[np.argsort(-defining[:, 0, 0], kind="stable")]
        levels = np.vstack([np.full(len(ref), -np.inf), np.sort(front, axis=0), ref]).T.copy()
        lower = np.triu(defining, 1).max(axis=1)
        return cls(levels, lower, np.diagonal(defining, axis1=1, axis2=2).copy())

    def complement(self) -> "Boxes":
        """The region that the front dominates, up to the reference point."""
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[:, 0], upper[:, 0] = self.upper[:, 0], self.levels.shape[1] - 1
        return Boxes(self.levels, lower, upper)

    def corners(self) -> tuple[Matrix, Matrix]:
        objectives = np.arange(len(self.levels))
        return self.levels[objectives, self.lower], self.levels[objectives, self.upper]

    def standardised(self, mean: Matrix, std: Matrix) -> Matrix:
        """(candidates, objectives, levels), cut at 40 deviations, where Phi is 0 or 1."""
        return np.clip((self.levels - mean[..., None]) / std[..., None], -40, 40)

    def integrate(self, antiderivatives: Matrix) -> Vector:
        """The integral of a product of one function per objective, for each candidate."""
        return _sum_of_products(antiderivatives, self.lower, self.upper)

    def probability(self, mean: Matrix, std: Matrix) -> Vector:
        """The chance that independent Gaussian objectives fall in the region."""
        return self.integrate(ndtr(self.standardised(mean, std)))

    def expected_improvement(self, mean: Matrix, std: Matrix) -> Vector:
        """E[HVI] for independent objectives: the integral of P(Y <= y) over the region."""
        return self.integrate(expected_shortfall(self.levels, mean[..., None], std[..., None]))


def expected_shortfall(level: Matrix, mean: Matrix, std: Matrix) -> Matrix:
    """E[(level - Y)+] for Gaussian Y."""
    gap = level - mean
    with np.errstate(over="ignore"):
        z = np.minimum(np.abs(gap) / np.maximum(std, 1e-300), 40)
    return np.maximum(gap, 0) + std * (np.exp(-z * z / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z))


@kernel
def _defining_points(ranks: Indices, limit: int) -> Indices:
    """(bounds, m, m): row j of a bound is the point that stops it in objective j.

    The points come in order of the first objective, so a bound that one of them stops there is
    final. Gives up as soon as there are more than `limit`.
    """
    n, m = ranks.shape
    first = np.zeros((m, m), np.intp)
    for j in range(m):
        first[j, j] = n + 1
    final, active = [first][:0], [first]
    for point in ranks:
        kept = active[:0]
        for bound in active:
            covered = True
            for j in range(1, m):
                covered &= point[j] < bound[j, j]
            if not covered:
                kept.append(bound)
                continue
            for j in range(m):
                extends = True
                for k in range(m):
                    extends &= k == j or bound[k, j] < point[j]
                if extends:
                    child = bound.copy()
                    for k in range(m):
                        child[j, k] = point[k]
                    (kept if j else final).append(child)
        active = kept
        if len(final) + len(active) > limit:
            break
    bounds = np.empty((len(final) + len(active), m, m), np.intp)
    for i, bound in enumerate(final + active):
        for j in range(m):
            for k in range(m):
                bounds[i, j, k] = bound[j, k]
    return bounds


@kernel
def _sum_of_products(tables: Matrix, lower: Indices, upper: Indices) -> Vector:
    sums = np.zeros(len(tables))
    for i in range(len(tables)):
        for k in range(len(lower)):
            product = 1.0
            for m in range(lower.shape[1]):
                product *= tables[i, m, upper[k, m]] - tables[i, m, lower[k, m]]
            sums[i] += product
    return sums
