"""First-tier resolution: references and reviewers' decisions in, entities out.

The result depends on what the references say, never on their ids or their order.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, NamedTuple, TypeVar

from epigraph.rules import identifiers as ids
from epigraph.rules.clusters import Cluster
from epigraph.rules.names import Likeness, Name, compare, parse_name
from epigraph.rules.references import Reference
from epigraph.rules.vocabulary import UNKNOWN_TYPE

# An identifier under more names than this is shared, however alike they are.
MANY_NAMES = 8
# A value that more clusters than this hold yields no pairs.
MAX_HOLDERS = 50
SHARED_WEIGHT = 0.7
# A join records no more of each side's references than this.
MAX_SIDE = 200

CONFIDENCE = {
    "reviewer": 1.0,
    "speaker": 1.0,
    "identifiers": 0.99,
    "identifier": 0.95,
    "birth_date": 0.90,
    "shared_identifier": round(0.95 * SHARED_WEIGHT, 3),
    "name": 0.85,
    "repeat": 0.85,
}

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)

Verdict = Literal["same", "apart", "defer"]


class Decision(NamedTuple):
    """A reviewer's word on two sets of references. The higher id is the later one, and wins."""

    id: int
    verdict: Verdict
    a: frozenset[int]
    b: frozenset[int]


class Join(NamedTuple):
    rule: str
    a: tuple[int, ...]
    b: tuple[int, ...]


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


def cluster(
    references: Mapping[int, Reference],
    told_apart: Iterable[Collection[int]] = (),
    decisions: Iterable[Decision] = (),
) -> Clustering:
    """Each item of `told_apart` holds references that one episode shows to be distinct."""
    standing = [
        decision._replace(a=a, b=b)
        for decision in sorted(decisions, reverse=True)
        if decision.verdict != "defer"
        and (a := frozenset(m for m in decision.a if m in references))
        and (b := frozenset(m for m in decision.b if m in references))
    ]
    block_of = _blocks(references, standing)
    blocks: dict[int, _Block] = defaultdict(_Block)
    for member in sorted(references, key=lambda each: references[each].fingerprint):
        blocks[block_of[member]].references[member] = references[member]
    for decision in standing:
        blocks[block_of[min(decision.a)]].decisions.append(decision)
    for occasion in told_apart:
        for block, members in _grouped(occasion, lambda member: [block_of[member]]).items():
            if len(members) > 1:
                blocks[block].told_apart.add(frozenset(members))
    result = Clustering()
    for each in blocks.values():
        each.resolve(result)
    return result


def _grouped(
    items: Iterable[_Item], keys: Callable[[_Item], Iterable[_Key]]
) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        for key in keys(item):
            groups[key].append(item)
    return groups


def _blocks(references: Mapping[int, Reference], decisions: Sequence[Decision]) -> dict[int, int]:
    """For each reference, a label that it shares with all that a chain of keys leads to."""
    parent = {member: member for member in references}

    def root(member: int) -> int:
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    linked = _grouped(references, lambda member: references[member].block_keys).values()
    for first, *others in (*linked, *([*each.a, *each.b] for each in decisions)):
        for other in others:
            parent[root(other)] = root(first)
    return {member: root(member) for member in references}


class _Block:
    def __init__(self) -> None:
        self.references: dict[int, Reference] = {}
        self.decisions: list[Decision] = []
        self.told_apart: set[frozenset[int]] = set()
        self._first: dict[int, Cluster] = {}
        self._types: dict[int, str] = {}
        self._shared: set[str] = set()
        self._joins: list[Join] = []

    def resolve(self, result: Clustering) -> None:
        self._types = self._infer_types()
        self._first = {m: Cluster.of(m, r, self._types[m]) for m, r in self.references.items()}
        torn = self._join_all() if len(self.references) > 1 else set()
        for each in self._clusters():
            result.groups += self._groups(each, each in torn)
        holders = Counter(i for each in self._clusters() for i in each.identifiers)
        result.shared |= self._shared | {i for i, count in holders.items() if count > MANY_NAMES}
        for reference in self.references.values():
            result.shared.update(filter(ids.is_role_address, reference.identifiers))
        result.joins += self._joins

    def _join_all(self) -> set[Cluster]:
        """Joins by each rule, strongest first. Returns the clusters whose name fits several."""
        self._apply_decisions()
        for occasion in self.told_apart:
            for member in occasion:
                self._cluster(member).take_side(occasion, [member])
        self._join_equal("speaker", self._speaker_keys)
        self._shared = set(self._shared_identifiers())
        self._join_equal("name", self._profile)
        while True:
            count = len(self._joins)
            self._join("identifiers", self._own_identifiers, self._have_two_in_common)
            self._join("identifier", self._own_identifiers)
            self._join("birth_date", self._birth_keys)
            self._join("shared_identifier", self._shared_keys, _names_fit_whole)
            torn = self._join("name", _full_name_keys)
            self._join("repeat", self._repeat_keys)
            if len(self._joins) == count:
                return torn

    def _cluster(self, member: int) -> Cluster:
        return self._first[member].root()

    def _clusters(self, members: Iterable[int] | None = None) -> list[Cluster]:
        found = map(self._cluster, self._first if members is None else members)
        return sorted(set(found), key=lambda each: each.rank)

    def _infer_types(self) -> dict[int, str]:
        """An unknown type takes a specific one where its name is known under that one only."""
        known = defaultdict(set)
        for reference in self.references.values():
            if reference.type != UNKNOWN_TYPE:
                for key in reference.name_keys:
                    known[key].add(reference.type)
        types = {member: reference.type for member, reference in self.references.items()}
        for member, reference in self.references.items():
            if reference.type == UNKNOWN_TYPE:
                fitting = {kind for key in reference.name_keys for kind in known[key]}
                if len(fitting) == 1:
                    types[member] = fitting.pop()
        return types

    def _apply_decisions(self) -> None:
        for decision in self.decisions:
            if decision.verdict == "apart":
                for side, members in (("a", decision.a), ("b", decision.b)):
                    for each in self._clusters(members):
                        each.take_side(decision.id, [side])
                continue
            # A later split may have parted these. Each side of it gathers what it can.
            gathered: list[Cluster] = []
            for each in self._clusters(decision.a | decision.b):
                each.is_accepted = True
                home = next((g for g in gathered if not g.root().is_set_apart_from(each)), None)
                if home is None:
                    gathered.append(each)
                else:
                    self._unite("reviewer", home.root(), each)

    def _shared_identifiers(self) -> Iterator[str]:
        """Those whose holders are plainly different people."""
        holding = _grouped(self.references, lambda m: ids.hard(self.references[m].identifiers))
        for identifier, members in holding.items():
            holders = self._clusters(members)
            named = list(dict.fromkeys((self._name(m), self._cluster(m)) for m in members))
            if len({name.key for name, _ in named}) > MANY_NAMES:
                yield identifier
                continue
            bearers = _grouped(named, lambda pair: [pair[0]])
            clash = any(
                compare(a, b) is Likeness.DIFFERENT and not _one_person(bearers[a], bearers[b])
                for a, b in combinations(bearers, 2)
            )
            sided = [each for each in holders if each.sides][:MAX_HOLDERS]
            if clash or any(a.is_set_apart_from(b) for a, b in combinations(sided, 2)):
                yield identifier

    def _unite(self, rule: str, a: Cluster, b: Cluster) -> None:
        self._joins.append(Join(rule, tuple(a.members[:MAX_SIDE]), tuple(b.members[:MAX_SIDE])))
        a.join(b)

    def _join_equal(self, rule: str, keys: Callable[[Cluster], Iterable[Hashable]]) -> None:
        """Joins clusters that are one beyond doubt, unless they were set apart."""
        for first, *others in _grouped(self._clusters(), keys).values():
            for other in others:
                a, b = first.root(), other.root()
                if a is not b and not a.is_set_apart_from(b):
                    self._unite(rule, a, b)

    def _join(
        self,
        rule: str,
        keys: Callable[[Cluster], Iterable[Hashable]],
        fits: Callable[[Cluster, Cluster], bool] = lambda a, b: True,
    ) -> set[Cluster]:
        """Joins clusters with a key in common. Returns those that fit two which conflict."""
        neighbours: dict[Cluster, set[Cluster]] = defaultdict(set)
        torn: set[Cluster] = set()
        for holders in _grouped(self._clusters(), keys).values():
            if len(holders) > MAX_HOLDERS:
                torn.update(filter(lambda each: each.is_bare, holders))
                continue
            for a, b in combinations(holders, 2):
                if fits(a, b) and not a.conflicts_with(b):
                    neighbours[a].add(b)
                    neighbours[b].add(a)
        for each, others in neighbours.items():
            if any(a.conflicts_with(b) for a, b in combinations(others, 2)):
                torn.add(each)
        pairs = [(a, b) for a in neighbours.keys() - torn for b in neighbours[a] - torn]
        for a, b in sorted(pairs, key=lambda pair: (pair[0].rank, pair[1].rank)):
            a, b = a.root(), b.root()
            if a is not b and not a.conflicts_with(b):
                self._unite(rule, a, b)
        return torn

    def _references_of(self, each: Cluster) -> Iterator[Reference]:
        return (self.references[member] for member in each.members)

    def _speaker_keys(self, each: Cluster) -> list[str]:
        # A mention that a reviewer placed does not take the whole speaker with it.
        placed = each.is_accepted
        references = self._references_of(each)
        return sorted({r.speaker for r in references if r.speaker and not (placed and r.single)})

    def _profile(self, each: Cluster) -> list[Hashable]:
        """Equal for clusters that differ only in channel or spelling."""
        if each.is_accepted:
            return []
        references = list(self._references_of(each))
        is_local = each.is_lone and not each.identifiers
        return [
            (
                frozenset({name.key for name in each.names} or {r.label for r in references}),
                *map(frozenset, (each.types, each.identifiers, each.births, each.sides.items())),
                frozenset(r.channel for r in references if is_local),
            )
        ]

    def _own_identifiers(self, each: Cluster) -> set[str]:
        return each.identifiers - self._shared

    def _have_two_in_common(self, a: Cluster, b: Cluster) -> bool:
        return len((a.identifiers & b.identifiers) - self._shared) > 1

    def _birth_keys(self, each: Cluster) -> set[str]:
        if not each.births:
            return set()
        return {key for reference in self._references_of(each) for key in reference.birth_keys}

    def _shared_keys(self, each: Cluster) -> set[tuple[str, str]]:
        words = {word for name in each.names for word in (*name.words[:1], *name.words[-1:])}
        return {(identifier, w) for identifier in each.identifiers & self._shared for w in words}

    def _repeat_keys(self, each: Cluster) -> set[tuple[str, str | None]]:
        """A lone name's repeats in one channel are one entity, and follow a reviewer's merge."""
        if not (each.is_lone or each.is_accepted):
            return set()
        names = ((self._name(m), self.references[m]) for m in each.members)
        return {
            (name.key, reference.channel)
            for name, reference in names
            if name.is_lone and not (each.is_accepted and reference.single)
        }

    def _name(self, member: int) -> Name:
        return parse_name(self.references[member].name, self._types[member])

    def _groups(self, each: Cluster, is_torn: bool) -> list[Group]:
        kind = min(each.types, default=UNKNOWN_TYPE)
        if not (each.is_bare and is_torn):
            return [Group(tuple(each.members), kind, each.is_bare and each.is_lone)]
        by_channel = _grouped(each.members, lambda member: [self.references[member].channel])
        return [Group(tuple(members), kind, True) for members in by_channel.values()]


def _full_name_keys(each: Cluster) -> set[str]:
    return {name.key for name in each.names if not name.is_lone}


def _names_fit_whole(a: Cluster, b: Cluster) -> bool:
    return any(compare(x, y) >= Likeness.FITS for x in a.names for y in b.names)


def _one_person(a: list[tuple[Name, Cluster]], b: list[tuple[Name, Cluster]]) -> bool:
    """Two names are no clash where a reviewer joined them, or one is the other's own nickname."""
    return any(
        x is y or x_name in y.nicknames or y_name in x.nicknames
        for x_name, x in a[:MAX_HOLDERS]
        for y_name, y in b[:MAX_HOLDERS]
    )
