"""The one clock that every process of a run waits on."""

from collections.abc import Sequence
from contextlib import ExitStack

import simpy

from simdm.log import EventLog, Listener, Sink

TICKS_PER_SECOND = 1000


class Clock(simpy.Environment):
    """SimPy in whole milliseconds, with the log that it stamps in seconds.

    Events at one tick happen in the order in which they were scheduled.
    """

    def __init__(self, sink: Sink, listeners: Sequence[Listener] = (), start: float = 0) -> None:
        super().__init__(round(start * TICKS_PER_SECOND))
        self.log = EventLog(self.seconds, sink, listeners)
        self.cleanup = ExitStack()
        """What ends with the run, such as worker processes."""

    def seconds(self) -> float:
        return self.now / TICKS_PER_SECOND

    def after(self, seconds: float) -> simpy.Timeout:
        return simpy.Timeout(self, round(seconds * TICKS_PER_SECOND))

    def at(self, seconds: float) -> simpy.Timeout:
        return simpy.Timeout(self, round(seconds * TICKS_PER_SECOND) - self.now)
