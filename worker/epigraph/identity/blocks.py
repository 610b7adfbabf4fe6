"""Loads whole blocks: all the references that a chain of keys or decisions leads to."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.identity.queries import references
from epigraph.identity.queries.references import Stored
from epigraph.identity.rules.clusters import Clustering, Decision
from epigraph.identity.rules.resolution import block_keys, cluster
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


class Blocks(NamedTuple):
    live: dict[int, Stored]
    clustering: Clustering


def cluster_around(
    tx: Transaction, domain: Domain, seeds: Collection[Stored], live_seeds: Collection[int]
) -> Blocks:
    """A seed that is not live is followed, since it held its block together, but not clustered."""
    seen = {stored.id for stored in seeds}
    live = {stored.id: stored for stored in seeds if stored.id in live_seeds}
    seen_keys: set[str] = set()
    decisions: dict[int, Decision] = {}
    frontier = list(seeds)
    while frontier:
        keys = {key for stored in frontier for key in block_keys(stored.reference, domain.settings)}
        keys -= seen_keys
        seen_keys |= keys
        reached = references.holding(tx, references.hashed(domain.id, keys))
        for decision in references.decisions_on(tx, [stored.id for stored in frontier]):
            decisions[decision.id] = decision
            reached |= decision.a | decision.b
        frontier = [each for each in references.by_ids(tx, reached - seen) if each.entity_id]
        seen |= reached
        live.update((stored.id, stored) for stored in frontier)
    given = {number: stored.reference for number, stored in live.items()}
    dated = [number for number, reference in given.items() if reference.births]
    homes = references.homes(tx, dated) if len(dated) > 1 else {}
    apart = references.told_apart(tx, live)
    return Blocks(live, cluster(given, apart, decisions.values(), homes, settings=domain.settings))
