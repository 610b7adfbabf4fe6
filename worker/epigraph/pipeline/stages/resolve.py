"""Resolve: grounds each episode's replies, settles who is who within it, and stages the result.

Who they are across episodes is settled when `contradict` publishes them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from epigraph.extraction import threads
from epigraph.extraction.rules.grounding import ground
from epigraph.extraction.rules.mentions import Reading, read_episode
from epigraph.extraction.rules.roles import as_evidence
from epigraph.extraction.threads import NO_CONTEXT, Context
from epigraph.facts.rules.statements import assertion_row
from epigraph.model.chunks import Chunk, read_stored
from epigraph.model.extraction import Extraction
from epigraph.model.mention import mention_row
from epigraph.pipeline.batches import across_domains, drain
from epigraph.pipeline.runtime import Runtime
from epigraph.storage import dropped, extractions, ledger, staging
from epigraph.storage.chunks import read_chunk
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.extractions import ExtractedRow
from epigraph.storage.ledger import Job
from epigraph.storage.staging import Version

# How soon an episode looks again at a successor that another transaction held.
_BLOCKED_SECONDS = 0.2


def run(runtime: Runtime) -> None:
    def work(jobs: Sequence[Job]) -> None:
        sent_back: set[int] = set()
        across_domains(runtime, partial(resolve, sent_back=sent_back), "none")(jobs)
        if sent_back:
            runtime.store.broker.wake("extract")

    drain(runtime, "resolve", work)


def resolve(
    tx: Transaction,
    domains: Mapping[int, Domain],
    jobs: Sequence[Job],
    sent_back: set[int] | None = None,
) -> set[Job]:
    """Returns the jobs that must not advance. Adds what it queues at `extract` to `sent_back`."""
    contexts = threads.contexts(tx, {j.version_id: domains[j.domain_id].settings for j in jobs})
    hashes = {version_id: context.hash for version_id, context in contexts.items()}
    stale = {row.episode_id for row in extractions.unread_chunks(tx, hashes, NO_CONTEXT.hash, 1)}
    successors, blocked = threads.requeue_successors(tx, domains, jobs)
    if sent_back is not None:
        sent_back |= stale | successors
    blocked -= stale
    if stale:
        ledger.rewind(tx, stale, "extract", is_bulk=all(job.is_bulk for job in jobs))
    ledger.release(tx, [job for job in jobs if job.episode_id in blocked], _BLOCKED_SECONDS)
    staying = stale | blocked
    ready = [job for job in jobs if job.episode_id not in staying]
    if ready:
        _read_all(tx, domains, ready, contexts)
    return set(jobs) - set(ready)


def _read_all(
    tx: Transaction,
    domains: Mapping[int, Domain],
    jobs: Sequence[Job],
    contexts: Mapping[int, Context],
) -> None:
    episode_of = {job.version_id: job.episode_id for job in jobs}
    chunks = defaultdict(list)
    for row in extractions.extracted_chunks(tx, episode_of):
        chunks[row.version_id].append(row)
    readings, dropped_rows = [], []
    for version in staging.versions(tx, episode_of):
        domain = domains[version.domain_id]
        reading, rows = _read(version, chunks[version.id], contexts[version.id], domain)
        readings.append((version, reading))
        dropped_rows += rows
    # A reply from an export may have been stored before the episodes that it saw.
    extractions.note_seen(tx, {job.episode_id: contexts[job.version_id].saw for job in jobs})
    staging.retire_staged(tx, episode_of.values())
    dropped.delete(tx, episode_of.values())
    tx.insert("dropped", dropped_rows)
    _stage(tx, readings)


def _read(
    version: Version, rows: Sequence[ExtractedRow], context: Context, domain: Domain
) -> tuple[Reading, list[dict[str, Any]]]:
    """Also returns the rows of what grounding dropped."""
    episode, parts = read_stored(version.payload, version.occurred_at)
    version.payload.clear()  # The chunks of a long episode need its memory.
    found = []
    dropped_rows: list[dict[str, Any]] = []
    for row in () if episode.is_supplied else rows:
        turns = tuple(
            replace(turn, speaker=parts[turn.part].speaker, role=parts[turn.part].role)
            for turn in read_chunk(row).turns
        )
        earlier = context.turns if row.context_hash == context.hash else ()
        chunk = as_evidence(Chunk(turns, earlier), domain.settings)
        extraction = Extraction.model_validate_json(row.extraction)
        if row.is_raw:
            extraction, items = ground(extraction, chunk, domain.vocabulary)
            place = {"domain_id": domain.id, "episode_id": version.episode_id}
            for item in items:
                numbers = {"number": len(dropped_rows), "position": row.position}
                dropped_rows.append(place | numbers | item._asdict())
        found.append((chunk, extraction))
    return read_episode(episode, parts, version.occurred_at, found, domain.vocabulary), dropped_rows


def _stage(tx: Transaction, readings: Sequence[tuple[Version, Reading]]) -> None:
    count = sum(len(reading.mentions) for _, reading in readings)
    new_ids = iter(tx.new_ids("episode_entity_mentions", count))
    mentions, assertions = [], []
    for version, reading in readings:
        shared = {"episode_id": version.episode_id, "version_id": version.id, "state": "staged"}
        id_of = {mention.slot: next(new_ids) for mention in reading.mentions}
        mentions += [
            shared
            | {"id": id_of[mention.slot], "occurred_at": version.occurred_at}
            | mention_row(mention, version.domain_id)
            for mention in reading.mentions
        ]
        assertions += [shared | assertion_row(version.key, s, id_of) for s in reading.statements]
    tx.insert("episode_entity_mentions", mentions)
    tx.insert("episode_relationship_mentions", assertions)
