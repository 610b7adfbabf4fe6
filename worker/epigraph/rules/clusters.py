"""A set of references on its way to being one entity, and what keeps two such sets apart."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from epigraph.rules import identifiers as ids
from epigraph.rules.names import Name, abbreviates, compare, parse_name
from epigraph.rules.references import Reference, conflicting_kinds
from epigraph.rules.vocabulary import UNKNOWN_TYPE

# Bounds the comparisons for an entity with very many spellings.
_MAX_NAMES = 30


@dataclass(eq=False, slots=True)
class Cluster:
    # The least fingerprint. Work is done in this order, so that ids and arrival play no part.
    rank: str
    members: list[int]
    types: set[str]
    names: set[Name]
    nicknames: set[Name]
    identifiers: set[str]
    births: set[str]
    # An episode or a reviewer set things apart: for each such occasion, the sides held here.
    sides: dict[Hashable, frozenset[Hashable]] = field(default_factory=dict)
    is_accepted: bool = False
    merged_into: "Cluster | None" = None

    @classmethod
    def of(cls, member: int, reference: Reference, entity_type: str) -> "Cluster":
        return cls(
            rank=reference.fingerprint,
            members=[member],
            types={entity_type} - {UNKNOWN_TYPE},
            names={parse_name(reference.name, entity_type)} if reference.name else set(),
            nicknames=set(reference.nicknames),
            identifiers=set(ids.hard(reference.identifiers)),
            births=set(reference.births),
        )

    @property
    def is_bare(self) -> bool:
        """Nothing but a name says who it is."""
        return bool(self.names) and not (self.identifiers or self.births or self.is_accepted)

    @property
    def is_lone(self) -> bool:
        return bool(self.names) and all(name.is_lone for name in self.names)

    def root(self) -> "Cluster":
        cluster = self
        while cluster.merged_into is not None:
            cluster = cluster.merged_into
        return cluster

    def join(self, other: "Cluster") -> "Cluster":
        small, large = sorted((self, other), key=lambda cluster: len(cluster.members))
        large.rank = min(large.rank, small.rank)
        large.members += small.members
        large.types |= small.types
        large.names |= small.names
        large.nicknames |= small.nicknames
        large.identifiers |= small.identifiers
        large.births |= small.births
        large.is_accepted |= small.is_accepted
        for occasion, sides in small.sides.items():
            large.take_side(occasion, sides)
        small.merged_into = large
        return large

    def take_side(self, occasion: Hashable, sides: Iterable[Hashable]) -> None:
        self.sides[occasion] = self.sides.get(occasion, frozenset()).union(sides)

    def is_set_apart_from(self, other: "Cluster") -> bool:
        few, many = sorted((self.sides, other.sides), key=len)
        return any(
            occasion in many and sides.isdisjoint(many[occasion]) for occasion, sides in few.items()
        )

    def conflicts_with(self, other: "Cluster") -> bool:
        return (
            bool(self.types and other.types and self.types.isdisjoint(other.types))
            or self.is_set_apart_from(other)
            or bool(
                conflicting_kinds(self.identifiers, self.births, other.identifiers, other.births)
            )
            or not self._names_fit(other)
        )

    def _names_fit(self, other: "Cluster") -> bool:
        """Judged on the fullest names, so that R. Hale is no bridge from Robert to Rita."""
        if not self.names or not other.names or self.names == other.names:
            return True
        ours, theirs = _fullest(self.names), _fullest(other.names)
        return (
            any(compare(a, b).is_compatible for a in ours for b in theirs)
            or all(map(self._goes_by, theirs))
            or all(map(other._goes_by, ours))
        )

    def _goes_by(self, name: Name) -> bool:
        known = self.names | self.nicknames
        return any(name.key == each.key or abbreviates(name, each) for each in known)


def _fullest(names: set[Name]) -> list[Name]:
    if len(names) == 1:
        return list(names)
    kept = sorted(names, key=lambda name: (-len(name.key), name.key, name.words))[:_MAX_NAMES]
    return [name for name in kept if not any(abbreviates(name, other) for other in kept)]
