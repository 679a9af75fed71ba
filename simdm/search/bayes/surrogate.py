"""What the evaluations so far say about the objectives, and about where evaluations succeed."""

from dataclasses import dataclass, replace

import numpy as np
from moocore import is_nondominated
from scipy.special import log_ndtr

from simdm.arrays import Matrix, Vector
from simdm.search.bayes.acquisitions import Acquisition
from simdm.search.bayes.frame import Frame
from simdm.search.bayes.gaussian_process import Fitter, GaussianProcess
from simdm.search.solutions import Solutions


@dataclass(frozen=True)
class Surrogate:
    frame: Frame
    processes: list[GaussianProcess]
    """One for each objective, in the frame."""
    constraint: GaussianProcess | None
    """Below 0 where a solution is feasible. None while all have been."""
    front: Matrix
    incumbents: Matrix
    """The points of the front; while it is empty, those nearest to feasible."""

    @classmethod
    def fitted(cls, seen: Solutions, frame: Frame, fitters: list[Fitter]) -> "Surrogate":
        """`seen` has points of the unit cube and minimised objectives. The last fitter is spare."""
        measured = np.isfinite(seen.violations)
        values = np.zeros(seen.objectives.shape)
        values[measured] = frame.compressed(seen.objectives[measured])
        seen = Solutions.measured(seen.variables, values, seen.violations)
        sound = seen[np.isfinite(seen.violations)]
        columns = zip(fitters, sound.objectives.T, strict=False)
        processes = [fitter.fit(sound.variables, column) for fitter, column in columns]
        constraint = None
        if seen.violations.any():
            constraint = fitters[-1].fit(seen.variables, _constraint_values(seen.violations))
        best = sound.best(np.ones(len(processes)))
        incumbents = best or seen[np.argsort(seen.violations, kind="stable")[:3]]
        surrogate = cls(frame, processes, constraint, best.objectives, incumbents.variables)
        # Without this, the objectives would stay temptingly uncertain where evaluations fail.
        failed = seen.variables[np.isinf(seen.violations)]
        return replace(surrogate, processes=surrogate.with_pending(failed).processes)

    def with_pending(self, points: Matrix) -> "Surrogate":
        """As if these points had come out as predicted: the kriging believer.

        The improvement of a later point is then measured against a front that includes them, so
        the points of a batch do not compete for one gain (Ginsbourger, Le Riche and Carraro, 2010).
        """
        if not len(points):
            return self
        means = np.hstack([process.predict(points)[0] for process in self.processes])
        processes = [process.given(points, means[:, m]) for m, process in enumerate(self.processes)]
        front = np.vstack([self.front, means])
        return replace(self, processes=processes, front=front[is_nondominated(front)])

    def constrained(self, acquisition: Acquisition) -> Acquisition:
        """The worth of a point times the chance that it is feasible."""
        if self.constraint is None:
            return acquisition

        def score(mean: Matrix, std: Matrix) -> Vector:
            worth = acquisition.score(mean[:, :-1].copy(), std[:, :-1].copy())
            return worth + log_ndtr(-mean[:, -1] / std[:, -1])

        return Acquisition([*acquisition.processes, self.constraint], score)


def _constraint_values(violations: Vector) -> Vector:
    """1 for a failure or a typical violation. Feasible points mirror the mildest violation."""
    broken = (violations > 0) & np.isfinite(violations)
    values = np.ones(len(violations))
    if broken.any():
        values[broken] = np.log2(1 + violations[broken] / np.median(violations[broken]))
    return np.where(violations > 0, values, -max(values.min(), 0.1))
