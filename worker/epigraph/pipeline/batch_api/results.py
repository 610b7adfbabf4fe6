"""Stores the replies in a batch's result file. Reading it again stores and charges nothing."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import IO, Any, NamedTuple

from epigraph.extraction import reading
from epigraph.extraction.chat import extraction_in
from epigraph.extraction.reading import Unread
from epigraph.extraction.threads import Context
from epigraph.model.chunks import Chunk
from epigraph.pipeline.replies import LOCK_SECONDS
from epigraph.providers.base import ProviderError, Reply, Usage
from epigraph.providers.openai_api import read_usage
from epigraph.providers.openai_batches import completion_in
from epigraph.storage import batch_requests, batches, domains, ledger, model_choices, parking
from epigraph.storage.batch_requests import Request
from epigraph.storage.batches import Batch
from epigraph.storage.database import Transaction
from epigraph.storage.results import Spending
from epigraph.storage.store import Store

_PAGE_LINES = 250


class _Author(NamedTuple):
    name: str
    prompt_version: str


def store_all(store: Store, batch: Batch, file: IO[bytes]) -> Batch:
    while lines := list(islice(file, _PAGE_LINES)):
        completions = dict(filter(None, map(completion_in, lines)))
        with store.transaction(lock_seconds=LOCK_SECONDS) as tx:
            batch = _store(tx, batch, completions)
    return batch


def _store(tx: Transaction, batch: Batch, completions: Mapping[int, dict[str, Any]]) -> Batch:
    requests = {r.number: r for r in batch_requests.unsettled(tx, batch.id, completions)}
    if batch.domain_id is None or not requests:
        return batch
    usage, replies = {}, {}
    for number, request in requests.items():
        usage[number] = read_usage(completions[number].get("usage"), request.estimated_tokens)
        with suppress(ProviderError):  # An ordinary call reads the chunk, or says why it cannot.
            if unread := _unread(request):
                replies[number] = unread, Reply(extraction_in(completions[number]), usage[number])
    if replies and not _may_serve(tx, batch.domain_id, batch.extractor):
        replies = {}
    void = reading.void_episodes(tx, [unread for unread, _ in replies.values()])
    held = parking.hold(tx, {each.episode_id for each in requests.values() if each.episode_id})
    current = {
        number: each.episode_id
        for number, each in requests.items()
        if each.episode_id and held.get(each.episode_id) == each.version_id
    }
    wanted = [number for number in replies if number in current and current[number] not in void]
    # An erasure may have withdrawn a request since it was read above.
    settled = batch_requests.settle(tx, batch.id, wanted, "stored")
    kept = [replies[number] for number, episode_id in settled.items() if episode_id]
    reading.store_replies(tx, _Author(batch.extractor, batch.prompt_version), kept)
    settled |= batch_requests.settle(tx, batch.id, requests, "unused")

    by_episode: dict[int, Usage] = defaultdict(Usage)
    for number in settled.keys() & current.keys():
        by_episode[current[number]] += usage[number]
    ledger.attribute(tx, {key: _spending(each) for key, each in by_episode.items()})
    ledger.charge(tx, batch.domain_id, _spending(sum(map(usage.__getitem__, settled), Usage())))
    return batches.update(tx, batch, stored=batch.stored + len(kept))


def _may_serve(tx: Transaction, domain_id: int, extractor: str) -> bool:
    """The domain may have changed over to another extractor while the batch ran."""
    if model_choices.in_force(tx, domain_id).extractor not in (None, extractor):
        return False
    unset = [each.id for each in domains.by_ids(tx, [domain_id]).values() if not each.extractor]
    return not model_choices.record_extractor(tx, unset, extractor)


def _unread(request: Request) -> Unread | None:
    """Without the text, which storing a reply does not need."""
    if request.episode_id is None or request.input_hash is None:
        return None
    context = None
    if request.context_hash:
        chunk_ids = tuple(request.context_chunk_ids or ())
        context = Context((), tuple(request.saw or ()), request.context_hash, chunk_ids)
    return Unread(request.episode_id, request.input_hash, Chunk(()), context)


def _spending(usage: Usage) -> Spending:
    return Spending(
        usage.calls,
        usage.input_tokens,
        usage.output_tokens,
        cached_tokens=usage.cached_tokens,
        batch_input_tokens=usage.input_tokens,
        batch_cached_tokens=usage.cached_tokens,
        batch_output_tokens=usage.output_tokens,
    )
