"""The Bayesian search: its record of evaluations, and its choice of acquisition."""

from dataclasses import dataclass, replace
from functools import cache, partial
from numbers import Integral
from typing import Any

import moocore
import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from simdm.arrays import Matrix, Vector
from simdm.errors import InputError
from simdm.preferences.learner import Goals, Learner
from simdm.problems.scale import Scale
from simdm.search.bayes import acquisitions, ascent
from simdm.search.bayes.acquisitions import Acquisition
from simdm.search.bayes.cube import Cube, clearance
from simdm.search.bayes.entropy import joint_entropy
from simdm.search.bayes.frame import MARGIN, Frame
from simdm.search.bayes.gaussian_process import Fitter
from simdm.search.bayes.settings import (
    MAX_EVALUATIONS,
    BayesSettings,
    checked_solutions,
    checked_variables,
)
from simdm.search.bayes.surrogate import Surrogate
from simdm.search.scaling import penalised
from simdm.search.solutions import Solutions

_GOALS = 32
_BOX_BOUND = 2_000_000  # n points in m objectives may need about n^(m // 2) boxes.
_WIDE_EVERY = 4  # fits
_SAME_POINT = 1e-4  # in the unit cube
_ROUNDED = 0.05  # How far rounding may move a variable, in the unit cube.
_SCALE_MOVED = 0.01  # of an objective's span

_thread_pools = cache(ThreadpoolController)


@dataclass
class Bayes(BayesSettings):
    """Gaussian processes predict the objectives, and an acquisition picks what to evaluate."""

    def __post_init__(self) -> None:
        variables, objectives = len(self.space.lower), self.space.objectives
        self._check()
        self.rng = np.random.default_rng(self.rng)
        self._cube, earlier = Cube(self.space), self.space.earlier
        untried = self._cube.distinct_solutions()
        untried -= len(np.unique(earlier.variables, axis=0)) if earlier else 0
        self.generations = int(min(self.evaluations, max(untried, 1)))
        self._seconds = np.broadcast_to(self.evaluation_seconds, self.evaluators).astype(float)
        self.generation_seconds = float(1 / np.sum(1 / self._seconds))
        self._duration_rng = self.rng.spawn(1)[0]
        self.initial = self.initial or min(60, 6 * variables, max(self.evaluations * 3 // 5, 1))
        self.scale = self.space.scale or Scale(np.zeros(objectives), self.space.signs)
        self.history = Solutions(np.empty((0, variables)), np.empty((0, objectives)), np.empty(0))
        self._screened = self.history
        """The history, with penalties marked as failures."""
        self._design = list(self._cube.design(self.initial, self.rng))
        self._pending = np.empty((0, self._cube.dimensions))
        self._fitters = [Fitter(self._cube.dimensions) for _ in range(objectives + 1)]
        self._goals: Goals | None = None
        self._steps = self._fits = self._counted = 0
        self._smoothed, self._steering_due = self.epsilon, 1.0
        if earlier:
            self.tell(*earlier)

    def ask(self, count: int | None = None) -> Matrix:
        """`count` points, by default `batch`. They allow for those asked for and not yet told."""
        count = self.batch if count is None else count
        if not isinstance(count, Integral) or count < 0:
            raise InputError(f"count: expected a whole number of points, but found {count!r}.")
        if count > MAX_EVALUATIONS - len(self.history) - len(self._pending):
            raise InputError(
                f"cannot propose {count} more: the limit is {MAX_EVALUATIONS:,} in all."
            )
        # Threads slow small matrices down, and would make the rounding depend on the machine.
        with _thread_pools().limit(limits=1), np.errstate(all="ignore"):
            model, asked = None, np.empty((count, len(self.space.lower)))
            for row in range(count):
                if len(self.history) + len(self._pending) >= (self.initial or 0):
                    model = model.with_pending(self._pending[-1:]) if model else self._surrogate()
                point = self._best_point(model) if model else self._space_filling()
                asked[row] = self._cube.solutions(point[None])
                self._pending = np.vstack([self._pending, self._cube.points(asked[row, None])])
        return asked

    def tell(
        self, variables: ArrayLike, objectives: ArrayLike, violations: ArrayLike = 0.0
    ) -> None:
        """Take evaluations, in any order, asked for or not. NaN or infinity marks a failure."""
        told = checked_solutions(self.space, variables, objectives, violations)
        self.history += told
        failed = penalised(self.history.objectives * self.space.signs, self.space.scale is None)
        violations = np.where(failed, np.inf, self.history.violations)
        self._screened = replace(self.history, violations=violations)
        self._settle(told.variables)
        if self.space.scale is None and (feasible := self._screened.feasible()):
            old, new = self.scale, Scale.spanning(feasible.objectives, self.space.signs)
            new = new if self.space.ideal is None else Scale(self.space.ideal, new.nadir)
            moved = np.abs([new.ideal - old.ideal, new.nadir - old.nadir]) / np.abs(new.span)
            self.scale = new if moved.max() > _SCALE_MOVED else old

    def withdraw(self, variables: ArrayLike) -> None:
        """Stop expecting results for these points."""
        points = self._cube.points(checked_variables(self.space, variables))
        self._pending = self._pending[clearance(self._pending, points) > _SAME_POINT]

    def duration(self, evaluator: int) -> float:
        """How long this evaluator's next evaluation takes: log-normal, with the mean asked for."""
        spread = self.duration_spread
        return self._seconds[evaluator] * self._duration_rng.lognormal(-(spread**2) / 2, spread)

    def offer(self) -> Solutions:
        return self._screened.best(self.space.signs)

    def species(self) -> tuple[Solutions, Solutions]:
        """The best solution for each of the learner's goals, and the rest of the front."""
        offer = self.offer()
        followed = np.full(len(offer), self._goals is None)
        if self._goals is not None and offer:
            followed[self._goals.costs(self.scale(offer.objectives)).argmin(axis=1)] = True
        return offer[followed], offer[~followed]

    def steer(self, learner: Learner) -> None:
        learner.rescale(self.scale)
        if self.steering:
            self._goals = learner.goals(_GOALS, self.offer().objectives)

    def status(self) -> dict[str, Any]:
        failed = int(np.isinf(self._screened.violations).sum())
        made = len(self.history) - (len(self.space.earlier.variables) if self.space.earlier else 0)
        return {"evaluations": made, "failed": failed, "pending": len(self._pending)}

    def _settle(self, variables: Matrix) -> None:
        """Each point answers the nearest proposal, which may have been rounded on its way."""
        points = self._cube.points(variables)
        for point in points[np.argsort(clearance(points, self._pending))]:
            gaps = np.abs(self._pending - point).max(axis=1)
            if gaps.min(initial=np.inf) <= _ROUNDED:
                self._pending = np.delete(self._pending, gaps.argmin(), axis=0)

    def _taken(self) -> Matrix:
        return np.vstack([self._cube.points(self.history.variables), self._pending])

    def _space_filling(self) -> Vector:
        """The next point of the design, or else a point far from all others."""
        planned = self._design.pop() if self._design else None
        if planned is not None:
            point = self._cube.snapped(planned[None])
            if clearance(point, self._taken())[0] > _SAME_POINT:
                return point[0]
        points = self._cube.snapped(self.rng.random((1000, self._cube.dimensions)))
        return points[clearance(points, self._taken()).argmax()]

    def _surrogate(self) -> Surrogate | None:
        """None until enough evaluations have succeeded to fit anything."""
        seen = Solutions(
            self._cube.points(self.history.variables),
            self.history.objectives * self.space.signs,
            self._screened.violations,
        )
        sound = seen.objectives[np.isfinite(seen.violations)]
        if len(sound) < max(2, min((self.initial or 0) // 2, 5)):
            return None
        self._fits += 1
        wide = self._fits % _WIDE_EVERY == 0
        frame = Frame.around(sound, seen.feasible().objectives, self._wanted_reference(), wide)
        if self.acquisition == "pohvi-smoothing":
            self._smooth_epsilon(seen, frame)
        return Surrogate.fitted(seen, frame, self._fitters).with_pending(self._pending)

    def _wanted_reference(self) -> Vector | None:
        if self.reference is not None:
            return self.space.signs * self.reference
        known = self.space.scale
        return None if known is None else self.space.signs * (known.nadir + MARGIN * known.span)

    def _smooth_epsilon(self, seen: Solutions, frame: Frame) -> None:
        """eps <- a (HV_t - HV_t-1) + (1 - a) eps for each new evaluation, in today's frame."""
        volumes = [
            moocore.hypervolume(frame.scale(seen[:n].feasible().objectives), ref=1.0)
            for n in range(self._counted or len(seen), len(seen) + 1)
        ]
        for gain in np.diff(volumes):
            self._smoothed += self.smoothing * (max(gain, 0.0) - self._smoothed)
        self._counted = len(seen)

    def _best_point(self, model: Surrogate) -> Vector:
        candidates = ascent.candidates_around(self._cube, model.incumbents, self.rng)
        acquisition, taken = model.constrained(self._acquisition(model, candidates)), self._taken()
        self._steps += 1
        for point in ascent.ranked(acquisition, self._cube, candidates):
            if clearance(point[None], taken)[0] > _SAME_POINT:
                return point
        return self._space_filling()

    def _acquisition(self, model: Surrogate, candidates: Matrix) -> Acquisition:
        front, ref, of = model.front, model.frame.ref, partial(Acquisition, model.processes)
        if not len(front):  # Only the chance of being feasible counts.
            return Acquisition([], lambda mean, _: np.zeros(len(mean)))
        if self._goals is not None and self._steers_next():
            return of(acquisitions.cost_improvement(front, self._costs(self._goals, model.frame)))
        too_many_boxes = len(front) ** (len(ref) // 2) > _BOX_BOUND
        match "parego" if too_many_boxes else self.acquisition:
            case "ehvi":
                return of(acquisitions.ehvi(front, ref))
            case "pohvi-scaling":
                eps = self.epsilon * np.exp(-self.decay * self._steps)
                return of(acquisitions.pohvi(front, ref, eps))
            case "pohvi-smoothing":
                return of(acquisitions.pohvi(front, ref, self._smoothed))
            case "parego":
                return of(acquisitions.parego(front, ref, self.rng))
            case "poi":
                return of(acquisitions.poi(front, ref, self.epsilon))
            case "jes":
                pool = np.vstack([model.incumbents, candidates[::2]])
                return joint_entropy(model.processes, pool, self.rng)

    def _steers_next(self) -> bool:
        steers = self._steering_due >= 1
        self._steering_due += self.steering - steers
        return steers

    def _costs(self, goals: Goals, frame: Frame) -> acquisitions.Costs:
        """The goals' costs of objectives in the frame. The learner has a scale of its own."""
        signs = self.space.signs
        origin, stretch = self.scale(signs * frame.scale.ideal), signs * frame.scale.span
        return lambda framed: goals.costs(origin + framed * (stretch / self.scale.span))
