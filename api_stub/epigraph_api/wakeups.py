"""Wakes workers from a thread of its own, so that no answer waits for Redis."""

import threading
import time

from epigraph.storage.broker import Broker

_SPACING_SECONDS = 0.05


class Waker:
    """The first call is passed on at once, and those close behind it share a message."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._lock = threading.Lock()
        self._wanted: set[str] = set()
        self._sender: threading.Thread | None = None

    def wake(self, *stages: str) -> None:
        with self._lock:
            self._wanted.update(stages)
            if self._wanted and not (self._sender and self._sender.is_alive()):
                self._sender = threading.Thread(target=self._send, daemon=True)
                self._sender.start()

    def _send(self) -> None:
        while stages := self._take():
            self._broker.wake(*stages)
            time.sleep(_SPACING_SECONDS)

    def _take(self) -> set[str]:
        with self._lock:
            stages, self._wanted = self._wanted, set()
            if not stages:
                self._sender = None
            return stages
