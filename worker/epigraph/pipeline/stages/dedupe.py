"""Dedupe: keeps one of the assertions that an episode makes twice at the same moment.

Across episodes a restatement is provenance, and the timeline joins it to its fact.
"""

from collections.abc import Sequence

from epigraph.pipeline.batches import drain, in_one_transaction
from epigraph.pipeline.runtime import Runtime
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job


def run(runtime: Runtime) -> None:
    drain(runtime, "dedupe", in_one_transaction(runtime, dedupe, lock="none"))


def dedupe(tx: Transaction, domain: Domain, jobs: Sequence[Job]) -> None:
    tx.run(
        """DELETE FROM epigraph.episode_relationship_mentions WHERE id = ANY(ARRAY(
            SELECT id FROM (
                SELECT id, row_number() OVER (
                    PARTITION BY source_mention_id, relation, target_mention_id, literal_hash,
                        valid_at, invalid_at, ended, source_type, said_at
                    ORDER BY part, tiebreak)
                FROM epigraph.episode_relationship_mentions
                WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged'
            ) ranked WHERE row_number > 1))""",
        ids=[job.episode_id for job in jobs],
    )
