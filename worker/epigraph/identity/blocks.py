"""Loads whole blocks: all the references that a chain of keys or decisions leads to."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from epigraph.identity.queries import references
from epigraph.identity.queries.references import Stored
from epigraph.identity.rules.clusters import Clustering, Decision, Group, Join, grouped
from epigraph.identity.rules.resolution import block_keys, cluster
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


class Blocks(NamedTuple):
    live: dict[int, Stored]
    # By domain.
    clusterings: dict[int, Clustering]

    @property
    def groups(self) -> list[Group]:
        return [group for each in self.clusterings.values() for group in each.groups]

    @property
    def joins(self) -> list[Join]:
        return [join for each in self.clusterings.values() for join in each.joins]


def cluster_around(
    tx: Transaction,
    domains: Mapping[int, Domain],
    seeds: Collection[Stored],
    live_seeds: Collection[int],
) -> Blocks:
    """A seed that is not live is followed, since it held its block together, but not clustered."""
    seen = {stored.id for stored in seeds}
    live = {stored.id: stored for stored in seeds if stored.id in live_seeds}
    seen_keys: set[int] = set()
    decisions: dict[int, Decision] = {}
    frontier = list(seeds)
    while frontier:
        keys: set[int] = set()
        for domain_id, own in grouped(frontier, lambda stored: [stored.domain_id]).items():
            settings = domains[domain_id].settings
            plain = {key for stored in own for key in block_keys(stored.reference, settings)}
            keys |= references.hashed(domain_id, plain) - seen_keys
        seen_keys |= keys
        reached = references.holding(tx, keys)
        for decision in references.decisions_on(tx, [stored.id for stored in frontier]):
            decisions[decision.id] = decision
            reached |= decision.a | decision.b
        frontier = [each for each in references.by_ids(tx, reached - seen) if each.entity_id]
        seen |= reached
        live.update((stored.id, stored) for stored in frontier)
    dated = [number for number, stored in live.items() if stored.reference.births]
    homes = references.homes(tx, dated) if len(dated) > 1 else {}
    apart = grouped(references.told_apart(tx, live), lambda ids: [live[ids[0]].domain_id])
    clusterings = {}
    for domain_id, own in grouped(live.values(), lambda stored: [stored.domain_id]).items():
        given, settings = {each.id: each.reference for each in own}, domains[domain_id].settings
        clusterings[domain_id] = cluster(
            given, apart[domain_id], decisions.values(), homes, settings=settings
        )
    return Blocks(live, clusterings)
