"""The rules that join the references of one block, strongest first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import combinations

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.clusters import (
    Cluster,
    Clustering,
    Decision,
    Group,
    Join,
    Weight,
    grouped,
    take_side,
)
from epigraph.identity.rules.names import Likeness, Name, compare, covers, parse_name
from epigraph.identity.rules.references import Reference
from epigraph.model.vocabulary import UNKNOWN_TYPE

# An identifier under more names than this is shared, however alike they are.
MANY_NAMES = 8
# A value that more clusters than this hold joins none of them.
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
    "new_surname": 0.85,
    "name": 0.85,
    "repeat": 0.85,
}

_Keys = Callable[[Cluster], Iterable[Hashable]]


class Block:
    """References in order of fingerprint, and decisions with the latest first."""

    def __init__(self, homes: Mapping[int, Iterable[str]]) -> None:
        self._homes = homes
        self.references: dict[int, Reference] = {}
        self.decisions: list[Decision] = []
        self.told_apart: set[frozenset[int]] = set()
        self._first: dict[int, Cluster] = {}
        self._types: dict[int, str] = {}
        self._shared: set[str] = set()
        # Of those, the ones that only a reviewer's rejection makes shared.
        self._disputed: set[str] = set()
        self._joins: list[Join] = []

    def resolve(self, result: Clustering) -> None:
        self._types = self._infer_types()
        self._first = {
            m: Cluster.of(m, r, self._types[m], self._homes.get(m, ()))
            for m, r in self.references.items()
        }
        ambiguous = self._join_all() if len(self.references) > 1 else set()
        for each in self._clusters():
            result.groups += self._groups(each, each in ambiguous)
        holders = Counter(i for each in self._clusters() for i in each.identifiers)
        result.shared |= self._shared | {i for i, count in holders.items() if count > MANY_NAMES}
        for reference in self.references.values():
            result.shared.update(filter(ids.is_role_address, reference.identifiers))
        result.joins += self._joins

    def _join_all(self) -> set[Cluster]:
        """Returns the clusters whose name fits several."""
        self._apply_decisions()
        for occasion in self.told_apart:
            for member in occasion:
                take_side(self._cluster(member).sides, occasion, member)
        self._join_equal("speaker", self._speaker_keys)
        self._find_shared_identifiers()
        self._join_equal("name", self._profile)
        return self._join_by_evidence()

    def _join_by_evidence(self) -> set[Cluster]:
        while True:
            count = len(self._joins)
            ambiguous = self._join_by_rules(self._clusters)
            self._join("repeat", self._repeat_keys)
            if len(self._joins) == count:
                return ambiguous

    def _join_by_rules(self, among: Callable[[], list[Cluster]]) -> set[Cluster]:
        if len(among()) < 2:
            return set()
        self._join("identifiers", self._own_identifiers, self._have_two_in_common, among())
        self._join("identifier", self._own_identifiers, among=among())
        self._join("birth_date", self._birth_keys, Cluster.names_fit, among())
        self._join("new_surname", self._birth_keys, Cluster.has_changed_surname, among())
        self._join("shared_identifier", self._shared_keys, _names_fit_whole, among())
        return self._join("name", _full_name_keys, among=among())

    def _cluster(self, member: int) -> Cluster:
        return self._first[member].root()

    def _clusters(self, members: Iterable[int] | None = None) -> list[Cluster]:
        found = map(self._cluster, self._first if members is None else members)
        return sorted(set(found), key=lambda each: each.rank)

    def _infer_types(self) -> dict[int, str]:
        """An unknown type takes a specific one where its name is known under that one only."""
        types = {member: reference.type for member, reference in self.references.items()}
        unknown = [member for member, kind in types.items() if kind == UNKNOWN_TYPE]
        known = defaultdict(set)
        for reference in self.references.values() if unknown else ():
            if reference.type != UNKNOWN_TYPE and not reference.unnamed:
                for key in reference.name_keys:
                    known[key].add(reference.type)
        for member in unknown:
            fitting = {kind for key in self.references[member].name_keys for kind in known[key]}
            if len(fitting) == 1:
                types[member] = fitting.pop()
        return types

    def _apply_decisions(self) -> None:
        for decision in self.decisions:
            if decision.verdict == "apart":
                for side, members in (("a", decision.a), ("b", decision.b)):
                    for each in self._clusters(members):
                        take_side(each.rulings, decision.id, side)
                continue
            # A later split may have parted these. Each side of it gathers what it can.
            gathered: list[Cluster] = []
            for each in self._clusters(decision.a | decision.b):
                each.is_accepted = True
                home = next((g for g in gathered if not g.root().is_ruled_apart_from(each)), None)
                if home is None:
                    gathered.append(each)
                else:
                    self._unite("reviewer", home.root(), each)

    def _find_shared_identifiers(self) -> None:
        """Those whose holders are plainly different people."""
        holding = grouped(self.references, lambda m: ids.hard(self.references[m].identifiers))
        for identifier, members in holding.items():
            if len(members) == 1:
                continue
            sided = [each for each in self._clusters(members) if each.sides or each.rulings]
            pairs = list(combinations(sided[:MAX_HOLDERS], 2))
            if self._names_clash(members) or any(a.is_told_apart_from(b) for a, b in pairs):
                self._shared.add(identifier)
            elif any(a.is_ruled_apart_from(b) for a, b in pairs):
                self._shared.add(identifier)
                self._disputed.add(identifier)

    def _names_clash(self, members: list[int]) -> bool:
        named = list(dict.fromkeys((self._name(m), self._cluster(m)) for m in members))
        if len({name.key for name, _ in named}) > MANY_NAMES:
            return True
        bearers = grouped(named, lambda pair: [pair[0]])
        return any(
            compare(a, b) is Likeness.DIFFERENT
            and not _one_person(bearers[a], bearers[b])
            and not any(covers(name, a, b) for name in bearers)
            for a, b in combinations(bearers, 2)
        )

    def _unite(self, rule: str, a: Cluster, b: Cluster, weights: Iterable[Weight] = ()) -> None:
        sides = tuple(a.members[:MAX_SIDE]), tuple(b.members[:MAX_SIDE])
        self._joins.append(Join(rule, *sides, tuple(weights)))
        a.join(b)

    def _join_equal(self, rule: str, keys: _Keys) -> None:
        """Joins clusters that are one beyond doubt, unless some of them were set apart."""
        for equals in grouped(self._clusters(), keys).values():
            for first, *others in _by_side(equals):
                for other in others:
                    a, b = first.root(), other.root()
                    if a is not b and not a.is_set_apart_from(b):
                        self._unite(rule, a, b)

    def _join(
        self,
        rule: str,
        keys: _Keys,
        fits: Callable[[Cluster, Cluster], bool] = lambda a, b: True,
        among: list[Cluster] | None = None,
    ) -> set[Cluster]:
        """Joins clusters with a key in common. Returns those that fit two which conflict."""
        neighbours: dict[Cluster, set[Cluster]] = defaultdict(set)
        ambiguous: set[Cluster] = set()
        for holders in grouped(self._clusters() if among is None else among, keys).values():
            if len(holders) > MAX_HOLDERS:
                ambiguous.update(filter(lambda each: each.is_bare, holders))
                continue
            for a, b in combinations(holders, 2):
                if fits(a, b) and not a.conflicts_with(b):
                    neighbours[a].add(b)
                    neighbours[b].add(a)
        ambiguous.update(each for each, others in neighbours.items() if _is_ambiguous(each, others))
        pairs = [(a, b) for a in neighbours.keys() - ambiguous for b in neighbours[a] - ambiguous]
        for a, b in sorted(pairs, key=lambda pair: (pair[0].rank, pair[1].rank)):
            a, b = a.root(), b.root()
            if a is not b and not a.is_ruled_apart_from(b) and not a.conflicts_with(b):
                self._unite(rule, a, b)
        return ambiguous

    def _references_of(self, each: Cluster) -> Iterator[Reference]:
        return (self.references[member] for member in each.members)

    def _speaker_keys(self, each: Cluster) -> list[str]:
        # A mention that a reviewer placed does not take the whole speaker with it.
        placed = each.is_accepted
        references = self._references_of(each)
        return sorted({r.speaker for r in references if r.speaker and not (placed and r.single)})

    def _profile(self, each: Cluster) -> list[Hashable]:
        """Equal for clusters that differ only in channel or spelling."""
        if each.is_accepted or not (each.names or self.references[each.members[0]].identifiers):
            return []
        references = list(self._references_of(each))
        is_local = self._is_local(each)
        return [
            (
                frozenset({name.key for name in each.names} or {r.label for r in references}),
                *map(frozenset, (each.types, each.identifiers, each.births)),
                frozenset(r.channel for r in references if is_local),
            )
        ]

    def _is_local(self, each: Cluster) -> bool:
        """Whether its name identifies someone only within one channel."""
        return each.is_lone and not each.identifiers

    def _own_identifiers(self, each: Cluster) -> Iterator[Hashable]:
        yield from each.identifiers - self._shared
        # Setting two apart does not take either of them to pieces.
        for identifier in each.identifiers & self._disputed:
            yield from ((identifier, ruling) for ruling in each.rulings.items())

    def _have_two_in_common(self, a: Cluster, b: Cluster) -> bool:
        return len((a.identifiers & b.identifiers) - self._shared) > 1

    def _birth_keys(self, each: Cluster) -> set[str]:
        if not each.births:
            return set()
        return {key for reference in self._references_of(each) for key in reference.birth_keys}

    def _shared_keys(self, each: Cluster) -> set[tuple[str, str]]:
        words = {word for name in each.names for word in (*name.words[:1], *name.words[-1:])}
        return {(identifier, w) for identifier in each.identifiers & self._shared for w in words}

    def _repeat_keys(self, each: Cluster) -> set[Hashable]:
        """A lone name's repeats in one channel are one entity, and follow a reviewer's merge.

        With no channel, whether a bare one means one that is better known is left to its context.
        """
        if not (each.is_lone or each.is_accepted):
            return set()
        is_doubtful = each.is_bare and not any(r.speaker for r in self._references_of(each))
        tiers = {True} if is_doubtful else {False}
        if each.is_accepted or (each.is_bare and not is_doubtful):
            tiers = {True, False}
        named = [m for m in each.members if not self.references[m].unnamed]
        names = ((self._name(m), self.references[m]) for m in named)
        return {
            (name.key, reference.channel, tier and reference.channel is None)
            for name, reference in names
            if name.is_lone and not (each.is_accepted and reference.single)
            for tier in tiers
        }

    def _name(self, member: int) -> Name:
        return parse_name(self.references[member].name, self._types[member])

    def _groups(self, each: Cluster, is_ambiguous: bool) -> list[Group]:
        kind = self._type(each)
        if not (each.is_bare and is_ambiguous):
            return [Group(tuple(each.members), kind, each.is_bare and each.is_lone)]
        by_channel = grouped(each.members, lambda member: [self.references[member].channel])
        return [Group(tuple(members), kind, True) for members in by_channel.values()]

    def _type(self, each: Cluster) -> str:
        """Only a reviewer joins two types. The one that was merged into gives its own."""
        for decision in self.decisions if len(each.types) > 1 else ():
            kept = {self._types[m] for m in decision.b if self._cluster(m) is each} - {UNKNOWN_TYPE}
            if decision.verdict == "same" and len(kept) == 1:
                return kept.pop()
        return min(each.types, default=UNKNOWN_TYPE)


def _by_side(equals: list[Cluster]) -> Iterable[list[Cluster]]:
    """One list, unless an episode or a reviewer set some of these apart from others of them."""
    taken = {each: {*each.sides.items(), *each.rulings.items()} for each in equals}
    views = Counter(occasion for occasion, _ in set().union(*taken.values()))
    return grouped(
        equals, lambda each: [frozenset(side for side in taken[each] if views[side[0]] > 1)]
    ).values()


def _is_ambiguous(each: Cluster, fits: set[Cluster]) -> bool:
    """A fit that a reviewer ruled out still counts: "not that one" does not mean "this one"."""
    allowed = [fit for fit in fits if not each.is_ruled_apart_from(fit)]
    settled = {decision for fit in allowed for decision in each.rulings_beside(fit)}
    rivals = [fit for fit in fits if not each.is_ruled_apart_from(fit, by=settled)]
    return any(each.is_ambiguous_between(a, b) for a, b in combinations(rivals, 2)) or any(
        a.is_ruled_apart_from(b) for a, b in combinations(allowed, 2)
    )


def _full_name_keys(each: Cluster) -> set[str]:
    return {name.key for name in each.names if not name.is_lone}


def _names_fit_whole(a: Cluster, b: Cluster) -> bool:
    return any(compare(x, y) >= Likeness.FITS for x in a.names for y in b.names)


def _one_person(a: list[tuple[Name, Cluster]], b: list[tuple[Name, Cluster]]) -> bool:
    """Two names are no clash where a reviewer joined them, or one is the other's own nickname."""
    return not {each for _, each in a}.isdisjoint(each for _, each in b) or any(
        other[0][0] in each.nicknames for own, other in ((a, b), (b, a)) for _, each in own
    )
