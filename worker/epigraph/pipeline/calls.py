"""Model calls in flight: a pool of threads that reads chunks, live episodes' before bulk."""

import itertools
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, PriorityQueue, SimpleQueue
from typing import Self

from epigraph.extraction.reading import Unread, read
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import Extractor, ProviderError, Reply, Usage
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job


class Interrupted(Exception):
    """The call was not made, or is of no use, through no fault of the episode."""


@dataclass(eq=False)
class Errand:
    """The chunks of one episode that are read under one lease."""

    job: Job
    domain: Domain
    chunks: list[Unread]
    has_more: bool
    noted: int = 0
    has_progressed: bool = False
    error: Exception | None = None
    # Its replies must not be stored: they saw a forgotten episode, or are by the wrong extractor.
    is_void: bool = False

    def note(self, call: "Call") -> None:
        self.noted += 1
        self.has_progressed |= call.error is None
        if self.error is None or (call.error and isinstance(self.error, Interrupted)):
            self.error = call.error

    @property
    def is_over(self) -> bool:
        return self.noted == len(self.chunks)


@dataclass(eq=False)
class Call:
    errand: Errand
    unread: Unread
    reply: Reply | None = None
    usage: Usage = field(default_factory=Usage)
    error: Exception | None = None


class Calls:
    def __init__(self, runtime: Runtime, extractor: Extractor) -> None:
        self._runtime = runtime
        self._extractor = extractor
        # The local extractor waits for nothing, so more threads would only take turns.
        is_local = runtime.settings.chosen_extractor == "local"
        self.width = 1 if is_local else runtime.settings.llm_concurrency
        self.outstanding = 0
        self.typical_seconds = 1.0
        self._waiting: PriorityQueue[tuple[int, int, Call | None]] = PriorityQueue()
        self._finished: SimpleQueue[Call] = SimpleQueue()
        self._numbers = itertools.count()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for _thread in self._threads:
            self._waiting.put((-1, next(self._numbers), None))
        for thread in self._threads:
            thread.join()

    def start(self, errands: Iterable[Errand]) -> None:
        for errand in errands:
            for unread in errand.chunks:
                self.outstanding += 1
                self._waiting.put((errand.job.is_bulk, next(self._numbers), Call(errand, unread)))
        while len(self._threads) < min(self.width, self.outstanding):
            self._threads.append(threading.Thread(target=self._serve, daemon=True))
            self._threads[-1].start()

    def finished(self, patience: float, grouping: float) -> list[Call]:
        """Waits up to `patience` for one, and then, for bulk work, up to `grouping` for more."""
        found: list[Call] = []
        deadline = time.monotonic() + patience
        with suppress(Empty):
            while len(found) < self.outstanding:
                found.append(self._finished.get(timeout=max(0, deadline - time.monotonic())))
                if not found[-1].errand.job.is_bulk:
                    deadline = 0
                elif len(found) == 1:
                    deadline = time.monotonic() + grouping
        self.outstanding -= len(found)
        return found

    def _serve(self) -> None:
        while call := self._waiting.get()[-1]:
            try:
                self._make(call)
            except Exception as error:
                call.error = error
                call.usage += error.usage if isinstance(error, ProviderError) else Usage()
            self._finished.put(call)

    def _make(self, call: Call) -> None:
        errand = call.errand
        if errand.error or self._runtime.stopping.is_set() or self._runtime.is_paused("extract"):
            raise Interrupted
        began = time.monotonic()
        call.reply = read(self._extractor, errand.domain, call.unread)
        self.typical_seconds += (time.monotonic() - began - self.typical_seconds) / 4
        call.usage = call.reply.usage
