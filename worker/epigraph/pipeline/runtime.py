"""What the stages of one worker process share: its models, its leases and its pauses."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import uuid4

from epigraph.errors import EpigraphError
from epigraph.extraction.choice import extractor_for
from epigraph.providers.base import Rejected
from epigraph.providers.choice import embedder_for
from epigraph.providers.openai_api import OpenAIApi
from epigraph.settings import Settings
from epigraph.storage import ledger, workers
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import Job, Stage
from epigraph.storage.rate_gate import RateGate
from epigraph.storage.store import Store

log = logging.getLogger("epigraph")

# One for each stage, and a few for the heartbeat, upkeep and the building of an index.
CONNECTIONS = 12
_SUSPENSION_SECONDS = 5.0


class Runtime:
    def __init__(self, settings: Settings, stages: Sequence[Stage]) -> None:
        self.id = str(uuid4())
        self.settings = settings
        self.stages = list(stages)
        self.store = Store(settings, workers.CONNECTION_PREFIX + self.id, CONNECTIONS)
        self.stopping = threading.Event()
        limits = settings.requests_per_minute, settings.tokens_per_minute
        chat_gate = RateGate(self.store.broker, "chat", self.stopping, *limits)
        embedding_gate = RateGate(self.store.broker, "embeddings", self.stopping)
        chat, embeddings = OpenAIApi(settings, chat_gate), OpenAIApi(settings, embedding_gate)
        self.extractor = extractor_for(settings, chat) if "extract" in stages else None
        self.embedder = embedder_for(settings, embeddings) if "embed" in stages else None
        self.claimant = ledger.Claimant(
            self.id,
            settings.lease_seconds,
            self.extractor.name if self.extractor else None,
            self.embedder.name if self.embedder else None,
        )
        # By stage: why it has stopped, and when it last showed life.
        self.notices: dict[str, str] = {}
        self.active_at: dict[Stage, float] = {}
        # The stages at which the heartbeat saw a suspect waiting.
        self.suspected: set[Stage] = set()
        # Until then the heartbeat looks for due work more often, as a retry is coming.
        self.watchful_until = 0.0
        self._paused_until: dict[Stage, float] = {}
        self._held: set[Job] = set()
        self._abandoned: set[Job] = set()
        self._lock = threading.Lock()
        self._choosing_suspect = threading.Lock()

    def claim(self, stage: Stage, limit: int) -> list[Job]:
        """Leases are renewed from here until `forget` or `abandon`."""
        self.active_at[stage] = time.monotonic()
        if self.stopping.is_set() or self.is_paused(stage):
            return []
        if stage in self.suspected and (suspect := self._claim_suspect(stage)):
            return suspect
        with self.store.transaction() as tx:
            jobs = ledger.claim(tx, stage, self.claimant, limit)
        with self._lock:
            self._held.update(jobs)
        return jobs

    def _claim_suspect(self, stage: Stage) -> list[Job]:
        """One at a time in a process, so that the one which kills it is the only one to fail."""
        with self._choosing_suspect:
            if any(job.is_suspect for job in self.held()):
                return []
            with self.store.transaction() as tx:
                jobs = ledger.claim(tx, stage, self.claimant, 1, suspect=True)
            if not jobs:
                self.suspected.discard(stage)
            with self._lock:
                self._held.update(jobs)
        return jobs

    def held(self) -> list[Job]:
        with self._lock:
            return [*self._held, *self._abandoned]

    def forget(self, jobs: Sequence[Job]) -> None:
        with self._lock:
            self._held.difference_update(jobs)

    def abandon(self, jobs: Sequence[Job]) -> None:
        """The heartbeat gives these back, at no cost to them, once Postgres answers."""
        with self._lock:
            self._abandoned.update(self._held.intersection(jobs))
            self._held.difference_update(jobs)

    def release_abandoned(self) -> None:
        with self._lock:
            jobs = list(self._abandoned)
        if jobs:
            with self.store.transaction() as tx:
                ledger.release(tx, jobs)
            with self._lock:
                self._abandoned.difference_update(jobs)

    @contextmanager
    def holding(self, jobs: Sequence[Job]) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.abandon(jobs)
            raise
        self.forget(jobs)

    def pause(self, stage: Stage, seconds: float) -> None:
        until = time.monotonic() + seconds
        self._paused_until[stage] = max(until, self._paused_until.get(stage, 0))
        self.expect_retry(min(seconds, 10))

    def is_paused(self, stage: Stage) -> bool:
        return time.monotonic() < self._paused_until.get(stage, 0)

    def suspend(self, stage: Stage, reason: str) -> None:
        """Pauses a stage that cannot work until someone acts, and says so. It keeps trying."""
        if self.notices.get(stage) != reason:
            log.error("%s is paused: %s", stage, reason, extra={"stage": stage})
        self.notices[stage] = reason
        self.pause(stage, _SUSPENSION_SECONDS)

    def expect_retry(self, seconds: float) -> None:
        self.watchful_until = max(self.watchful_until, time.monotonic() + seconds + 1)

    def fail(self, tx: Transaction, job: Job, error: Exception) -> None:
        """Uses up an attempt. The reason may quote the episode, so only the ledger gets it."""
        is_foreseen = isinstance(error, EpigraphError)
        reason = str(error) if is_foreseen else f"{type(error).__name__}: {error}"
        reason = reason.partition("\n")[0][:500].encode(errors="replace").decode()
        attempts = 1 if isinstance(error, Rejected) else self.settings.max_attempts
        ledger.fail(tx, job, reason.replace("\0", "?"), attempts, self.settings.retry_seconds)
        self.expect_retry(2)
        log.warning(
            "an attempt failed",
            extra={"stage": job.stage, "episodes": [job.key], "error": type(error).__name__},
            exc_info=None if is_foreseen else error,
        )
