"""Sorts assertions into the groups that bear on one another. Each group is one timeline."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.meanings import Pair, counterpart
from epigraph.facts.rules.stints import Rivalry
from epigraph.model.vocabulary import CONTAINMENT, Vocabulary


def parties(pair: Pair, vocabulary: Vocabulary) -> list[tuple[int, str]]:
    """Those for whom the pair excludes others, each with the relation."""
    relation = vocabulary.relation(pair.relation)
    if not relation.exclusive:
        return []
    ends = pair[:2] if relation.symmetric else pair[:1]
    return [(end, pair.relation) for end in ends if isinstance(end, int)]


def grouped(assertions: Iterable[Assertion], vocabulary: Vocabulary) -> list[list[Assertion]]:
    of_pair: dict[Pair, list[Assertion]] = defaultdict(list)
    for each in assertions:
        of_pair[each.pair].append(each)
    holders: dict[Hashable, list[Pair]] = defaultdict(list)
    links: dict[Pair, list[Hashable]] = {}
    for pair, own in of_pair.items():
        topics, exclusive = set().union(*{a.topics for a in own}), parties(pair, vocabulary)
        links[pair] = [*exclusive, *map(counterpart, topics)]
        for link in (*exclusive, *topics):
            holders[link].append(pair)
    groups, waiting = [], set(of_pair)
    for first in of_pair:
        if first not in waiting:
            continue
        waiting.remove(first)
        group = [first]
        for pair in group:
            for link in links[pair]:
                reached = [other for other in holders.pop(link, ()) if other in waiting]
                waiting.difference_update(reached)
                group += reached
        groups.append([each for pair in group for each in of_pair[pair]])
    return groups


def rivalry(vocabulary: Vocabulary, within: Mapping[int, set[int]]) -> Rivalry:
    """`within` has the places that contain each place."""

    def is_within(a: int | str, b: int | str) -> bool:
        return isinstance(a, int) and b in within.get(a, ())

    def are_rivals(a: Pair, b: Pair) -> bool:
        if a.relation != b.relation or not (relation := vocabulary.relation(a.relation)).exclusive:
            return False
        if relation.symmetric:
            return any(isinstance(end, int) and end in b for end in a)
        are_nested = is_within(a.target, b.target) or is_within(b.target, a.target)
        return a.subject == b.subject and (a.relation == CONTAINMENT or not are_nested)

    return are_rivals
