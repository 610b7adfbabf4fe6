"""Forgets what is older, or more, than a domain keeps. Off unless the domain sets a limit."""

import logging
from dataclasses import astuple
from datetime import timedelta

from epigraph.curation import removal
from epigraph.curation.queries import selection
from epigraph.curation.results import Retention
from epigraph.errors import NotFound
from epigraph.feed import changes
from epigraph.storage import domains, episodes
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

log = logging.getLogger("epigraph")

_CAUSE = removal.Cause("retention", "retention")


def retention_of(domain: Domain) -> Retention:
    settings = domain.settings
    erases = settings.retention_erases or not settings.soft_delete
    return Retention(settings.retention_days, settings.retention_episodes, erases)


def retention(store: Store, domain: str) -> Retention:
    with store.transaction(snapshot=True) as tx:
        return retention_of(domains.find_or_empty(tx, domain))


def apply_everywhere(store: Store) -> int:
    """Prunes the change feed too. Returns how many episodes went. It can be cut off.

    A domain that fails is logged, and tried again in the next round.
    """
    with store.transaction(snapshot=True) as tx:
        names = selection.domains_past_retention(tx)
    changes.prune(store)
    gone = 0
    for name in names:
        try:
            gone += apply(store, name)
        except NotFound:
            continue  # It was deleted meanwhile, and has nothing left to forget.
        except Exception:
            log.exception("retention failed in the domain %s", name)
    return gone


def apply(store: Store, domain: str) -> int:
    """Returns how many episodes went."""
    gone = 0
    while True:
        with store.transaction() as tx:
            found = domains.find_or_empty(tx, domain)
            # Most runs find nothing, and those need not hold up ingestion.
            if not _due(tx, found):
                return gone
            found = domains.lock(tx, found.id)
            due = _due(tx, found)
            removal.remove(tx, found, due, _CAUSE, hard=retention_of(found).erases)
        gone += len(due)
        removal.wake(store)


def _due(tx: Transaction, domain: Domain) -> list[int]:
    """One batch."""
    days, most, erases = astuple(retention_of(domain))
    if days:
        cutoff = tx.now() - timedelta(days=days)
        if expired := selection.oldest(
            tx, domain, removal.BATCH, before=cutoff, with_forgotten=erases
        ):
            return expired
    if most and (excess := episodes.count(tx, domain.id) - most) > 0:
        return selection.oldest(tx, domain, min(excess, removal.BATCH))
    return []
