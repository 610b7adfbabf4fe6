"""First-tier resolution: references and reviewers' decisions in, entities out.

The result depends on what the references say, never on their ids or their order.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from epigraph.identity.rules.clusters import Clustering, Decision, grouped
from epigraph.identity.rules.joins import Block
from epigraph.identity.rules.references import Reference


def cluster(
    references: Mapping[int, Reference],
    told_apart: Iterable[Collection[int]] = (),
    decisions: Iterable[Decision] = (),
    homes: Mapping[int, Collection[str]] | None = None,
) -> Clustering:
    """Each item of `told_apart` holds references that one episode shows to be distinct.

    `homes` has the places where references with a birth date are said to live.
    """
    standing = [
        decision._replace(a=a, b=b)
        for decision in sorted(decisions, reverse=True)
        if decision.verdict != "defer"
        and (a := frozenset(m for m in decision.a if m in references))
        and (b := frozenset(m for m in decision.b if m in references))
    ]
    block_of = _blocks(references, standing)
    blocks: dict[int, Block] = defaultdict(lambda: Block(homes or {}))
    for member in sorted(references, key=lambda each: references[each].fingerprint):
        blocks[block_of[member]].references[member] = references[member]
    for decision in standing:
        blocks[block_of[min(decision.a)]].decisions.append(decision)
    for occasion in told_apart:
        for block, members in grouped(occasion, lambda member: [block_of[member]]).items():
            if len(members) > 1:
                blocks[block].told_apart.add(frozenset(members))
    result = Clustering()
    for each in blocks.values():
        each.resolve(result)
    return result


def _blocks(references: Mapping[int, Reference], decisions: Sequence[Decision]) -> dict[int, int]:
    """For each reference, a label that it shares with all that a chain of keys leads to."""
    parent = {member: member for member in references}

    def root(member: int) -> int:
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    linked = grouped(references, lambda member: references[member].block_keys).values()
    for first, *others in (*linked, *([*each.a, *each.b] for each in decisions)):
        for other in others:
            parent[root(other)] = root(first)
    return {member: root(member) for member in references}
