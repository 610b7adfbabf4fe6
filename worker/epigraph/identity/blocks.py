"""Loads whole blocks: all the references that a chain of keys or decisions leads to."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.identity import references
from epigraph.identity.references import Stored
from epigraph.identity.rules.clusters import Clustering, Decision
from epigraph.identity.rules.resolution import cluster
from epigraph.storage.database import Transaction


class Blocks(NamedTuple):
    live: dict[int, Stored]
    clustering: Clustering


def cluster_around(
    tx: Transaction, domain_id: int, seeds: Collection[Stored], live_seeds: Collection[int]
) -> Blocks:
    """A seed that is not live is followed, since it held its block together, but not clustered."""
    seen = {stored.id for stored in seeds}
    live = {stored.id: stored for stored in seeds if stored.id in live_seeds}
    seen_keys: set[str] = set()
    decisions: dict[int, Decision] = {}
    frontier = list(seeds)
    while frontier:
        keys = {key for stored in frontier for key in stored.reference.block_keys} - seen_keys
        seen_keys |= keys
        reached = references.holding(tx, references.hashed(domain_id, keys))
        for decision in references.decisions_on(tx, [stored.id for stored in frontier]):
            decisions[decision.id] = decision
            reached |= decision.a | decision.b
        frontier = [each for each in references.by_ids(tx, reached - seen) if each.entity_id]
        seen |= reached
        live.update((stored.id, stored) for stored in frontier)
    told_apart = tx.column(
        """SELECT DISTINCT array_agg(reference_id ORDER BY reference_id)
        FROM epigraph.episode_entity_mentions
        WHERE told_apart AND state = 'live' AND reference_id = ANY(%(ids)s::bigint[])
        GROUP BY episode_id HAVING count(*) > 1""",
        ids=list(live),
    )
    given = {identity: stored.reference for identity, stored in live.items()}
    homes = _homes(tx, [identity for identity, reference in given.items() if reference.births])
    return Blocks(live, cluster(given, told_apart, decisions.values(), homes))


def _homes(tx: Transaction, reference_ids: list[int]) -> dict[int, list[str]]:
    """As the episodes write them, since who a place is must not bear on who a person is."""
    if len(reference_ids) < 2:
        return {}
    rows = tx.all(
        """SELECT m.reference_id, array_agg(DISTINCT home.name) AS homes
        FROM epigraph.episode_entity_mentions m, LATERAL (
            SELECT coalesce(literal, (
                SELECT name FROM epigraph.episode_entity_mentions WHERE id = a.target_mention_id))
            FROM epigraph.episode_relationship_mentions a
            WHERE source_mention_id = m.id AND relation = 'LIVES_IN' OFFSET 0) home (name)
        WHERE m.reference_id = ANY(%(ids)s::bigint[]) AND m.state = 'live' GROUP BY 1""",
        ids=reference_ids,
    )
    return {row.reference_id: row.homes for row in rows}
