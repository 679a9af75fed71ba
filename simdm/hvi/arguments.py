"""The arguments of `HVIDistribution`, checked and laid out with one row per candidate."""

import numpy as np
from numpy.typing import ArrayLike

from simdm.arrays import Indices, Matrix, Vector
from simdm.errors import InputError

LARGEST = 1e50
"""The limit on any value. A deviation below its reciprocal counts as 0."""


def as_array(name: str, given: ArrayLike) -> Matrix:
    try:
        return np.array(given, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: expected an array of numbers: {error}") from None


def checked(
    front: ArrayLike, ref: ArrayLike, mean: ArrayLike, std: ArrayLike, corr: ArrayLike
) -> tuple[Matrix, Vector, Matrix, Matrix, Matrix, Indices]:
    """The same five, and the candidates' row numbers in the shape of the batch."""
    named = {"front": front, "ref": ref, "mean": mean, "std": std, "corr": corr}
    front, ref, mean, std, corr = (_finite(name, given) for name, given in named.items())
    m = ref.size
    if ref.ndim != 1 or m < 2:
        raise InputError(f"ref: expected a point of 2 or more objectives, not shape {ref.shape}.")
    if front.size and (front.ndim > 2 or front.shape[-1:] != (m,)):
        raise InputError(f"front: expected shape (points, {m}), to match ref, not {front.shape}.")
    if mean.shape[-1:] != (m,):
        raise InputError(f"mean: expected shape (..., {m}), to match ref, not {mean.shape}.")
    if (std < 0).any():
        raise InputError(f"std: a deviation cannot be negative, but found {std.min()}.")
    corr = _matrices(corr, m, max(mean.ndim, std.ndim) - 1)
    try:
        shape = np.broadcast(mean, std, corr[..., 0]).shape
    except ValueError:
        raise InputError(
            f"mean, std and corr do not describe the same candidates: mean is {mean.shape}, "
            f"std is {std.shape}, and there are correlations for {corr.shape[:-2]}."
        ) from None
    std[std < 1 / LARGEST] = 0
    mean, std = np.full(shape, mean).reshape(-1, m), np.full(shape, std).reshape(-1, m)
    corr = np.full((*shape, m), corr).reshape(-1, m, m)
    return front.reshape(-1, m), ref, mean, std, corr, np.arange(len(mean)).reshape(shape[:-1])


def _finite(name: str, given: ArrayLike) -> Matrix:
    values = as_array(name, given)
    if not np.abs(values).max(initial=0) <= LARGEST:
        found = values[~(np.abs(values) <= LARGEST)][0]
        raise InputError(f"{name}: expected finite numbers within {LARGEST}, but found {found}.")
    return values


def _matrices(corr: Matrix, m: int, batch_axes: int) -> Matrix:
    if corr.ndim > batch_axes and corr.shape[-2:] == (m, m):
        diagonal = np.diagonal(corr, axis1=-1, axis2=-2)
        if not (np.allclose(corr, corr.mT) and np.allclose(diagonal, 1)):
            raise InputError("corr: a correlation matrix is symmetric, with 1 on its diagonal.")
    else:
        corr = np.where(np.eye(m), 1.0, corr[..., None, None])
    if np.abs(corr).max(initial=0) > 1 + 1e-12:
        raise InputError("corr: a correlation lies between -1 and 1.")
    if m > 2 and (np.linalg.eigvalsh(corr) < -1e-9).any():
        raise InputError("corr: no Gaussian has these correlations: an eigenvalue is negative.")
    return corr
