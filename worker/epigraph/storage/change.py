"""What one transaction's change of evidence has touched, and so what is to be recomputed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from epigraph.model.vocabulary import Vocabulary
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


@dataclass
class Change:
    """The holder has the domains' locks.

    A batch may span domains, so that they share its statements. They stay apart because ids are
    unique across domains, and every key is hashed with its domain's id.
    """

    tx: Transaction
    domains: Mapping[int, Domain]
    # References whose blocks are to be clustered again.
    references: set[int] = field(default_factory=set)
    # Episodes that were published, or in which a first-tier mention changed its entity.
    episodes: set[int] = field(default_factory=set)
    # Episodes whose assertions may now be about other entities.
    repointed: set[int] = field(default_factory=set)
    # Entities that gained or lost a mention.
    mentioned: set[int] = field(default_factory=set)
    # Entities whose references changed, and with them perhaps their name and aliases.
    entities: set[int] = field(default_factory=set)
    # Entities that have no reference left, to be deleted once nothing points at them.
    emptied: set[int] = field(default_factory=set)
    # Keys whose holders changed.
    offered_keys: set[int] = field(default_factory=set)
    # These are paired with their domain's id, which comes first.
    collision_keys: set[tuple[int, int]] = field(default_factory=set)
    # Questions that retired mentions voted on, and the owners and nouns that they described.
    vote_keys: set[str] = field(default_factory=set)
    description_keys: set[str] = field(default_factory=set)
    # Pairs whose assertions changed; and those that lost one which may stand for folded ones.
    pairs: set[str] = field(default_factory=set)
    unfolded: set[str] = field(default_factory=set)
    # Pairs that lost only a few of those, with when they were said.
    thinned: dict[str, list[datetime]] = field(default_factory=dict)
    # Entities to be compared with others again.
    colliding: set[int] = field(default_factory=set)
    # Trust no stored projection: a rebuild.
    is_thorough: bool = False
    # Whether large placements are left to the sweep.
    postpones: bool = True
    # For reports: how many mentions placement moved, and the events that were recorded.
    mentions_moved: int = 0
    events: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, tx: Transaction, domain: Domain, **touched: Any) -> Self:
        return cls(tx, {domain.id: domain}, **touched)

    @property
    def domain(self) -> Domain:
        """Of a change to one domain."""
        (domain,) = self.domains.values()
        return domain

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Facts are rewritten together only in domains that have the same one."""
        first, *others = (domain.vocabulary for domain in self.domains.values())
        if any(each is not first and each != first for each in others):
            raise ValueError("the domains have different vocabularies")
        return first

    def domain_ids(self, entity_ids: Collection[int]) -> dict[int, int]:
        """By entity."""
        if len(self.domains) == 1 or not entity_ids:
            return dict.fromkeys(entity_ids, min(self.domains))
        query = "SELECT id, domain_id FROM epigraph.entities WHERE id = ANY(%(ids)s::bigint[])"
        return self.tx.mapping(query, ids=set(entity_ids))
