"""Collide: compares the entities that were touched with others, and queues pairs for review."""

from collections.abc import Mapping, Sequence

from epigraph.graph import sweeps
from epigraph.pipeline.batches import drain_locked
from epigraph.pipeline.runtime import Runtime
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job

# What these steps leave goes to the sweep, so the lock is never held for long.
_MAX_STEPS = 3


def run(runtime: Runtime) -> None:
    drain_locked(runtime, "collide", collide, "exclusive")


def collide(tx: Transaction, domains: Mapping[int, Domain], jobs: Sequence[Job]) -> None:
    for _ in range(_MAX_STEPS):
        if not sweeps.compare_some(Change(tx, domains), sweeps.Swept()):
            break
