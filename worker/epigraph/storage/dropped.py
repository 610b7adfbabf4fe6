"""What grounding dropped from the extractions of each episode's latest version."""

from collections.abc import Collection

from epigraph.model.extraction import Dropped
from epigraph.storage.database import Transaction


def of_episode(tx: Transaction, episode_id: int) -> list[Dropped]:
    query = """SELECT kind, text, cause, reason FROM epigraph.dropped
        WHERE episode_id = %(id)s ORDER BY number"""
    return tx.rows(Dropped, query, id=episode_id)


def counts(tx: Transaction, domain_id: int) -> dict[str, int]:
    """How many things are dropped in a domain, by cause."""
    query = """SELECT cause, count(*) FROM epigraph.dropped WHERE domain_id = %(id)s
        GROUP BY cause ORDER BY cause"""
    return tx.mapping(query, id=domain_id)


def delete(tx: Transaction, episode_ids: Collection[int]) -> None:
    query = "DELETE FROM epigraph.dropped WHERE episode_id = ANY(%(ids)s::bigint[])"
    tx.run(query, ids=set(episode_ids))
