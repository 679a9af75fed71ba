"""Handing runs to the cores of this machine, or to a Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from queue import SimpleQueue
from typing import Any

from simdm.errors import InputError, SimdmError
from simdm.studies.attempt import Briefing, Outcome
from simdm.studies.crew import Crew
from simdm.studies.plan import Plan, Task, pickled
from simdm.studies.sources import Snapshot

MAX_JOBS = 1_024
_AHEAD = 2 * MAX_JOBS  # Runs that are handed out and not yet back.

Submit = Callable[[Task, bool], Future[tuple[Task, Outcome]]]


def check_jobs(jobs: Any, scheduler: Any) -> None:
    if jobs is not None and (type(jobs) is not int or not 1 <= jobs <= MAX_JOBS):
        raise InputError(f"jobs: expected a whole number from 1 to {MAX_JOBS}, but found {jobs!r}.")
    if jobs is not None and scheduler is not None:
        raise InputError("jobs: a scheduler's workers are all used. Give jobs or a scheduler.")


@contextmanager
def workers(plan: Plan, jobs: int | None, scheduler: Any) -> Iterator[Submit]:
    from simdm.simulation.session import versions

    briefing = Briefing(pickled(replace(plan, files=Snapshot({}))), versions(), plan.folders[0])
    with ExitStack() as stack:
        if scheduler is None:
            yield _local(Crew(briefing, [*sys.path, *map(str, plan.folders)], None), jobs, stack)
        else:
            yield _cluster((briefing, [], plan.files.contents), scheduler, stack)


def outcomes(
    submit: Submit, tasks: Iterable[Task], with_logs: bool
) -> Iterator[tuple[Task, Outcome]]:
    """In the order in which they finish."""
    waiting, running = iter(tasks), 0
    finished: SimpleQueue[Future[tuple[Task, Outcome]]] = SimpleQueue()
    while True:
        for task in islice(waiting, _AHEAD - running):
            submit(task, with_logs).add_done_callback(finished.put)
            running += 1
            if not finished.empty():
                break
        if not running:
            return
        running -= 1
        yield _result(finished.get())


def _result(future: Future[tuple[Task, Outcome]]) -> tuple[Task, Outcome]:
    try:
        return future.result()
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise SimdmError(f"the workers were lost ({cause}). Repeat the study to resume.") from error


def _local(crew: Crew, jobs: int | None, stack: ExitStack) -> Submit:
    from joblib import cpu_count  # Unlike os.cpu_count, it heeds a container's quota.

    threads = ThreadPoolExecutor(jobs or cpu_count())
    stack.callback(threads.shutdown, cancel_futures=True)
    stack.callback(crew.dismiss)
    return lambda task, with_log: threads.submit(crew.attempt, task, with_log)


def _cluster(crew_arguments: tuple[Any, ...], scheduler: Any, stack: ExitStack) -> Submit:
    """Each Dask worker gets a crew, so users' code never runs in, or ends, Dask's own processes."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install distributed") from None
    try:
        if isinstance(scheduler, str):
            get_address_host_port(scheduler)  # A client with a malformed address hangs at exit.
        own = not isinstance(scheduler, Client)
        client = stack.enter_context(Client(scheduler, set_as_default=False)) if own else scheduler
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"scheduler: cannot connect to {scheduler}: {error}") from None
    crew = client.submit(Crew, *crew_arguments, pure=False)
    stack.callback(client.cancel, [crew])
    executor = client.get_executor(pure=False)
    return lambda task, with_log: executor.submit(Crew.attempt, crew, task, with_log)
