"""Settles identity now: places the mentions that were left for later, and looks for collisions."""

from epigraph.graph import sweeps
from epigraph.graph.queries.trials import forbid_other_writes
from epigraph.graph.trials import trial
from epigraph.identity.queries.candidates import queue_everything
from epigraph.review.candidates import CandidateFilter, candidate_views, select
from epigraph.review.history import event_views
from epigraph.review.queries import candidates, events
from epigraph.review.results import SweepReport
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

_MAX_LISTED = 100


def sweep(store: Store, domain: str, *, full: bool = False, dry_run: bool = False) -> SweepReport:
    """With `full`, over every entity, not only those touched since the last sweep.

    It works in short transactions, so it can be cut off and run again, and run beside anything.
    A dry run works on a copy, so no one waits for it.
    """
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        if not found.id:
            return _report(tx, found, sweeps.Swept(), dry_run)
    if dry_run:
        return _try_sweep(store, domain, full)
    if full:
        with store.transaction() as tx:
            queue_everything(tx, domains.lock(tx, found.id).id)
    swept = sweeps.sweep(store, found.id)
    with store.transaction(snapshot=True) as tx:
        return _report(tx, domains.by_id(tx, found.id), swept, dry_run)


def _try_sweep(store: Store, domain: str, full: bool) -> SweepReport:
    with trial(store, domain) as (tx, found):
        forbid_other_writes(tx)
        if full:
            queue_everything(tx, found.id)
        return _report(tx, found, sweeps.settle(tx, found), dry_run=True)


def _report(tx: Transaction, domain: Domain, swept: sweeps.Swept, dry_run: bool) -> SweepReport:
    merges = events.by_ids(tx, domain.id, swept.merge_events[:_MAX_LISTED])
    raised = select(tx, domain, CandidateFilter(), among=swept.raised, limit=_MAX_LISTED)
    return SweepReport(
        dry_run=dry_run,
        entities_compared=swept.entities_compared,
        mentions_moved=swept.mentions_moved,
        candidates_raised=len(swept.raised),
        candidates_withdrawn=swept.withdrawn,
        candidates_pending=candidates.count_pending(tx, domain.id),
        episodes_waiting=candidates.count_waiting_episodes(tx, domain.id),
        merges=event_views(tx, domain, merges),
        raised=candidate_views(tx, domain, raised),
    )
