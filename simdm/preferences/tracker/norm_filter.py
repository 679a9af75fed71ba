"""A forward filter over the weights, norm, noise and restlessness of a decision maker.

Between answers the weights stay, jump to a fresh draw from the prior, or step to a draw from near
the current belief. No move depends on the exact point left behind, so the density at any point
follows from the recent answers and a few stored totals. The points can thus be placed anew after
every answer, and never degenerate as a particle filter's do.
"""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from simdm.arrays import Matrix, Vector
from simdm.preferences.learner import interval
from simdm.preferences.tracker import kernels
from simdm.preferences.tracker.kernels import DRIFTING, JUMPED, UNCHANGED
from simdm.preferences.tracker.model import Change, Sample
from simdm.preferences.tracker.panel import MEMBERS, Panel
from simdm.preferences.tracker.sampling import ImportanceSample, StudentT, freedom

# Prior chances: of each p, and of each kind of noise as (sharpness, slip rate).
NORMS = {math.inf: 0.85, 4.0: 0.03, 2.0: 0.04, 1.0: 0.08}
NOISES = {(4, 0.04): 0.01, (16, 0.02): 0.02, (4096, 0.1): 0.25, (4096, 0.001): 0.72}
PRIOR_SPREAD = 0.75  # of a log weight
STEP = 0.3  # of a log weight
# The chance of a move, in units of the hazard: (jump or step, state).
RESTLESSNESS = np.array([[1.0, 1.2, 1.0], [0.2, 0.2, 0.0]])
KEEPS_DRIFTING = 0.35
HALVING_AGE = 20  # occasions after which the hazard is half of what it was
LEAST_SHARE = 1e-7  # so that a norm or noise that was ruled out long ago can come back
POINTS = 128  # for each component, norm and dimension, counting from 4 to 8 dimensions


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
    step_root: Matrix
    """The scale of where a step lands."""


class Step(NamedTuple):
    """An answer in the window."""

    options: Matrix
    choice: int
    surprise: float
    """1 / the chance that it had."""
    before: State
    moves: Moves


class NormFilter:
    """For a decision maker who minimises a weighted L-norm of the scaled objectives."""

    memory = 48
    _state: State
    _sample: ImportanceSample
    _forecasts: dict[int, Matrix]

    def __init__(self, objectives: int, hazard: float, norm: float | None) -> None:
        norms = NORMS if norm is None else {norm: 1.0}
        self._hazard = hazard
        self._norms = np.array(list(norms))
        self._noises = np.array(list(NOISES), dtype=float)
        self._size = POINTS * min(max(objectives - 1, 4), 8)
        self._prior = StudentT.isotropic(len(norms), objectives - 1, PRIOR_SPREAD)
        shares = np.zeros((len(norms), 3, len(NOISES)))
        shares[:, UNCHANGED] = np.outer(list(norms.values()), list(NOISES.values()))
        self._begin(State(shares, self._prior, 0, 0, None))

    def learn(self, options: Matrix, choice: int | None, gap: int) -> float:
        """Take in an answer, and return the chance that it had."""
        answer, before = -1 if choice is None else choice, self._state
        mass = (self._ahead(gap) * self._likelihoods(options, answer)).sum(axis=1)
        chance = float(mass.sum())
        self._window.append(Step(options, answer, 1 / chance, before, self._moves(gap)))
        fit = self._sample.fit(mass, before.fit)
        self._sample = ImportanceSample([self._prior, fit, self._sample.peak(mass)], self._size)
        shares, onsets = self._weigh()
        change_at = self._date_change(shares, onsets)
        self._state = State(shares, fit, before.age + gap, before.answers + 1, change_at)
        self._forecasts = {0: self._mass.sum(axis=1)}
        return chance

    def rewind(self) -> None:
        if self._window:
            self._begin(self._window[0].before)

    def predict(self, options: Matrix, gap: int) -> Vector:
        mass = self._ahead(gap)
        chances = [np.vdot(mass, self._likelihoods(options, j)) for j in range(len(options))]
        return np.divide(chances, sum(chances))

    def sample(self, gap: int, count: int) -> Sample:
        mass = self._ahead(gap)
        norm, noise, point = np.unravel_index(kernels.spaced_draws(mass.ravel(), count), mass.shape)
        return Sample(self._sample.weights[norm, :, point], self._norms[norm], self._noises[noise])

    def panel(self, offer: Matrix, gap: int) -> Panel:
        weights, norms, noises = self.sample(gap, MEMBERS)
        columns = np.maximum(offer.T, 0, order="C")
        return Panel(kernels.cost_table(weights, norms, columns), noises)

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
            "noise": float(noises @ (1 / self._noises[:, 0])),
            "error_rate": float(noises @ self._noises[:, 1]),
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

    def _likelihoods(self, options: Matrix, choice: int) -> Matrix:
        each = zip(self._sample.weights, self._norms, strict=True)
        return np.array([kernels.likelihoods(w, p, options, choice, self._noises) for w, p in each])

    def _moves(self, gap: int) -> Moves:
        shares, fit, age, answers, _ = self._state
        # A hazard that falls with age is what a fixed but unknown one looks like from outside.
        rates = RESTLESSNESS * (self._hazard * HALVING_AGE / (HALVING_AGE + age))
        rates[1, DRIFTING] = KEEPS_DRIFTING
        leaving = rates.sum(axis=0)
        stays = (1 - leaving) ** (gap if answers else 0)
        arrivals = (rates / leaving * (1 - stays)) @ shares
        return Moves(stays, arrivals, fit.root(STEP**2 * max(1, gap * KEEPS_DRIFTING)))

    def _ahead(self, gap: int) -> Matrix:
        """The belief after `gap` more occasions: (norm, noise, point)."""
        if gap not in self._forecasts:
            sample, (stays, arrivals, step_root) = self._sample, self._moves(gap)
            densities = sample.densities[0], sample.density(self._state.fit.centre, step_root)
            landing = np.stack(densities, axis=1) * sample.volumes[:, None]
            landing /= landing.sum(axis=2, keepdims=True)
            stayed = np.einsum("s,psni->pni", stays, self._mass)
            # Only now and the next occasion are asked about, however long the wait.
            self._forecasts = {g: mass for g, mass in self._forecasts.items() if g >= gap - 1}
            self._forecasts[gap] = stayed + arrivals.transpose(0, 2, 1) @ landing
        return self._forecasts[gap]

    def _weigh(self) -> tuple[Matrix, Vector]:
        """Work out the mass at each point. Returns its shares, and when its last jump came."""
        sample, oldest = self._sample, self._window[0].before
        options, choices, surprises, befores, moves = zip(*self._window, strict=True)
        stays, arrivals, roots = map(np.array, zip(*moves, strict=True))
        centres = np.array([before.fit.centre for before in befores])
        answers = np.concatenate(options), np.cumsum([0, *map(len, options)]), np.array(choices)
        start = np.maximum(oldest.shares, LEAST_SHARE if oldest.answers else 0)
        first = sample.density(oldest.fit.centre, oldest.fit.root())
        mass = np.zeros((*start.shape, sample.volumes.shape[1]))
        onsets = np.zeros(len(choices))
        for k, p in enumerate(self._norms):
            onsets += kernels.weigh_histories(
                mass[k],
                (sample.points[k], sample.weights[k], sample.volumes[k], sample.densities[0][k]),
                (start[k], first[k]),
                (*answers, np.array(surprises)),
                (stays, arrivals[:, k].copy(), centres[:, k].copy(), roots[:, k].copy()),
                (p, self._noises, freedom(sample.points.shape[1])),
            )
        shares = mass.sum(axis=3)
        total = shares.sum()
        # The new points give the better estimate of the last answer's chance.
        self._window[-1] = self._window[-1]._replace(surprise=surprises[-1] / total)
        mass /= total
        self._mass = mass
        return shares / total, onsets / total

    def _date_change(self, shares: Matrix, onsets: Vector) -> int | None:
        """A jump has a likeliest answer; a drift is dated from when it became likelier than not."""
        newest, states = self._state.answers + 1, shares.sum(axis=(0, 2))
        if states[JUMPED] > states[DRIFTING] and onsets.sum() > states[JUMPED] / 2:
            return newest - int(onsets[::-1].argmax())
        return None if states[UNCHANGED] > 0.5 else self._state.change_at or newest
