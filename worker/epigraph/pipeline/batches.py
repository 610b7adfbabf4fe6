"""Runs a stage over batches from the ledger, and keeps one episode's failure from the others."""

import logging
from collections.abc import Callable, Collection, Sequence
from typing import Literal

from epigraph.errors import Unavailable
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import RateLimited, Suspended
from epigraph.storage import domains, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job, Stage

log = logging.getLogger("epigraph")

BATCH_SIZE = 256
# A batch costs much the same whatever its size, so bulk work is left to gather for a moment.
_GATHER_SECONDS = 0.15

Work = Callable[[Sequence[Job]], None]


def drain(runtime: Runtime, stage: Stage, work: Work) -> None:
    """Takes batches until none is due. `work` advances the ledger itself."""
    while jobs := runtime.claim(stage, BATCH_SIZE):
        if len(jobs) == BATCH_SIZE:
            runtime.store.broker.wake(stage)  # There is more, and another worker may be idle.
        with runtime.holding(jobs):
            _attempt(runtime, jobs, work)
        announce(runtime, stage, jobs)
        if jobs[0].is_bulk and len(jobs) < BATCH_SIZE and not jobs[0].is_suspect:
            runtime.stopping.wait(_GATHER_SECONDS)


def announce(runtime: Runtime, stage: Stage, jobs: Sequence[Job]) -> None:
    if following := ledger.next_stage(stage):
        runtime.store.broker.wake(following)
    log.info("ran a batch", extra={"stage": stage, "episodes": [job.key for job in jobs]})


def _attempt(runtime: Runtime, jobs: Sequence[Job], work: Work) -> None:
    stage = jobs[0].stage
    try:
        if runtime.stopping.is_set() or runtime.is_paused(stage):
            runtime.abandon(jobs)
            return
        work(jobs)
        runtime.notices.pop(stage, None)
    except Unavailable:
        raise
    except (RateLimited, Suspended) as error:
        hold_off(runtime, stage, error)
        with runtime.store.transaction() as tx:
            ledger.release(tx, jobs, reason=str(error))
    except Exception as error:
        if len(jobs) == 1:
            with runtime.store.transaction() as tx:
                runtime.fail(tx, jobs[0], error)
        else:
            _attempt(runtime, jobs[: len(jobs) // 2], work)
            _attempt(runtime, jobs[len(jobs) // 2 :], work)


def hold_off(runtime: Runtime, stage: Stage, error: RateLimited | Suspended) -> None:
    if isinstance(error, RateLimited):
        runtime.pause(stage, error.seconds)
    else:
        runtime.suspend(stage, str(error))


def in_one_transaction(
    runtime: Runtime,
    write: Callable[[Transaction, Domain, Sequence[Job]], Collection[Job] | None],
    lock: Literal["none", "shared", "exclusive"],
) -> Work:
    """Checks the leases, writes and advances the ledger at once: so a repeat does nothing."""

    def work(jobs: Sequence[Job]) -> None:
        with runtime.store.transaction() as tx:
            if lock == "none":
                domain = domains.by_id(tx, jobs[0].domain_id)
            else:
                domain = domains.lock(tx, jobs[0].domain_id, shared=lock == "shared")
            if held := ledger.hold(tx, jobs):
                staying = write(tx, domain, held) or ()
                ledger.advance(tx, [job for job in held if job not in staying])

    return work
