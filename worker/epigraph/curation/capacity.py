"""How much a domain holds, how long it keeps it, and how much it has forgotten."""

from dataclasses import dataclass

from epigraph.curation.retention import Retention
from epigraph.storage import audit, domains, episodes
from epigraph.storage.store import Store


@dataclass(frozen=True, slots=True)
class Capacity:
    domain: str
    # Of the episodes that are not forgotten. `tokens` is an estimate for their latest text.
    episodes: int
    entities: int
    facts: int
    tokens: int
    # Of all that is stored: earlier versions and softly forgotten episodes too.
    versions: int
    bytes: int
    # Of every table and index, for all domains together.
    database_bytes: int
    retention: Retention
    soft_delete: bool
    # Those that can be restored now, and those that were ever erased.
    soft_deleted: int
    hard_deleted: int


# The same sum as rules.text.estimate_tokens.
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


def capacity(store: Store, domain: str) -> Capacity:
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        figures = tx.one(_FIGURES, domain=found.id, hash=audit.domain_hash(domain))
        count = episodes.count(tx, found.id)
    return Capacity(
        domain=domain,
        episodes=count,
        retention=Retention.of(found),
        soft_delete=found.settings.soft_delete,
        **figures._asdict(),
    )
