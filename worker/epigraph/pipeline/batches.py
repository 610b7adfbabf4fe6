"""Runs a stage over batches from the ledger. A batch may span domains.

Neither one episode's failure nor one domain's lock holds up the others.
"""

import logging
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal

from epigraph.errors import Busy, Unavailable
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import RateLimited, Suspended
from epigraph.storage import claims, domain_locks, domains, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job, Stage, by_domain

log = logging.getLogger("epigraph")

BATCH_SIZE = 256
# Postgres's table of locks has room for this many a transaction, by default.
LOCKED_DOMAINS = 64
# Shorter than Postgres's deadlock_timeout, so that a worker gives way before a user's command does.
LOCK_SECONDS = 0.75
# A batch costs much the same whatever its size, so bulk work is left to gather for a moment.
_GATHER_SECONDS = 0.15

Work = Callable[[Sequence[Job]], None]
Lock = Literal["none", "shared", "exclusive"]
# Writes what a stage makes of the jobs, and may return those that must not advance.
Write = Callable[[Transaction, Mapping[int, Domain], Sequence[Job]], Collection[Job] | None]


def drain(runtime: Runtime, stage: Stage, work: Work, domains_at_once: int = BATCH_SIZE) -> None:
    """Takes batches until none is due. `work` advances the ledger itself."""
    while jobs := runtime.claim(stage, BATCH_SIZE):
        if len(jobs) == BATCH_SIZE:
            runtime.store.broker.wake(stage)  # There is more, and another worker may be idle.
        groups = list(by_domain(jobs).values())
        with runtime.holding(jobs):
            for start in range(0, len(groups), domains_at_once):
                part = [job for group in groups[start : start + domains_at_once] for job in group]
                attempt(runtime, part, work)
                announce(runtime, stage, part)
                runtime.active_at[stage] = time.monotonic()
        if jobs[0].is_bulk and len(jobs) < BATCH_SIZE and not jobs[0].is_suspect:
            runtime.stopping.wait(_GATHER_SECONDS)


def announce(runtime: Runtime, stage: Stage, jobs: Sequence[Job]) -> None:
    if following := ledger.next_stage(stage):
        runtime.store.broker.wake(following)
    log.info("ran a batch", extra={"stage": stage, "episodes": [job.key for job in jobs]})


def attempt(runtime: Runtime, jobs: Sequence[Job], work: Work) -> None:
    """A batch that fails is halved until the cause is alone: by domain, and then by episode."""
    stage = jobs[0].stage
    try:
        if runtime.stopping.is_set() or runtime.pauses.is_paused(stage):
            runtime.abandon(jobs)
            return
        work(jobs)
    except (RateLimited, Suspended) as error:
        runtime.pauses.back_off(stage, error)
        runtime.release(jobs, str(error))
    except Exception as error:
        if isinstance(error, Unavailable) and not isinstance(error, Busy):
            raise
        groups = list(by_domain(jobs).values())
        if isinstance(error, Busy) and len(groups) == 1:
            runtime.postpone(jobs)
        elif len(jobs) == 1:
            with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
                runtime.fail(tx, jobs[0], error)
        else:
            groups = groups if len(groups) > 1 else [[job] for job in jobs]
            for half in (groups[: len(groups) // 2], groups[len(groups) // 2 :]):
                attempt(runtime, [job for group in half for job in group], work)


def lock_domains(
    runtime: Runtime, tx: Transaction, stage: Stage, domain_ids: set[int], *, shared: bool
) -> set[int]:
    """Returns those that it locked. It waits for one only if the stage has no other work."""
    locked = domain_locks.try_lock(tx, domain_ids, shared=shared)
    if locked or len(domain_ids) > 1:
        return locked
    skipped = domain_ids | runtime.pauses.skipped_domains(stage)
    if claims.due_domains(tx, stage, runtime.claimant, 1, claims.Turn(), skipped):
        return set()
    domains.lock(tx, min(domain_ids), shared=shared)
    return domain_ids


def across_domains(runtime: Runtime, write: Write, lock: Lock) -> Work:
    """Checks the leases, writes and advances the ledger at once: so a repeat does nothing."""

    def work(jobs: Sequence[Job]) -> None:
        stage, ready = jobs[0].stage, {job.domain_id for job in jobs}
        with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
            if lock != "none":
                ready = lock_domains(runtime, tx, stage, ready, shared=lock == "shared")
            locked_at = time.monotonic()
            found = domains.by_ids(tx, ready) if ready else {}
            if held := ledger.hold(tx, [job for job in jobs if job.domain_id in found]):
                staying = write(tx, found, held) or ()
                ledger.advance(tx, [job for job in held if job not in staying])
                if staying:
                    runtime.pauses.expect_retry(2)
        if lock != "none":
            runtime.note_lock_use(stage, (time.monotonic() - locked_at) * len(ready), len(held))
        runtime.pauses.stop_skipping(stage, ready)
        runtime.postpone([job for job in jobs if job.domain_id not in ready])

    return work


def drain_locked(runtime: Runtime, stage: Stage, write: Write, lock: Lock) -> None:
    drain(runtime, stage, across_domains(runtime, write, lock), LOCKED_DOMAINS)
