"""Episodes that wait for the Batch API. They are queued at `extract`, and are never due.

Whatever queues an episode afresh, such as an update or a redaction, thereby ends its wait.
"""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.storage.database import Transaction
from epigraph.storage.ledger import LOCKED, Job, Start

# A paused or cancelled episode stays parked, so that a reply which is paid for is still stored.
PARKED = "due_at = 'infinity' AND stage = 'extract' AND state IN ('queued', 'paused', 'cancelled')"
_QUEUED = """FROM epigraph.ledger l
    WHERE state = 'queued' AND stage = 'extract' AND is_bulk AND due_at = 'infinity'
        AND domain_id = %(domain)s AND (SELECT true FROM epigraph.import_episodes
            WHERE episode_id = l.episode_id AND import_id = %(import_id)s)"""
_PAGE_BYTES = 4 << 20


class _Parked(NamedTuple):
    episode_id: int
    version_id: int


def park(tx: Transaction, episode_ids: Collection[int]) -> None:
    waiting = "is_bulk AND stage = 'extract' AND state IN ('queued', 'paused')"
    query = f"UPDATE epigraph.ledger SET due_at = 'infinity' WHERE {LOCKED.format(waiting)}"
    tx.run(query, ids=set(episode_ids))


def unpark(tx: Transaction, episode_ids: Collection[int], stage: Start) -> None:
    if episode_ids:
        tx.run(
            f"""UPDATE epigraph.ledger SET due_at = now(), stage = %(stage)s
            WHERE {LOCKED.format(PARKED)}""",
            ids=set(episode_ids),
            stage=stage,
        )


def hold(tx: Transaction, episode_ids: Collection[int]) -> dict[int, int]:
    """Locks those that are still parked, and returns the version of each."""
    return tx.mapping(
        f"""SELECT episode_id, version_id FROM epigraph.ledger
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND {PARKED} ORDER BY episode_id FOR UPDATE""",
        ids=set(episode_ids),
    )


def has_any(tx: Transaction, domain_id: int, import_id: int) -> bool:
    return bool(tx.value(f"SELECT true {_QUEUED} LIMIT 1", domain=domain_id, import_id=import_id))


def unsent(
    tx: Transaction, domain_id: int, import_id: int, after: int = 0, limit: int | None = None
) -> list[Job]:
    """The import's parked episodes that are in no batch. With `limit`, a page of them."""
    rows = tx.rows(
        _Parked,
        f"""SELECT episode_id, version_id FROM (
            SELECT episode_id, version_id, sum(bytes) OVER (ORDER BY episode_id) - bytes AS before
            {_QUEUED} AND episode_id > %(after)s AND (
                SELECT true FROM epigraph.batch_requests WHERE episode_id = l.episode_id LIMIT 1
            ) IS NULL ORDER BY episode_id LIMIT %(limit)s) page
        WHERE before < {_PAGE_BYTES} OR %(limit)s::integer IS NULL ORDER BY episode_id""",
        domain=domain_id,
        import_id=import_id,
        after=after,
        limit=limit,
    )
    return [
        Job(r.episode_id, "", r.version_id, domain_id, "extract", "", True, False) for r in rows
    ]
