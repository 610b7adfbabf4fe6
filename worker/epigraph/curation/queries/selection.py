"""Finds the episodes that are to be forgotten, by a selector or by retention."""

from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

_LATEST = """(SELECT version FROM epigraph.episodes WHERE id = v.episode_id) = v.version"""
_VERSIONS = "SELECT episode_id FROM epigraph.episode_versions v WHERE domain_id = %(domain)s"

# Each selects ids, among which may be forgotten episodes and those of other domains.
_QUERIES = {
    "number": "SELECT %(value)s::bigint",
    "thread": f"{_VERSIONS} AND thread = %(value)s AND (is_live OR {_LATEST})",
    "before": f"{_VERSIONS} AND occurred_at < %(value)s AND {_LATEST}",
    "import": """SELECT episode_id FROM epigraph.import_episodes i WHERE import_id = %(value)s
        AND EXISTS (SELECT FROM epigraph.episode_versions
                    WHERE episode_id = i.episode_id AND import_id = i.import_id)""",
    "forgotten": """SELECT id FROM epigraph.episodes
        WHERE domain_id = %(domain)s AND forgotten_at IS NOT NULL""",
    # A mention that is not yet published has a reference, and no entity of its own.
    "entity": """SELECT episode_id FROM epigraph.episode_entity_mentions
            WHERE entity_id = %(value)s AND (state = 'live' OR %(hard)s)
        UNION SELECT m.episode_id FROM epigraph.entity_references r
            JOIN epigraph.episode_entity_mentions m ON m.reference_id = r.id AND m.state = 'staged'
            WHERE r.entity_id = %(value)s""",
}


class Selected(NamedTuple):
    id: int
    forgotten_at: datetime | None


def selected(
    tx: Transaction, domain_id: int, kind: str, value: object, *, hard: bool
) -> list[Selected]:
    # `+ 0` keeps the planner on the primary key, and off the index that lists the whole domain.
    query = f"""SELECT id, forgotten_at FROM epigraph.episodes
        WHERE id = ANY(ARRAY({_QUERIES[kind]})) AND domain_id + 0 = %(domain)s ORDER BY id"""
    return tx.rows(Selected, query, domain=domain_id, value=value, hard=hard)


def number_of(tx: Transaction, domain_id: int, key: str) -> int | None:
    query = "SELECT id FROM epigraph.episodes WHERE domain_id = %(domain)s AND key = %(key)s"
    number: int | None = tx.value(query, domain=domain_id, key=key)
    return number


def has_import(tx: Transaction, domain_id: int, import_id: object) -> bool:
    query = "SELECT true FROM epigraph.imports WHERE id = %(id)s AND domain_id = %(domain)s"
    return bool(tx.value(query, id=import_id, domain=domain_id))


def oldest(
    tx: Transaction,
    domain: Domain,
    limit: int,
    *,
    before: datetime | None = None,
    with_forgotten: bool = False,
) -> list[int]:
    """By when they occurred, then by when they came."""
    return tx.column(
        f"""{_VERSIONS} AND occurred_at < coalesce(%(before)s::timestamptz, 'infinity')
            AND v.version = (SELECT version FROM epigraph.episodes
                WHERE id = v.episode_id AND (forgotten_at IS NULL OR %(with_forgotten)s))
        ORDER BY occurred_at, episode_id LIMIT %(limit)s""",
        domain=domain.id,
        limit=limit,
        before=before,
        with_forgotten=with_forgotten,
    )


def domains_past_retention(tx: Transaction) -> list[str]:
    """Those that hold more, or older, episodes than they keep."""
    return tx.column(
        """SELECT name FROM epigraph.domains d
        WHERE (settings ->> 'retention_days' IS NOT NULL
            OR settings ->> 'retention_episodes' IS NOT NULL)
        AND ((settings ->> 'retention_episodes')::bigint < (
                SELECT sum(episodes) FROM epigraph.episode_counts WHERE domain_id = d.id)
            OR (SELECT true FROM epigraph.episode_versions v
                WHERE domain_id = d.id
                AND occurred_at < now() - (settings ->> 'retention_days')::int * interval '1 day'
                AND v.version = (SELECT version FROM epigraph.episodes WHERE id = v.episode_id
                    AND (forgotten_at IS NULL OR settings @> '{"retention_erases": true}'
                        OR settings @> '{"soft_delete": false}'))
                LIMIT 1))
        ORDER BY id"""
    )
