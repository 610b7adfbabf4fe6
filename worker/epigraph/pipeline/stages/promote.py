"""Promote: decides which identifiers become aliases, and gives each mention its reference."""

from collections.abc import Mapping, Sequence

from epigraph.identity.promotion import promote_staged
from epigraph.pipeline.batches import drain_locked
from epigraph.pipeline.runtime import Runtime
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job


def run(runtime: Runtime) -> None:
    # The lock keeps an erasure from deleting a reference between its lookup and its use.
    drain_locked(runtime, "promote", promote, "shared")


def promote(tx: Transaction, domains: Mapping[int, Domain], jobs: Sequence[Job]) -> None:
    promote_staged(tx, domains, [job.episode_id for job in jobs])
