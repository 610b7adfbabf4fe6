"""A timeout on a whole HTTP call. httpx's own applies to each read, which a slow drip outlasts."""

import socket
import threading
import time
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, Self

_current: ContextVar["Deadline"] = ContextVar("deadline")


class Deadline:
    """Put around a call by a client that has `watch_response` as a response hook."""

    def __init__(self, seconds: float) -> None:
        self._ends_at = time.monotonic() + seconds
        self._timer: threading.Timer | None = None
        self.was_exceeded = False

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)
        if self._timer:
            self._timer.cancel()

    def watch(self, connection: socket.socket) -> None:
        if self._timer:  # After a redirect, the first connection is back in the pool.
            self._timer.cancel()
        self._timer = threading.Timer(self._ends_at - time.monotonic(), self._cut, [connection])
        self._timer.daemon = True
        self._timer.start()

    def _cut(self, connection: socket.socket) -> None:
        self.was_exceeded = True
        with suppress(OSError):  # It has just closed.
            connection.shutdown(socket.SHUT_RDWR)


def watch_response(response: Any) -> None:
    """httpx calls this once the headers are in, before it reads the body."""
    if deadline := _current.get(None):
        deadline.watch(response.extensions["network_stream"].get_extra_info("socket"))
