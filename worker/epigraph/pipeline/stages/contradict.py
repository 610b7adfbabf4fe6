"""Contradict: publishes each episode, and rewrites the identities and timelines that it touches."""

from collections.abc import Sequence

from epigraph.graph.publication import publish
from epigraph.pipeline.batches import drain_locked
from epigraph.pipeline.runtime import Runtime
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job


def run(runtime: Runtime) -> None:
    drain_locked(runtime, "contradict", contradict, "exclusive")


def contradict(tx: Transaction, domain: Domain, jobs: Sequence[Job]) -> None:
    publish(tx, domain, {job.episode_id: job.version_id for job in jobs})
