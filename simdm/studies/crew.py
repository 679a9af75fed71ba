"""Worker processes. Each has one run at a time, so the run that kills one is known."""

import os
import pickle
import signal
import subprocess
import sys
import weakref
from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from simdm.studies.attempt import Briefing, Outcome
from simdm.studies.plan import Task

_ONE_THREAD = dict.fromkeys(
    (f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")), "1"
) | {"VECLIB_MAXIMUM_THREADS": "1"}


class Worker:
    """A fresh interpreter: the caller's script is not imported again, and needs no guard."""

    def __init__(self, path: list[str], briefing: Briefing, cwd: Path | None) -> None:
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "simdm.studies.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            cwd=cwd,
            process_group=0,  # Ctrl-C is for the study, which then ends its workers.
        )
        self._unsent: list[Any] = [(path, briefing)]

    def attempt(self, task: Task, with_log: bool) -> Outcome | None:
        """None if the process died."""
        messages, self._unsent = [*self._unsent, (task, with_log)], []
        try:
            for message in messages:
                pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return None

    def end(self) -> int:
        """Returns the exit status."""
        with suppress(OSError), self._process:
            if sys.platform != "win32" and self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGKILL)  # With any programs that it started.
            self._process.kill()
        return self._process.wait()


class Crew:
    """As many workers as there are threads that call `attempt`. They end when it is dropped."""

    def __init__(self, briefing: Briefing, path: list[str], files: dict[str, bytes] | None) -> None:
        """With `files`, the workers are on another machine, and get a folder that holds them."""
        self._arguments = briefing, path, files
        self._idle: deque[Worker] = deque()
        self._hiring = Lock()
        self._cleanup = ExitStack()
        self._finalizer = weakref.finalize(self, self._cleanup.close)
        self._folder: Path | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, self._arguments

    def attempt(self, task: Task, with_log: bool) -> tuple[Task, Outcome]:
        """A run gets a second worker, as the first may have died for another reason."""
        for _ in range(2):
            worker = self._free_worker()
            if outcome := worker.attempt(task, with_log):
                self._idle.append(worker)
                return task, outcome
            status = worker.end()
        cause = f"signal {-status}" if status < 0 else f"exit status {status}"
        return task, Outcome({"error": f"the run ended its worker process twice ({cause})."})

    def dismiss(self) -> None:
        with self._hiring:
            self._finalizer()

    def _free_worker(self) -> Worker:
        briefing, path, files = self._arguments
        with self._hiring:
            if not self._finalizer.alive:
                raise InterruptedError("the study has ended")
            if self._idle:
                return self._idle.pop()
            if files is not None:
                self._folder = self._folder or self._unpacked(files)
                briefing, path = replace(briefing, folder=self._folder), [str(self._folder)]
            worker = Worker(path, briefing, self._folder)
            self._cleanup.callback(worker.end)
            return worker

    def _unpacked(self, files: dict[str, bytes]) -> Path:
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
