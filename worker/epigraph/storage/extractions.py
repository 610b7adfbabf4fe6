"""Stored extractions, and the chunks that still lack one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from epigraph.model.chunks import Chunk
from epigraph.storage.database import Transaction
from epigraph.storage.episodes import read_chunk
from epigraph.storage.ledger import Job


class Unread(NamedTuple):
    input_hash: str
    chunk: Chunk


class Earlier(NamedTuple):
    episode_id: int
    chunk: Chunk

    @property
    def text(self) -> str:
        return self.chunk.text


def unread_chunks(tx: Transaction, jobs: Sequence[Job], limit: int) -> dict[int, list[Unread]]:
    """By episode, up to `limit` chunks to extract. One that supplies its facts has none."""
    unread: dict[int, dict[str, Unread]] = defaultdict(dict)
    for row in tx.all(
        """SELECT v.episode_id, c.* FROM epigraph.episode_versions v, LATERAL (
            SELECT input_hash::text, text, turns FROM (
                SELECT DISTINCT ON (input_hash) * FROM epigraph.chunks WHERE version_id = v.id) own
            WHERE (SELECT true FROM epigraph.extractions WHERE episode_id = v.episode_id
                   AND input_hash = own.input_hash AND NOT is_outdated) IS NULL
            ORDER BY position LIMIT %(limit)s) c
        WHERE v.id = ANY(%(ids)s::bigint[])
            AND v.payload -> 'entities' -> 0 IS NULL AND v.payload -> 'facts' -> 0 IS NULL""",
        ids=[job.version_id for job in jobs],
        limit=limit,
    ):
        unread[row.episode_id][row.input_hash] = Unread(row.input_hash, read_chunk(row))
    return {job.episode_id: list(unread[job.episode_id].values()) for job in jobs}


def earlier_in_thread(tx: Transaction, job: Job, count: int) -> list[Earlier]:
    """The ends of the episodes that came just before, oldest first."""
    rows = tx.all(
        """SELECT before.episode_id, last.text, last.turns
        FROM epigraph.episode_versions own, LATERAL (
            SELECT v.id, v.episode_id, v.occurred_at FROM epigraph.episode_versions v
            JOIN epigraph.episodes e ON e.id = v.episode_id AND e.version = v.version
            WHERE v.domain_id = own.domain_id AND v.thread = own.thread
                AND v.occurred_at < own.occurred_at AND e.forgotten_at IS NULL
            ORDER BY v.occurred_at DESC, e.key LIMIT %(count)s) before,
        LATERAL (SELECT text, turns FROM epigraph.chunks WHERE version_id = before.id
            ORDER BY position DESC LIMIT 1) last
        WHERE own.id = %(version)s ORDER BY before.occurred_at""",
        version=job.version_id,
        count=count,
    )
    return [Earlier(row.episode_id, read_chunk(row)) for row in rows]


def still_remembered(tx: Transaction, episode_ids: Collection[int]) -> set[int]:
    if not episode_ids:
        return set()
    query = """SELECT id FROM epigraph.episodes
        WHERE id = ANY(%(ids)s::bigint[]) AND forgotten_at IS NULL"""
    return set(tx.column(query, ids=set(episode_ids)))


def store(tx: Transaction, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        updates = ", ".join(f"{name} = excluded.{name}" for name in rows[0])
        conflict = "ON CONFLICT (episode_id, input_hash) DO UPDATE SET is_outdated = false"
        tx.insert("extractions", rows, f"{conflict}, {updates}")


def record_extractor(tx: Transaction, domain_id: int, extractor: str) -> bool:
    """The first to succeed becomes the domain's. False if the domain has another."""
    recorded = tx.value(
        "UPDATE epigraph.domains SET extractor = coalesce(extractor, %(name)s) "
        "WHERE id = %(id)s RETURNING extractor",
        name=extractor,
        id=domain_id,
    )
    return bool(recorded == extractor)
