"""A worker process: it reads a plan and then tasks from stdin, and writes outcomes to stdout."""

import os
import pickle
import signal
import sys
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO


def main() -> None:
    # Users' code gets neither pipe: it reads nothing, and prints to stderr.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    path, briefing = inbox.get()
    sys.path[:0] = path
    from simdm.studies.attempt import attempt

    while True:
        outcome = attempt(briefing, *inbox.get())
        sys.stdout.flush()
        pickle.dump(outcome, replies)
        replies.flush()


def _listen(requests: BinaryIO, inbox: SimpleQueue[Any]) -> None:
    """The pipe closes when the study ends or is killed, and the worker must end with it."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)  # With any programs that a run has started.
        os._exit(0)


if __name__ == "__main__":
    main()
