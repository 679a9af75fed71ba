"""The tracker as a learner: it scales what it is given, and consults a model of the person."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simdm.arrays import Indices, Matrix, Vector
from simdm.configuration.settings import SettingError
from simdm.preferences.base import BaseLearner, Observation, scale_move
from simdm.preferences.feedback import COMPARISONS, KINDS, Feedback, Kind, Ranges, ReferencePoint
from simdm.preferences.learner import SETTLED, Goals
from simdm.preferences.norms import Norm
from simdm.preferences.tracker.additive import AdditiveFilter, vague_prior
from simdm.preferences.tracker.model import Change, Model
from simdm.preferences.tracker.norm_filter import NORMS, NormFilter
from simdm.preferences.tracker.panel import MEMBERS, Panel
from simdm.preferences.tracker.prior import Prior
from simdm.preferences.tracker.undirected import Undirected
from simdm.problems.scale import Scale

_FARTHEST = 1e6  # in spans; it keeps a fourth power finite
_SMALL_MOVE = 0.15  # in spans; after a larger move of the scale, all is learned again
_AGREEMENT = 0.8
_LONG_OFFER = 2 * MEMBERS


@dataclass(kw_only=True)
class Tracker(BaseLearner):
    """A Bayesian filter that follows a decision maker who may change or slip without saying so."""

    hazard: Annotated[float, Field(gt=0, le=0.25)] = 0.05
    """The chance of a silent change between two early questions. Higher follows one sooner."""
    norm: Norm | None = None
    """The L-norm, if it is known: "chebyshev", 4, "euclidean" or "linear". Else it is learned."""
    directions: Literal["known", "unknown"] = "known"
    """With "unknown", it also learns whether less or more of each objective is better."""
    prior: Prior | None = None
    """What `fit_prior` made of other people's answers. It implies unknown directions."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_objectives(1 if self.prior or self.directions == "unknown" else 2)
        if self.norm is not None and self.norm not in NORMS:
            raise SettingError.at("norm", "the tracker knows p = 1, 2, 4 and inf (chebyshev).")
        if self.prior and len(self.prior.low) != self.objectives:
            cause = f"is for {len(self.prior.low)} objectives, but there are {self.objectives}."
            raise SettingError.at("prior", cause)
        self.scale = self.prior.scale() if self.prior else self.scale
        self._revised_at: int | None = None
        self._learned_on: Scale
        self._forgotten: int
        self._relearn()

    @property
    def takes(self) -> tuple[Kind, ...]:
        return KINDS if isinstance(self._model, NormFilter) else COMPARISONS

    def _rescaled(self, old: Scale) -> None:
        small = scale_move(self._learned_on, self.scale) <= _SMALL_MOVE
        if small and self.history and isinstance(self._model, NormFilter):
            self._model.rescale(old.span / self.scale.span, self.scale(old.ideal))
            return
        self._learned_on = self.scale
        self._model.rewind()
        for told in self.history[self._forgotten :][-self._model.memory :]:
            self._learn(told)

    def revise(self, choices: Sequence[Feedback]) -> None:
        before = [told.feedback for told in self.history]
        super().revise(choices)
        if list(choices) != before:
            self._revised_at = len(before) + 1

    def recommend(self, offer: Matrix) -> int:
        rows, panel = self._panel(offer, self._waited)
        return int(rows[panel.safest()[0]])

    def doubt(self, offer: Matrix) -> float:
        """The regret expected of the recommendation, against the best on offer."""
        return float(self._panel(offer, self._waited)[1].safest()[1].mean(dtype=float))

    def settled(self, offer: Matrix) -> bool:
        """Whether the recommendation is all but the best on offer, short of a change or a slip."""
        regrets = self._panel(offer, self._waited)[1].safest()[1]
        return bool(np.mean(regrets <= SETTLED) >= _AGREEMENT)

    def predict(self, options: Matrix) -> Vector:
        return self._model.predict(self._read(options, least=2), self._waited + 1)

    def goals(self, count: int, offer: Matrix) -> Goals:
        weights, norms, _ = self._model.sample(self._waited + 1, count)
        return Goals(weights, norms)

    def change(self) -> Change:
        """Whether and when the weights changed. A revision that reverses an answer settles it."""
        found = self._model.change()
        if self._revised_at and not found.happened:
            return Change(1.0, self._revised_at)
        return Change(found.chance, found.at and found.at + self._forgotten)

    def belief(self) -> dict[str, Any]:
        change = self.change()
        belief = self._model.belief() | {
            "change_chance": change.chance,
            "change_at": change.at if change.chance > 0.5 else None,
            "changed": change.happened,
        }
        if isinstance(self._model, Undirected):
            more_is_better = self._model.signs() * self.scale.span < 0
            belief["better"] = ["more" if more else "less" for more in more_is_better]
        return belief

    def draw(self, rng: np.random.Generator) -> dict[str, Any]:
        """One plausible decision maker: its weights, norm, noise and error rate."""
        member = rng.integers(MEMBERS)
        weights, norm, noise = (part[member] for part in self._model.sample(0, MEMBERS))
        return {
            "weights": weights.tolist(),
            "norm": "chebyshev" if norm == math.inf else float(norm),
            "noise": float(1 / noise[0]),
            "error_rate": float(noise[1]),
        }

    def _question(self, offer: Matrix, count: int) -> Indices:
        rows, panel = self._panel(offer, self._waited + 1, count)
        shown = np.asarray(offer, dtype=float)[rows]
        places = {row.tobytes(): place for place, row in enumerate(shown)}
        recent = (told.options for told in self.history[-NormFilter.memory :])
        asked = [{places.get(row.tobytes(), -1) for row in old[: count + 1]} for old in recent]
        return rows[panel.question(count, self._read(shown), asked)]

    def _learn(self, told: Observation) -> None:
        options, feedback, gap = told
        if isinstance(feedback, ReferencePoint | Ranges):
            feedback = ReferencePoint(self._read(feedback.point(options, self.scale)[None])[0])
        self._model.learn(self._read(options), feedback, gap)

    def _relearn(self) -> None:
        self._model, self._learned_on = self._new_model(), self.scale
        self._forgotten = max(0, len(self.history) - self._model.memory)
        for told in self.history[self._forgotten :]:
            self._learn(told)

    def _new_model(self) -> Model:
        norm_filter = partial(NormFilter, self.objectives, self.hazard, self.norm)
        if self.prior:
            gaussian = np.array(self.prior.mean), np.array(self.prior.covariance)
        elif self.directions == "unknown":
            gaussian = vague_prior(self.objectives)
        else:
            return norm_filter()
        return Undirected(
            partial(AdditiveFilter, *gaussian, self.hazard), norm_filter, bool(self.prior)
        )

    def _read(self, rows: Matrix, least: int = 1) -> Matrix:
        return self.scale(self._checked(rows, least)).clip(-_FARTHEST, _FARTHEST)

    def _panel(self, offer: Matrix, gap: int, least: int = 1) -> tuple[Indices, Panel]:
        """A long offer is first thinned to the members' favourites, which bounds the memory."""
        scaled = self._read(offer)
        rows = np.arange(len(scaled))
        while len(rows) > _LONG_OFFER:
            heat, waiting = rows[:_LONG_OFFER], rows[_LONG_OFFER:]
            winners = self._model.panel(scaled[heat], gap).costs.argmin(axis=1)
            rows = np.concatenate([waiting, heat[np.union1d(winners, np.arange(least))]])
        return rows, self._model.panel(scaled[rows], gap)
