"""Libraries that only some training methods need."""

from importlib import import_module
from typing import Any

from simdm.errors import InputError


def load(library: str, extra: str) -> Any:
    try:
        return import_module(library)
    except ImportError:
        raise InputError(
            f"{extra} needs the library {library}. Run `pip install {library}`, "
            f'or `pip install ".[{extra}]"` in a clone of simdm.'
        ) from None
