"""Puts a version that came in an export back as it was stored."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from epigraph.model.chunks import Chunk, opening_of
from epigraph.storage.chunks import chunk_row
from epigraph.storage.database import Transaction

# What an export's loader does not release, because it was cut off, goes on after this long.
_HELD_FOR = "interval '1 hour'"


class Renumbered(NamedTuple):
    id: int
    occurred_at: datetime


def renumber(
    tx: Transaction, episode_id: int, was: int, number: int, accepted_at: datetime | None
) -> Renumbered:
    """`accepted_at` is the time that an episode with no date had."""
    [version] = tx.rows(
        Renumbered,
        """WITH episode AS (
            UPDATE epigraph.episodes
            SET version = %(number)s, accepted_at = coalesce(%(at)s, accepted_at) WHERE id = %(id)s)
        UPDATE epigraph.episode_versions
        SET version = %(number)s, occurred_at = coalesce(%(at)s, occurred_at)
        WHERE episode_id = %(id)s AND version = %(was)s RETURNING id, occurred_at""",
        id=episode_id,
        was=was,
        number=number,
        at=accepted_at,
    )
    return version


def replace_chunks(
    tx: Transaction, domain_id: int, version_id: int, chunks: Sequence[Chunk]
) -> None:
    where = "FROM epigraph.chunks WHERE version_id = %(id)s"
    hashes = tx.column(f"SELECT input_hash::text {where} ORDER BY position", id=version_id)
    if hashes != [chunk.input_hash for chunk in chunks]:
        tx.run(f"DELETE {where}", id=version_id)
        owner = {"domain_id": domain_id, "version_id": version_id}
        tx.insert("chunks", [owner | chunk_row(n, chunk) for n, chunk in enumerate(chunks)])
        tx.update("episode_versions", [{"id": version_id, "opening": opening_of(chunks)}])


def skip_extract(tx: Transaction, episode_id: int) -> None:
    query = "UPDATE epigraph.ledger SET stage = 'resolve', due_at = now() WHERE episode_id = %(id)s"
    tx.run(query, id=episode_id)


def hold(tx: Transaction, episode_id: int) -> None:
    """Until `release_held`: the episodes before it in its thread may come later in the file.

    Without them the stored reply would seem stale, and be paid for again.
    """
    query = f"UPDATE epigraph.ledger SET due_at = now() + {_HELD_FOR} WHERE episode_id = %(id)s"
    tx.run(query, id=episode_id)


def release_held(tx: Transaction, domain_id: int) -> None:
    tx.run(
        """UPDATE epigraph.ledger SET due_at = now() WHERE episode_id = ANY(ARRAY(
            SELECT episode_id FROM epigraph.ledger
            WHERE state = 'queued' AND stage IN ('extract', 'resolve') AND domain_id = %(id)s
                AND due_at > now() AND isfinite(due_at) AND error IS NULL
            ORDER BY episode_id FOR UPDATE))""",
        id=domain_id,
    )
