"""Dedupe: keeps one of the assertions that an episode makes twice at the same moment.

Across episodes a restatement is provenance, and the timeline joins it to its fact.
"""

from collections.abc import Sequence

from epigraph.facts.queries import assertions
from epigraph.pipeline.batches import across_domains, drain
from epigraph.pipeline.runtime import Runtime
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import Job


def run(runtime: Runtime) -> None:
    drain(runtime, "dedupe", across_domains(runtime, dedupe, "none"))


def dedupe(tx: Transaction, domains: object, jobs: Sequence[Job]) -> None:
    assertions.delete_repeats(tx, [job.episode_id for job in jobs])
