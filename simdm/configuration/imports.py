"""The one place where a name such as "my_model:evaluate" becomes running code."""

import importlib
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import reduce
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from simdm.errors import InputError, SimdmError


@dataclass(frozen=True)
class Origin:
    """Where the settings being read came from."""

    folder: Path = Path()
    """Modules and files that they name are looked for here first."""
    allowed: Collection[str] | None = None
    """For someone else's log: the only modules that may be imported."""


_origin: ContextVar[Origin] = ContextVar("origin")
_found_locally: set[str] = set()


def current_origin() -> Origin:
    return _origin.get(Origin())


@contextmanager
def reading_from(origin: Origin) -> Iterator[None]:
    token = _origin.set(origin)
    try:
        yield
    finally:
        _origin.reset(token)


def load_object(reference: str) -> Any:
    """Import "module:Name"."""
    module_name, _, name = reference.partition(":")
    if not all(word.isidentifier() for word in (*module_name.split("."), *name.split("."))):
        raise InputError(f"expected 'module:name', such as 'my_model:evaluate', not {reference!r}.")
    origin = current_origin()
    if origin.allowed is not None and module_name not in origin.allowed:
        raise InputError(
            f"the log names the module {module_name!r}, and importing it runs its code. "
            f"If you trust it, pass --allow {module_name}."
        )
    try:
        module = _import(module_name.removesuffix(".py"), origin.folder)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import {module_name!r}: {describe_failure(error)}") from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"the module {module_name!r} has no {name!r}.") from None


def reference_to(thing: Any) -> str:
    """The "module:Name" of a class or function, or of an object's class."""
    named = thing if hasattr(thing, "__qualname__") else type(thing)
    return f"{named.__module__}:{named.__qualname__}"


def describe_failure(error: BaseException) -> str:
    """One line on an exception from users' code, with the place in that code."""
    if type(error.__cause__) is type(error):  # SimPy raises a copy of a process's exception.
        error = error.__cause__
    frames = traceback.extract_tb(error.__traceback__)
    library = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]), "<")
    own = [frame for frame in frames if not frame.filename.startswith(library)]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"


@contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """Report an exception from code that a user may have written as a fault of the input."""
    try:
        yield
    except SimdmError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{culprit} failed: {describe_failure(error)}") from error


def _import(module_name: str, folder: Path) -> Any:
    package = module_name.partition(".")[0]
    folders = [str(folder.resolve()), str(Path.cwd())]
    importlib.invalidate_caches()
    local = PathFinder.find_spec(package, folders)
    if local is not None and (package not in sys.modules or package in _found_locally):
        _found_locally.add(package)
        # Two scenarios in two folders may each have a module of this name.
        if getattr(sys.modules.get(package), "__file__", local.origin) != local.origin:
            for loaded in [name for name in sys.modules if name.partition(".")[0] == package]:
                del sys.modules[loaded]
    sys.path[:0] = folders
    try:
        return importlib.import_module(module_name)
    finally:
        for added in folders:
            sys.path.remove(added)
