"""Extract: keeps the model busy with one call a chunk, and commits replies as they arrive.

Calls run in threads of their own, and hold no lock, transaction or connection.
"""

import time
from collections import defaultdict
from collections.abc import Sequence

from epigraph.errors import Unavailable
from epigraph.extraction import reading
from epigraph.pipeline import batches
from epigraph.pipeline.calls import Call, Calls, Errand, Interrupted
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import Extractor, RateLimited, Suspended, Usage
from epigraph.storage import domains, extractions, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import Spending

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
    with Calls(runtime, runtime.extractor) as calls:
        try:
            _pump(runtime, runtime.extractor, calls)
        finally:
            runtime.abandon([job for job in runtime.held() if job.stage == "extract"])
    if not runtime.is_paused("extract"):
        runtime.notices.pop("extract", None)


def _pump(runtime: Runtime, extractor: Extractor, calls: Calls) -> None:
    while True:
        while (room := _room(runtime, calls)) > 0 and _start_more(runtime, calls, room):
            pass
        if not calls.outstanding:
            return
        runtime.active_at["extract"] = time.monotonic()
        by_domain = defaultdict(list)
        for call in calls.finished(_LOOK_SECONDS, _GROUP_SECONDS):
            by_domain[call.errand.job.domain_id].append(call)
        for finished in by_domain.values():
            _commit_patiently(runtime, extractor, finished)


def _room(runtime: Runtime, calls: Calls) -> int:
    if "extract" in runtime.notices:  # One call is enough to learn whether the cause is gone.
        return 1 - calls.outstanding
    is_quick = calls.typical_seconds < _QUICK_CALL_SECONDS
    ahead = _QUICK_CALLS_AHEAD if is_quick else calls.width // 4
    room = calls.width + ahead - calls.outstanding
    return room if not is_quick or room >= ahead // 2 else 0


def _start_more(runtime: Runtime, calls: Calls, room: int) -> bool:
    try:
        jobs = runtime.claim("extract", room)
    except Unavailable:
        if not calls.outstanding:
            raise
        return False
    if not jobs:
        return False
    if len(jobs) == room and not calls.outstanding:
        runtime.store.broker.wake("extract")  # There is more, and another worker may be idle.
    errands, complete, excess = [], [], []
    with runtime.store.transaction() as tx:
        domain = domains.by_id(tx, jobs[0].domain_id)
        # A long episode goes in slices, between which others get their turn.
        slice_size = max(room, calls.width) if "extract" not in runtime.notices else 1
        unread = reading.unread_chunks(tx, domain, jobs, slice_size + 1)
        for job in jobs:
            chunks = unread[job.episode_id]
            if not chunks:
                complete.append(job)
            elif room <= 0:
                excess.append(job)
            else:
                has_more = len(chunks) > slice_size
                errands.append(Errand(job, domain, chunks[:slice_size], has_more))
                room -= len(chunks)
        ledger.advance(tx, ledger.hold(tx, complete) if complete else [])
        ledger.release(tx, excess)
    runtime.forget(complete + excess)
    calls.start(errands)
    if complete:
        batches.announce(runtime, "extract", complete)
    return True


def _commit_patiently(runtime: Runtime, extractor: Extractor, finished: Sequence[Call]) -> None:
    """Replies are paid for, so they wait out a restart of Postgres."""
    for call in finished:
        call.errand.note(call)
        if isinstance(call.error, RateLimited | Suspended):
            batches.hold_off(runtime, "extract", call.error)
        elif call.error is None and not runtime.is_paused("extract"):
            runtime.notices.pop("extract", None)
    deadline = time.monotonic() + runtime.settings.lease_seconds
    while True:
        try:
            with runtime.store.transaction() as tx:
                _commit(tx, runtime, extractor, finished)
            break
        except Unavailable:
            if time.monotonic() > deadline or runtime.stopping.wait(0.25):
                raise
    ended = list({call.errand.job for call in finished if call.errand.is_over})
    runtime.forget(ended)
    if ended:
        batches.announce(runtime, "extract", ended)


def _commit(
    tx: Transaction, runtime: Runtime, extractor: Extractor, finished: Sequence[Call]
) -> None:
    errands = {call.errand.job: call.errand for call in finished}
    domain = finished[0].errand.domain
    is_ours = True
    void = reading.saw_forgotten(tx, domain, [call.unread for call in finished])
    if domain.extractor is None and any(call.error is None for call in finished):
        is_ours = extractions.record_extractor(tx, domain.id, extractor.name)
    held = {job: errands[job] for job in ledger.hold(tx, list(errands))}
    for errand in held.values():
        if not is_ours or errand.job.episode_id in void:
            errand.error = Interrupted()
            errand.is_void = True
    usage: dict[int, Usage] = defaultdict(Usage)
    for call in finished:
        usage[call.errand.job.episode_id] += call.usage
    reading.store(
        tx,
        domain,
        extractor,
        [
            (call.unread, call.reply)
            for call in finished
            if call.reply and call.errand.job in held and not call.errand.is_void
        ],
    )
    spent = {job.episode_id: _spending(usage[job.episode_id]) for job in held}
    ledger.attribute(tx, {episode_id: each for episode_id, each in spent.items() if any(each)})
    _settle(tx, runtime, [errand for errand in held.values() if errand.is_over])
    ledger.charge(tx, domain.id, _spending(sum(usage.values(), Usage())))


def _spending(usage: Usage) -> Spending:
    return Spending(usage.calls, usage.input_tokens, usage.output_tokens)


def _settle(tx: Transaction, runtime: Runtime, errands: Sequence[Errand]) -> None:
    ledger.advance(tx, [e.job for e in errands if e.error is None and not e.has_more])
    ledger.release(tx, [e.job for e in errands if e.error is None and e.has_more])
    for errand in errands:
        if isinstance(errand.error, RateLimited | Suspended | Interrupted):
            ledger.release(tx, [errand.job], reason=str(errand.error) or None)
        elif errand.error and errand.has_progressed:
            # Else one bad reply in a hundred would be enough to fail every long episode.
            ledger.release(tx, [errand.job], runtime.settings.retry_seconds)
            runtime.expect_retry(runtime.settings.retry_seconds)
        elif errand.error:
            runtime.fail(tx, errand.job, errand.error)
