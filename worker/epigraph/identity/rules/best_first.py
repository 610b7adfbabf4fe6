"""Joins the people of one block by the weight of their evidence, the heaviest pair first."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations, count

from epigraph.identity.rules import identifiers as ids
from epigraph.identity.rules.addresses import is_github
from epigraph.identity.rules.clusters import Cluster, Clustering, Weight, grouped
from epigraph.identity.rules.joins import MANY_NAMES, MAX_HOLDERS, Block
from epigraph.identity.rules.name_weights import SAME_LOGIN, SAME_NAME, names_clash, weigh_names
from epigraph.identity.rules.names import Name
from epigraph.identity.rules.records import (
    Record,
    accounts_of,
    combined,
    is_weighed,
    keys_of,
    record_of,
)
from epigraph.identity.rules.weights import required_bits, total, weigh
from epigraph.model.domain_settings import DomainSettings


class WeighedBlock(Block):
    """Things, and the repeats of a lone name in one channel, are still joined by the rules."""

    def __init__(self, homes: Mapping[int, Iterable[str]], settings: DomainSettings) -> None:
        super().__init__(homes)
        self._settings = settings
        self._required = required_bits(settings)
        self._records: dict[Cluster, Record] = {}
        self._weighed: dict[frozenset[Record], list[Weight]] = {}
        # Accounts whose holders are plainly different people.
        self._shared_accounts: set[str] = set()

    def resolve(self, result: Clustering) -> None:
        super().resolve(result)
        for reference in filter(is_weighed, self.references.values()):
            for identifier in ids.hard(reference.identifiers):
                accounts = accounts_of(identifier)
                if not accounts or not self._shared_accounts.isdisjoint(accounts):
                    result.shared.add(identifier)

    def _join_by_evidence(self) -> set[Cluster]:
        while True:
            before = len(self._joins)
            ambiguous = self._join_by_rules(self._things) | self._join_people()
            self._join("repeat", self._repeat_keys)
            if len(self._joins) == before:
                return ambiguous

    def _things(self) -> list[Cluster]:
        return [each for each in self._clusters() if each.types != {"Person"}]

    def _is_person(self, each: Cluster) -> bool:
        could_be = "Person" in each.types or not each.types
        return could_be and any(map(is_weighed, self._references_of(each)))

    def _record(self, each: Cluster) -> Record:
        if each not in self._records:
            self._records[each] = combined(
                record_of(self.references[member], self._homes.get(member, ()))
                for member in each.members
                if not self.references[member].unnamed
            )
        return self._records[each]

    def _weigh(self, a: Record, b: Record) -> list[Weight]:
        pair = frozenset((a, b))
        if pair not in self._weighed:
            self._weighed[pair] = weigh(a, b, self._settings, self._shared_accounts)
        return self._weighed[pair]

    def _bits(self, a: Cluster, b: Cluster) -> float:
        return total(self._weigh(self._record(a), self._record(b)))

    def _unite(self, rule: str, a: Cluster, b: Cluster, weights: Iterable[Weight] = ()) -> None:
        if rule == "name" and not weights and "Person" in a.types and not a.is_lone:
            weights = self._weigh(self._record(a), self._record(b))
        super()._unite(rule, a, b, weights)
        self._records.pop(a, None)
        self._records.pop(b, None)

    def _is_local(self, each: Cluster) -> bool:
        """Among very many people, a common name alone identifies nobody outside its channel."""
        if super()._is_local(each):
            return True
        is_named = each.is_bare and "Person" in each.types and self._record(each).full_names
        return bool(is_named) and self._bits(each, each) < self._required

    def _names_clash(self, members: list[int]) -> bool:
        """For people, `_find_shared_identifiers` judges this by their accounts."""
        return not all(map(self._is_person, self._clusters(members))) and super()._names_clash(
            members
        )

    def _find_shared_identifiers(self) -> None:
        super()._find_shared_identifiers()
        told_apart = self._shared - self._disputed
        self._shared_accounts.update(a for each in told_apart for a in accounts_of(each))
        people = filter(self._is_person, self._clusters())
        for account, holders in grouped(people, lambda each: self._record(each).accounts).items():
            names = {_names_only(self._record(each)) for each in holders}
            if not is_github(account) and _are_several_people(names):
                self._shared_accounts.add(account)

    def _keys(self, each: Cluster) -> set[Hashable]:
        # The second tier places a lone name. An untyped name that is a person's has that type.
        if each.is_bare and (each.is_lone or not each.types):
            return set()
        return {*keys_of(self._record(each)), *self._birth_keys(each)}

    def _join_people(self) -> set[Cluster]:
        """One pass. Returns the clusters that could as well be someone else as their best match."""
        ambiguous: set[Cluster] = set()
        near: dict[Cluster, set[Cluster]] = defaultdict(set)
        for holders in grouped(filter(self._is_person, self._clusters()), self._keys).values():
            if len(holders) > MAX_HOLDERS:
                ambiguous.update(each for each in holders if each.is_bare)
                continue
            for a, b in combinations(holders, 2):
                if a.types or b.types:
                    near[a].add(b)
                    near[b].add(a)
        queue: list[tuple[float, list[str], int, int, Cluster, Cluster]] = []
        serial = count()

        def offer(a: Cluster, b: Cluster) -> None:
            a, b = sorted((a, b), key=lambda each: each.rank)
            if (bits := self._bits(a, b)) >= self._required and not a.is_set_apart_from(b):
                size = len(a.members) + len(b.members)
                heapq.heappush(queue, (-bits, [a.rank, b.rank], next(serial), size, a, b))

        for a, others in near.items():
            for b in others:
                if a.rank < b.rank:
                    offer(a, b)
        while queue:
            *_, size, a, b = heapq.heappop(queue)
            if a.merged_into or b.merged_into or size != len(a.members) + len(b.members):
                continue
            unsure = {x for x, y in ((a, b), (b, a)) if self._has_rival(x, y, near[x])}
            if unsure:
                ambiguous |= unsure
                continue
            weights = self._weigh(self._record(a), self._record(b))
            self._unite(_rule(weights), a, b, weights)
            joined = a.root()
            near[joined] = (near.pop(a) | near.pop(b)) - {a, b}
            for other in near[joined]:
                near[other] = near[other] - {a, b} | {joined}
                offer(joined, other)
        return ambiguous

    def _has_rival(self, each: Cluster, match: Cluster, others: set[Cluster]) -> bool:
        """Whether it fits another about as well as its match, and cannot be one with both.

        A rival that a reviewer ruled out still counts: "not that one" does not mean "this one".
        """
        least = max(self._required, self._bits(each, match) - self._required)
        settled = each.rulings_beside(match)
        for rival in others - {match}:
            if each.is_told_apart_from(rival) or each.is_ruled_apart_from(rival, by=settled):
                continue
            if self._bits(each, rival) < least:
                continue
            if match.is_told_apart_from(rival):
                return True
            if match.is_ruled_apart_from(rival) and not each.is_ruled_apart_from(rival):
                return True
            both = combined([self._record(each), self._record(match)])
            if total(self._weigh(both, self._record(rival))) < self._required:
                return True
        return False


def _names_only(record: Record) -> Record:
    return Record(record.full_names, record.single_names, record.given_names, record.nicknames)


def _are_several_people(holders: set[Record]) -> bool:
    """Two slips or short forms of one holder's full name need not fit each other."""
    if len(holders) == 1:
        return False
    keys = {name.key for each in holders for name in each.full_names}
    if len(keys.union(*(each.single_names for each in holders))) > MANY_NAMES:
        return True
    whole = [each for each in holders if any(map(_is_spelt_out, each.full_names))]
    return any(
        names_clash(a, b) and not any(_fits(each, a) and _fits(each, b) for each in whole)
        for a, b in combinations(holders, 2)
    )


def _is_spelt_out(name: Name) -> bool:
    return len(name.given) > 1 and len(name.surname) > 1


def _fits(a: Record, b: Record) -> bool:
    weight = weigh_names(a, b)
    return weight is not None and weight.bits > 0


def _rule(weights: list[Weight]) -> str:
    """Names a join after its firmest evidence."""
    evidence = {each.evidence for each in weights}
    accounts = sum(f"same {kind}" in evidence for kind in ids.HARD_KINDS)
    if accounts:
        return "identifiers" if accounts > 1 else "identifier"
    if "same birth date" in evidence:
        return "birth_date"
    if SAME_LOGIN in evidence:
        return "login"
    is_by_name = SAME_NAME in evidence and all(each.bits > 0 for each in weights[1:])
    return "name" if is_by_name else "weights"
