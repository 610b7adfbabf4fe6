"""Reads the audit log: every change to a domain, and no word of any episode."""

from collections.abc import Collection
from datetime import date

from epigraph.curation import selection
from epigraph.curation.queries.reports import audit_entries
from epigraph.curation.results import AuditEntry
from epigraph.errors import InvalidInput
from epigraph.model.dates import last_instant, parse_period
from epigraph.model.text import clean
from epigraph.storage import domains
from epigraph.storage.store import Store

ACTIONS = (
    *(
        "add",
        "update",
        "forget",
        "restore",
        "erase",
        "redact",
        "correct",
        "link",
        "unlink",
        "pin",
        "unpin",
    ),
    *("merge", "undo", "split", "reject", "defer", "create-domain", "configure", "delete-domain"),
)
MAX_LIMIT = 100_000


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
        rows = audit_entries(tx, found, actions or list(ACTIONS), number, first, last, limit)
    return [AuditEntry(*row) for row in rows]
