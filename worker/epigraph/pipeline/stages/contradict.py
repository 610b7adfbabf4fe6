"""Contradict: publishes each episode, and rewrites the identities and timelines that it touches."""

from collections.abc import Mapping, Sequence

from epigraph.graph.publication import publish
from epigraph.model.vocabulary import Vocabulary
from epigraph.pipeline.batches import drain_locked
from epigraph.pipeline.runtime import Runtime
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job, by_domain


def run(runtime: Runtime) -> None:
    drain_locked(runtime, "contradict", contradict, "exclusive")


def contradict(tx: Transaction, domains: Mapping[int, Domain], jobs: Sequence[Job]) -> None:
    groups: list[tuple[Vocabulary, list[Job]]] = []
    for domain_id, own in by_domain(jobs).items():
        vocabulary = domains[domain_id].vocabulary
        alike = next((g for known, g in groups if known is vocabulary or known == vocabulary), None)
        if alike is None:
            groups.append((vocabulary, list(own)))
        else:
            alike += own
    for _, group in groups:
        publish(
            tx,
            {job.domain_id: domains[job.domain_id] for job in group},
            {job.episode_id: job.version_id for job in group},
        )
