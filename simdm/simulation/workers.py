"""Calling one function many times, on the cores of this machine or on a Dask cluster."""

import os
import pickle
import re
import signal
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import islice
from multiprocessing import Pipe, current_process
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from threading import Lock, Thread, local
from typing import Any

import cloudpickle
import loky
import psutil

from simdm.errors import InputError, SimdmError

MAX_JOBS = 1_024
_AHEAD = 2 * MAX_JOBS  # Calls that are handed out and not yet back.
_ONE_THREAD = dict.fromkeys(
    (f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")), "1"
) | {"VECLIB_MAXIMUM_THREADS": "1"}

Submit = Callable[..., Future[Any]]


class WorkerDied(SimdmError):
    """A call ended two worker processes."""


def check_jobs(jobs: Any, scheduler: Any) -> None:
    if jobs is not None and (type(jobs) is not int or not 1 <= jobs <= MAX_JOBS):
        raise InputError(f"jobs: expected a whole number from 1 to {MAX_JOBS}, but found {jobs!r}.")
    if jobs is not None and scheduler is not None:
        raise InputError("jobs: a scheduler's workers are all used. Give jobs or a scheduler.")


@contextmanager
def workers(
    function: Callable[..., Any],
    jobs: int | None = None,
    scheduler: Any = None,
    folders: Sequence[Path] = (),
    files: Mapping[str, bytes] | None = None,
) -> Iterator[Submit]:
    """`submit(*arguments)` calls the function in a worker process. Leaving ends the workers.

    The function, which may be a `partial` with large arguments, is sent once to each. Local
    workers also import from `folders`; those of a cluster work in a folder that holds `files`.
    """
    with ExitStack() as stack:
        if scheduler is None:
            pool = _Pool(pickled(function), [*sys.path, *map(str, folders)], None)
            threads = ThreadPoolExecutor(jobs or loky.cpu_count())
            stack.callback(threads.shutdown, cancel_futures=True)
            stack.callback(pool.close)
            yield lambda *arguments: threads.submit(pool.call, *arguments)
        else:
            client = _connected(scheduler, stack)
            remote = client.submit(_Pool, pickled(function), [], files or {}, pure=False)
            stack.callback(client.cancel, [remote])
            executor = client.get_executor(pure=False)
            yield lambda *arguments: executor.submit(_Pool.call, remote, *arguments)


def as_finished(submit: Submit, items: Iterable[Any]) -> Iterator[tuple[Any, Future[Any]]]:
    """Each item with its future. Few are handed out at once, so that a million cost no memory."""
    waiting = iter(items)
    running: dict[Future[Any], Any] = {}
    finished: SimpleQueue[Future[Any]] = SimpleQueue()
    while True:
        for item in islice(waiting, _AHEAD - len(running)):
            running[future := submit(item)] = item
            future.add_done_callback(finished.put)
            if not finished.empty():
                break
        if not running:
            return
        yield running.pop(future := finished.get()), future


def pickled(content: Any) -> bytes:
    try:
        return cloudpickle.dumps(content)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"an object cannot be sent to a worker: {error}. "
            'Put it in a module, and name it as "module:name".'
        ) from None


def _connected(scheduler: Any, stack: ExitStack) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install distributed") from None
    if isinstance(scheduler, Client):
        return scheduler
    try:
        if isinstance(scheduler, str):
            get_address_host_port(scheduler)  # A client with a malformed address hangs at exit.
        return stack.enter_context(Client(scheduler, set_as_default=False))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"scheduler: cannot connect to {scheduler}: {error}") from None


class _Pool:
    """A process for each thread that calls, so that the call that kills one is known.

    Dask's threads use it too: users' code never runs in, or ends, Dask's own processes.
    """

    def __init__(self, function: bytes, path: list[str], files: Mapping[str, bytes] | None) -> None:
        self._arguments = function, path, files
        self._own, self._starting, self._cleanup = local(), Lock(), ExitStack()
        self._finalizer = weakref.finalize(self, self._cleanup.close)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Pool, self._arguments

    def call(self, *arguments: Any) -> Any:
        """A call gets a second process, as the first may have died for another reason."""
        for _ in range(2):
            try:
                return self._executor().submit(_call, *arguments).result()
            except BrokenExecutor as error:
                self._own.executor = None
                codes = re.findall(r"\((-?)(\d+)\)}", str(error))
        cause = "".join(f" ({'signal' if sign else 'exit status'} {n})" for sign, n in codes)
        raise WorkerDied(f"the run ended its worker process twice{cause}.")

    def close(self) -> None:
        with self._starting:
            self._finalizer()

    def _executor(self) -> Any:
        function, path, files = self._arguments
        with self._starting:
            if not self._finalizer.alive:
                raise InterruptedError("the work has ended")
            if getattr(self._own, "executor", None) is None:
                current_process().daemon = False  # As Dask's are, which may have no children.
                folder = None if files is None else self._unpacked(files)
                lifeline = [self._cleanup.enter_context(end) for end in Pipe(duplex=False)]
                self._own.executor = loky.ProcessPoolExecutor(
                    1,
                    initializer=_start,
                    initargs=(function, path, folder, lifeline[0]),
                    env=_ONE_THREAD,
                )
                self._cleanup.callback(self._own.executor.shutdown, kill_workers=True)
            return self._own.executor

    def _unpacked(self, files: Mapping[str, bytes]) -> Path:
        """A temporary folder, deep enough that names such as ../data.csv stay inside."""
        depth = max((Path(name).parts.count("..") for name in files), default=0)
        top = self._cleanup.enter_context(TemporaryDirectory(prefix="simdm-"))
        folder = Path(top, *["study"] * depth)
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            if not Path(name).is_absolute():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        return folder


_function = b""  # In a worker. It stays pickled until the first call, which reports any failure.
_loaded = cache(pickle.loads)


def _start(function: bytes, path: list[str], folder: Path | None, lifeline: Any) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the caller, who then ends us.
    os.dup2(2, 1)  # Stdout is for the caller's result.
    Thread(target=_end_with_caller, args=(lifeline,), daemon=True).start()
    if folder:
        os.chdir(folder)
    sys.path[:0] = [str(folder)] if folder else path


def _call(*arguments: Any) -> Any:
    try:
        return _loaded(_function)(*arguments)
    finally:
        sys.stdout.flush()


def _end_with_caller(lifeline: Any) -> None:
    """loky's workers would outlive a caller who is killed, and so would programs they started."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    for program in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            program.kill()
    os._exit(1)
