"""Compares a domain's graph with the one that its evidence gives, and puts that one in place."""

from dataclasses import dataclass

from epigraph.graph import reconstruction, sweeps
from epigraph.graph.queries import inventory
from epigraph.graph.snapshots import Difference, Snapshot
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store


@dataclass(frozen=True, slots=True)
class Rebuilt:
    """How the stored graph compares with the one from the evidence."""

    ok: bool
    entities: int
    facts: int
    # One for each table that differs.
    differences: list[Difference]


def verify(store: Store, domain: str) -> Rebuilt:
    """Changes nothing. Work that merely awaits a sweep is no difference."""
    with store.transaction() as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        sweeps.settle(tx, found)
        result = _compared(tx, found)
        tx.connection.rollback()
        return result


def rebuild(store: Store, domain: str) -> Rebuilt:
    """Returns what it corrected. No model is called, and ids and reviewers' decisions stay."""
    with store.transaction() as tx:
        return _compared(tx, domains.lock(tx, domains.require(tx, domain).id))


def rebuild_in(tx: Transaction, domain: Domain) -> None:
    """In the caller's transaction, which holds the domain's lock, by the settings of `domain`."""
    reconstruction.rebuild(tx, domain)


def _compared(tx: Transaction, domain: Domain) -> Rebuilt:
    before = Snapshot(tx, domain.id)
    rebuild_in(tx, domain)
    differences = before.differences()
    return Rebuilt(not differences, *inventory.size(tx, domain.id), differences)
