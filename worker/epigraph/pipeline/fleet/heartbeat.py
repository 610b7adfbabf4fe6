"""A worker's heartbeat: renews its leases, rescues others' work and wakes stages that are due."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime

from epigraph.errors import Unavailable
from epigraph.pipeline.batch_api import task as batch_task
from epigraph.pipeline.fleet import maintenance
from epigraph.pipeline.runtime import Runtime
from epigraph.storage import batches, claims, vector_backlog, workers
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import Stage

log = logging.getLogger("epigraph")

_TICK_SECONDS = 1.0
_RESCUE_SECONDS = 5.0
# While a retry is coming, due work is looked for this often.
_SHORT_TICK_SECONDS = 0.1


class Heartbeat:
    def __init__(self, runtime: Runtime, is_running: Callable[[str], bool]) -> None:
        self._runtime = runtime
        self._is_running = is_running
        self._ended = threading.Event()
        self._stalled_since: datetime | None = None
        self._looked_at = time.monotonic()
        self._tick_seconds = min(_TICK_SECONDS, runtime.settings.lease_seconds / 4)
        self._thread = threading.Thread(target=self._run, name="heartbeat", daemon=True)

    def start(self) -> None:
        self._beat()
        self._thread.start()

    def stop(self) -> None:
        self._ended.set()
        self._thread.join()
        try:
            self._runtime.release_abandoned()
            with self._runtime.store.transaction() as tx:
                workers.leave(tx, self._runtime.id)
        except Unavailable as error:
            log.warning("could not sign off, so its leases must run out: %s", error)

    def _run(self) -> None:
        is_cut_off, beaten_at, rescued_at = False, 0.0, 0.0
        rescue_seconds = min(_RESCUE_SECONDS, self._runtime.settings.lease_seconds / 4)
        while True:
            try:
                now = time.monotonic()
                if now - beaten_at >= self._tick_seconds:
                    beaten_at = now
                    self._beat()
                    self._runtime.release_abandoned()
                    # After an outage of Postgres, the others get a tick to renew their leases.
                    if not is_cut_off and now - rescued_at >= rescue_seconds:
                        rescued_at = now
                        maintenance.rescue_stalled(self._runtime.store)
                    self._wake_due_stages()
                    is_cut_off = False
                elif now < self._runtime.pauses.retry_expected_until:
                    self._wake_due_stages()
            except Unavailable as error:
                if not is_cut_off:
                    log.warning("%s", error)
                is_cut_off = True
            except Exception:
                log.exception("the heartbeat failed")
            if self._ended.wait(_SHORT_TICK_SECONDS):
                return

    def _beat(self) -> None:
        runtime = self._runtime
        state = workers.WorkerState(
            id=runtime.id,
            host=socket.gethostname(),
            pid=os.getpid(),
            stages=list(runtime.stages),
            extractor=runtime.claimant.extractor,
            embedder=runtime.claimant.embedder,
            leases=list({job.lease for job in runtime.held()}),
            notices=dict(runtime.pauses.notices),
            stalled_since=self._stalled_since,
            outages=list(runtime.pauses.outages),
            lock_use=dict(runtime.lock_use),
        )
        with runtime.store.transaction() as tx:
            workers.beat(tx, state, runtime.settings.lease_seconds)

    def _due_stages(self, tx: Transaction) -> dict[Stage, bool]:
        due, embedder = claims.due_stages(tx, self._runtime.claimant), self._runtime.embedder
        if embedder is None or "embed" in due or self._is_running("embed"):
            return due
        if vector_backlog.due_domains(tx, embedder.name, 1) or vector_backlog.replaced_space(tx):
            due["embed"] = False
        return due

    def _wake_due_stages(self) -> None:
        runtime = self._runtime
        if runtime.stopping.is_set():
            return
        with runtime.store.transaction() as tx:
            due = {} if claims.is_idle(tx) else self._due_stages(tx)
            has_batches = not self._is_running(batches.TASK) and batch_task.is_due(runtime, tx)
        if has_batches:
            runtime.store.broker.wake(batches.TASK)
        runtime.suspected.update(stage for stage, has_suspect in due.items() if has_suspect)
        wanting = [s for s in runtime.stages if s in due or s in runtime.pauses.notices]
        ours = [stage for stage in wanting if not runtime.pauses.is_paused(stage)]
        is_stalled = any(runtime.active_at.get(stage, 0) < self._looked_at for stage in ours)
        self._stalled_since = (self._stalled_since or datetime.now(UTC)) if is_stalled else None
        self._looked_at = time.monotonic()
        if idle := [stage for stage in ours if not self._is_running(stage)]:
            runtime.store.broker.wake(*idle)
