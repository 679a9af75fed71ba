"""The tracker as a learner: it checks and scales what it is given, and keeps the answers."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from numbers import Integral
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simdm.arrays import Indices, Matrix, Vector
from simdm.configuration.settings import SettingError
from simdm.errors import InputError
from simdm.preferences.learner import Goals
from simdm.preferences.norms import Norm
from simdm.preferences.tracker.additive import AdditiveFilter, vague_prior
from simdm.preferences.tracker.model import Change, Model
from simdm.preferences.tracker.norm_filter import NORMS, NormFilter
from simdm.preferences.tracker.panel import MEMBERS, Panel
from simdm.preferences.tracker.prior import Prior
from simdm.preferences.tracker.undirected import Undirected
from simdm.problems.scale import Scale

MOST_OBJECTIVES = 60
_MOST_HAZARD = 0.25
_FARTHEST = 1e6  # in spans; it keeps a fourth power finite
_LONG_OFFER = 2 * MEMBERS


@dataclass
class Tracker:
    """A Bayesian filter that follows a decision maker who may change or slip without saying so."""

    objectives: int
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    _: KW_ONLY
    hazard: Annotated[float, Field(gt=0, le=_MOST_HAZARD)] = 0.03
    """The chance of a silent change between two early questions. Higher follows one sooner."""
    norm: Norm | None = None
    """The L-norm, if it is known: "chebyshev", 4, "euclidean" or "linear". Else it is learned."""
    directions: Literal["known", "unknown"] = "known"
    """With "unknown", it also learns whether less or more of each objective is better."""
    prior: Prior | None = None
    """What `fit_prior` made of other people's answers. It implies unknown directions."""

    def __post_init__(self) -> None:
        self._check_settings()
        self._scale = self.prior.scale() if self.prior else Scale.unit(self.objectives)
        self._model = self._new_model()
        self._answers: deque[tuple[Matrix, int | None, int]] = deque(maxlen=self._model.memory)
        self._told = self._waited = self._forgotten = 0
        self._revised_at: int | None = None

    def rescale(self, scale: Scale) -> None:
        if np.array_equal([scale.ideal, scale.nadir], [self._scale.ideal, self._scale.nadir]):
            return
        self._scale = scale
        self._model.rewind()
        self._learn_again()

    def ask(self, offer: Matrix, count: int = 2) -> list[int]:
        if not 2 <= count <= min(len(offer), MEMBERS):
            raise InputError(f"cannot show {count} options from an offer of {len(offer)}.")
        rows, panel = self._panel(offer, self._waited + 1, count)
        # People favour a position on the screen, so none may stand for anything.
        return self.rng.permutation(rows[panel.question(count)]).tolist()

    def tell(self, options: Matrix, choice: int | None) -> None:
        scaled, gap = self._read(options, least=2), self._waited + 1
        choice = _checked_choice(choice, len(scaled))
        self._model.learn(scaled, choice, gap)
        self._answers.append((np.array(options, dtype=float), choice, gap))
        self._told, self._waited = self._told + 1, 0

    def wait(self) -> None:
        """An occasion passed without a question, so a change may have happened."""
        self._waited += 1

    def revise(self, choices: Sequence[int | None]) -> None:
        if len(choices) != self._told:
            raise InputError(f"expected {self._told} revised answers, but found {len(choices)}.")
        forgotten = self._told - len(self._answers)
        pairs = list(zip(self._answers, choices[forgotten:], strict=True))
        # All count as given now, so no occasion passes between them.
        revised = [(shown, _checked_choice(new, len(shown)), 0) for (shown, _, _), new in pairs]
        if any(old != new for (_, old, _), new in pairs):
            self._revised_at = self._told + 1
        self._answers = deque(revised, self._answers.maxlen)
        self._model, self._forgotten, self._waited = self._new_model(), forgotten, 0
        self._learn_again()

    def recommend(self, offer: Matrix) -> int:
        rows, panel = self._panel(offer, self._waited)
        return int(rows[panel.regrets().sum(axis=0).argmin()])

    def doubt(self, offer: Matrix) -> float:
        """The regret expected of the recommendation, against the best on offer."""
        return float(self._panel(offer, self._waited)[1].regrets().mean(axis=0).min())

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
            more_is_better = self._model.signs() * self._scale.span < 0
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

    def _check_settings(self) -> None:
        least = 1 if self.prior or self.directions == "unknown" else 2
        if not least <= self.objectives <= MOST_OBJECTIVES:
            limits = f"{least} to {MOST_OBJECTIVES} objectives"
            raise InputError(f"the tracker takes {limits}, but found {self.objectives}.")
        if not 0 < self.hazard <= _MOST_HAZARD:
            raise SettingError.at("hazard", f"must be above 0 and at most {_MOST_HAZARD}.")
        if self.norm is not None and self.norm not in NORMS:
            raise SettingError.at("norm", "the tracker knows p = 1, 2, 4 and inf (chebyshev).")
        if self.directions not in ("known", "unknown"):
            raise SettingError.at("directions", "must be 'known' or 'unknown'.")
        if self.prior and len(self.prior.low) != self.objectives:
            cause = f"is for {len(self.prior.low)} objectives, but there are {self.objectives}."
            raise SettingError.at("prior", cause)

    def _new_model(self) -> Model:
        norm_filter = partial(NormFilter, self.objectives, self.hazard, self.norm)
        if self.prior:
            gaussian = np.array(self.prior.mean), np.array(self.prior.covariance)
        elif self.directions == "unknown":
            gaussian = vague_prior(self.objectives)
        else:
            return norm_filter()
        return Undirected(partial(AdditiveFilter, *gaussian, self.hazard), norm_filter)

    def _learn_again(self) -> None:
        for options, choice, gap in self._answers:
            self._model.learn(self._read(options), choice, gap)

    def _read(self, rows: Matrix, least: int = 1) -> Matrix:
        rows = np.asarray(rows, dtype=float, order="C")
        if rows.shape[1:] != (self.objectives,) or len(rows) < least:
            wanted = f"{least} or more rows of {self.objectives} objectives"
            raise InputError(f"expected {wanted}, but found the shape {rows.shape}.")
        if not np.isfinite(rows).all():
            raise InputError("objectives must be finite, but found NaN or infinity.")
        return self._scale(rows).clip(-_FARTHEST, _FARTHEST)

    def _panel(self, offer: Matrix, gap: int, least: int = 1) -> tuple[Indices, Panel]:
        """A long offer is first thinned to the members' favourites, which bounds the memory."""
        scaled = self._read(offer)
        rows = np.arange(len(scaled))
        while len(rows) > _LONG_OFFER:
            heat, waiting = rows[:_LONG_OFFER], rows[_LONG_OFFER:]
            winners = self._model.panel(scaled[heat], gap).costs.argmin(axis=1)
            rows = np.concatenate([waiting, heat[np.union1d(winners, np.arange(least))]])
        return rows, self._model.panel(scaled[rows], gap)


def _checked_choice(choice: object, options: int) -> int | None:
    if choice is None:
        return None
    if not isinstance(choice, Integral) or not 0 <= int(choice) < options:
        raise InputError(f"a choice is a row from 0 to {options - 1} or None, not {choice!r}.")
    return int(choice)
