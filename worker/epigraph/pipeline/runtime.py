"""What the stages of one worker process share: its models, its leases and its pauses."""

import logging
import random
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from uuid import uuid4

from pgvector import HalfVector

from epigraph.errors import Busy, EpigraphError
from epigraph.extraction.choice import extractor_for
from epigraph.pipeline.indexer import Indexer
from epigraph.pipeline.pauses import Pauses
from epigraph.providers.base import Rejected
from epigraph.providers.choice import embedder_for
from epigraph.providers.openai_batches import BatchApi
from epigraph.providers.supervised import SupervisedApi
from epigraph.settings import Settings
from epigraph.storage import claims, ledger, workers
from epigraph.storage.claims import Turn
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import Job, Stage, by_domain
from epigraph.storage.rate_gate import RateGate
from epigraph.storage.store import Store

log = logging.getLogger("epigraph")

# One for each stage, and a few for the heartbeat, upkeep, batches and the building of an index.
CONNECTIONS = 12
_EMBEDDING_CALLS = 4
# Live work mostly goes first, but cannot starve an import.
_BULK_FIRST_SHARE = 1 / 16
_RELEASE_LOCK_SECONDS = 0.1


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
        calls = settings.llm_concurrency
        self.chat_api = SupervisedApi(settings, chat_gate, calls)
        self.embedding_api = SupervisedApi(settings, embedding_gate, min(calls, _EMBEDDING_CALLS))
        self.batch_api = BatchApi(settings)
        self.extractor = extractor_for(settings, self.chat_api) if "extract" in stages else None
        self.embedder = embedder_for(settings, self.embedding_api) if "embed" in stages else None
        self.claimant = claims.Claimant(
            self.id,
            settings.lease_seconds,
            self.extractor.name if self.extractor else None,
            self.embedder.name if self.embedder else None,
        )
        self.pauses = Pauses()
        self.indexer = Indexer(self.store.database, self.stopping)
        # Vectors that are paid for and wait for a busy domain, by domain and text, with their cost.
        self.unsaved_vectors: dict[tuple[int, str], tuple[HalfVector, int]] = {}
        # By stage: when it last showed life, and its use of domains' locks.
        self.active_at: dict[Stage, float] = {}
        self.lock_use: dict[str, tuple[float, int]] = {}
        # The stages at which the heartbeat saw a suspect waiting.
        self.suspected: set[Stage] = set()
        self._after_suspect: set[Stage] = set()
        # By stage and lane, the domain that was served last. The next claim begins after it.
        self._served: dict[tuple[Stage, bool], int] = {}
        self._held: set[Job] = set()
        self._abandoned: set[Job] = set()
        self._lock = threading.Lock()
        self._choosing_suspect = threading.Lock()

    def claim(self, stage: Stage, limit: int) -> list[Job]:
        """Leases are renewed from here until `forget` or `abandon`."""
        self.active_at[stage] = time.monotonic()
        if self.stopping.is_set() or self.pauses.is_paused(stage):
            return []
        # Suspects go one by one, so they take turns with the other work and do not hold it up.
        if stage in self._after_suspect:
            self._after_suspect.discard(stage)
            if jobs := self._claim(stage, limit):
                return jobs
        if stage in self.suspected and (suspect := self._claim_suspect(stage)):
            self._after_suspect.add(stage)
            return suspect
        return self._claim(stage, limit)

    def _claim(self, stage: Stage, limit: int, *, suspect: bool = False) -> list[Job]:
        after = (self._served.get((stage, is_bulk), 0) for is_bulk in (False, True))
        turn = Turn(random.random() < _BULK_FIRST_SHARE, *after)
        skipped = self.pauses.skipped_domains(stage)
        with self.store.transaction() as tx:
            jobs = claims.claim(tx, stage, self.claimant, limit, turn, skipped, suspect=suspect)
        if jobs:
            self._served[stage, jobs[-1].is_bulk] = jobs[-1].domain_id
        with self._lock:
            self._held.update(jobs)
        return jobs

    def _claim_suspect(self, stage: Stage) -> list[Job]:
        """One at a time in a process, so that the one which kills it is the only one to fail."""
        with self._choosing_suspect:
            if any(job.is_suspect for job in self.held()):
                return []
            if not (jobs := self._claim(stage, 1, suspect=True)):
                self.suspected.discard(stage)
        return jobs

    def held(self) -> list[Job]:
        with self._lock:
            return [*self._held, *self._abandoned]

    def forget(self, jobs: Sequence[Job]) -> None:
        with self._lock:
            self._held.difference_update(jobs)

    def abandon(self, jobs: Sequence[Job]) -> None:
        """The heartbeat gives these back, at no cost to them, once Postgres lets it."""
        with self._lock:
            self._abandoned.update(self._held.intersection(jobs))
            self._held.difference_update(jobs)

    def release(self, jobs: Sequence[Job], reason: str | None = None) -> None:
        """Gives jobs back now, or leaves that to the heartbeat if their rows are locked."""
        try:
            with self.store.transaction(lock_seconds=_RELEASE_LOCK_SECONDS) as tx:
                ledger.release(tx, jobs, reason=reason)
        except Busy:
            self.abandon(jobs)
        self.forget(jobs)

    def postpone(self, jobs: Sequence[Job]) -> None:
        """Gives back the jobs of busy domains, and turns to the other domains for a moment."""
        if jobs:
            self.pauses.skip_domains(jobs[0].stage, {job.domain_id for job in jobs})
            self.release(jobs)

    def release_abandoned(self) -> None:
        with self._lock:
            abandoned = list(self._abandoned)
        for jobs in by_domain(abandoned).values():
            with suppress(Busy):  # The next heartbeat tries again.
                with self.store.transaction(lock_seconds=_RELEASE_LOCK_SECONDS) as tx:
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

    def note_lock_use(self, stage: Stage, seconds: float, episodes: int) -> None:
        seconds_before, episodes_before = self.lock_use.get(stage, (0, 0))
        self.lock_use[stage] = seconds_before + seconds, episodes_before + episodes

    def fail(self, tx: Transaction, job: Job, error: Exception) -> None:
        """Uses up an attempt. The reason may quote the episode, so only the ledger gets it."""
        is_foreseen = isinstance(error, EpigraphError)
        reason = str(error) if is_foreseen else f"{type(error).__name__}: {error}"
        reason = reason.partition("\n")[0][:500].encode(errors="replace").decode()
        attempts = 1 if isinstance(error, Rejected) else self.settings.max_attempts
        ledger.fail(tx, job, reason.replace("\0", "?"), attempts, self.settings.retry_seconds)
        self.pauses.expect_retry(2)
        log.warning(
            "an attempt failed",
            extra={"stage": job.stage, "episodes": [job.key], "error": type(error).__name__},
            exc_info=None if is_foreseen else error,
        )
