"""Maximising an acquisition over the unit cube: screen many points, then climb from the best."""

import numpy as np

from simdm.arrays import Mask, Matrix, Vector
from simdm.search.bayes.acquisitions import Acquisition
from simdm.search.bayes.cube import Cube

_ANYWHERE, _NEARBY = 64, 256
_STARTS, _STEPS = 6, 20
_NUDGE = 1e-3  # of a deviation


def candidates_around(cube: Cube, incumbents: Matrix, rng: np.random.Generator) -> Matrix:
    """Points near the incumbents, then points anywhere."""
    near = cube.neighbours(incumbents[rng.integers(len(incumbents), size=_NEARBY)], rng)
    return cube.snapped(np.vstack([near, rng.random((_ANYWHERE, cube.dimensions))]))


def ranked(acquisition: Acquisition, cube: Cube, candidates: Matrix) -> Matrix:
    """The candidates and the peaks above the best of them, best first, without the worthless.

    Snapping moves a peak, so in a mixed space the reals climb again with the rest held still.
    """
    points, scores = candidates, scores_at(acquisition, candidates)
    mixed = cube.discrete.any() and not cube.discrete.all()
    for held in (False, cube.discrete) if mixed else (False,):
        starts = points[np.argsort(-scores, kind="stable")[:_STARTS]]
        peaks = cube.snapped(climb(acquisition, starts, held))
        points, scores = (
            np.vstack([peaks, points]),
            np.append(scores_at(acquisition, peaks), scores),
        )
    return points[np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]]


def scores_at(acquisition: Acquisition, points: Matrix) -> Vector:
    mean, std, _ = zip(*(process.predict(points) for process in acquisition.processes), strict=True)
    return np.fmax(acquisition.score(np.hstack(mean), np.hstack(std)), -np.inf)


def climb(acquisition: Acquisition, points: Matrix, held: Mask | bool) -> Matrix:
    """The best point on the climb from each point, along the coordinates that are not held.

    Resilient propagation (Riedmiller and Braun, 1993) uses only the gradient's signs, so it needs
    no line search, and minds neither the bounds nor the score's scale.
    """
    peaks, heights = points.copy(), np.full(len(points), -np.inf)
    stride, heading = np.full(points.shape, np.where(held, 0, 0.03)), np.zeros(points.shape)
    for _ in range(_STEPS):
        height, gradient = slopes_at(acquisition, points)
        higher = height > heights
        peaks[higher], heights[higher] = points[higher], height[higher]
        turn = np.sign(gradient) * heading
        stride = np.minimum(stride * np.where(turn > 0, 1.4, np.where(turn < 0, 0.4, 1)), 0.3)
        heading = np.sign(gradient)
        # A climber that has stepped off the slope goes back.
        lost = ~np.isfinite(height)
        stride[lost] *= 0.3
        points = np.where(lost[:, None], peaks, (points + stride * heading).clip(0, 1))
        heading[turn < 0] = 0
    return peaks


def slopes_at(acquisition: Acquisition, points: Matrix) -> tuple[Vector, Matrix]:
    """Scores and their gradients: differences in each mean and deviation, then the chain rule."""
    means, stds, pullbacks = zip(*(p.predict(points) for p in acquisition.processes), strict=True)
    moments = np.hstack(means + stds)
    count, nudges = moments.shape[1] // 2, _NUDGE * np.hstack(stds * 2)
    nudged = (moments + np.eye(2 * count + 1, 2 * count)[:, None] * nudges).reshape(-1, 2 * count)
    scores = acquisition.score(nudged[:, :count].copy(), nudged[:, count:].copy())
    scores = scores.reshape(-1, len(points))
    slopes = (scores[:-1] - scores[-1]).T / nudges
    slopes[~np.isfinite(slopes)] = 0
    gradient, first = np.zeros(points.shape), 0
    for mean, pullback in zip(means, pullbacks, strict=True):
        views = slice(first, first := first + mean.shape[1])
        gradient += pullback(slopes[:, views], slopes[:, count:][:, views])
    return scores[-1], gradient
