"""Extract: keeps the model busy with one call a chunk, and commits replies as they arrive.

Calls run in threads of their own, and hold no lock, transaction or connection. A claim and a commit
may span domains; a call holds one episode's chunk, and never another domain's text.
"""

import time
from collections.abc import Sequence

from epigraph.errors import Unavailable
from epigraph.extraction import reading
from epigraph.pipeline import batches, replies
from epigraph.pipeline.calls import Call, CallPool, EpisodeCalls
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import Extractor
from epigraph.storage import domains, ledger
from epigraph.storage.ledger import Job

# How often a worker with calls in flight and room for more asks the ledger again.
_LOOK_SECONDS = 0.1
# While calls are this quick, a round trip to the ledger for each few would be the bottleneck.
_QUICK_CALL_SECONDS = 0.3
_QUICK_CALLS_AHEAD = 128
# Replies that arrive this close together share a commit.
_GROUP_SECONDS = 0.04


def run(runtime: Runtime) -> None:
    if runtime.extractor is None:
        return
    with CallPool(runtime, runtime.extractor) as pool:
        try:
            _keep_busy(runtime, runtime.extractor, pool)
        finally:
            runtime.abandon([job for job in runtime.held() if job.stage == "extract"])
    runtime.pauses.clear_notice("extract")


def _keep_busy(runtime: Runtime, extractor: Extractor, pool: CallPool) -> None:
    uncommitted: list[Call] = []
    while True:
        while (room := _room(runtime, pool)) > 0 and _start_more(runtime, pool, room):
            pass
        if not pool.outstanding and (not uncommitted or runtime.stopping.is_set()):
            if uncommitted:
                replies.commit(runtime, extractor, uncommitted)
            return
        runtime.active_at["extract"] = time.monotonic()
        for call in pool.finished(_LOOK_SECONDS, _GROUP_SECONDS):
            call.episode.note(call)
            uncommitted.append(call)
        busy = runtime.pauses.skipped_domains("extract")
        ready = [call for call in uncommitted if call.episode.job.domain_id not in busy]
        uncommitted = [call for call in uncommitted if call.episode.job.domain_id in busy]
        uncommitted += replies.commit(runtime, extractor, ready) if ready else []


def _room(runtime: Runtime, pool: CallPool) -> int:
    if "extract" in runtime.pauses.notices:  # One call shows whether the cause is gone.
        return 1 - pool.outstanding
    if pool.typical_seconds < _QUICK_CALL_SECONDS:
        room = pool.width + _QUICK_CALLS_AHEAD - pool.outstanding
        return room if room >= _QUICK_CALLS_AHEAD // 2 else 0
    # An import's calls end in waves, and each thread must find its next chunk waiting. Live work
    # is better left to another worker.
    ahead = pool.width if pool.is_on_bulk else pool.width // 4
    return pool.width + ahead - pool.outstanding


def _start_more(runtime: Runtime, pool: CallPool, room: int) -> bool:
    try:
        jobs = runtime.claim("extract", room)
    except Unavailable:
        if not pool.outstanding:
            raise
        return False
    if len(jobs) == room and not pool.outstanding:
        runtime.store.broker.wake("extract")  # There is more, and another worker may be idle.
    if not jobs:
        return False
    started: set[Job] = set()
    try:
        batches.attempt(runtime, jobs, lambda part: started.update(_start(runtime, pool, part)))
    except Unavailable:
        # The replies that are on their way must still be committed.
        runtime.abandon([job for job in jobs if job not in started])
        return False
    runtime.forget([job for job in jobs if job not in started])
    return True


def _start(runtime: Runtime, pool: CallPool, jobs: Sequence[Job]) -> list[Job]:
    """Returns the jobs that now have calls in the pool."""
    started, complete, excess = [], [], []
    room = max(_room(runtime, pool), 1)
    # A long episode goes in slices, between which others get their turn.
    slice_size = 1 if "extract" in runtime.pauses.notices else max(room, pool.width)
    with runtime.store.transaction(lock_seconds=batches.LOCK_SECONDS) as tx:
        found = domains.by_ids(tx, {job.domain_id for job in jobs})
        present = [job for job in jobs if job.domain_id in found]
        unread = reading.unread(tx, found, present, slice_size + 1)
        for job in present:
            chunks = unread[job.episode_id]
            if not chunks:
                complete.append(job)
            elif room <= 0:
                excess.append(job)
            else:
                domain, has_more = found[job.domain_id], len(chunks) > slice_size
                started.append(EpisodeCalls(job, domain, chunks[:slice_size], has_more))
                room -= len(chunks)
        ledger.advance(tx, ledger.hold(tx, complete))
        ledger.release(tx, excess)
    pool.start(started)
    if complete:
        batches.announce(runtime, "extract", complete)
    return [each.job for each in started]
