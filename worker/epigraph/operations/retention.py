"""Forgets what is older, or more, than a domain keeps. Off unless the domain sets a limit."""

from contextlib import suppress
from datetime import timedelta

from epigraph.errors import NotFound
from epigraph.operations import removal, selection
from epigraph.storage import domains, episodes
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

_CAUSE = removal.Cause("retention", "retention")


def apply_everywhere(store: Store) -> int:
    """Returns how many episodes went. It can be cut off, and run beside itself."""
    with store.transaction(snapshot=True) as tx:
        limited = [
            each.name
            for each in domains.every(tx)
            if each.settings.retention_days or each.settings.retention_episodes
        ]
    gone = 0
    for name in limited:
        # A domain that was deleted meanwhile has nothing left to forget.
        with suppress(NotFound):
            gone += apply(store, name)
    return gone


def apply(store: Store, domain: str) -> int:
    """Returns how many episodes went."""
    gone = 0
    while True:
        with store.transaction() as tx:
            found = domains.require(tx, domain)
            # Most runs find nothing, and those need not hold up ingestion.
            if not _due(tx, found):
                return gone
            found = domains.lock(tx, found.id)
            gone += removal.remove(tx, found, _due(tx, found), _CAUSE, hard=erases(found))
        removal.wake(store)


def erases(domain: Domain) -> bool:
    return domain.settings.retention_erases or not domain.settings.soft_delete


def _due(tx: Transaction, domain: Domain) -> list[int]:
    """One batch."""
    days, most = domain.settings.retention_days, domain.settings.retention_episodes
    if days:
        cutoff = tx.value("SELECT now()") - timedelta(days=days)
        if expired := selection.oldest(
            tx, domain, removal.BATCH, before=cutoff, with_forgotten=erases(domain)
        ):
            return expired
    if most and (excess := episodes.count(tx, domain.id) - most) > 0:
        return selection.oldest(tx, domain, min(excess, removal.BATCH))
    return []
