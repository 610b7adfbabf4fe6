"""What the extract stage does with a chunk: finds it unread, has it read, and stores the reply."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from epigraph.extraction.rules.grounding import ground
from epigraph.extraction.splits import extract_whole
from epigraph.model.chunks import Chunk
from epigraph.providers.base import Extractor, Reply
from epigraph.storage import domains, extractions
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job


class Unread(NamedTuple):
    """A chunk that needs a call. `saw` is the episodes that its earlier turns are from."""

    episode_id: int
    input_hash: str
    chunk: Chunk
    saw: list[int]


def unread_chunks(
    tx: Transaction, domain: Domain, jobs: Sequence[Job], limit: int
) -> dict[int, list[Unread]]:
    """Up to `limit` chunks of each job, by episode. A job with none can advance."""
    found = extractions.unread_chunks(tx, jobs, limit)
    count, unread = domain.settings.context_episodes, {}
    for job in jobs:
        before = extractions.earlier_in_thread(tx, job, count) if count else []
        earlier = tuple(turn for _, chunk in before for turn in chunk.turns[-2:])
        saw = [each.episode_id for each in before]
        unread[job.episode_id] = [
            Unread(job.episode_id, each.input_hash, replace(each.chunk, earlier=earlier), saw)
            for each in found[job.episode_id]
        ]
    return unread


def read(extractor: Extractor, domain: Domain, unread: Unread) -> Reply:
    """Makes the call. It uses no database, and is safe in any thread."""
    return extract_whole(extractor, unread.chunk, domain.vocabulary)


def saw_forgotten(tx: Transaction, domain: Domain, chunks: Sequence[Unread]) -> set[int]:
    """The episodes whose replies must not be stored: the extractor saw one since forgotten.

    It takes locks: call it in the transaction that stores the replies, before `ledger.hold`.
    """
    if seen := {episode_id for each in chunks for episode_id in each.saw}:
        domains.lock(tx, domain.id, shared=True)
    remembered = extractions.still_remembered(tx, seen)
    return {each.episode_id for each in chunks if not remembered.issuperset(each.saw)}


def store(
    tx: Transaction, domain: Domain, extractor: Extractor, replies: Sequence[tuple[Unread, Reply]]
) -> None:
    """Takes only the replies of jobs that `ledger.hold` returned in this transaction."""
    rows = []
    for unread, reply in replies:
        grounded = ground(reply.extraction, unread.chunk, domain.vocabulary)
        rows.append(
            {
                "episode_id": unread.episode_id,
                "input_hash": unread.input_hash,
                "extraction": grounded.extraction.model_dump(exclude_defaults=True),
                "dropped": grounded.dropped,
                "extractor": extractor.name,
                "prompt_version": extractor.prompt_version,
                "input_tokens": reply.usage.input_tokens,
                "output_tokens": reply.usage.output_tokens,
                "saw": unread.saw or None,
            }
        )
    extractions.store(tx, rows)
