"""Names for the arrays that pass between parts, and the decorator of compiled kernels."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile with Numba, cached on disk.

    Keep a kernel and those it calls in one file: the cache misses a change in another. There is
    no fast-math, so that processors round alike and a log replays on another machine.
    """
    import numba

    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return np.errstate(all="ignore")(function)
    compiled = numba.njit(function, error_model="numpy", nogil=True)
    with suppress(RuntimeError):  # The install and the home folder may both be read-only.
        compiled.enable_caching()
        cache = cast(Any, compiled)._cache
        cache.load_overload = partial(_or_forget, cache, cache.load_overload)
        cache.save_overload = partial(_or_forget, cache, cache.save_overload)
    return cast(Function, compiled)


def _or_forget(cache: Any, step: Callable[..., Any], *arguments: Any) -> Any:
    """A damaged or full cache only costs a compilation. Its index must not outlive the failure."""
    try:
        return step(*arguments)
    except Exception:
        with suppress(OSError):
            cache.flush()
        return None
