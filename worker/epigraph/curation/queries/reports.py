"""The audit log's entries, and a domain's sizes."""

from datetime import datetime
from typing import Any, NamedTuple

from epigraph.storage.audit import domain_hash
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain

# Ingestion writes no entries: a version, a merge event and a domain's row are their own.
_ENTRIES = """
SELECT at, action, actor, episode_id, details, id FROM epigraph.audit_log
WHERE domain_hash = %(hash)s
UNION ALL
SELECT accepted_at, CASE version WHEN 1 THEN 'add' ELSE 'update' END, NULL, episode_id,
    jsonb_strip_nulls(jsonb_build_object('version', version, 'import', import_id)), id
FROM epigraph.episode_versions WHERE domain_id = %(domain)s
UNION ALL
SELECT at, action, actor, NULL, jsonb_strip_nulls(jsonb_build_object(
    'rule', rule, 'entity', entity_id::text, 'other_entity', other_entity_id::text)), id
FROM epigraph.entity_merge_events WHERE domain_id = %(domain)s
UNION ALL
SELECT created_at, 'create-domain', NULL, NULL, '{}', 0 FROM epigraph.domains WHERE id = %(domain)s
"""


# The same sum as model.text.estimate_tokens.
_TOKENS = "(length(text) + 3 + (octet_length(text) - length(text)) * 3 / 2) / 4"
_FIGURES = f"""
SELECT stored.*,
    (SELECT count(*) FROM epigraph.entities WHERE domain_id = %(domain)s AND merged_into IS NULL)
        AS entities,
    (SELECT count(*) FROM epigraph.relationships WHERE domain_id = %(domain)s) AS facts,
    (SELECT count(*) FROM epigraph.episodes
        WHERE domain_id = %(domain)s AND forgotten_at IS NOT NULL) AS soft_deleted,
    (SELECT count(*) FROM epigraph.audit_log
        WHERE domain_hash = %(hash)s AND action = 'erase' AND domain_id = %(domain)s)
        AS hard_deleted,
    (SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
        WHERE relnamespace = 'epigraph'::regnamespace AND relkind = 'r') AS database_bytes
FROM (
    SELECT count(*) AS versions, coalesce(sum(octet_length(v.payload::text)), 0) AS bytes,
        coalesce(sum((SELECT sum({_TOKENS}) FROM epigraph.chunks WHERE version_id = v.id))
            FILTER (WHERE v.version = e.version AND e.forgotten_at IS NULL), 0)::bigint AS tokens
    FROM epigraph.episodes e JOIN epigraph.episode_versions v ON v.episode_id = e.id
    WHERE e.domain_id = %(domain)s) stored
"""


class EntryRow(NamedTuple):
    at: datetime
    action: str
    actor: str | None
    episode_id: int | None
    key: str | None
    details: dict[str, Any]


class Figures(NamedTuple):
    versions: int
    bytes: int
    tokens: int
    entities: int
    facts: int
    soft_deleted: int
    hard_deleted: int
    database_bytes: int


def audit_entries(
    tx: Transaction,
    domain: Domain,
    actions: list[str],
    number: int | None,
    first: datetime | None,
    last: datetime | None,
    limit: int,
) -> list[EntryRow]:
    return tx.rows(
        EntryRow,
        f"""SELECT at, action, actor, episode_id,
            (SELECT key FROM epigraph.episodes WHERE id = episode_id), details
        FROM ({_ENTRIES}) entries
        WHERE action = ANY(%(actions)s)
            AND (episode_id = %(number)s OR %(number)s::bigint IS NULL)
            AND at >= coalesce(%(first)s::timestamptz, '-infinity')
            AND at <= coalesce(%(last)s::timestamptz, 'infinity')
        ORDER BY at DESC, id DESC LIMIT %(limit)s""",
        domain=domain.id,
        hash=domain_hash(domain.name),
        actions=actions,
        number=number,
        first=first,
        last=last,
        limit=limit,
    )


def figures_of(tx: Transaction, domain: Domain) -> Figures:
    return tx.rows(Figures, _FIGURES, domain=domain.id, hash=domain_hash(domain.name))[0]
