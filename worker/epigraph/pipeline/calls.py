"""Model calls in flight: a pool of threads that reads chunks, live episodes' before bulk."""

import heapq
import itertools
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Self

from epigraph.extraction.reading import Unread, read
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import Extractor, ProviderError, RateLimited, Reply, Suspended, Usage
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job


class Interrupted(Exception):
    """The call was not made, or is of no use, through no fault of the episode."""


@dataclass(eq=False)
class EpisodeCalls:
    """The chunks of one episode that are read under one lease, and how their calls have gone."""

    job: Job
    domain: Domain
    chunks: list[Unread]
    has_more: bool
    finished: int = 0
    has_progressed: bool = False
    error: Exception | None = None
    # Its replies must not be stored: they saw a forgotten episode, or are by the wrong extractor.
    is_void: bool = False

    def note(self, call: "Call") -> None:
        self.finished += 1
        self.has_progressed |= call.error is None
        if self.error is None or (call.error and isinstance(self.error, Interrupted)):
            self.error = call.error

    @property
    def is_over(self) -> bool:
        return self.finished == len(self.chunks)


@dataclass(eq=False)
class Call:
    episode: EpisodeCalls
    unread: Unread
    reply: Reply | None = None
    usage: Usage = field(default_factory=Usage)
    error: Exception | None = None


class CallPool:
    def __init__(self, runtime: Runtime, extractor: Extractor) -> None:
        self._runtime = runtime
        self._extractor = extractor
        self.outstanding = 0
        self.typical_seconds = 1.0
        self.is_on_bulk = False
        self._waiting: list[tuple[bool, int, Call]] = []
        self._in_flight = 0
        self._is_closed = False
        self._changed = threading.Condition()
        self._finished: SimpleQueue[Call] = SimpleQueue()
        self._numbers = itertools.count()
        self._threads: list[threading.Thread] = []

    @property
    def width(self) -> int:
        """How many calls may be in flight. Local calls would only take turns on one core."""
        is_local = self._runtime.settings.chosen_extractor == "local"
        return 1 if is_local else self._runtime.chat_api.concurrency.limit

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def start(self, episodes: Iterable[EpisodeCalls]) -> None:
        with self._changed:
            for episode in episodes:
                self.is_on_bulk = episode.job.is_bulk
                for unread in episode.chunks:
                    self.outstanding += 1
                    entry = (episode.job.is_bulk, next(self._numbers), Call(episode, unread))
                    heapq.heappush(self._waiting, entry)
            self._changed.notify(len(self._waiting))
        self._add_threads()

    def _add_threads(self) -> None:
        while len(self._threads) < min(self.width, self.outstanding):
            self._threads.append(threading.Thread(target=self._serve, daemon=True))
            self._threads[-1].start()

    def finished(self, patience: float, grouping: float) -> list[Call]:
        """Waits up to `patience` for one, and then, for bulk work, up to `grouping` for more."""
        self._add_threads()
        found: list[Call] = []
        deadline = time.monotonic() + patience
        with suppress(Empty):
            while len(found) < max(self.outstanding, 1):
                found.append(self._finished.get(timeout=max(0, deadline - time.monotonic())))
                if not found[-1].episode.job.is_bulk:
                    deadline = 0
                elif len(found) == 1:
                    deadline = time.monotonic() + grouping
        self.outstanding -= len(found)
        return found

    def _take(self) -> Call | None:
        with self._changed:
            self._changed.wait_for(
                lambda: self._is_closed or (self._waiting and self._in_flight < self.width)
            )
            if self._is_closed:
                return None
            self._in_flight += 1
            if len(self._waiting) > 1 and self._in_flight < self.width:
                self._changed.notify()  # The width has grown.
            return heapq.heappop(self._waiting)[-1]

    def _serve(self) -> None:
        while call := self._take():
            try:
                self._make(call)
            except Exception as error:
                call.error = error
                call.usage += error.usage if isinstance(error, ProviderError) else Usage()
            with self._changed:
                self._in_flight -= 1
            self._finished.put(call)

    def _make(self, call: Call) -> None:
        episode, runtime = call.episode, self._runtime
        if episode.error or runtime.stopping.is_set() or runtime.pauses.is_paused("extract"):
            raise Interrupted
        began = time.monotonic()
        try:
            call.reply = read(self._extractor, episode.domain, call.unread)
        except (RateLimited, Suspended) as error:
            runtime.pauses.back_off("extract", error)
            raise
        runtime.pauses.clear_notice("extract")
        self.typical_seconds += (time.monotonic() - began - self.typical_seconds) / 4
        call.usage = call.reply.usage
