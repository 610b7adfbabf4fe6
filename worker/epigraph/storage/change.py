"""What one transaction's change of evidence has touched, and so what is to be recomputed."""

from dataclasses import dataclass, field

from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


@dataclass
class Change:
    """The holder has the domain's lock."""

    tx: Transaction
    domain: Domain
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
    collision_keys: set[int] = field(default_factory=set)
    # Questions that retired mentions voted on, and the owners and nouns that they described.
    vote_keys: set[str] = field(default_factory=set)
    description_keys: set[str] = field(default_factory=set)
    # Pairs whose assertions changed; and those that lost one which may stand for folded ones.
    pairs: set[str] = field(default_factory=set)
    unfolded: set[str] = field(default_factory=set)
    # Entities to be compared with others again.
    colliding: set[int] = field(default_factory=set)
    # Trust no stored projection: a rebuild.
    is_thorough: bool = False
    # Whether large placements are left to the sweep.
    postpones: bool = True
    # For reports: how many mentions placement moved, and the events that were recorded.
    mentions_moved: int = 0
    events: list[int] = field(default_factory=list)
