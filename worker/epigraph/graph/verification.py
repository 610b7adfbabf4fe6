"""Compares a domain's graph with the one that its evidence gives, and puts that one in place."""

from collections.abc import Callable

from epigraph.graph import reconstruction, sweeps
from epigraph.graph.queries import inventory
from epigraph.graph.queries.trials import forbid_other_writes
from epigraph.graph.results import Rebuilt
from epigraph.graph.snapshots import Snapshot
from epigraph.graph.trials import trial
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

# Takes what is being done, how many rows of that are done, and how many there are.
OnProgress = Callable[[str, int, int], None]


def verify(store: Store, domain: str, on_progress: OnProgress | None = None) -> Rebuilt:
    """Works on a copy, so it changes nothing and no one waits for it.

    Work that merely awaits a sweep is no difference.
    """
    with trial(store, domain) as (tx, found):
        before = Snapshot(tx, found.id)
        forbid_other_writes(tx)
        sweeps.settle(tx, found)
        before.take()
        rebuild_in(tx, found, on_progress)
        differences = before.differences()
        return Rebuilt(not differences, *inventory.size(tx, found.id), differences)


def rebuild(store: Store, domain: str, on_progress: OnProgress | None = None) -> Rebuilt:
    """Returns what it corrected. No model is called, and ids and reviewers' decisions stay."""
    result = verify(store, domain, on_progress)
    with store.transaction() as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        if not result.ok:
            reconstruction.begin(tx, found.id)
    finish_rebuild(store, found.id, on_progress)
    return result


def finish_rebuild(store: Store, domain_id: int, on_progress: OnProgress | None = None) -> None:
    """In short transactions. If it is cut off, the next sweep goes on from there."""
    while True:
        with store.transaction() as tx:
            progress = reconstruction.step(tx, domains.lock(tx, domain_id))
        if progress is None:
            break
        if on_progress:
            on_progress(*progress)
    sweeps.sweep(store, domain_id)


def rebuild_in(tx: Transaction, domain: Domain, on_progress: OnProgress | None = None) -> None:
    """All of it, by the settings of `domain`, on a copy or under the domain's lock."""
    reconstruction.begin(tx, domain.id)
    while progress := reconstruction.step(tx, domain):
        if on_progress:
            on_progress(*progress)
    sweeps.settle(tx, domain)
