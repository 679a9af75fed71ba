"""Names for the arrays that pass between parts, and the decorator of compiled kernels."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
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
    _skip_the_probe_for_blas()
    compiled = numba.njit(function, error_model="numpy", nogil=True)
    with suppress(RuntimeError):  # The install and the home folder may both be read-only.
        compiled.enable_caching()
        kept = cast(Any, compiled)._cache
        kept.load_overload = partial(_or_forget, kept, kept.load_overload)
        kept.save_overload = partial(_or_forget, kept, kept.save_overload)
    return cast(Function, compiled)


@cache
def _skip_the_probe_for_blas() -> None:
    """Numba probes for BLAS by importing scipy.linalg, a tenth of a whole short run.

    The answer only chooses the inner loop of a compiled np.correlate, so the probe may fail. Later
    imports of SciPy's BLAS work as usual, but one that another thread made meanwhile would not.
    """
    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules and threading.active_count() == 1:
        sys.modules[blas] = None  # type: ignore[assignment]
        try:
            import numba.np.arraymath  # noqa: F401
        finally:
            del sys.modules[blas]


def _or_forget(kept: Any, step: Callable[..., Any], *arguments: Any) -> Any:
    """A damaged or full cache only costs a compilation. Its index must not outlive the failure."""
    try:
        return step(*arguments)
    except Exception:
        with suppress(OSError):
            kept.flush()
        return None
