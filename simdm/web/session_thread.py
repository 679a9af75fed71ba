"""A session in a thread of its own, and the hand-over between that thread and the server."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, Literal

from simdm.configuration.imports import describe_failure
from simdm.errors import InputError, SimdmError
from simdm.live import Sitting, View
from simdm.log import Event
from simdm.web.messages import Message

Status = Literal["working", "waiting", "finished", "failed"]

_logger = logging.getLogger(__name__)


class _Closed(Exception):
    """The server is stopping. The log stays as it is, to be continued."""


class SessionThread:
    """Only the server's loop changes what is published, so no request sees half of a change."""

    def __init__(self, sitting: Sitting) -> None:
        self.sitting = sitting
        self.status: Status = "working"
        self.content: dict[str, Any] = {}
        self._turn = 0
        """How many of the person's statements are on disk."""
        self._view: View | None = None
        self._replies: SimpleQueue[Any] = SimpleQueue()
        self._changed = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()
        self._thread: Thread | None = None
        self._closed = False

    async def state(self, patience: float = 0) -> dict[str, Any]:
        """What the page shows, after waiting up to `patience` seconds for the work to end."""
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self._until(lambda: self.status != "working")
        return {
            "status": self.status,
            "turn": self._turn,
            "progress": self._view and self._view.progress(),
            "content": None if self.status == "working" else self.content,
        }

    async def say(self, message: Message) -> bool:
        """Return once the statement is on disk; or with False, if the session has failed.

        Messages are taken in order of arrival. An `InputError` says why one cannot be taken.
        """
        async with self._one_at_a_time:
            await self._until(lambda: self.status != "working")
            if self.status == "failed":
                return False
            # The session's thread is now at rest, so its view can be read.
            if message.is_logged(self._view) or (
                self.status == "finished" and message.ends_session
            ):
                return True
            if self.status == "finished":
                raise InputError("the session had finished.")
            turn, reply = self._turn, message.reply(self._view)
            self.status = "working"
            self._replies.put(reply)
            await self._until(lambda: self.status != "working" or self._turn > turn)
            return self._turn > turn or self.status != "failed"

    async def view_at_rest(self) -> View | None:
        """The view while the session waits for the person. It stays so until the caller awaits."""
        await self._until(lambda: self.status != "working")
        return self._view if self.status == "waiting" else None

    def close(self) -> None:
        self._closed = True
        self._replies.put(None)

    async def _until(self, holds: Callable[[], bool]) -> None:
        """The session begins with the first request that waits for it."""
        if self._thread is None:
            self._loop = asyncio.get_running_loop()
            self._thread = Thread(target=self._hold, daemon=True)
            self._thread.start()
        while not holds():
            await self._changed.wait()

    def _update(self, status: Status, turn: int, content: dict[str, Any]) -> None:
        self.status, self._turn, self.content = status, turn, content
        self._changed.set()
        self._changed.clear()

    # The rest runs in the session's thread.

    def _hold(self) -> None:
        self._heard = 0
        try:
            view = self._view = self.sitting.new_view()
            view.warm_up()
            self.sitting.hold(partial(self._ask, view), partial(self._hear, view), review=True)
            self._publish("finished", view.turn, view.content())
        except _Closed:
            return
        except Exception as error:
            cause = error if isinstance(error, SimdmError) else describe_failure(error)
            _logger.error("The session in %s stopped: %s", self.sitting.folder, cause)
            self._publish("failed", self._heard, {})

    def _ask(self, view: View) -> Any:
        self._publish("waiting", view.turn, view.content())
        reply = self._replies.get()
        if self._closed:
            raise _Closed
        return reply

    def _hear(self, view: View, event: Event) -> None:
        """A listener hears an event before the disk does, so the next event confirms it."""
        if self._closed:
            raise _Closed
        if view.turn > self._heard:
            self._publish("working", view.turn, {})
        view(event)

    def _publish(self, status: Status, turn: int, content: dict[str, Any]) -> None:
        self._heard = turn
        if not self._closed:
            self._loop.call_soon_threadsafe(self._update, status, turn, content)
