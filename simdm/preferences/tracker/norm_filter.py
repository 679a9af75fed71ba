"""A forward filter over the weights, norm, noise and restlessness of a decision maker.

Between answers the weights stay, jump to a fresh draw from the prior, or step to a draw from near
the current belief. No move depends on the exact point left behind, so the density at any point
follows from the recent answers and a few stored totals. The points can thus be placed anew after
every answer, and never degenerate as a particle filter's do.
"""

import math
from collections import deque
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.preferences.feedback import Classification, Feedback, ReferencePoint, order_of
from simdm.preferences.learner import interval
from simdm.preferences.ties import spaced_draws
from simdm.preferences.tracker.evidence import (
    ClassEvidence,
    Evidence,
    Hypotheses,
    OrderEvidence,
    PointEvidence,
    depth,
    scatter,
    thinned,
)
from simdm.preferences.tracker.histories import DRIFTING, JUMPED, UNCHANGED, add_arrivals, add_first
from simdm.preferences.tracker.kernels import cost_table
from simdm.preferences.tracker.model import Change, Sample
from simdm.preferences.tracker.panel import CURIOSITY, MEMBERS, Panel
from simdm.preferences.tracker.sampling import ImportanceSample, StudentT

# The prior chance of each p.
NORMS = {math.inf: 0.6, 4.0: 0.04, 2.0: 0.16, 1.0: 0.2}
# Kinds of noise as (sharpness, slip rate, aspiration noise, misfit), each with its prior chance
# under the Chebyshev norm and under another. A misfit stands for a wrong ideal or norm: it blurs
# options the more, the farther apart they are.
NOISES = {
    (4, 0.04, 0.2, 0): (0.02, 0.04),
    (8, 0.01, 0.1, 0): (0.14, 0.24),
    (32, 0.01, 0.04, 0): (0.06, 0.27),
    (4096, 0.1, 0.1, 0.02): (0.17, 0.12),
    (4096, 0.002, 0.012, 0.05): (0.21, 0.13),
    (4096, 0.001, 0.003, 0): (0.4, 0.2),
}
PRIOR_SPREAD = 0.75  # of a log weight
STEP = 0.2  # of a log weight
# The chance of a move, in units of the hazard: (jump or step, state).
RESTLESSNESS = np.array([[1.0, 1.2, 1.0], [0.4, 0.4, 0.0]])
KEEPS_DRIFTING = 0.8
HALVING_AGE = 20  # occasions after which the hazard is half of what it was
# After so many unsurprising answers in a row, curiosity is so many times what it was.
TRUST = (10, 14), (1, 8)
LEAST_SHARE = 1e-7  # so that a norm or noise that was ruled out long ago can come back
POINTS = 96  # for each component, norm and dimension, counting from 2 to 8 dimensions
_INSIDE = 0.02  # the least scaled objective of a point that weights are aimed at


class State(NamedTuple):
    """The belief in brief. It stands in for the answers that have left the window."""

    shares: Matrix
    """(norm, state, noise)"""
    fit: StudentT
    age: int
    answers: int
    change_at: int | None


class Moves(NamedTuple):
    """What may happen to the weights between two answers."""

    stays: Vector
    """(state,): the chance that nothing does."""
    arrivals: Matrix
    """(norm, jump or step, noise): the mass that moves."""
    landing: StudentT
    """Where a step lands."""


class Step(NamedTuple):
    """An answer in the window."""

    evidence: Evidence
    surprise: float
    """1 / the chance that it had."""
    before: State
    moves: Moves

    @property
    def expected(self) -> bool:
        """Whether the answer had at least half of an even chance."""
        if not isinstance(self.evidence, OrderEvidence):
            return True
        return self.surprise < 2 * self.evidence.outcomes


class NormFilter:
    """For a decision maker who minimises a weighted L-norm of the scaled objectives."""

    memory = 48
    _state: State
    _forecasts: dict[int, Matrix]

    def __init__(self, objectives: int, hazard: float, norm: float | None) -> None:
        norms = NORMS if norm is None else {norm: 1.0}
        self._hazard = hazard
        self._norms = np.array(list(norms))
        self._noises = np.array(list(NOISES), dtype=float)
        self._size = POINTS * min(max(objectives - 1, 2), 8)
        self._prior = StudentT.isotropic(len(norms), objectives - 1, PRIOR_SPREAD)
        self._front = np.ones((1, objectives))
        """The solutions known at the latest aspiration."""
        self._favourite = np.ones(objectives)
        """A point that the latest answer liked."""
        shares = np.zeros((len(norms), 3, len(NOISES)))
        for k, (p, chance) in enumerate(norms.items()):
            shares[k, UNCHANGED] = [chance * both[p < math.inf] for both in NOISES.values()]
        self._begin(State(shares, self._prior, 0, 0, None))

    def learn(self, options: Matrix, feedback: Feedback, gap: int) -> float:
        """Take in an answer, and return the chance that it had. A reference point is scaled."""
        before, evidence = self._state, self._evidence(options, feedback)
        mass = np.einsum("kni,kni->ki", self._ahead(gap), evidence.likelihoods(self._hypotheses()))
        chance = float(mass.sum())
        self._window.append(Step(evidence, 1 / chance, before, self._moves(gap)))
        components = [self._prior, self._sample.fit(mass, before.fit), self._sample.peak(mass)]
        if isinstance(evidence, PointEvidence):  # An exact point can fall between the old ones.
            spread = 2 * self._noises[:, 2].min()
            components.insert(2, StudentT.aimed_at(len(self._norms), self._favourite, spread))
        shares, fit, onsets = self._weigh(components)
        change_at = self._date_change(shares, onsets)
        self._state = State(shares, fit, before.age + gap, before.answers + 1, change_at)
        return 1 / self._window[-1].surprise

    def rewind(self) -> None:
        if self._window:
            self._begin(self._window[0].before)

    def rescale(self, factors: Vector, offsets: Vector) -> None:
        """Read each scaled objective s as s * factor + offset, which should differ little.

        The points move so as to aim at the same favourite, and are weighed once more.
        """
        old, self._front = self._favourite, self._front * factors + offsets
        self._favourite = np.maximum(old * factors + offsets, _INSIDE)
        shift = np.log(old / self._favourite)
        for t, (evidence, surprise, before, moves) in enumerate(list(self._window)):
            before = before._replace(fit=before.fit.shifted(shift)) if before.answers else before
            moves = moves._replace(landing=moves.landing.shifted(shift))
            self._window[t] = Step(evidence.rescaled(factors, offsets), surprise, before, moves)
        moved = [component.shifted(shift) for component in self._sample.components[1:]]
        shares, fit, _ = self._weigh([self._prior, *moved])
        self._state = self._state._replace(shares=shares, fit=fit)

    def predict(self, options: Matrix, gap: int) -> Vector:
        mass, hypotheses = self._ahead(gap), self._hypotheses()
        each = (
            OrderEvidence(options, row, self._noises).likelihoods(hypotheses)
            for row in range(len(options))
        )
        chances = [(mass * likelihoods).sum() for likelihoods in each]
        return np.divide(chances, sum(chances))

    def sample(self, gap: int, count: int) -> Sample:
        mass = self._ahead(gap)
        norm, noise, point = np.unravel_index(spaced_draws(mass.ravel(), count), mass.shape)
        weights = self._sample.weights[norm, :, point]
        return Sample(weights, self._norms[norm], self._noises[noise])

    def panel(self, offer: Matrix, gap: int) -> Panel:
        weights, norms, noises = self.sample(gap, MEMBERS)
        costs = cost_table(weights, norms, np.maximum(offer.T, 0, order="C"))
        # Checks for a change pay less and less with one who goes on answering as expected.
        run = sum(1 for _ in takewhile(lambda step: step.expected, reversed(self._window)))
        trust = np.interp(run, *TRUST)
        return Panel(costs, noises[:, :2], noises[:, 3], float(CURIOSITY * trust))

    def change(self) -> Change:
        shares = self._state.shares
        return Change(float(shares[:, JUMPED:].sum() / shares.sum()), self._state.change_at)

    def belief(self) -> dict[str, Any]:
        weights, shares = self.sample(0, MEMBERS).weights, self._state.shares
        norm = float(self._norms[shares.sum(axis=(1, 2)).argmax()])
        noises = shares.sum(axis=(0, 1))
        return {
            "weights": weights.mean(axis=0).tolist(),
            **interval(weights),
            "norm": "chebyshev" if norm == math.inf else norm,
            "noise": float((noises / self._noises[:, 0]).sum()),
            "error_rate": float((noises * self._noises[:, 1]).sum()),
        }

    def _begin(self, state: State) -> None:
        self._state = state
        self._window: deque[Step] = deque(maxlen=self.memory)
        self._sample = ImportanceSample([self._prior, state.fit], 3 * self._size // 2)
        spread = self._sample.densities[1] * self._sample.volumes
        spread /= spread.sum(axis=1, keepdims=True)
        self._mass = state.shares[..., None] * spread[:, None, None]
        """(norm, state, noise, point)"""
        self._forecasts = {0: self._mass.sum(axis=1)}

    def _hypotheses(self) -> Hypotheses:
        return Hypotheses(self._sample.weights, self._norms, self._noises, self._front)

    def _evidence(self, options: Matrix, feedback: Feedback) -> Evidence:
        """It also notes the front, and the point that the answer likes."""
        liked = options[(order_of(feedback) or [0])[0]]
        if isinstance(feedback, ReferencePoint):
            point = np.array(feedback.values)
            self._front = front = thinned(options, point)
            earlier = [old.point for old, *_ in self._window if isinstance(old, PointEvidence)]
            fits = scatter([*earlier[-8:], point], front, self._noises)
            evidence: Evidence = PointEvidence(point, fits)
            liked = point + depth(point, front)
        elif isinstance(feedback, Classification):
            self._front, evidence = thinned(options, liked), ClassEvidence(liked, feedback)
        else:
            evidence = OrderEvidence(options, feedback, self._noises)
        self._favourite = np.maximum(liked, _INSIDE)
        return evidence

    def _moves(self, gap: int) -> Moves:
        shares, fit, age, answers, _ = self._state
        # A hazard that falls with age is what a fixed but unknown one looks like from outside.
        rates = RESTLESSNESS * (self._hazard * HALVING_AGE / (HALVING_AGE + age))
        rates[1, DRIFTING] = KEEPS_DRIFTING
        leaving = rates.sum(axis=0)
        stays = (1 - leaving) ** (gap if answers else 0)
        arrivals = np.einsum("as,ksn->kan", rates / leaving * (1 - stays), shares)
        return Moves(stays, arrivals, fit.widened(STEP**2 * max(1, gap * KEEPS_DRIFTING)))

    def _ahead(self, gap: int) -> Matrix:
        """The belief after `gap` more occasions: (norm, noise, point)."""
        if gap not in self._forecasts:
            sample, (stays, arrivals, step) = self._sample, self._moves(gap)
            landing = np.array([sample.densities[0], sample.density(step)]) * sample.volumes
            landing /= landing.sum(axis=2, keepdims=True)
            stayed = np.einsum("s,ksni->kni", stays, self._mass)
            # Only now and the next occasion are asked about, however long the wait.
            self._forecasts = {g: mass for g, mass in self._forecasts.items() if g >= gap - 1}
            self._forecasts[gap] = stayed + np.einsum("kan,aki->kni", arrivals, landing)
        return self._forecasts[gap]

    def _weigh(self, components: list[StudentT]) -> tuple[Matrix, StudentT, Vector]:
        """Place new points, and add up every way in which the weights can have come to each.

        They were there at the start of the window, or arrived just before some answer. Either way
        they must explain every answer since. Returns the belief's shares and fit, and the mass
        whose last jump came at each answer.
        """
        self._sample = sample = ImportanceSample(components, self._size)
        hypotheses, oldest = self._hypotheses(), self._window[0].before
        mass = np.zeros((*oldest.shares.shape, sample.volumes.shape[1]))
        since = np.repeat(sample.volumes[:, None], len(self._noises), axis=1)
        stayed, onsets = np.ones(3), []
        for evidence, surprise, _, (stays, arrivals, step) in reversed(self._window):
            chances, arrived = evidence.likelihoods(hypotheses), stayed[JUMPED:, None] * arrivals
            landings = sample.densities[0], sample.density(step)
            onsets.append(add_arrivals(mass, since, chances, surprise, arrived, *landings))
            stayed *= stays
        start = np.maximum(oldest.shares, LEAST_SHARE if oldest.answers else 0) * stayed[:, None]
        shares = add_first(mass, since, start, sample.density(oldest.fit))
        total = shares.sum()
        # The new points give the better estimate of the last answer's chance.
        self._window[-1] = self._window[-1]._replace(surprise=self._window[-1].surprise / total)
        mass *= 1 / total
        self._mass, self._forecasts = mass, {0: mass.sum(axis=1)}
        fit = sample.fit(self._forecasts[0].sum(axis=1), components[1])
        return shares / total, fit, np.array(onsets[::-1]) / total

    def _date_change(self, shares: Matrix, onsets: Vector) -> int | None:
        """A jump has a likeliest answer; a drift is dated from when it became likelier than not."""
        newest, states = self._state.answers + 1, shares.sum(axis=(0, 2))
        if states[JUMPED] > states[DRIFTING] and onsets.sum() > states[JUMPED] / 2:
            return newest - int(onsets[::-1].argmax())
        return None if states[UNCHANGED] > 0.5 else self._state.change_at or newest
