"""A chunk's way through extraction: it is found unread, is read, has its reply stored, and then
has that reply grounded."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from epigraph.extraction import threads
from epigraph.extraction.rules.roles import for_extractor
from epigraph.extraction.splits import extract_whole
from epigraph.extraction.threads import NO_CONTEXT, Context
from epigraph.model.chunks import Chunk
from epigraph.model.extraction import Extraction
from epigraph.providers.base import Extractor, Reply, Usage
from epigraph.storage import extractions
from epigraph.storage.chunks import read_chunk
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job


class Unread(NamedTuple):
    """A chunk that needs a call. It has no `context` if its domain has thread context off."""

    episode_id: int
    input_hash: str
    chunk: Chunk
    context: Context | None

    @property
    def saw(self) -> tuple[int, ...]:
        return self.context.saw if self.context else ()


class Author(Protocol):
    """An extractor, or the record of the one that a batch was made for."""

    @property
    def name(self) -> str: ...

    @property
    def prompt_version(self) -> str: ...


def unread(
    tx: Transaction, domains: Mapping[int, Domain], jobs: Sequence[Job], limit: int
) -> dict[int, list[Unread]]:
    """Up to `limit` chunks of each job, by episode. A job with none can advance."""
    # `resolve` does this too, but an episode whose calls fail never gets there.
    threads.requeue_successors(tx, domains, jobs)
    contexts = threads.contexts(tx, {j.version_id: domains[j.domain_id].settings for j in jobs})
    hashes = {version_id: context.hash for version_id, context in contexts.items()}
    job_of = {job.episode_id: job for job in jobs}
    found: dict[int, list[Unread]] = defaultdict(list)
    for row in extractions.unread_chunks(tx, hashes, NO_CONTEXT.hash, limit):
        job = job_of[row.episode_id]
        context = contexts[job.version_id] if row.is_opening else NO_CONTEXT
        chunk = replace(read_chunk(row), earlier=context.turns)
        is_on = domains[job.domain_id].settings.context_episodes > 0
        found[job.episode_id].append(
            Unread(job.episode_id, row.input_hash, chunk, context if is_on else None)
        )
    return {job.episode_id: found[job.episode_id] for job in jobs}


def read(extractor: Extractor, domain: Domain, unread: Unread) -> Reply:
    """Makes the call. It uses no database, and is safe in any thread."""
    if chunk := for_extractor(unread.chunk, domain.settings):
        return extract_whole(extractor, chunk, domain.vocabulary)
    return Reply(Extraction(entities=[], facts=[]), Usage())


def void_episodes(tx: Transaction, chunks: Sequence[Unread]) -> set[int]:
    """The episodes whose replies must not be stored: the extractor saw text that has since gone.

    It takes locks: call it in the transaction that stores the replies, before `ledger.hold`.
    """
    remembered = extractions.lock_remembered(tx, {seen for each in chunks for seen in each.saw})
    seen = [(each.episode_id, each.context) for each in chunks if each.context]
    stored = extractions.stored_chunks(tx, {i for _, context in seen for i in context.chunk_ids})
    return {
        episode_id
        for episode_id, context in seen
        if not (remembered.issuperset(context.saw) and stored.issuperset(context.chunk_ids))
    }


def store_replies(
    tx: Transaction, extractor: Author, replies: Sequence[tuple[Unread, Reply]]
) -> None:
    """Takes only the replies of episodes that this transaction holds in the ledger."""
    rows = [
        {
            "episode_id": unread.episode_id,
            "input_hash": unread.input_hash,
            "context_hash": unread.context.hash if unread.context else None,
            "saw": unread.saw or None,
            "extraction": reply.extraction.model_dump(exclude_defaults=True),
            "is_raw": True,
            "dropped": {},
            "extractor": extractor.name,
            "prompt_version": extractor.prompt_version,
            "input_tokens": reply.usage.input_tokens,
            "output_tokens": reply.usage.output_tokens,
        }
        for unread, reply in replies
    ]
    extractions.store(tx, rows)
