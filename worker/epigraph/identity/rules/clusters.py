"""A set of references on its way to being one entity, and what keeps two such sets apart."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import product, starmap
from typing import Literal, NamedTuple, TypeVar

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.names import (
    Name,
    abbreviates,
    compare,
    covers,
    differ_in_surname_only,
    is_typo,
    parse_name,
)
from epigraph.identity.rules.references import Reference, conflicting_kinds
from epigraph.model.vocabulary import UNKNOWN_TYPE

# Bounds the comparisons for an entity with very many spellings.
_MAX_NAMES = 30

# For each occasion on which things were set apart, the sides that one cluster holds.
Sides = dict[Hashable, frozenset[Hashable]]
Verdict = Literal["same", "apart", "defer"]

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Decision(NamedTuple):
    """A reviewer's word on two sets of references. The higher id is the later one, and wins."""

    id: int
    verdict: Verdict
    a: frozenset[int]
    b: frozenset[int]


class Weight(NamedTuple):
    """One piece of evidence. Each bit doubles the odds that the two sides are one person."""

    bits: float
    evidence: str
    value: str = ""


class Join(NamedTuple):
    rule: str
    a: tuple[int, ...]
    b: tuple[int, ...]
    # Empty where a rule made the join.
    weights: tuple[Weight, ...] = ()


class Group(NamedTuple):
    """One entity's references. In the second tier, its mentions may yet be placed elsewhere."""

    members: tuple[int, ...]
    type: str
    is_second_tier: bool


@dataclass
class Clustering:
    groups: list[Group] = field(default_factory=list)
    shared: set[str] = field(default_factory=set)
    joins: list[Join] = field(default_factory=list)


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
    # The names of places where it is said to live, in episodes that give its birth date.
    homes: set[str]
    # Set apart by episodes, and by reviewers.
    sides: Sides = field(default_factory=dict)
    rulings: Sides = field(default_factory=dict)
    is_accepted: bool = False
    merged_into: "Cluster | None" = None

    @classmethod
    def of(
        cls, member: int, reference: Reference, entity_type: str, homes: Iterable[str]
    ) -> "Cluster":
        is_named = reference.name and not reference.unnamed
        return cls(
            rank=reference.fingerprint,
            members=[member],
            types={entity_type} - {UNKNOWN_TYPE},
            names={parse_name(reference.name, entity_type)} if is_named else set(),
            nicknames=set(reference.nicknames),
            identifiers=set(ids.hard(reference.identifiers)),
            births=set(reference.births),
            homes={parse_name(home, "Location").key for home in homes},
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
        large.homes |= small.homes
        large.is_accepted |= small.is_accepted
        for occasion, sides in small.sides.items():
            take_side(large.sides, occasion, *sides)
        for decision, sides in small.rulings.items():
            take_side(large.rulings, decision, *sides)
        small.merged_into = large
        return large

    def is_told_apart_from(self, other: "Cluster") -> bool:
        return _are_opposed(self.sides, other.sides)

    def is_ruled_apart_from(self, other: "Cluster", by: set[Hashable] | None = None) -> bool:
        own = self.rulings if by is None else {each: self.rulings[each] for each in by}
        return _are_opposed(own, other.rulings)

    def is_set_apart_from(self, other: "Cluster") -> bool:
        return self.is_told_apart_from(other) or self.is_ruled_apart_from(other)

    def rulings_beside(self, other: "Cluster") -> set[Hashable]:
        """Those in which a reviewer saw the two as one, and set something else apart from them."""
        return {decision for decision, _ in self.rulings.items() & other.rulings.items()}

    def conflicts_with(self, other: "Cluster") -> bool:
        """By the episodes alone: reviewers' rulings are asked for apart from this."""
        return self._differs_from(other) or not self._goes_with(other)

    def has_changed_surname(self, other: "Cluster") -> bool:
        """One given name, birth date and home, which strangers share far less often than a name."""
        return (
            any(is_typo(a, b) for a in self.homes for b in other.homes)
            # Forms fill in the first of January where only the year is known.
            and any(len(day) > 7 and day[5:] != "01-01" for day in self.births & other.births)
            and any(starmap(differ_in_surname_only, product(self.names, other.names)))
        )

    def _goes_with(self, other: "Cluster") -> bool:
        return self.names_fit(other) or self.has_changed_surname(other)

    def is_ambiguous_between(self, a: "Cluster", b: "Cluster") -> bool:
        """Two slips or short forms of its name need not fit each other, and raise no doubt."""
        if a._differs_from(b):
            return True
        return not a._goes_with(b) and not any(
            covers(*names) for names in product(*(fullest(c.names) for c in (self, a, b)))
        )

    def _differs_from(self, other: "Cluster") -> bool:
        return (
            bool(self.types and other.types and self.types.isdisjoint(other.types))
            or self.is_told_apart_from(other)
            or bool(
                conflicting_kinds(self.identifiers, self.births, other.identifiers, other.births)
            )
        )

    def names_fit(self, other: "Cluster") -> bool:
        """Judged on the fullest names, so that R. Hale is no bridge from Robert to Rita."""
        if not self.names or not other.names or self.names == other.names:
            return True
        ours, theirs = fullest(self.names), fullest(other.names)
        return (
            any(compare(a, b).is_compatible for a in ours for b in theirs)
            or all(map(self._goes_by, theirs))
            or all(map(other._goes_by, ours))
        )

    def _goes_by(self, name: Name) -> bool:
        known = self.names | self.nicknames
        return any(name.key == each.key or abbreviates(name, each) for each in known)


def grouped(
    items: Iterable[_Item], keys: Callable[[_Item], Iterable[_Key]]
) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        for key in keys(item):
            groups[key].append(item)
    return groups


def take_side(held: Sides, occasion: Hashable, *sides: Hashable) -> None:
    held[occasion] = held.get(occasion, frozenset()).union(sides)


def _are_opposed(a: Sides, b: Sides) -> bool:
    if not (a and b):
        return False
    few, many = sorted((a, b), key=len)
    return any(key in many and sides.isdisjoint(many[key]) for key, sides in few.items())


def fullest(names: Collection[Name]) -> list[Name]:
    """The names that are no short form of another."""
    if len(names) == 1:
        return list(names)
    kept = sorted(names, key=lambda name: (-len(name.key), name.key, name.words))[:_MAX_NAMES]
    return [name for name in kept if not any(abbreviates(name, other) for other in kept)]
