"""The SQL of the change feed. `domain_ids` of None means every domain."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction

_POSITIONS_LOCK = 0x6570_6967_6665_6564
# One domain is given alone too, as Postgres reads an index in order only for `=`.
_AMONG = """(%(domains)s::integer[] IS NULL OR domain_id = ANY(%(domains)s::integer[]))
    AND (%(domain)s::integer IS NULL OR domain_id = %(domain)s)"""

DomainIds = Collection[int] | None


class ChangeRow(NamedTuple):
    position: int
    type: str
    at: datetime
    domain: str | None
    target_id: int
    episode: str | None
    entity: str | None
    other_entity: str | None


def _among(ids: DomainIds) -> dict[str, object]:
    return {"domains": ids, "domain": min(ids) if ids and len(ids) == 1 else None}


def lock_positions(tx: Transaction) -> None:
    """Positions are given and committed under this lock, so none appears behind a cursor."""
    tx.run("SELECT pg_advisory_xact_lock(%(key)s)", key=_POSITIONS_LOCK)


def give_positions(tx: Transaction, domain_ids: DomainIds, limit: int) -> int:
    """To the oldest changes that have none. Returns how many."""
    ids = tx.column(
        f"""SELECT id FROM epigraph.changes WHERE position IS NULL AND {_AMONG}
        ORDER BY id LIMIT %(limit)s""",
        **_among(domain_ids),
        limit=limit,
    )
    query = "SELECT nextval('epigraph.change_positions') FROM generate_series(1, %(count)s)"
    positions = tx.column(query, count=len(ids)) if ids else []
    rows = [{"id": id, "position": at} for id, at in zip(ids, positions, strict=True)]
    tx.update("changes", rows)
    return len(ids)


def last_position(tx: Transaction) -> int:
    query = "SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM epigraph.change_positions"
    return int(tx.value(query))


def horizon(tx: Transaction, domain_ids: DomainIds) -> int:
    query = f"SELECT coalesce(max(position), 0) FROM epigraph.change_horizons WHERE {_AMONG}"
    return int(tx.value(query, **_among(domain_ids)))


def changes_between(
    tx: Transaction, domain_ids: DomainIds, after: int, through: int, limit: int
) -> list[ChangeRow]:
    return tx.rows(
        ChangeRow,
        f"""SELECT c.position, c.type, c.at,
            (SELECT name FROM epigraph.domains WHERE id = c.domain_id) AS domain, c.target_id,
            (SELECT key FROM epigraph.episodes WHERE id = c.target_id AND forgotten_at IS NULL
                AND starts_with(c.type, 'episode.')) AS episode,
            event.entity_id::text AS entity, event.other_entity_id::text AS other_entity
        FROM (SELECT * FROM epigraph.changes
            WHERE position > %(after)s AND position <= %(through)s AND {_AMONG}
            ORDER BY position LIMIT %(limit)s) c
        LEFT JOIN LATERAL (SELECT * FROM epigraph.entity_merge_events
            WHERE id = c.target_id AND c.type ~ '^(entity|decision)' LIMIT 1) event ON true
        ORDER BY c.position""",
        **_among(domain_ids),
        after=after,
        through=through,
        limit=limit,
    )


def prune(tx: Transaction, days: int, limit: int) -> int:
    """Deletes some of the oldest, and moves their domains' horizons past them."""
    query = """WITH gone AS (
        DELETE FROM epigraph.changes WHERE id = ANY(ARRAY(
            SELECT id FROM epigraph.changes ORDER BY id LIMIT %(limit)s))
        AND at < now() - %(days)s * interval '1 day' RETURNING domain_id, position
    ), moved AS (
        -- A change that nobody has read lies ahead of every cursor.
        INSERT INTO epigraph.change_horizons AS h (domain_id, position)
        SELECT domain_id, CASE WHEN count(*) = count(position) THEN max(position)
            ELSE nextval('epigraph.change_positions') END
        FROM gone GROUP BY domain_id
        ON CONFLICT (domain_id) DO UPDATE SET position = greatest(h.position, excluded.position)
    )
    SELECT count(*) FROM gone"""
    return int(tx.value(query, days=days, limit=limit))
