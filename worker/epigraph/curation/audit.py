"""Reads the audit log: every change to a domain, and no word of any episode."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from epigraph.curation import selection
from epigraph.errors import InvalidInput
from epigraph.model.dates import last_instant, parse_period
from epigraph.model.text import clean
from epigraph.storage import audit, domains
from epigraph.storage.store import Store

ACTIONS = (
    *("add", "update", "forget", "restore", "erase", "link", "unlink"),
    *("merge", "undo", "split", "reject", "defer", "create-domain", "configure", "delete-domain"),
)
MAX_LIMIT = 100_000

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


@dataclass(frozen=True, slots=True)
class AuditEntry:
    """`number` is the episode's sequence number. Once it is erased, `episode` is None."""

    at: datetime
    action: str
    actor: str | None
    number: int | None
    episode: str | None
    details: dict[str, Any]


def audit_log(
    store: Store,
    domain: str,
    *,
    actions: Collection[str] = (),
    episode_id: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    limit: int = 50,
) -> list[AuditEntry]:
    """Newest first. It answers for a deleted domain too."""
    actions = [actions] if isinstance(actions, str) else list(actions)
    if not set(actions) <= set(ACTIONS):
        raise InvalidInput(f"use {', '.join(ACTIONS)}", "action")
    if not 1 <= limit <= MAX_LIMIT:
        raise InvalidInput(f"must be from 1 to {MAX_LIMIT:,}", "limit")
    try:
        first = None if since is None else parse_period(str(since)).start
        last = None if until is None else last_instant(until)
    except ValueError as error:
        raise InvalidInput(str(error)) from None
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        number = None if episode_id is None else selection.named(tx, found, clean(episode_id))
        rows = tx.all(
            f"""SELECT at, action, actor, episode_id,
                (SELECT key FROM epigraph.episodes WHERE id = episode_id), details
            FROM ({_ENTRIES}) entries
            WHERE action = ANY(%(actions)s)
                AND (episode_id = %(number)s OR %(number)s::bigint IS NULL)
                AND at >= coalesce(%(first)s::timestamptz, '-infinity')
                AND at <= coalesce(%(last)s::timestamptz, 'infinity')
            ORDER BY at DESC, id DESC LIMIT %(limit)s""",
            domain=found.id,
            hash=audit.domain_hash(domain),
            actions=actions or list(ACTIONS),
            number=number,
            first=first,
            last=last,
            limit=limit,
        )
    return [AuditEntry(*row) for row in rows]
