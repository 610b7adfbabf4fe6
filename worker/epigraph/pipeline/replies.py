"""Commits finished extraction calls, of any domains, and moves their episodes on in the ledger."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from epigraph.errors import Busy, Unavailable
from epigraph.extraction import reading
from epigraph.pipeline import batches
from epigraph.pipeline.calls import Call, EpisodeCalls, Interrupted
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import Extractor, RateLimited, Suspended, Usage
from epigraph.storage import ledger, model_choices
from epigraph.storage.database import Transaction
from epigraph.storage.results import Spending

LOCK_SECONDS = 0.25
_RETRY_SECONDS = 0.25


def commit(runtime: Runtime, extractor: Extractor, calls: Sequence[Call]) -> list[Call]:
    """Returns the calls of busy domains. They are paid for: keep them, and commit them later."""
    try:
        _commit_patiently(runtime, extractor, calls)
    except Exception as error:
        if isinstance(error, Unavailable) and not isinstance(error, Busy):
            raise
        parts = _split(calls, lambda call: call.episode.job.domain_id)
        if not parts and isinstance(error, Busy):
            runtime.pauses.skip_domains("extract", [calls[0].episode.job.domain_id])
            return list(calls)
        if parts := parts or _split(calls, lambda call: call.episode.job):
            return [kept for part in parts for kept in commit(runtime, extractor, part)]
        episode = calls[0].episode
        if episode.is_void:
            raise
        episode.error, episode.is_void, episode.has_progressed = error, True, False
        return commit(runtime, extractor, calls)
    if ended := list({call.episode.job for call in calls if call.episode.is_over}):
        runtime.forget(ended)
        batches.announce(runtime, "extract", ended)
    return []


def _split(calls: Sequence[Call], key: Callable[[Call], Hashable]) -> list[list[Call]]:
    """Two halves that share no key, or nothing if all calls have the same."""
    keys = list(dict.fromkeys(map(key, calls)))
    first = set(keys[: len(keys) // 2])
    return [[c for c in calls if (key(c) in first) == side] for side in (True, False) if first]


def _commit_patiently(runtime: Runtime, extractor: Extractor, calls: Sequence[Call]) -> None:
    """Waits out a restart of Postgres."""
    deadline = time.monotonic() + runtime.settings.lease_seconds
    while True:
        try:
            with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
                return _write(tx, runtime, extractor, calls)
        except Unavailable as error:
            if isinstance(error, Busy) or time.monotonic() > deadline:
                raise
            if runtime.stopping.wait(_RETRY_SECONDS):
                raise


def _write(tx: Transaction, runtime: Runtime, extractor: Extractor, calls: Sequence[Call]) -> None:
    episodes = {call.episode.job: call.episode for call in calls}
    unset = {c.episode.domain.id for c in calls if c.reply and not c.episode.domain.extractor}
    taken = model_choices.record_extractor(tx, unset, extractor.name)
    void = reading.void_episodes(tx, [call.unread for call in calls])
    held = {job: episodes[job] for job in ledger.hold(tx, list(episodes))}
    for job, episode in held.items():
        if job.domain_id in taken or job.episode_id in void:
            episode.error, episode.is_void = Interrupted(), True
    kept = [call for call in calls if call.episode.job in held and not call.episode.is_void]
    reading.store_replies(tx, extractor, [(call.unread, call.reply) for call in kept if call.reply])
    by_episode: dict[int, Usage] = defaultdict(Usage)
    by_domain: dict[int, Usage] = defaultdict(Usage)
    for call in calls:
        by_domain[call.episode.job.domain_id] += call.usage
        if call.episode.job in held and call.usage.calls:
            by_episode[call.episode.job.episode_id] += call.usage
    ledger.attribute(tx, {key: _spending(usage) for key, usage in by_episode.items()})
    _settle(tx, runtime, [episode for episode in held.values() if episode.is_over])
    ledger.charge_each(tx, {key: _spending(usage) for key, usage in by_domain.items()})


def _spending(usage: Usage) -> Spending:
    return Spending(
        usage.calls, usage.input_tokens, usage.output_tokens, cached_tokens=usage.cached_tokens
    )


def _settle(tx: Transaction, runtime: Runtime, episodes: Sequence[EpisodeCalls]) -> None:
    ledger.advance(tx, [e.job for e in episodes if e.error is None and not e.has_more])
    ledger.release(tx, [e.job for e in episodes if e.error is None and e.has_more])
    by_reason = defaultdict(list)
    for episode in episodes:
        if isinstance(episode.error, RateLimited | Suspended | Interrupted):
            by_reason[str(episode.error)].append(episode.job)
        elif episode.error and episode.has_progressed:
            # Else one bad reply in a hundred would be enough to fail every long episode.
            ledger.release(tx, [episode.job], runtime.settings.retry_seconds)
            runtime.pauses.expect_retry(runtime.settings.retry_seconds)
        elif episode.error:
            runtime.fail(tx, episode.job, episode.error)
    for reason, jobs in by_reason.items():
        ledger.release(tx, jobs, reason=reason or None)
